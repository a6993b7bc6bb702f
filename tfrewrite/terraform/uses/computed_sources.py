"""The module sources that are no plain path: those built from locals and variables, and those in templates."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.terragrunt.units import Unit
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.uses.index import directory_pattern
from tfrewrite.terraform.values.following import possible_sources
from tfrewrite.terraform.workspace import Workspace

_PUBLIC_LIBRARIES = ("terraform-aws-modules/", "terraform-google-modules/")
_HAS_A_CALL = re.compile(r'\bmodule\s+\\?"')


class PossibleCall(NamedTuple):
    directory: str
    source: str
    """As the `module` block has it, if it is a plain string."""
    name: str = ""
    """The block's label, if it is not."""
    unit: Unit | None = None
    """Set if the block is in one of this unit's templates."""


def index_calls(workspace: Workspace, directory: str, sources: Iterable[str]) -> None:
    """Notes what the sources of a directory could name, where they do not plainly name one folder."""
    tree = workspace.tree
    for source in sources:
        if source and (pattern := _pattern_of_plain_source(tree, directory, source)):
            tree.possible_uses.add(PossibleCall(directory, source), pattern, tree.top_of(directory))
        elif not source:
            try:
                for view in workspace.views(directory):
                    _index_view(view, None)
            except InputError as error:
                tree.possible_uses.add(error, UNKNOWN, tree.top_of(directory))


def _pattern_of_plain_source(tree: Tree, directory: str, source: str) -> str | None:
    """A registry, an archive or another machine's path may hold a copy of this repository."""
    if source.startswith(_PUBLIC_LIBRARIES):
        return None
    if called := tree.may_name(directory, source):
        is_elsewhere = source.startswith("/") and not os.path.isdir(called)
        return f"{UNKNOWN}/{os.path.basename(called)}" if is_elsewhere else None
    pattern = directory_pattern(source, directory, tree.repository_of(directory))
    return None if pattern == directory else pattern


def index_calls_in_templates(workspace: Workspace) -> None:
    for unit in workspace.terragrunt.units:
        if any(file.mentions("generate") and _HAS_A_CALL.search(file.text) for file in unit.files):
            with suppress(InputError):
                for view in workspace.unit_alone(unit):
                    _index_view(view, unit)


def _index_view(view: Module, unit: Unit | None) -> None:
    tree, directory = view.workspace.tree, view.directory
    for call in view.written_blocks("module"):
        source = call.value("source")
        if source is None or not call.labels or (unit is None and call.literal("source")):
            continue
        if unit is None and (known := view.workspace.source_of(call)) and tree.may_name(directory, known):
            tree.note_calls(directory, [known])
            continue
        for text in possible_sources(source):
            if pattern := directory_pattern(text, directory, tree.repository_of(directory)):
                tree.possible_uses.add(
                    PossibleCall(directory, "", call.labels[0], unit), pattern, tree.top_of(directory)
                )
