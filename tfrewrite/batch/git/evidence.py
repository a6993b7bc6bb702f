"""Files that are in no commit of a repository, yet decide what is safe in it. A dry run reads them where they lie."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from tfrewrite.batch.git.command import Git
from tfrewrite.terraform.files import ALSO_OF_INTEREST, CONFIGURATION


class EvidenceCopier:
    def __init__(self) -> None:
        self.git_ignored = set[str]()
        """The copies of files that git ignores."""

    def copy_work_tree(self, source: Path, target: Path, leaving_out: Path | None = None) -> None:
        """A superproject or a submodule as it is on disk, with any submodules of its own."""
        mark_as_work_tree(source, target)
        for name in set(_listed(source, "--cached", "--others")):
            path = source / name
            if path.is_symlink() or path.is_file():
                _copy(path, target / name)
            elif path != leaving_out and (path / ".git").exists():
                self.copy_work_tree(path, target / name, leaving_out)
        self.copy_ignored(source, target)

    def copy_ignored(self, source: Path, target: Path) -> None:
        """Such as terraform.tfvars, override.tf, the lock file and downloaded modules."""
        for name in _listed(source, "--others", "--ignored", "--directory"):
            for path in _terraform_files(source, Path(name)):
                if _copy(source / path, target / path):
                    self.git_ignored.add(str(target / path))


def mark_as_work_tree(source: Path, target: Path) -> None:
    """The engine knows the top of a repository, and a submodule, by its .git."""
    target.mkdir(parents=True, exist_ok=True)
    if (source / ".git").is_file():
        shutil.copy(source / ".git", target / ".git")
    else:
        (target / ".git").mkdir()


def _listed(work_tree: Path, *flags: str) -> list[str]:
    return Git(str(work_tree))("ls-files", "-z", "--exclude-standard", *flags).split("\0")[:-1]


def _terraform_files(root: Path, path: Path) -> Iterator[Path]:
    """At or below `path`, which is relative to `root`, as they are."""
    place = root / path
    if place.is_file() and path.name.endswith((*CONFIGURATION, *ALSO_OF_INTEREST, "modules.json", ".envrc", ".env")):
        yield path
    elif place.is_dir() and not place.is_symlink() and _is_searched(place, path):
        for name in os.listdir(place):
            yield from _terraform_files(root, path / name)


def _is_searched(place: Path, path: Path) -> bool:
    is_another_repository = ".terraform" not in path.parts and (place / ".git").exists()
    is_hidden = path.name.startswith(".") and path.name != ".terraform"
    return os.access(place, os.R_OK | os.X_OK) and not (is_hidden or is_another_repository)


def _copy(source: Path, target: Path) -> bool:
    """Never over a file of the commit, or through one of its links."""
    if os.path.lexists(target) or any(it.is_symlink() or it.is_file() for it in target.parents):
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target, follow_symlinks=False)
    return True
