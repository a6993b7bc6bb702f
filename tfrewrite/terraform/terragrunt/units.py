"""Terragrunt units: which module each one runs, and which files add templates to it."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.errors import BOM
from tfrewrite.terraform.files import CONFIGURATION, TERRAGRUNT_JSON, InputError
from tfrewrite.terraform.module_sources import UNKNOWN, local_source
from tfrewrite.terraform.source import Origin, Source
from tfrewrite.terraform.terragrunt.scope import Place, evaluate_text
from tfrewrite.terraform.terragrunt.stacks import STACK_FILE, units_of_stack
from tfrewrite.terraform.terragrunt.templates import GenerateBlock, files_removed_by
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.uses.index import directory_pattern

_UNIT_FILE = "terragrunt.hcl"
_AUTOINCLUDE = "terragrunt.autoinclude.hcl"
_READ_A_FILE = ("file", "templatefile")


class Unit(NamedTuple):
    directory: str
    files: tuple[Source, ...]
    """In the order in which they win: its autoinclude file, its own, then those that it merges, the last first."""
    source: str
    """`terraform.source`, as far as it can be told."""
    module_directory: str | None
    """None if the module is remote, or cannot be told."""
    fully_read: bool
    place: Place

    @property
    def source_file(self) -> Source | None:
        """The file that names its module."""
        blocks = ((file, block) for file in self.files for block in file.blocks("terraform"))
        return next((file for file, block in blocks if block.body.attribute("source")), None)

    @property
    def path(self) -> str:
        own = (file.path for file in self.files if file.name != _AUTOINCLUDE)
        return next(own, self.files[0].path if self.files else os.path.join(self.directory, _UNIT_FILE))

    def file_sets(self, files: list[Source]) -> list[list[Source]]:
        """A module's files, and what remains of them if the unit leaves some out."""
        patterns = [pattern for file in self.files for pattern in files_removed_by(file)]
        kept = [file for file in files if not any(fnmatchcase(file.name, pattern) for pattern in patterns)]
        return [files, kept] if 0 < len(kept) < len(files) else [files]


class Terragrunt:
    """Read once, before anything is written, so that every module sees the same templates."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files: dict[str, Source | None] = {}
        self._running, self._using = defaultdict[str, list[Unit]](list), defaultdict[str, list[Unit]](list)
        paths = tree.other_hcl_files()
        units = self._units_of_stacks([path for path in paths if os.path.basename(path) == STACK_FILE])
        in_stacks = {unit.directory for unit in units}
        units += [
            self._unit(path, os.path.dirname(path))
            for path in paths
            if os.path.basename(path) in (_UNIT_FILE, TERRAGRUNT_JSON) and os.path.dirname(path) not in in_stacks
        ]
        included = {file.path for unit in units for file in unit.place.includes.values()}
        self.units = [unit for unit in units if unit.path not in included or self._has_module(unit.directory)]
        self.all_units = list(self.units)
        """Also those that stand for units which cannot be seen."""
        for unit in self.units:
            self._note(unit)
        for file in filter(None, map(self.file, paths)):
            is_read = file.path in self._using or file.path in included or file.name == STACK_FILE
            if not is_read and file.origin is not Origin.JSON and _generates(file):
                self.all_units.append(self.lone(file))
                self._note_possible(self.all_units[-1])

    def _units_of_stacks(self, paths: list[str]) -> list[Unit]:
        units = []
        for path in paths:
            stack, here = self.file(path), os.path.dirname(path)
            try:
                placed = list(units_of_stack(stack, here, self._tree, self.file)) if stack else []
            except InputError:
                placed, stack = [], None
            if stack is None:
                self._tree.possible_uses.add(InputError(path, "cannot be read"), UNKNOWN, self._tree.top_of(here))
            for original, runs_in, autoinclude in placed:
                is_here = original is not None and _UNIT_FILE in self._tree.listing(original).files
                unit = self._unit(os.path.join(str(original), _UNIT_FILE), runs_in) if is_here else None
                units += [unit] if unit else []
                for file in autoinclude:
                    # Its templates are evidence only: they are not where the writer looks for templates.
                    self._note_possible(self.lone(file)._replace(source=_module_of(unit)))
        return units

    def _note(self, unit: Unit) -> None:
        for file in unit.files:
            self._using[file.path].append(unit)
        if unit.module_directory is None:
            self._note_possible(unit)
        for directory in {unit.directory, unit.module_directory or unit.directory}:
            self._running[directory].append(unit)

    def _note_possible(self, unit: Unit) -> None:
        """Notes each module that a unit could run, whose source cannot be followed."""
        repository = unit.place.repository
        if pattern := directory_pattern(unit.source, unit.place.unit_directory, repository):
            highest = min((os.path.dirname(file.path) for file in unit.files), key=len, default=unit.directory)
            is_open = UNKNOWN in os.path.basename(pattern) and pattern.startswith(UNKNOWN)
            self._tree.possible_uses.add(unit, pattern, repository or (highest if is_open else os.sep))

    def file(self, path: str) -> Source | None:
        if path not in self._files:
            self._files[path] = None
            with suppress(InputError):
                self._files[path] = self._tree.files.source(os.path.realpath(path), os.path.basename(path))
        return self._files[path]

    def running(self, directory: str) -> list[Unit]:
        """The units whose module includes the Terraform files of this directory."""
        return self._running.get(directory, [])

    def using(self, file: Source) -> list[Unit]:
        """The units that get this file's templates."""
        return self._using.get(file.path) or [self.lone(file)]

    def text_of(self, template: GenerateBlock, unit: Unit) -> str | None:
        """The text behind a template that does not read as HCL, if it can be had at all."""
        contents = template.contents
        if isinstance(contents, nodes.Template | nodes.Literal):
            own = template.host.text[contents.start : contents.end].replace('\\"', '"')
            return f"{own}\n{template.host.text_of_blocks('locals')}" if template.is_partial else own
        if not isinstance(contents, nodes.Call) or contents.function not in _READ_A_FILE:
            return template.host.text if template.host.mentions("<<") else None
        for path in _files_read_by(template, unit):
            with suppress(InputError):
                return self._tree.files.text(path).removeprefix(BOM)
        return None

    def _unit(self, path: str, runs_in: str) -> Unit:
        directory, own = os.path.dirname(path), self.file(path)
        place = Place(runs_in, self._tree.repository_of(directory), {}, self.file)
        if own is None or path.endswith(TERRAGRUNT_JSON):
            return Unit(directory, (), UNKNOWN, None, False, place)
        try:
            merged, fully_read = self._includes(own, place)
            beside = self._tree.listing(directory).named(_AUTOINCLUDE)
            added = [self.file(os.path.join(directory, name)) for name in beside]
            files, fully_read = (*filter(None, added), own, *reversed(merged)), fully_read and all(added)
            source = next(filter(None, (_source_in(file, place) for file in files)), None)
            # `generate = local.shared.generate` brings templates from a file that is not followed.
            borrowed = [attribute.value for file in files if (attribute := file.attribute("generate"))]
        except InputError:
            return Unit(directory, (), UNKNOWN, None, False, place)
        if not fully_read and _source_in(own, place) is None:
            source = UNKNOWN
        module = _directory_of(source, runs_in) if source else directory
        fully_read = fully_read and all(isinstance(value, nodes.Object) for value in borrowed)
        return Unit(directory, files, source or ".", module, fully_read, place)

    def _includes(self, own: Source, place: Place) -> tuple[list[Source], bool]:
        """The files that a unit merges, in order, and whether that is all of them."""
        merged, is_all = [], True
        for block in own.blocks("include"):
            path, strategy = (block.body.attribute(name) for name in ("path", "merge_strategy"))
            name = evaluate_text(path.value, own, place) if path else UNKNOWN
            how = evaluate_text(strategy.value, own, place) if strategy else "shallow"
            file = None if UNKNOWN in name else self.file(os.path.normpath(os.path.join(place.unit_directory, name)))
            if file:
                place.includes["".join(block.labels)] = file
            if how != "no_merge":
                merged += [file] if file else []
                is_all = is_all and file is not None and UNKNOWN not in how
        return merged, is_all

    def lone(self, file: Source) -> Unit:
        """A unit that stands for the unseen ones which may include this file."""
        directory = os.path.dirname(file.path)
        return Unit(
            directory,
            (file,),
            UNKNOWN,
            None,
            True,
            Place(directory, self._tree.repository_of(directory), {}, self.file),
        )

    def _has_module(self, directory: str) -> bool:
        return bool(self._tree.listing(directory).named(CONFIGURATION))


