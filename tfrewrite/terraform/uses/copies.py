"""The Terraform files that another program copies into a root: Terragrunt's `file()`, Terraspace, or a script.

A script is only searched for its copy commands. Where one runs is not known, so a path may match by its end alone.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from glob import glob
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

from tfrewrite.terraform.files import CONFIGURATION, SCRIPTS, is_within, text_to_search
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.terragrunt.units import Unit, paths_read_by
from tfrewrite.terraform.tree import Tree

if TYPE_CHECKING:
    from tfrewrite.terraform.workspace import Workspace

_PIPELINES = (
    *(".github/workflows/*.y*ml", ".github/actions/*/action.y*ml", ".circleci/*.y*ml", ".spacelift/*.y*ml"),
    *(".gitlab-ci.yml", ".gitlab/**/*.y*ml", "*pipeline*.y*ml", "buildspec*.y*ml", "atlantis.y*ml"),
)
_COPY_COMMAND = re.compile(r"\b(cp|mv|ln|rsync|COPY)\b((?:\\\r?\n|,\s*\n|[^\n;|&#>]){1,500})")
_FILLED_IN = re.compile(r"\$\{\{.*?\}\}|\{\{.*?\}\}|\$+\{.*?\}|\$+\(.*?\)|\$+[\w@<*]+")
_OPERAND = re.compile(r"""[^\s,\[\]\\]+""")
_START_OF_A_PATH = re.compile(r"^(?:[.*]*(?:/|$))+")
_CONCERNS_A_PROVIDER = re.compile(r"\b(?:provider|module|resource|data|ephemeral|required_providers|cloud|remote)\b")


class Files(NamedTuple):
    directory: str
    names: tuple[str, ...]


class Copy(NamedTuple):
    """Some files of a folder are run together with others."""

    shown_by: str
    """The script, or the other program's file or folder."""
    names: tuple[str, ...]
    others: Files | Unit | None
    """None if they are not known."""
    is_outgoing: bool
    """Whether these files are the ones that are copied."""


def copies_of(workspace: Workspace, directory: str) -> list[Copy]:
    workspace = workspace.on_disk
    top = workspace.tree.top_of(directory)
    return workspace.remember((Copy, top), lambda: _Search(workspace, top).copies).get(directory, [])


def scripts_in(tree: Tree, top: str) -> list[str]:
    """The Makefiles, shell scripts and CI files of a repository."""
    found = [os.path.join(folder, name) for folder in tree.walk(top) for name in tree.listing(folder).named(SCRIPTS)]
    pipelines = {path for pattern in _PIPELINES for path in glob(pattern, root_dir=top, recursive=True)}
    return found + [os.path.join(top, path) for path in sorted(pipelines)]


def copy_commands(script: str) -> Iterator[list[str]]:
    """The operands of each, with `*` for whatever is filled in."""
    for command, rest in _COPY_COMMAND.findall(script):
        words = _OPERAND.findall(re.sub("[\"']", "", _FILLED_IN.sub("*", rest)))
        operands = [word for word in words if not word.startswith("-")]
        if len(operands) > 1:
            # Docker copies what is in a folder, and not the folder.
            yield [f"{it}/" if command == "COPY" and not it.endswith(CONFIGURATION) else it for it in operands]


