"""Edits to whole blocks and entries: a new label, a new top-level block, and a move with comments."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from tfrewrite.hcl.edit import removal
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.entries import Entry, columns, render_lines
from tfrewrite.hcl.edit.insertion import insert_lines
from tfrewrite.hcl.edit.layout import Layout
from tfrewrite.hcl.edit.moving import moved
from tfrewrite.hcl.errors import EditError
from tfrewrite.hcl.nodes import Attribute, Block, Node

_NAME = re.compile(r'"[^"]*"|[\w-]+')


class MovedEntry(NamedTuple):
    """An attribute or a block that was cut out, with the comments above it and after it."""

    layout: Layout
    item: Attribute | Block
    above: list[str]
    after: list[str]
    name: str | None

    def code(self, indent: str) -> str:
        name = _NAME.match(self.layout.text, self.item.start)
        renaming = [Edit(*name.span(), self.name)] if name and self.name else []
        own = " ".join([moved(self.layout, self.item, indent, renaming), *self.after])
        return self.layout.newline(self.item.start).join(indent + line for line in (*self.above, own))


def set_label(layout: Layout, block: Block, position: int, label: str) -> list[Edit]:
    """It keeps its quotes, or its lack of them."""
    token = layout.after(block.start)
    for _ in range(position + 1):
        token = layout.after(token[2])
    kind, start, end = token
    return [Edit(start, end, f'"{label}"' if kind == "STRING" else label)]


def cut(layout: Layout, item: Attribute | Block, name: str | None) -> tuple[list[Edit], MovedEntry]:
    lines = layout.own_lines(item.start, item.end)
    if lines is None:
        raise EditError("only an entry that has its lines to itself can be moved")
    start = layout.before_comment_lines(lines.start)
    entry = MovedEntry(layout, item, layout.comments(start, item.start), layout.comments(item.end, lines.end), name)
    return removal.remove_with_comments(layout, lines._replace(start=start)), entry


def paste(layout: Layout, entry: MovedEntry, after: Node) -> list[Edit]:
    rest = layout.rest_of_line(after.end)
    if rest is None:
        raise EditError("an entry can be put only after one that ends its line")
    is_set_apart = isinstance(after, Block) or isinstance(entry.item, Block)
    return [insert_lines(layout, rest.end, [*[""] * is_set_apart, entry.code(layout.indent(after.start))])]


def append_block(layout: Layout, after: Node, header: str, contents: Sequence[Entry | MovedEntry]) -> list[Edit]:
    rest, indent, unit = layout.rest_of_line(after.end), layout.indent(after.start), layout.unit()
    end, rows = rest.end if rest else after.end, list[str]()
    for _, group in groupby(enumerate(contents), lambda it: None if _is_plain(it[1]) else it[0]):
        first, *others = (entry for _, entry in group)
        if isinstance(first, MovedEntry):
            rows += ["", first.code(indent + unit)]
        else:
            entries = [first, *(it for it in others if isinstance(it, Entry))]
            rows += ["", *(indent + unit + line for line in render_lines(entries, True, unit, columns(indent + unit)))]
    is_followed = (
        end < layout.end and layout.after_blank_lines(end) == end and bool(layout.text[end : layout.end].strip())
    )
    return [insert_lines(layout, end, ["", f"{indent}{header} {{", *rows[1:], f"{indent}}}", *[""] * is_followed])]


def _is_plain(entry: Entry | MovedEntry) -> bool:
    return isinstance(entry, Entry) and not entry.is_block
