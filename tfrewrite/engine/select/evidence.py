"""What git says of the files that are read only to decide what is safe."""

import glob
import os
import re
from collections.abc import Iterator

from tfrewrite.engine.select.exclusion import Exclusion
from tfrewrite.engine.select.git_repository import GitRepository, read_lines
from tfrewrite.terraform import wrappers
from tfrewrite.terraform.files import CONFIGURATION, LOCK_FILE, VARIABLES
from tfrewrite.terraform.runner_files import may_start_terraform
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.workspace import Workspace

_EVIDENCE = (*CONFIGURATION, *VARIABLES, ".hcl", "sparse-checkout")
_HOME = os.path.realpath(os.path.expanduser("~"))
_SUBMODULE_PATH = re.compile(r'\s*path\s*=\s*"?([^"#;]+).*', re.IGNORECASE)


def hidden_folders_in(tree: Tree, exclusion: Exclusion, directory: str) -> Iterator[str]:
    """Those that are part of a project, such as `.deploy`, and not a program's cache."""
    if directory == _HOME and not tree.repository_of(directory):
        return
    for name in tree.listing(directory).hidden:
        path = os.path.join(directory, name)
        if name == ".git" or name.startswith(".terra"):
            continue
        is_a_folder = os.path.isdir(path) and not os.path.islink(path)
        if is_a_folder and not exclusion.is_git_ignored(os.path.join(path, "main.tf")):
            yield path


def evidence_not_checked_out(repository: str) -> list[str]:
    """What a sparse checkout leaves out, and could call a module, give it values or run it."""
    missing = GitRepository(repository).not_checked_out()
    return [
        path for path in missing if path.endswith(_EVIDENCE) or may_start_terraform(os.path.relpath(path, repository))
    ]


def uninitialised_submodules(directory: str) -> list[str]:
    """Those of its `.gitmodules` whose folder is empty or missing. Any of them could call a module."""
    settings = filter(None, map(_SUBMODULE_PATH.fullmatch, read_lines(os.path.join(directory, ".gitmodules"))))
    paths = (os.path.normpath(os.path.join(directory, setting[1].strip())) for setting in settings)
    return [path for path in paths if not any(glob.iglob("*", root_dir=path, include_hidden=True))]


def git_ignored_evidence(workspace: Workspace, exclusion: Exclusion, directories: tuple[str, ...]) -> frozenset[str]:
    """The files that a fix to these modules may rest on, and that git ignores."""
    tree, paths = workspace.tree, set[str]()
    if not any(map(tree.repository_of, directories)):
        return frozenset()
    for directory in _related_to(workspace, directories):
        listing = tree.listing(directory)
        paths.update(listing.real_paths(directory, listing.named((*CONFIGURATION, LOCK_FILE))))
    paths.update(path for directory in directories for path in tree.side_files(directory, VARIABLES))
    return frozenset(filter(exclusion.is_git_ignored, paths))


def _related_to(workspace: Workspace, directories: tuple[str, ...]) -> set[str]:
    """With the modules that their templates go into, what all these call, and their callers."""
    tree, found = workspace.tree, list(directories)
    for directory in directories:
        found += wrappers.run_with_directory(workspace, directory).directories
    children, seen = {each for directory in found for each in tree.below(directory)}, set(found)
    for directory in found:
        callers = set(tree.callers.get(directory, ())) - seen
        seen |= callers
        found += callers
    return seen | children