class _Search:
    def __init__(self, workspace: Workspace, top: str) -> None:
        self.copies = defaultdict[str, list[Copy]](list)
        self._tree, self._top = workspace.tree, top
        self._modules = [folder for folder in self._tree.walk(top) if self._tree.listing(folder).named(CONFIGURATION)]
        self._matches: dict[str, list[str]] = {}
        for path in scripts_in(self._tree, top):
            self._search_script(path)
        for unit in workspace.terragrunt.all_units:
            if is_within(unit.directory, top):
                self._search_unit(unit)
        for shared in self._matching("config/terraform"):
            stacks = os.path.join(shared.removesuffix(f"config{os.sep}terraform"), "app", "stacks")
            if into := [self._files(folder, "*") for folder in self._modules if os.path.dirname(folder) == stacks]:
                self._join(shared, [[self._files(shared, "*")]], into)

    def _search_script(self, path: str) -> None:
        here, by_target = os.path.dirname(path), defaultdict[str, list[list[Files]]](list)
        script = text_to_search(path)
        for *operands, target in copy_commands(script) if self._modules else ():
            if target.endswith(CONFIGURATION) or not re.search(r"[^./]\.[a-z]+$", target):
                folder = os.path.dirname(target) if target.endswith(CONFIGURATION) else target
                by_target[os.path.normpath(folder)] += filter(None, (self._origins(it, here) for it in operands))
        for target, origins in by_target.items():
            # After a `cd`, or in a script that is called from elsewhere, `.` is any folder.
            is_anywhere = target == "." and (not path.endswith("akefile") or bool(re.search(r"\bcd\b", script)))
            into = [self._files(folder, "*") for folder in self._folders(target, here)] if origins else []
            self._join(path, origins, into, is_open=is_anywhere or (not into and "*" in target))

    def _search_unit(self, unit: Unit) -> None:
        paths = [path.replace(UNKNOWN, "*") for path in paths_read_by(unit)]
        for file in unit.files:
            paths += [it for *operands, _ in copy_commands(file.text_of_blocks("terraform")) for it in operands]
        for path in dict.fromkeys(paths):
            for files in self._origins(path, unit.directory):
                if files.directory not in (unit.directory, unit.module_directory):
                    self.copies[files.directory].append(Copy(unit.path, files.names, unit, True))

    def _join(self, path: str, origins: list[list[Files]], into: list[Files], is_open: bool = False) -> None:
        """Each list holds alternatives, which are run with those of every other list."""
        for ours, theirs in permutations([*origins, into], 2):
            for files in ours:
                others = (other for other in theirs if other.directory != files.directory)
                self.copies[files.directory] += [Copy(path, files.names, it, ours is not into) for it in others]
        for files in (files for alternatives in origins for files in alternatives):
            is_apart = not into and len(origins) == 1 and files != self._files(files.directory, "*")
            is_in_place = [other.directory for other in into] == [files.directory]
            if (is_open or is_apart) and not is_in_place:
                self.copies[files.directory].append(Copy(path, files.names, None, True))

    def _origins(self, operand: str, here: str) -> list[Files]:
        """The files that an operand may name. A folder that is copied as such stays a module of its own."""
        folder, name = os.path.split(operand)
        if name not in ("", ".", "*", "*.*") and not name.endswith(CONFIGURATION):
            return []
        folders = self._folders(folder, here) if folder or name != "*" else []
        if not folders and "*" not in name and name.strip("."):
            folders = self._modules
        found = (self._files(each, name.strip(".") or "*") for each in folders)
        return [files for files in found if self._concerns_a_provider(files)]

    def _folders(self, path: str, here: str) -> list[str]:
        """The modules that a path may name."""
        for start in (here, self._top):
            if self._tree.listings.get(folder := os.path.normpath(os.path.join(start, path))):
                return [folder] if self._tree.listing(folder).named(CONFIGURATION) else []
        return self._matching(_START_OF_A_PATH.sub("", path).rstrip("/"))

    def _matching(self, end: str) -> list[str]:
        if end not in self._matches:
            self._matches[end] = [
                it for it in self._modules if end and fnmatchcase(it.replace(os.sep, "/"), f"*/{end}")
            ]
        return self._matches[end]

    def _files(self, directory: str, pattern: str) -> Files:
        names = self._tree.listing(directory).named(CONFIGURATION)
        return Files(directory, tuple(name for name in names if fnmatchcase(name, pattern)))

    def _concerns_a_provider(self, files: Files) -> bool:
        texts = (text_to_search(os.path.join(files.directory, name)) for name in files.names)
        return any(map(_CONCERNS_A_PROVIDER.search, texts))
