"""Works out the paths in Terragrunt files from the few functions that people build them with."""

import os
from collections.abc import Callable
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.nodes import Node
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.source import Source

_MAX_DEPTH = 50
_MAX_STEPS = 500


class Place(NamedTuple):
    """Terragrunt evaluates an included file as part of the unit that includes it."""

    unit_directory: str
    repository: str | None
    includes: dict[str, Source]


def evaluate_path(node: Node, file: Source, place: Place | None) -> str:
    """The string that an expression gives, with UNKNOWN for each unknown part. With no place: in any unit."""
    steps = iter(range(_MAX_STEPS))

    def evaluate(node: Node, file: Source, depth: int) -> str:
        if depth > _MAX_DEPTH or next(steps, None) is None:
            return UNKNOWN
        match node:
            case nodes.Literal(value=str(text)):
                return text
            case nodes.Text():
                return file.text[node.start : node.end]
            case nodes.Template() | nodes.Interpolation() | nodes.Parentheses():
                return "".join(evaluate(item, file, depth + 1) for item in node.items)
            case nodes.Call() if place:
                return _call(node.function, [evaluate(item, file, depth + 1) for item in node.items], file, place)
            case nodes.Traversal() if local := _local(node, file, place.includes if place else {}):
                return evaluate(*local, depth + 1)
        return UNKNOWN

    return evaluate(node, file, 0)


def _local(node: nodes.Traversal, file: Source, includes: dict[str, Source]) -> tuple[Node, Source] | None:
    match [node.base.name if isinstance(node.base, nodes.Name) else None, *(step.key for step in node.steps)]:
        case ["local", str(name)]:
            owner: Source | None = file
        case ["include", "locals", str(name)]:
            owner = includes.get("")
        case ["include", str(label), "locals", str(name)]:
            owner = includes.get(label)
        case _:
            return None
    for block in owner.blocks("locals") if owner else ():
        if owner and (attribute := block.body.attribute(name)):
            return attribute.value, owner
    return None


def _call(function: str, arguments: list[str], file: Source, place: Place) -> str:
    unit, first = place.unit_directory, arguments[0] if arguments else ""
    if UNKNOWN in first:
        return UNKNOWN
    included = file if file in place.includes.values() else place.includes.get(first or next(iter(place.includes), ""))
    parent = os.path.dirname(included.path) if included else unit
    functions: dict[str, Callable[[], str | None]] = {
        "find_in_parent_folders": lambda: _find_above(unit, first or "terragrunt.hcl", place.repository),
        "get_terragrunt_dir": lambda: unit,
        "get_original_terragrunt_dir": lambda: unit,
        "get_parent_terragrunt_dir": lambda: parent,
        "path_relative_to_include": lambda: os.path.relpath(unit, parent),
        "path_relative_from_include": lambda: os.path.relpath(parent, unit),
        "get_repo_root": lambda: place.repository,
        "get_path_to_repo_root": lambda: place.repository and os.path.relpath(place.repository, unit),
        "get_path_from_repo_root": lambda: place.repository and os.path.relpath(unit, place.repository),
        "dirname": lambda: os.path.dirname(first),
        "basename": lambda: os.path.basename(first),
        "abspath": lambda: os.path.join(unit, first),
    }
    return (function in functions and functions[function]()) or UNKNOWN


def _find_above(directory: str, name: str, repository: str | None) -> str | None:
    while directory != repository and (parent := os.path.dirname(directory)) != directory:
        directory = parent
        if os.path.exists(os.path.join(directory, name)):
            return os.path.join(directory, name)
    return None
