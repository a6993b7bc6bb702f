"""Terragrunt stacks: where each of a stack's units comes from, and where it runs."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.terragrunt.scope import Place, evaluate_text
from tfrewrite.terraform.tree import Tree

STACK_FILE = "terragrunt.stack.hcl"

_AUTOINCLUDE = "terragrunt.autoinclude.stack.hcl"
_NOT_HIDDEN = "no_dot_terragrunt_stack"
_MAX_DEPTH = 5


class StackUnit(NamedTuple):
    original: str | None
    """The directory that is copied, if it is in this repository."""
    runs_in: str
    autoinclude: list[Source]


def units_of_stack(
    stack: Source, runs_in: str, tree: Tree, read: Callable[[str], Source | None], depth: int = 0
) -> Iterator[StackUnit]:
    here = os.path.dirname(stack.path)
    place = Place(runs_in, tree.repository_of(here), {}, read)
    files = [stack, *(_included(block, stack, place, read) for block in stack.blocks("include"))]
    files += filter(None, (read(os.path.join(here, name)) for name in tree.listing(here).named(_AUTOINCLUDE)))
    for file, block in ((it, block) for it in files for block in it.blocks("unit") + it.blocks("stack")):
        source, path, not_hidden = (_string(block, name, file, place) for name in ("source", "path", _NOT_HIDDEN))
        original = None if UNKNOWN in source.partition("?")[0] else tree.may_name(here, source)
        target = os.path.join(runs_in, "" if not_hidden else ".terragrunt-stack", path.replace(UNKNOWN, "_"))
        included = [
            replace(file, start=it.body.start + 1, end=it.body.end - 1) for it in block.body.blocks("autoinclude")
        ]
        inner = read(os.path.join(original, STACK_FILE)) if original and block.type == "stack" else None
        if inner and depth < _MAX_DEPTH:
            yield from units_of_stack(inner, target, tree, read, depth + 1)
        yield StackUnit(original if block.type == "unit" else None, os.path.normpath(target), included)


def _included(block: nodes.Block, stack: Source, place: Place, read: Callable[[str], Source | None]) -> Source:
    name = _string(block, "path", stack, place)
    file = None if UNKNOWN in name else read(os.path.normpath(os.path.join(os.path.dirname(stack.path), name)))
    if file is None:
        raise InputError(stack.path, "includes a file that cannot be read")
    return file


def _string(block: nodes.Block, name: str, stack: Source, place: Place) -> str:
    attribute = block.body.attribute(name)
    if attribute is None or (isinstance(attribute.value, nodes.Literal) and attribute.value.value is False):
        return ""
    return evaluate_text(attribute.value, stack, place)
