"""Terragrunt units: which module each one runs, and which files add templates to it."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.files import CONFIGURATION, InputError, read_text
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.survey import local_source
from tfrewrite.terraform.templates import Template
from tfrewrite.terraform.terragrunt_paths import UNKNOWN, Place, evaluate_path
from tfrewrite.terraform.tree import Tree, is_within


class Unit(NamedTuple):
    directory: str
    files: tuple[Source, ...]
    """Its own file, then those that it includes."""
    source: str
    """`terraform.source`, as far as it can be told."""
    module_directory: str | None
    """None if the module is remote, or cannot be told."""
    fully_read: bool
    place: Place


class Terragrunt:
    """Read once, before anything is written, so that every module sees the same templates."""

    def __init__(self, tree: Tree, paths: Iterable[str]) -> None:
        self._tree = tree
        self._files: dict[str, Source | None] = {}
        self._running, self._using = defaultdict[str, list[Unit]](list), defaultdict[str, list[Unit]](list)
        self.generating = [file for path in paths if (file := self.file(path)) and file.mentions("generate")]
        units = [self._unit(path) for path in list(self._files) if os.path.basename(path) == "terragrunt.hcl"]
        included = {file.path for unit in units for file in unit.files[1:]}
        self._untraced = []
        for unit in units:
            if unit.files and unit.files[0].path in included and not self._has_module(unit.directory):
                continue
            for file in unit.files:
                self._using[file.path].append(unit)
            if unit.module_directory is None:
                self._untraced.append(unit)
            for directory in {unit.directory, unit.module_directory or unit.directory}:
                self._running[directory].append(unit)
        self._untraced += [self._lone(file) for file in self.generating if file.path not in self._using]

    def file(self, path: str) -> Source | None:
        if path not in self._files:
            self._files[path] = None
            with suppress(InputError):
                self._files[path] = Source.of_file(os.path.realpath(path), os.path.basename(path), read_text(path))
        return self._files[path]

    def running(self, directory: str) -> list[Unit]:
        """The units whose module includes the Terraform files of this directory."""
        return self._running.get(directory, [])

    def using(self, file: Source) -> list[Unit]:
        """The units that get this file's templates; if there is none, one that stands for those unseen."""
        return self._using.get(file.path) or [self._lone(file)]

    def possibly_running(self, directory: str) -> list[Unit]:
        """The units whose source cannot be followed, and might lead to this directory."""
        return [unit for unit in self._untraced if self._may_name(unit, directory)]

    def unmasked_text(self, template: Template, unit: Unit) -> str | None:
        """The text behind a template that does not read as HCL, if it can be had at all."""
        contents = template.contents
        if not isinstance(contents, nodes.Call | nodes.Traversal):
            return template.host.text[contents.start : contents.end].replace('\\"', '"')
        if isinstance(contents, nodes.Traversal) or contents.function not in ("file", "templatefile"):
            return template.host.text if template.host.mentions("<<") else None
        path = evaluate_path(contents.items[0], template.host, unit.place) if contents.items else UNKNOWN
        for directory in (os.path.dirname(template.host.path), unit.directory) if UNKNOWN not in path else ():
            with suppress(InputError):
                return read_text(os.path.join(directory, path))
        return None

    def _unit(self, path: str) -> Unit:
        directory, own = os.path.dirname(path), self.file(path)
        place = Place(directory, self._tree.repository_of(directory), {})
        if own is None:
            return Unit(directory, (), UNKNOWN, None, False, place)
        try:
            fully_read = all([self._include(block, own, place) for block in own.blocks("include")])  # noqa: C419
            files = (own, *place.includes.values())
            source = next(filter(None, (_source_in(file, place) for file in files)), "." if fully_read else UNKNOWN)
            # `generate = local.shared.generate` brings templates from a file that is not followed.
            borrowed = [attribute.value for file in files if (attribute := file.attribute("generate"))]
        except InputError:
            return Unit(directory, (), UNKNOWN, None, False, place)
        fully_read = fully_read and all(isinstance(value, nodes.Object) for value in borrowed)
        module = None if UNKNOWN in source else local_source(directory, source)
        if module is None and UNKNOWN not in source and os.path.isdir(os.path.join(directory, source)):
            module = os.path.realpath(os.path.join(directory, source))
        return Unit(directory, files, source, module if module and os.path.isdir(module) else None, fully_read, place)

    def _include(self, block: nodes.Block, own: Source, place: Place) -> bool:
        attribute = block.body.attribute("path")
        path = evaluate_path(attribute.value, own, place) if attribute else UNKNOWN
        file = None if UNKNOWN in path else self.file(os.path.normpath(os.path.join(place.unit_directory, path)))
        if file:
            place.includes["".join(block.labels)] = file
        return file is not None

    def _lone(self, file: Source) -> Unit:
        directory = os.path.dirname(file.path)
        return Unit(directory, (file,), UNKNOWN, None, True, Place(directory, self._tree.repository_of(directory), {}))

    def _has_module(self, directory: str) -> bool:
        return bool(self._tree.listing(directory).named(CONFIGURATION))

    def _may_name(self, unit: Unit, directory: str) -> bool:
        reach = unit.place.repository or min((os.path.dirname(file.path) for file in unit.files), key=len, default=None)
        tail = unit.source.partition("?")[0].rstrip("/").rpartition("/")[2]
        if UNKNOWN in tail:
            return is_within(directory, reach or unit.directory)
        # A git URL may well point back at this repository.
        same_repository = self._tree.repository_of(directory) == unit.place.repository
        in_subdirectory = "//" in unit.source.split("://")[-1] or UNKNOWN in unit.source
        return same_repository and in_subdirectory and tail == os.path.basename(directory)


def _source_in(file: Source, place: Place) -> str | None:
    for block in file.blocks("terraform"):
        if attribute := block.body.attribute("source"):
            return evaluate_path(attribute.value, file, place)
    return None
