"""Reads and makes commits through our own index and folder: the user's tree, index and HEAD stay as they are."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tfrewrite.batch.failure import Failure
from tfrewrite.batch.files import locked
from tfrewrite.batch.git.command import Git
from tfrewrite.batch.git.commits import with_trailers
from tfrewrite.batch.git.evidence import EvidenceCopier, mark_as_work_tree
from tfrewrite.engine.results import FileChange
from tfrewrite.engine.select.exclusion import Original
from tfrewrite.terraform.tree import Tree

_GITLINK = "160000 "
_FALLBACK_IDENTITY = {"user.name": "tfrewrite", "user.email": "tfrewrite@tfrewrite.invalid"}


class ExportedCommit(NamedTuple):
    directory: str
    root: str
    """The same, or for a submodule the copy of its superproject that it lies in."""
    original: Original
    """What `root` is a copy of."""
    submodules: list[str]
    """Those that were copied into `directory`."""


class TemporaryCheckout:
    def __init__(self, git: Git, folder: Path) -> None:
        self._original = Path(git.directory)
        self._original_root = Path(Tree().repository_of(git.directory) or git.directory)
        self._root, self._index = folder / "files" / self._original_root.name, folder / "index"
        self._files = self._root / self._original.relative_to(self._original_root)
        git = git.configured("core.sparseCheckout=false", "core.splitIndex=false", "core.safecrlf=false")
        places = {"GIT_INDEX_FILE": self._index, "GIT_WORK_TREE": self._files, "GIT_DIR": folder.parent.parent}
        self._git = git._replace(directory=str(self._files), environment={k: str(v) for k, v in places.items()})
        self._exported: str | None = None
        self._files.mkdir(parents=True)

    def export(self, commit: str) -> ExportedCommit:
        """The files of a commit, until the next call.

        A superproject, submodules and files that git ignores are copied too, as they are: they decide what is safe.
        """
        shutil.rmtree(self._root)
        evidence = EvidenceCopier()
        if self._files != self._root:
            evidence.copy_work_tree(self._original_root, self._root, leaving_out=self._original)
        mark_as_work_tree(self._original, self._files)
        self._read(commit)
        self._git("checkout-index", "--all", "--force")
        self._exported = commit
        links = [it.partition("\t")[2] for it in self._git("ls-files", "-sz").split("\0") if it.startswith(_GITLINK)]
        submodules = [path for path in links if (self._original / path / ".git").exists()]
        for path in submodules:
            evidence.copy_work_tree(self._original / path, self._files / path)
        evidence.copy_ignored(self._original, self._files)
        original = Original(str(self._original_root), frozenset(evidence.git_ignored))
        return ExportedCommit(str(self._files), str(self._root), original, submodules)

    def tree_with(self, commit: str, changes: Iterable[FileChange]) -> str:
        """The id of the commit's tree with these changes, and no others."""
        git, entries = self._git, []
        self._read(commit)
        for change in changes:
            if not (listed := git("ls-files", "--stage", "-z", "--", change.path)):
                raise Failure(f"{change.path} needs a change, but is not committed; commit it first")
            mode, blob, _ = listed.split(" ", 2)
            # Line endings and filters are converted back only if checking out converted them.
            is_verbatim = git.raw("cat-file", "blob", blob) == change.before.encode()
            if not is_verbatim and self._exported != commit:
                # git reads the attributes that say how from the files.
                self.export(commit)
            conversion = "--no-filters" if is_verbatim else f"--path={change.path}"
            blob = git("hash-object", "-w", "--stdin", conversion, stdin=change.after.encode())
            entries.append(f"{mode} {blob}\t{change.path}\0")
        git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(entries)))
        return git("write-tree")

    def text_at(self, tree: str, path: str) -> str | None:
        return self._git.maybe("cat-file", "--filters", f"{tree}:{path}")

    def commit(self, tree: str, parent: str, message: str) -> str:
        git = self._git
        fallback = _FALLBACK_IDENTITY | ({"user.email": os.environ["EMAIL"]} if os.environ.get("EMAIL") else {})
        git = git.configured(*(f"{key}={value}" for key, value in fallback.items() if not git.maybe("config", key)))
        signing = ["-S"] if git.maybe("config", "--type=bool", "commit.gpgSign") == "true" else []
        return git("commit-tree", *signing, "-p", parent, tree, stdin=with_trailers(message, tree).encode())

    def _read(self, commit: str) -> None:
        self._index.unlink(missing_ok=True)
        self._git("read-tree", commit)


@contextmanager
def temporary_checkout(git: Git) -> Iterator[TemporaryCheckout]:
    """It lies in the repository's own .git, where the next run finds and removes what a killed one left."""
    ours = Path(git("rev-parse", "--absolute-git-dir")).resolve() / "tfrewrite"
    # The work trees of one repository share its branches, so they share the lock.
    with locked(Path(git.common_directory(), "tfrewrite", "lock")):
        shutil.rmtree(ours / "scratch", ignore_errors=True)
        try:
            yield TemporaryCheckout(git, ours / "scratch")
        finally:
            shutil.rmtree(ours / "scratch", ignore_errors=True)
