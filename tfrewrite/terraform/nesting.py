"""The sections inside a section, however they are written: block, dynamic block, object, or object in a local."""

from dataclasses import replace
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.expressions.following import follow, live, resolve
from tfrewrite.terraform.sections import Expression, Layer, Section
from tfrewrite.terraform.source import Origin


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


def _objects(parent: Section, value: Expression) -> Nested:
    leaves = live(follow(value))
    loops = [(it, node) for it in leaves if isinstance(node := it.value.node, nodes.For) and "one" in it.wrappers]
    for_each = loops[0][0].value.at(loops[0][1].items[0]) if loops else None
    if loops and len(loops) == len(leaves):
        # `one([for ... : { ... }])` stands for a dynamic block where only an object is allowed.
        leaves = [resolve(leaf.to(leaf.value.at(loop.items[1]), leaf.keys[1:])) for leaf, loop in loops]
    elif len(leaves) == 1 and isinstance(leaves[0].value.node, nodes.Tuple) and not leaves[0].keys:
        leaves = [resolve(leaves[0].to(leaves[0].value.at(item))) for item in leaves[0].value.node.items]
    elif len(leaves) > 1:
        return Nested([], True, value)
    sections = []
    for leaf in leaves:
        node = leaf.value.node
        if not isinstance(node, nodes.Object) or leaf.keys or any(item.name is None for item in node.attributes()):
            return Nested([], True, value)
        layer = Layer(leaf.value.source, node, node)
        sections.append(replace(parent, layers=(layer,), labels=(), route=parent.route + leaf.route))
    return Nested(sections, any(leaf.is_conditional for leaf in leaves), for_each=for_each)
