"""The sections inside a section, however they are written: block, dynamic block, object, or object in a local."""

from dataclasses import replace
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.sections import Expression, Layer, Section
from tfrewrite.terraform.source import Origin
from tfrewrite.terraform.values.following import follow, non_blank, resolve
from tfrewrite.terraform.values.model import Value, inside


class Nested(NamedTuple):
    sections: list[Section]
    is_dynamic: bool = False
    """There may be none, or several, when Terraform runs."""
    unreadable: Expression | None = None
    """The expression that stands for it, if that cannot be followed to an object."""
    for_each: Expression | None = None

    def __bool__(self) -> bool:
        return bool(self.sections) or self.unreadable is not None


def nested(section: Section, name: str) -> Nested:
    if blocks := section.blocks(name):
        contents = [content for block in blocks for content in (block.blocks("content") if block.labels else [block])]
        return Nested(contents, any(block.labels for block in blocks), for_each=blocks[0].value("for_each"))
    if value := section.value(name):
        return _objects(section, value)
    in_json = name != "dynamic" and any(layer.source.origin is Origin.JSON for layer in section.layers)
    dynamic = (
        [block for holder in nested(section, "dynamic").sections for block in nested(holder, name).sections]
        if in_json
        else []
    )
    return Nested([content for block in dynamic for content in nested(block, "content").sections], bool(dynamic))


def _parts(value: Value) -> list[Expression]:
    return [*map(value.expression.at, value.expression.node.children())]


def _objects(parent: Section, value: Expression) -> Nested:
    results = non_blank(follow(value))
    loops = [it for it in results if isinstance(it.expression.node, nodes.For) and "one" in it.functions]
    for_each = _parts(loops[0])[0] if loops else None
    if loops and len(loops) == len(results) and all(len(loop.keys) == 1 for loop in loops):
        # `one([for ... : { ... }])` stands for a dynamic block where only an object is allowed.
        results = [it for loop in loops for it in inside(loop, [resolve(_parts(loop)[1])])]
    elif len(results) == 1 and isinstance(results[0].expression.node, nodes.Tuple) and not results[0].keys:
        results = inside(results[0], map(resolve, _parts(results[0])))
    elif len(results) > 1:
        return Nested([], True, value)
    sections = []
    for result in results:
        node = result.expression.node
        if not isinstance(node, nodes.Object) or result.keys or any(item.name is None for item in node.attributes()):
            return Nested([], True, value)
        layer = Layer(result.expression.source, node, node)
        sections.append(
            replace(parent, layers=(layer,), labels=(), route=(*parent.route, *(it.value for it in result.route)))
        )
    return Nested(sections, any(result.is_conditional for result in results), for_each=for_each)
