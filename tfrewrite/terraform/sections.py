"""Expressions and blocks that know where they are."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.blocks import MovedEntry
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.hcl.edit.one_line import one_line
from tfrewrite.hcl.edit.snippets import Snippet
from tfrewrite.hcl.nodes import Attribute, Container, Node
from tfrewrite.hcl.strings import escape_sequences
from tfrewrite.terraform.source import FILLED_IN, Origin, Source

if TYPE_CHECKING:
    from tfrewrite.terraform.module import Module

_NEEDS_RESPELLING = re.compile(r"\n|/\*")


class Change(NamedTuple):
    source: Source
    edit: Edit


def changes(source: Source, edits: list[Edit]) -> list[Change]:
    return [Change(source, edit) for edit in edits]


class Expression(NamedTuple):
    node: Node
    source: Source
    module: Module

    def at(self, node: Node) -> Expression:
        return Expression(node, self.source, self.module)

    def holds(self, other: Expression) -> bool:
        return self.source is other.source and self.node.contains(other.node)

    @property
    def text(self) -> str:
        return self.source.raw[self.node.start : self.node.end]

    @property
    def has_terragrunt_part(self) -> bool:
        """Whether Terragrunt fills in a part of it."""
        source = self.source
        return source.origin is Origin.TEMPLATE and source.text.find(FILLED_IN, self.node.start, self.node.end) >= 0

    @property
    def top_level_item(self) -> Attribute | nodes.Block:
        return self.source.item(self.source.header_at(self.node.start))

    def code_for(self, target: Source) -> str | None:
        """This expression on one line, written for another file of the module. None if it cannot go there."""
        if self.has_terragrunt_part and target.path != self.source.path:
            return None
        if self.has_terragrunt_part:
            return None if _NEEDS_RESPELLING.search(self.text) else self.text
        code = one_line(self.source.text, self.node)
        return escape_sequences(code) if code and target.origin is Origin.TEMPLATE else code

    def replace(self, code: str) -> list[Change]:
        return changes(self.source, self.source.writer.replace(self.node, code))


class Layer(NamedTuple):
    source: Source
    node: Node
    """The block, or the object."""
    container: Container


class Setting(NamedTuple):
    """An attribute, with what is needed to edit it."""

    attribute: Attribute
    container: Container
    value: Expression

    def remove(self) -> list[Change]:
        return changes(self.value.source, self.value.source.writer.remove([self.attribute]))


@dataclass(eq=False, slots=True)
class Section:
    """A block with its overrides, or an object that stands for a block."""

    module: Module
    layers: tuple[Layer, ...]
    labels: tuple[str, ...] = ()
    route: tuple[Expression, ...] = ()
    """The references that lead to it, if it is an object in a local."""

    @classmethod
    def of(cls, place: Expression) -> Section:
        """The top-level block that an expression is in, as it is written: with no override merged."""
        block = place.top_level_item
        assert isinstance(block, nodes.Block)
        return cls(place.module, (Layer(place.source, block, block.body),), block.labels)

    @property
    def whole(self) -> Expression:
        return Expression(self.layers[0].node, self.layers[0].source, self.module)

    @property
    def parts(self) -> list[Expression]:
        """The block and each of its overrides."""
        return [Expression(node, source, self.module) for source, node, _ in self.layers]

    @property
    def address(self) -> str:
        """Names a top-level block wherever it is in its module, as in `provider.kubernetes.west`."""
        node = self.layers[0].node
        block_type = node.type if isinstance(node, nodes.Block) else "generate"
        alias = self.literal("alias") if block_type == "provider" else None
        return ".".join(filter(None, [block_type, *self.labels, alias]))

    def settings(self, name: str) -> list[Setting]:
        """Every place that sets this attribute; the last one wins."""
        return [
            Setting(attribute, container, Expression(attribute.value, source, self.module))
            for source, _, container in self.layers
            if (attribute := container.attribute(name))
        ]

    def value(self, name: str) -> Expression | None:
        for source, _, container in reversed(self.layers):
            if attribute := container.attribute(name):
                return Expression(attribute.value, source, self.module)
        return None

    def literal(self, name: str) -> str | None:
        value = self.value(name)
        if value and isinstance(value.node, nodes.Literal) and isinstance(value.node.value, str):
            return value.text[1:-1] if value.has_terragrunt_part else value.node.value
        return None

    def names(self) -> list[str]:
        """The names of its attributes and nested blocks; a dynamic block counts under its label."""
        return list(dict.fromkeys(_name_of(item) for layer in self.layers for item in layer.container.items))

    def blocks(self, name: str) -> list[Section]:
        """The nested blocks of one type, dynamic ones included. An override's replace all of the base's."""
        for source, _, container in reversed(self.layers):
            if found := [item for item in container.items if isinstance(item, nodes.Block) and _name_of(item) == name]:
                return [Section(self.module, (Layer(source, block, block.body),), block.labels) for block in found]
        return []

    def place(self, name: str) -> Expression:
        """Where to report on an attribute, or on a section that lacks it: never outside the top-level block."""
        if self.route:
            return self.route[0]
        settings = self.settings(name)
        return settings[-1].value.at(settings[-1].attribute) if settings else self.whole

    def set(self, name: str, code: str) -> list[Change]:
        """Gives an attribute this value where it is set, or else adds it."""
        if settings := self.settings(name):
            source = settings[-1].value.source
            return changes(source, source.writer.set_value(settings[-1].attribute, Snippet(code)))
        source, node, container = self.layers[0]
        attributes, layout = container.attributes(), source.writer.layout(node)
        code = Snippet(code).indented(
            layout.indent(node.start) + layout.unit(), layout.unit(), layout.newline(node.start)
        )
        return changes(
            source, source.writer.add(container, [Entry(name, code)], attributes[-1] if attributes else None)
        )

    def add(self, entries: Sequence[Entry], after: str | None = None) -> list[Change]:
        """Attributes or nested blocks, after the attribute of that name or else at the end."""
        for attribute, container, value in self.settings(after)[-1:] if after else ():
            return changes(value.source, value.source.writer.add(container, entries, attribute))
        source, _, container = self.layers[0]
        return changes(source, source.writer.add(container, entries))

    def rename(self, name: str, new_name: str) -> list[Change]:
        """Of an attribute, in the overrides too."""
        return [change for it in self.settings(name) for change in it.value.at(it.attribute.key).replace(new_name)]

    def remove(self, name: str) -> list[Change]:
        """An attribute, or the nested blocks of a type. Their comments stay."""
        found = list[Change]()
        for source, _, container in self.layers:
            found += changes(source, source.writer.remove([it for it in container.items if _name_of(it) == name]))
        return found

    def cut(self, name: str, new_name: str | None = None) -> tuple[list[Change], list[MovedEntry]]:
        """Takes an attribute, or the nested blocks of a type, out with their comments, for `append_block`.

        Where an override has them too, it gives the override's, and removes the others.
        """
        found, entries = list[Change](), list[MovedEntry]()
        for source, _, container in reversed(self.layers):
            items = [item for item in container.items if _name_of(item) == name]
            if entries:
                found += changes(source, source.writer.remove(items))
                continue
            for edits, entry in (source.writer.cut(item, new_name) for item in items):
                found += changes(source, edits)
                entries.append(entry)
        return found, entries

    def set_type(self, type_: str) -> list[Change]:
        """Of a resource or a data source, in the overrides too. References to it are not changed."""
        blocks = [(source, node) for source, node, _ in self.layers if isinstance(node, nodes.Block)]
        return [Change(source, edit) for source, node in blocks for edit in source.writer.set_label(node, 0, type_)]

    def append_block(self, header: str, contents: Sequence[Entry | MovedEntry]) -> list[Change]:
        """Adds a top-level block after this one. `header` is its type and its quoted labels."""
        source = self.whole.source
        return changes(source, source.writer.append_block(self.whole.top_level_item, header, contents))

    def expressions(self) -> list[Expression]:
        """The values of its attributes, and its nested blocks, as they stand after overrides."""
        found = list[Expression]()
        for name in self.names():
            value = self.value(name)
            found += [value] if value else [block.whole for block in self.blocks(name)]
        computed = [(layer.source, item) for layer in self.layers for item in layer.container.attributes()]
        return found + [Expression(item, source, self.module) for source, item in computed if item.name is None]


def _name_of(item: Attribute | nodes.Block) -> str:
    if isinstance(item, Attribute):
        return item.name or ""
    return item.labels[0] if item.type == "dynamic" and item.labels else item.type
