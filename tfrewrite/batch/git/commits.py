"""Whose commits these are, and what merging them would give."""

import os
import re
from hashlib import sha256
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tfrewrite.batch.git.command import Git

TRAILER = "Generated-by: tfrewrite"
"""Tells our commits from other people's, on any machine."""

_TREE_TRAILER = "Generated-tree: "
"""A person who amends our commit keeps its message, but not its tree."""
_MESSAGE_TRAILER = "Generated-message: "
"""A digest of the rest of the message, which shows whether a person has reworded it."""
_COMMITS_SEARCHED = 50


class MergeResult(NamedTuple):
    tree: str | None
    """None if it conflicts, or if git cannot tell: it is older than 2.38, or the two have no commit in common."""
    conflicts: bool


def with_trailers(message: str, tree: str) -> str:
    trailers = f"{_TREE_TRAILER}{tree}\n{TRAILER}\n"
    return f"{message}\n\n{_MESSAGE_TRAILER}{_digest(message, trailers)}\n{trailers}"


def is_ours(git: Git, commit: str) -> bool:
    """Whether we made it, and it does not show that a person changed it."""
    lines = git("cat-file", "commit", commit).split("\n")
    trees = {line.removeprefix(_TREE_TRAILER) for line in lines if line.startswith(_TREE_TRAILER)}
    return TRAILER in lines and trees <= {lines[0].removeprefix("tree ")}


def are_all_ours(git: Git, base: str, tip: str) -> bool:
    """Whether replacing the commits from `base` to `tip` provably loses nobody's work."""
    commits = git("rev-list", f"--max-count={_COMMITS_SEARCHED + 1}", f"^{base}", tip, "--").split()
    return len(commits) <= _COMMITS_SEARCHED and all(is_ours(git, it) and _was_not_amended(git, it) for it in commits)


def has_one_of_ours(git: Git, *revisions: str) -> bool:
    messages = git("rev-list", f"--max-count={_COMMITS_SEARCHED}", "--format=%B", *revisions, "--")
    return TRAILER in messages.split("\n")


def try_merge(git: Git, base: str, tip: str) -> MergeResult:
    """The repository gets no new objects from it."""
    if git.is_ancestor(base, tip):
        return MergeResult(git("rev-parse", f"{tip}^{{tree}}"), conflicts=False)
    with TemporaryDirectory() as objects:
        # git reads this variable as a list, in which an entry may be quoted.
        own = re.sub(r'["\\]', r"\\\g<0>", os.path.join(git.common_directory(), "objects"))
        places = {"GIT_OBJECT_DIRECTORY": objects, "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{own}"'}
        done = git._replace(environment=places).run("merge-tree", "--write-tree", "--no-messages", base, tip)
    tree = done.stdout.partition(b"\n")[0].decode(errors="replace")
    return MergeResult(None if done.returncode else tree, conflicts=done.returncode == 1 and bool(tree))


def _was_not_amended(git: Git, commit: str) -> bool:
    """A commit with no digest, as releases before 0.3.0 made, needs its author to be its committer, to the second."""
    header, _, message = git("cat-file", "commit", commit).partition("\n\n")
    if recorded := re.search(rf"^{_MESSAGE_TRAILER}(.*)$", message, re.MULTILINE):
        return recorded[1] == _digest(message[: recorded.start()], message[recorded.end() :])
    return bool(re.search(r"^author (.*)\ncommitter \1$", header, re.MULTILINE))


def _digest(*parts: str) -> str:
    """Of the words alone, since git tidies white space."""
    return sha256(" ".join(" ".join(parts).split()).encode(errors="replace")).hexdigest()[:16]
