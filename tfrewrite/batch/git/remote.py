"""The default branch and our own, as `origin` has them."""

from typing import NamedTuple

from tfrewrite.batch.failure import Failure
from tfrewrite.batch.git.command import Git

HISTORY_DEPTH = 1000
"""How many commits a clone gets when it has to know what was merged, reverted or is in conflict."""

_USUAL_DEFAULTS = ("main", "master")
_EMPTY = "the repository is empty: it has no commits"
_TRACKING = "refs/remotes/origin/"


class Heads(NamedTuple):
    base_name: str
    base: str
    ours: str | None
    """The commit of our branch on the remote, if it is there."""


def list_heads(git: Git, branch: str) -> Heads:
    """Asks the remote, and fetches nothing."""
    default, commits = None, {}
    for line in git("ls-remote", "--symref", "origin", "HEAD", "refs/heads/*").split("\n"):
        value, _, name = line.partition("\t")
        if value.startswith("ref: refs/heads/") and name == "HEAD":
            default = value.removeprefix("ref: refs/heads/")
        elif name.startswith("refs/heads/") and not value.startswith("ref:"):
            commits[name.removeprefix("refs/heads/")] = value
    if not commits:
        raise Failure(_EMPTY)
    others = [name for name in commits if name != branch]
    candidates = (default, *_USUAL_DEFAULTS, *(others if len(others) == 1 else ()))
    base_name = next((name for name in candidates if name and name in commits), None)
    if base_name is None:
        raise Failure(
            "the repository has no default branch: push the branch that its HEAD names, or set another as the default"
        )
    return Heads(base_name, commits[base_name], commits.get(branch))


def fetch_both(git: Git, heads: Heads, branch: str) -> Heads:
    """Whatever is new of the two branches. A repository stays as deep as it is."""
    base = _fetch_if_new(git, heads.base_name, heads.base)
    return Heads(heads.base_name, base, heads.ours and _fetch_if_new(git, branch, heads.ours))


def fetch_base(git: Git, heads: Heads) -> Heads:
    """For a clone of ours: only the last commit, unless it has a history to keep."""
    if git.commit_at(_TRACKING + heads.base_name) == heads.base:
        return heads
    flags = [] if _has_history(git, _TRACKING + heads.base_name) else ["--depth=1"]
    _fetch(git, heads.base_name, *flags)
    return heads._replace(base=git("rev-parse", "--verify", _TRACKING + heads.base_name))


def fetch_history(git: Git, heads: Heads, branch: str) -> Heads:
    """For a clone of ours, after `fetch_base`."""
    if not _has_history(git, heads.base):
        # Asked for together with a new branch, this one can stay shallow.
        _fetch(git, heads.base_name, f"--depth={HISTORY_DEPTH}")
    return heads._replace(ours=heads.ours and _fetch_if_new(git, branch, heads.ours))


def last_fetched(git: Git, branch: str) -> Heads:
    """Without the network. A repository that knows of no default branch on `origin` starts from its HEAD."""
    default = (git.maybe("symbolic-ref", "--quiet", f"{_TRACKING}HEAD") or "").removeprefix(_TRACKING)
    ours = last_seen(git, branch)
    for name in filter(None, (default, *_USUAL_DEFAULTS)):
        if base := last_seen(git, name):
            return Heads(name, base, ours)
    if base := git.commit_at("HEAD"):
        return Heads(git.maybe("symbolic-ref", "--quiet", "--short", "HEAD") or "HEAD", base, ours)
    raise Failure(_EMPTY)


def last_seen(git: Git, branch: str) -> str | None:
    return git.commit_at(_TRACKING + branch)


def push(git: Git, commit: str, branch: str, replacing: str | None) -> None:
    """Forced only over the commit `replacing`, and only if the branch is still there when the push arrives."""
    flags = ["--quiet", "--no-follow-tags", "--recurse-submodules=no"]
    if replacing:
        flags.append(f"--force-with-lease=refs/heads/{branch}:{replacing}")
    git("push", *flags, "origin", f"{commit}:refs/heads/{branch}")


def _has_history(git: Git, revision: str) -> bool:
    count = git.maybe("rev-list", "--count", "--first-parent", f"--max-count={HISTORY_DEPTH}", revision, "--")
    return count is not None and (int(count) == HISTORY_DEPTH or git("rev-parse", "--is-shallow-repository") == "false")


def _fetch_if_new(git: Git, name: str, commit: str) -> str:
    if last_seen(git, name) == commit:
        return commit
    _fetch(git, name)
    return git("rev-parse", "--verify", _TRACKING + name)


def _fetch(git: Git, name: str, *flags: str) -> None:
    usual = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-prune")
    git("fetch", *usual, *flags, "origin", f"+refs/heads/{name}:{_TRACKING}{name}")