def _generates(file: Source) -> bool:
    """Whether it generates a file or sets a backend. One that cannot be read counts if it has either word."""
    if not file.mentions("generate") and not file.mentions("remote_state"):
        return False
    try:
        return any(header.words[0] in ("generate", "remote_state") for header in file.headers)
    except InputError:
        return True


def _module_of(unit: Unit | None) -> str:
    return (unit.module_directory or unit.source) if unit else UNKNOWN


def _directory_of(source: str, runs_in: str) -> str | None:
    if UNKNOWN in source:
        return None
    directory = local_source(runs_in, source) or os.path.realpath(os.path.join(runs_in, source))
    return directory if os.path.isdir(directory) else None


def is_a_terraform_file(template: GenerateBlock, unit: Unit) -> bool:
    """Whether its text is that of a .tf file, which is checked where it lies."""
    is_verbatim = isinstance(template.contents, nodes.Call) and template.contents.function == "file"
    paths = [os.path.normpath(path) for path in _files_read_by(template, unit)] if is_verbatim else []
    is_hidden = any(f"{os.sep}." in path.removeprefix(unit.place.repository or "") for path in paths)
    return not is_hidden and any(path.endswith(CONFIGURATION) and os.path.isfile(path) for path in paths)


def paths_read_by(unit: Unit) -> Iterator[str]:
    """Each path that is given to `file` or `templatefile` in a unit, and so may become a generated file."""
    for file in unit.files if any(file.mentions("generate") for file in unit.files) else ():
        with suppress(InputError):
            for node in (node for header in file.headers_with("file(") for node in file.item(header).walk()):
                if isinstance(node, nodes.Call) and node.function in _READ_A_FILE and node.items:
                    path = evaluate_text(node.items[0], file, unit.place)
                    yield path
                    if UNKNOWN not in path:
                        yield os.path.join(os.path.dirname(file.path), path)


def _files_read_by(template: GenerateBlock, unit: Unit) -> list[str]:
    """Where the file that a template's contents name may be."""
    contents = template.contents
    if not isinstance(contents, nodes.Call) or contents.function not in _READ_A_FILE or not contents.items:
        return []
    path = evaluate_text(contents.items[0], template.host, unit.place)
    folders = (os.path.dirname(template.host.path), unit.directory) if UNKNOWN not in path else ()
    return [os.path.join(folder, path) for folder in folders]


def _source_in(file: Source, place: Place) -> str | None:
    for block in file.blocks("terraform"):
        if attribute := block.body.attribute("source"):
            return evaluate_text(attribute.value, file, place)
    return None
