"""Edits that add, replace and remove items, in the layout of the text around them.

No comment is lost: one inside removed text stays where that text was. Columns are left to `alignment`.
The edits of separate calls can be applied together: they give valid HCL, or they overlap.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit import blocks, insertion, removal
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.entries import Entry, line_comment
from tfrewrite.hcl.edit.insertion import insert_lines, item_indent
from tfrewrite.hcl.edit.layout import Layout, OutlinedFile
from tfrewrite.hcl.edit.long_lists import NewItems, in_rows
from tfrewrite.hcl.edit.snippets import Snippet
from tfrewrite.hcl.lexer import ENDS_OPERAND
from tfrewrite.hcl.nodes import Attribute, Container, Node
from tfrewrite.hcl.outline import Header, outline

_WORD_CHARACTER = re.compile(r"[\w-]")
_PLAIN_KEY = re.compile(r'[\w-]+\Z|["(]')


class Writer:
    """`text[start:end]` is a whole file. Comments are copied from `raw`, which has the same offsets."""

    def __init__(
        self,
        text: str,
        start: int = 0,
        end: int | None = None,
        raw: str | None = None,
        headers: list[Header] | None = None,
    ) -> None:
        end = len(text) if end is None else end
        self._file = OutlinedFile(text, text if raw is None else raw, start, end, headers or outline(text, start, end))

    def replace(self, node: Node, code: str) -> list[Edit]:
        """Put one line of code in the place of an expression."""
        layout = self.layout(node)
        comments = layout.comments(node.start, node.end)
        if _is_key(layout, node) and not _PLAIN_KEY.match(code):
            code = f"({code})"
        if all(comment.startswith("/*") for comment in comments):
            return [Edit(node.start, node.end, _with_spaces(layout, node, " ".join([*comments, code])))]
        # A line comment can stand inside an expression only within brackets.
        newline, indent = layout.newline(node.start), layout.indent(node.start)
        line_break = newline + indent + layout.unit()
        return [Edit(node.start, node.end, f"({line_break}{line_break.join([*comments, code])}{newline}{indent})")]

    def set_value(self, attribute: Attribute, snippet: Snippet) -> list[Edit]:
        """Give an attribute a value of any length. The old value's comments, unless the new has them, go above."""
        layout, old = self.layout(attribute), attribute.value
        indent, newline = layout.indent(old.start), layout.newline(old.start)
        code = snippet.indented(indent, layout.unit(), newline)
        if snippet.ends_in_heredoc() and not layout.text.startswith(("\n", "\r\n"), old.end, layout.end):
            # Nothing may follow a heredoc's marker on its line.
            code = f"({code}{newline}{indent})"
        edits = [Edit(old.start, old.end, code)]
        lost = Counter(it.replace("\r\n", "\n") for it in layout.comments(old.start, old.end))
        if lost := lost - Counter(snippet.comments()):
            top, indent = _place_above(layout, attribute)
            edits.append(insert_lines(layout, top, [indent + it.replace("\n", newline) for it in lost.elements()]))
        return edits

    def add(self, container: Container, entries: Sequence[Entry], after: Node | None = None) -> list[Edit]:
        """Add attributes or blocks after an item; by default after the last."""
        if not entries:
            return []
        anchor = after or (container.items[-1] if container.items else None)
        return insertion.add(self.layout(anchor or container), container, entries, anchor)

    def substitute(self, container: Container, item: Node, entries: Sequence[Entry]) -> list[Edit]:
        """Put attributes or blocks in the place of an item."""
        if not entries:
            return self.remove([item])
        return insertion.substitute(self.layout(item), container, item, entries)

    def set_label(self, block: nodes.Block, position: int, label: str) -> list[Edit]:
        return blocks.set_label(self.layout(block), block, position, label)

    def append_block(self, after: Node, header: str, contents: Sequence[Entry | blocks.MovedEntry]) -> list[Edit]:
        """Add a top-level block after another. `header` is its type and its quoted labels."""
        return blocks.append_block(self.layout(after), after, header, contents)

    def cut(self, item: Attribute | nodes.Block, name: str | None = None) -> tuple[list[Edit], blocks.MovedEntry]:
        """Take an entry out with its comments, for `paste` or `append_block`, which may give it another name."""
        return blocks.cut(self.layout(item), item, name)

    def paste(self, entry: blocks.MovedEntry, after: Node) -> list[Edit]:
        return blocks.paste(self.layout(after), entry, after)

    def comment_above(self, item: Node, text: str) -> list[Edit]:
        """Put a `#` comment above the line on which an attribute or a list's item starts, unless it is there."""
        layout, comment = self.layout(item), line_comment(text)
        top, indent = _place_above(layout, item)
        is_there = comment in layout.comments(top, item.start)
        return [] if is_there else [insert_lines(layout, top, [indent + comment])]

    def has_comments(self, item: Node) -> bool:
        """Whether a comment stands on an item's lines or just above them."""
        layout = self.layout(item)
        lines = layout.own_lines(item.start, item.end)
        if lines is None:
            return bool(layout.comments(item.start, item.end))
        return bool(layout.comments(lines.start, lines.end)) or layout.previous_line(lines.start) == "comment"

    def remove(self, items: Sequence[Node]) -> list[Edit]:
        """Remove attributes, blocks, object items or list items."""
        if not items:
            return []
        layout = Layout(self._file, min(item.start for item in items), max(item.end for item in items))
        return removal.remove(layout, items)

    def append(self, sequence: nodes.Tuple | nodes.Call, codes: Sequence[str]) -> list[Edit]:
        """Add items to the end of a list or of a call's arguments."""
        if isinstance(sequence, nodes.Call) and sequence.expands:
            raise ValueError("no argument can follow one that is expanded with '...'")
        if not codes:
            return []
        layout, joined, closing = self.layout(sequence), ", ".join(codes), sequence.end - 1
        if not sequence.items:
            if layout.starts_line(closing):
                indent = layout.indent(sequence.start) + layout.unit()
                return [insert_lines(layout, layout.line_start(closing), [f"{indent}{code}," for code in codes])]
            return [Edit(closing, closing, f" {joined}" if layout.text.startswith("*/", closing - 2) else joined)]
        last = sequence.items[-1]
        if layout.ends_heredoc(last.end):
            return _append_after_heredoc(layout, sequence, joined)
        rest = layout.rest_of_line(last.end)
        rows = sum(layout.starts_line(item.start) for item in sequence.items[1:]) + 1
        if rest is None or rows == 1 < len(sequence.items):
            return [Edit(last.end, last.end, f", {joined}")]
        indent = item_indent(layout, sequence, last)
        lines = [f"{indent}{row}," for row in (codes if rows == len(sequence.items) else [joined])]
        lines[-1] = lines[-1][:-1] + rest.comma
        return [*([] if rest.comma else [Edit(last.end, last.end, ",")]), insert_lines(layout, rest.end, lines)]

    def append_in_rows(self, additions: Iterable[NewItems]) -> list[Edit]:
        """As `append`, but a list of one line is laid out in rows if that line would be too long.

        Lists that share a line, such as the branches of a conditional, must come in one call.
        """
        edits = list[Edit]()
        ordered = sorted((it for it in additions if it.codes), key=lambda it: it.target.start)
        for _, group in groupby(ordered, lambda it: self.layout(it.target).line_start(it.target.start)):
            on_line = list(group)
            rows = in_rows(self.layout(on_line[0].target), on_line)
            edits += rows or [edit for it in on_line for edit in self.append(it.target, it.codes)]
        return edits

    def layout(self, node: Node) -> Layout:
        return Layout(self._file, node.start, node.end)


