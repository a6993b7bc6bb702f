"""Gives the evaluator the names and functions of a Terragrunt file."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, cast

from tfrewrite.hcl.nodes import Node
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.calls import Call, ForeignScope, Function
from tfrewrite.terraform.values.conversion import NotKnownError, as_text
from tfrewrite.terraform.values.evaluator import values_of
from tfrewrite.terraform.values.following import WITHOUT_USES
from tfrewrite.terraform.values.limits import Lazy
from tfrewrite.terraform.values.model import Collection, Value, Values, constant
from tfrewrite.terraform.values.selection import Selector

if TYPE_CHECKING:
    from tfrewrite.terraform.module import Module
    from tfrewrite.terraform.workspace import Workspace


class Place(NamedTuple):
    """Terragrunt evaluates an included file as part of the unit that includes it."""

    unit_directory: str
    repository: str | None
    includes: dict[str, Source]
    read: Callable[[str], Source | None]
    is_only_read: bool = False
    """For a file that `read_terragrunt_config` reads."""


class TerragruntScope(ForeignScope):
    """With no place it is any unit's. Units are found before their modules are, and until then `file` is unknown."""

    def __init__(self, file: Source, place: Place | None, module: Module | None = None) -> None:
        workspace = module.workspace if module else cast("Workspace", None)
        directory = place.unit_directory if place else os.path.dirname(file.path)
        super().__init__(
            workspace,
            module.directory if module else directory,
            [file],
            terragrunt=module.terragrunt if module else None,
        )
        self._file, self._place, self._module = file, place, module

    @property
    def directories(self) -> list[str]:
        """A relative path starts at the file that has it."""
        return [os.path.dirname(self._file.path)]

    def named(self, selector: Selector, name: str, place: Expression) -> list[Value] | None:
        if name != "include" or self._place is None:
            return None
        files = {label: self._of(file, self._place) for label, file in self._place.includes.items()}
        if "" in files:
            return [files[""].configuration(selector, place)]
        entries: dict[str | int, Values] = {it: constant(files[it].configuration(selector, place)) for it in files}
        return [Value(place, Collection("object", entries, lambda _: [Value(place)]))]

    def configuration(self, selector: Selector, place: Expression) -> Value:
        """What `include` and `read_terragrunt_config` show of a file: its locals, and more that is left unknown."""
        given = {name: local for name in self.locals if (local := self.local(name))}
        entries: dict[str | int, Values] = {name: Lazy(local, selector.of_declaration) for name, local in given.items()}
        own: dict[str | int, Values] = {"locals": constant(Value(place, Collection("object", entries)))}
        return Value(place, Collection("object", own, lambda _: [Value(place)]))

    def function(self, name: str) -> Function | None:
        place = self._place
        if place is None or (name not in _PATHS and name != "read_terragrunt_config"):
            return None

        def on(call: Call, *arguments: Value) -> list[Value]:
            first = as_text(arguments[0]) if arguments else ""
            if name in _PATHS:
                return call.result(self._path(name, first, place))
            path = os.path.normpath(os.path.join(place.unit_directory, first))
            if (file := place.read(path)) is None:
                raise NotKnownError
            other = Place(os.path.dirname(path), place.repository, {}, place.read, is_only_read=True)
            return [self._of(file, other).configuration(call.selector, call.place)]

        return Function(lambda call: call.each(lambda *arguments: on(call, *arguments)), 0, 2)

    def _of(self, file: Source, place: Place) -> TerragruntScope:
        return self.remember(file, lambda: TerragruntScope(file, place, self._module))

    def _path(self, function: str, argument: str, place: Place) -> str:
        includes, file = place.includes, self._file
        included = file if file in includes.values() else includes.get(argument or next(iter(includes), ""))
        parent = os.path.dirname(included.path) if included else place.unit_directory
        is_known = not place.is_only_read or function in _THE_SAME_WHEN_READ
        if found := is_known and _PATHS[function](place.unit_directory, parent, place.repository, argument):
            return found
        raise NotKnownError


def evaluate_text(node: Node, file: Source, place: Place | None) -> str:
    """The string that an expression gives, with UNKNOWN for each unknown part. With no place: in any unit."""
    first, *others = {it.text for it in values_of(Expression(node, file, TerragruntScope(file, place)), WITHOUT_USES)}
    return UNKNOWN if others or first is None else first


def _find_above(directory: str, name: str, repository: str | None) -> str | None:
    while directory != repository and (parent := os.path.dirname(directory)) != directory:
        directory = parent
        if os.path.exists(os.path.join(directory, name)):
            return os.path.join(directory, name)
    return None


_PATHS: dict[str, Callable[[str, str, str | None, str], str | None]] = {
    "find_in_parent_folders": lambda unit, _, top, name: _find_above(unit, name or "terragrunt.hcl", top),
    "get_terragrunt_dir": lambda unit, *_: unit,
    "get_original_terragrunt_dir": lambda unit, *_: unit,
    "get_parent_terragrunt_dir": lambda _, parent, *__: parent,
    "path_relative_to_include": lambda unit, parent, *_: os.path.relpath(unit, parent),
    "path_relative_from_include": lambda unit, parent, *_: os.path.relpath(parent, unit),
    "get_repo_root": lambda _, __, top, ___: top,
    "get_path_to_repo_root": lambda unit, _, top, __: top and os.path.relpath(top, unit),
    "get_path_from_repo_root": lambda unit, _, top, __: top and os.path.relpath(unit, top),
    "abspath": lambda unit, _, __, path: os.path.join(unit, path),
}
"""Each takes the unit's directory, that of the included file, the repository, and its argument."""
_THE_SAME_WHEN_READ = ("find_in_parent_folders", "get_terragrunt_dir", "get_repo_root")
