"""Nested blocks become attributes: one block an object, repeated blocks a list, and a dynamic block a `for`.

The attribute stands where the first block stood, and each comment stays with its entry.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.layout import Layout
from tfrewrite.hcl.edit.loops import for_clause, parts_of_dynamic
from tfrewrite.hcl.edit.moving import EditPool, moved
from tfrewrite.hcl.edit.scopes import generated_type, is_dynamic
from tfrewrite.hcl.edit.traversals import NotConvertibleError
from tfrewrite.hcl.nodes import Attribute, Block, Body, Node


class Conversion(NamedTuple):
    block_type: str
    is_list: bool = False
    """Otherwise there is one block at most, and none gives null."""
    nested: tuple[Conversion, ...] = ()
    new_name: str | None = None

    @property
    def attribute_name(self) -> str:
        return self.new_name or self.block_type


def blocks_to_attributes(
    layout: Layout, body: Body, conversions: Sequence[Conversion], other_edits: Iterable[Edit] = ()
) -> list[Edit]:
    """Convert a body's blocks of these types. The result includes `other_edits`, which may lie in code that moves."""
    converter = _Converter(layout, body, [EditPool(other_edits)])
    edits = converter.convert(body, conversions, _Depth(layout.indent(body.start), layout.indent(body.start)))
    return edits + converter.pools[0].rest()


class _Depth(NamedTuple):
    """Where a body is: the indentation that its braces had and will have, and the new names that are in scope."""

    old: str
    new: str
    names: frozenset[str] = frozenset()

    def indent_for(self, old_indent: str) -> str:
        return self.new + old_indent.removeprefix(self.old) if old_indent.startswith(self.old) else old_indent


class _Item(NamedTuple):
    """A block, and the whole lines that go with it."""

    block: Block
    start: int
    end: int