def _append_after_heredoc(layout: Layout, sequence: nodes.Sequence, code: str) -> list[Edit]:
    """No comma may follow the marker on its line. One edit covers the marker, so that removing it overlaps."""
    end, closing = sequence.items[-1].end, sequence.end - 1
    marker = Edit(end - 1, end, layout.raw[end - 1])
    code = code if layout.after(end)[0] == "COMMA" else f", {code}"
    if not layout.starts_line(closing):
        return [marker, Edit(closing, closing, code)]
    indent = layout.indent(sequence.start) + layout.unit()
    return [marker, insert_lines(layout, layout.line_start(closing), [indent + code])]


def _place_above(layout: Layout, item: Node) -> tuple[int, str]:
    """Where a comment line about an item goes, and its indentation."""
    start = layout.line_start(item.start)
    while start > layout.start and layout.is_in_template(start):
        start = layout.line_start(start - 1)
    indent = layout.indent(start)
    if layout.bracket_balance(start, layout.line_end(start)) < 0:
        indent += layout.unit()
    # A comment such as `tflint-ignore` must stay next to the line that it is about.
    return layout.before_comment_lines(start), indent


def _is_key(layout: Layout, node: Node) -> bool:
    if isinstance(node, nodes.TraversalStep) or layout.after(node.end)[0] not in ("EQUALS", "COLON"):
        return False
    return layout.before(node.start)[0] in {"LBRACE", "COMMA", *ENDS_OPERAND}


def _with_spaces(layout: Layout, node: Node, code: str) -> str:
    """Keep new code from running into its neighbours, as it would in `if(a)` or `(a)-1`."""
    before, after = layout.text[node.start - 1 : node.start], layout.text[node.end : node.end + 1]
    if (layout.before(node.start)[0] in ("IF", "IN") and before.isalpha() and code[0] != "(") or before == "/":
        code = f" {code}"
    return f"{code} " if _WORD_CHARACTER.match(after) and not isinstance(node, nodes.Text) else code
