"""The files that a path or a pattern in the configuration may name."""

import os
import re
from collections.abc import Iterator
from itertools import islice, product

from tfrewrite.hcl import nodes
from tfrewrite.terraform.expressions.following import Leaf, follow
from tfrewrite.terraform.expressions.references import Reference
from tfrewrite.terraform.expressions.variables import possible_leaves
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.tree import ancestors, is_within

_MAX_PATHS = 256
_MAX_STEPS = 2000
_MAX_DEPTH = 20
_MAX_WILDCARDS = 6
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class PathLimitError(Exception):
    """Not all of the files can be listed. The message is a clause."""


def for_each_of(reference: Reference) -> Expression | None:
    """The `for_each` of the block that holds this reference to `each`."""
    source, node = reference.value.source, reference.value.node
    block = source.item(source.header_at(node.start))
    attribute = block.body.attribute("for_each") if isinstance(block, nodes.Block) else None
    return reference.value.at(attribute.value) if attribute else None


def instances(reference: Reference) -> list[Leaf]:
    """What `each.value` is, for each entry of a map or set that is written out; for the rest, the collection."""
    collection, found = for_each_of(reference), list[Leaf]()
    if collection is None:
        return []
    for leaf in possible_leaves(collection):
        value = leaf.value
        match value.node:
            case nodes.Object() as entries if not leaf.keys:
                is_key = reference.address.name == "key"
                found += [Leaf(value.at(it.key if is_key else it.value), reference.keys) for it in entries.attributes()]
            case nodes.Call(function="toset", items=[inner]):
                for items in possible_leaves(value.at(inner)):
                    node = items.value.node
                    elements = node.items if isinstance(node, nodes.Tuple) else (node,)
                    found += [Leaf(items.value.at(element)) for element in elements]
            case _:
                found.append(Leaf(value))
    return [leaf for each in found for leaf in follow(each)]


def texts_of(value: Expression) -> list[str]:
    """Each string that the files show this to be, with `path.module` resolved."""
    steps = iter(range(_MAX_STEPS))

    def texts(value: Expression, depth: int) -> list[str]:
        if depth > _MAX_DEPTH or next(steps, None) is None:
            raise PathLimitError("a path is made of too many parts")
        return _bounded(text for leaf in possible_leaves(value) for text in of_leaf(leaf, depth + 1))

    def of_leaf(leaf: Leaf, depth: int) -> list[str]:
        value, reference = leaf.value, leaf.reference
        if reference and reference.address.kind == "path":
            return (
                _module_directories(value.module)
                if reference.address.name == "module"
                else _root_directories(value.module)
            )
        if reference and reference.address.kind == "each":
            return [text for each in instances(reference) if not each.keys for text in texts(each.value, depth)]
        match value.node:
            case nodes.Literal(value=str(text)) if leaf.is_literal:
                return [text]
            case nodes.Interpolation(items=[inner]) | nodes.Call(function="abspath", items=[inner]):
                return texts(value.at(inner), depth)
            case nodes.Template(items=items):
                return _joined(
                    [[it.text] if isinstance(it.node, nodes.Text) else texts(it, depth) for it in map(value.at, items)]
                )
            case nodes.Call(function="format", items=[nodes.Literal(value=str(pattern)), *items]):
                first, *between = pattern.split("%s")
                pairs = zip(items, between, strict=True) if len(items) == len(between) else ()
                return _joined(
                    [[first], *(it for item, after in pairs for it in (texts(value.at(item), depth), [after]))]
                )
        return []

    return texts(value, 0)


def paths_of(value: Expression) -> list[str]:
    """Absolute paths. A relative one starts at the root module, as it does for Terraform."""
    texts = [text for text in texts_of(value) if text and "\0" not in text]
    paths = (
        os.path.join(root, text)
        for text in texts
        for root in ([""] if os.path.isabs(text) else _root_directories(value.module))
    )
    return list(dict.fromkeys(paths))


def boundary_of(module: Module) -> str:
    """The repository; without one, the highest directory of the run that holds the module."""
    tree, boundary = module.workspace.tree, module.directory
    if repository := tree.repository_of(boundary):
        return repository
    for directory in ancestors(module.directory):
        if directory not in tree.listings:
            break
        boundary = directory
    return boundary


def matching(pattern: str, module: Module) -> list[str]:
    """The files that a glob matches. Links to directories and hidden directories are not entered."""
    fixed = re.split(r"[*?{\[]", pattern)[0]
    top, rest = os.path.dirname(fixed), pattern[len(os.path.dirname(fixed)) :].lstrip("/")
    if not os.path.isdir(top):
        return []
    if len(re.findall(r"\*+", rest)) > _MAX_WILDCARDS:
        raise PathLimitError(f"a file pattern has more than {_MAX_WILDCARDS} wildcards")
    top = os.path.realpath(top)
    if not is_within(top, boundary_of(module)):
        return [top]
    pieces = re.split(r"(\*\*/|\*\*|[*?]|\{[^{}]*\}|\[[a-zA-Z0-9-]+\])", rest)
    found, glob = list[str](), re.compile("".join(map(_as_regex, pieces)))
    for directory, below, names in os.walk(top):
        prefix = os.path.join(directory, "")[len(os.path.join(top, "")) :].replace(os.sep, "/")
        goes_deeper = "**" in rest or prefix.count("/") < rest.count("/")
        below[:] = sorted(name for name in below if goes_deeper and name[0] != ".")
        found += [os.path.join(directory, name) for name in sorted(names) if glob.fullmatch(prefix + name)]
    return found


def _as_regex(piece: str) -> str:
    if piece.startswith("{") and piece.endswith("}"):
        return "(?:" + "|".join(re.escape(choice).replace(r"\*", "[^/]*") for choice in piece[1:-1].split(",")) + ")"
    if piece.startswith("[") and piece.endswith("]"):
        spans = re.findall(r"(\w)(?:-(\w))?", piece)
        members = "".join(chr(code) for low, high in spans for code in range(ord(low), ord(high or low) + 1))
        return f"[{re.escape(members)}]" if members else re.escape(piece)
    return _WILDCARDS.get(piece) or re.escape(piece)


def _joined(choices: list[list[str]]) -> list[str]:
    return _bounded(map("".join, product(*choices)))


def _bounded(texts: Iterator[str]) -> list[str]:
    found = list(islice(texts, _MAX_PATHS + 1))
    if len(found) > _MAX_PATHS:
        raise PathLimitError(f"a path has more than {_MAX_PATHS} possible values")
    return found


def _module_directories(module: Module) -> list[str]:
    """What `path.module` may hold: Terragrunt copies a unit's files over the module's."""
    return [module.directory, *([module.terragrunt.unit.directory] if module.terragrunt else [])]


def _root_directories(module: Module) -> list[str]:
    """Where Terraform may be run."""
    return [
        directory
        for each in module.with_callers()
        if each is module or not each.callers
        for directory in _module_directories(each)
    ]