class _Converter:
    def __init__(self, layout: Layout, body: Body, pools: list[EditPool]) -> None:
        self._layout, self.pools = layout, pools
        self._newline = layout.newline(body.start)
        outer = layout.indent(body.start)
        inner = layout.indent(body.items[0].start) if body.items else outer
        self._unit = inner.removeprefix(outer) if inner.startswith(outer) and inner != outer else layout.unit()

    def convert(self, body: Body, conversions: Sequence[Conversion], depth: _Depth) -> list[Edit]:
        edits = list[Edit]()
        for conversion in conversions:
            runs = self._runs(body, conversion.block_type)
            if not runs:
                continue
            blocks = [item.block for run in runs for item in run]
            _require_convertible(body, blocks, conversion)
            if not conversion.is_list and len(blocks) == 1 and not is_dynamic(blocks[0]):
                edits += self._in_place(blocks[0], conversion, depth)
            else:
                edits += self._as_one_attribute(runs, conversion, depth)
        return edits

    def _in_place(self, block: Block, conversion: Conversion, depth: _Depth) -> list[Edit]:
        comments = self._layout.comments(block.start, block.body.start)
        head = " ".join([conversion.attribute_name, "= {", *comments])
        if comments and self._layout.text[block.body.start + 1] == "}":
            head += " "
        return [Edit(block.start, block.body.start + 1, head), *self._inside(block.body, conversion, depth)]

    def _inside(self, body: Body, conversion: Conversion, depth: _Depth) -> list[Edit]:
        """What makes a body read as an object."""
        known = {nested.block_type for nested in conversion.nested}
        for item in body.items:
            if isinstance(item, Block) and generated_type(item) not in known:
                raise NotConvertibleError(
                    f"`{generated_type(item)}` is not expected in `{conversion.block_type}`", item
                )
        edits = self.convert(body, conversion.nested, depth)
        first = body.items[0] if body.items else None
        if isinstance(first, Attribute) and first.name == "for":
            edits.append(Edit(first.key.start, first.key.end, '"for"'))
        return edits

    def _runs(self, body: Body, block_type: str) -> list[list[_Item]]:
        """The blocks of a type. Those of one run have nothing but comments and blank lines between them."""
        runs = list[list[_Item]]()
        for is_wanted, items in groupby(
            body.items, lambda it: isinstance(it, Block) and generated_type(it) == block_type
        ):
            if is_wanted:
                runs.append(self._run([item for item in items if isinstance(item, Block)]))
        return runs

    def _run(self, blocks: list[Block]) -> list[_Item]:
        layout, run = self._layout, list[_Item]()
        start = layout.before_comment_lines(layout.line_start(blocks[0].start))
        for block in blocks:
            rest = layout.rest_of_line(block.end)
            assert rest is not None, "a nested block ends its line"
            run.append(_Item(block, start, rest.end))
            start = rest.end
        return run

    def _as_one_attribute(self, runs: list[list[_Item]], conversion: Conversion, depth: _Depth) -> list[Edit]:
        first, items = runs[0], [item for run in runs for item in run]
        indent = depth.indent_for(self._layout.indent(first[0].block.start))
        lists = list[list[_Item]]()
        for item in items:
            if lists and not is_dynamic(item.block) and not is_dynamic(lists[-1][-1].block):
                lists[-1].append(item)
            else:
                lists.append([item])
        if len(lists) == 1:
            opening, closing, lines = "[", "]", self._elements(items, conversion, indent + self._unit, depth)
        else:
            opening, closing, lines = "concat(", ")", []
            inner = indent + self._unit
            for each in lists:
                heading = self._heading(each[0], inner)
                elements = self._elements(each, conversion, inner + self._unit, depth)[len(heading) :]
                lines += [*heading, f"{inner}[", *elements, f"{inner}],"]
        if not conversion.is_list:
            opening, closing = f"one({opening}", f"{closing})"
        text = self._newline.join([f"{indent}{conversion.attribute_name} = {opening}", *lines, indent + closing, ""])
        return [Edit(first[0].start, first[-1].end, text), *map(self._removal, runs[1:])]

    def _removal(self, run: list[_Item]) -> Edit:
        layout, start, end = self._layout, run[0].start, run[-1].end
        is_last = layout.after(end)[0] == "RBRACE" and not layout.comments(end, layout.after(end)[1])
        leaves_a_gap = is_last or layout.after_blank_lines(end) > end
        return Edit(layout.before_blank_lines(start) if leaves_a_gap else start, end, "")

    def _elements(self, items: list[_Item], conversion: Conversion, indent: str, depth: _Depth) -> list[str]:
        lines = list[str]()
        for item in items:
            block = item.block
            lines += self._lines_above(item, indent)
            if is_dynamic(block):
                lines += self._loop(block, conversion, indent, depth)
            else:
                lines += self._comments(block.start, block.body.start, indent)
                lines.append(f"{indent}{self._object(block.body, conversion, indent, depth.names)},")
            lines[-1] = " ".join([lines[-1], *self._layout.comments(block.end, item.end)])
        return lines

    def _heading(self, item: _Item, indent: str) -> list[str]:
        """Comments that a blank line sets apart from a block may be about all that follows, not only its list."""
        lines = self._lines_above(item, indent)
        while lines and lines[-1]:
            lines.pop()
        return lines

    def _lines_above(self, item: _Item, indent: str) -> list[str]:
        """The comments before a block, with the blank lines that set them apart from it and from each other."""
        layout, lines = self._layout, list[str]()
        start, end = layout.after_blank_lines(item.start), layout.line_start(item.block.start)
        while start < end:
            previous = layout.line_start(end - 1)
            comments = layout.comments(previous, end)
            lines.append(indent + " ".join(comments) if comments else "")
            end = previous
        return lines[::-1] + self._comments(layout.line_start(item.block.start), item.block.start, indent)

    def _comments(self, start: int, end: int, indent: str) -> list[str]:
        return [indent + comment for comment in self._layout.comments(start, end)]

    def _loop(self, block: Block, conversion: Conversion, indent: str, depth: _Depth) -> list[str]:
        layout = self._layout
        collection, content = parts_of_dynamic(block)
        clause = for_clause(layout, block, depth.names)
        earlier, later = sorted((collection, content), key=lambda node: node.start)
        gaps = (block.start, earlier.start), (earlier.end, later.start), (later.end, block.end)
        lines = [line for start, end in gaps for line in self._comments(start, end, indent)]
        code = moved(layout, collection, indent, self._take(collection))
        after = f"{clause.after} :"
        if layout.ends_heredoc(collection.end):
            after = self._newline + indent + after.lstrip()
        self.pools.append(EditPool(clause.renames))
        result = self._object(content, conversion, indent, depth.names | clause.names)
        self.pools.pop()
        # After a bracket that closes on a later line, `terraform fmt` would indent `) : {` oddly.
        separator = self._newline + indent if "\n" in code else " "
        return [*lines, f"{indent}{clause.before}{code}{after}{separator}{result}"]

    def _object(self, body: Body, conversion: Conversion, indent: str, names: frozenset[str]) -> str:
        edits = self._inside(body, conversion, _Depth(self._layout.indent(body.start), indent, names))
        return moved(self._layout, body, indent, edits + self._take(body))

    def _take(self, node: Node) -> list[Edit]:
        return _joined([edit for pool in self.pools for edit in pool.take(node)])


def _joined(edits: list[Edit]) -> list[Edit]:
    """Make one edit of an insertion and a replacement that start together, as in `(` before a renamed iterator."""
    joined = list[Edit]()
    for edit in sorted(edits):
        if joined and joined[-1].start == joined[-1].end == edit.start:
            edit = edit._replace(text=joined.pop().text + edit.text)
        joined.append(edit)
    return joined


def _require_convertible(body: Body, blocks: list[Block], conversion: Conversion) -> None:
    name = conversion.block_type
    if existing := body.attribute(conversion.attribute_name):
        raise NotConvertibleError(f"there is both a `{name}` block and a `{existing.name}` argument", blocks[0])
    static = [block for block in blocks if not is_dynamic(block)]
    if labelled := [block for block in static if block.labels]:
        raise NotConvertibleError(f"a `{name}` block has a label", labelled[0])
    if len(static) > 1 and not conversion.is_list:
        raise NotConvertibleError(f"there is more than one `{name}` block", static[1])
