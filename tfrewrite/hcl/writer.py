"""Edits that add, replace and remove items, in the layout of the text around them.

No comment is lost: one inside removed text stays where that text was. Columns are left to `alignment`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.document import comment_spans
from tfrewrite.hcl.edits import Edit
from tfrewrite.hcl.entries import Entry, render_inline, render_lines
from tfrewrite.hcl.errors import BOM
from tfrewrite.hcl.lexer import COMMENT, tokenize
from tfrewrite.hcl.nodes import Body, Container, Node

_REST_OF_LINE = re.compile(rf"(?:[ \t]|/\*(?s:.*?)\*/)*+(,?)(?:[ \t]|{COMMENT})*+(?:\r?\n|\Z)")
_COMMA_FOLLOWS = re.compile(rf"(?:\s|{COMMENT})*+,")
_COMMENT = re.compile(COMMENT)
_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r"\{[ \t]*\r?\n([ \t]+)\S")
_BLANK_LINES = re.compile(r"(?:[ \t]*\r?\n)*")


class _Lines(NamedTuple):
    """The whole lines that some items have to themselves."""

    start: int
    end: int
    comma: str


class Writer:
    """Reads layout from `text[start:end]`. Comments are copied from `raw`, which has the same offsets."""

    def __init__(self, text: str, start: int = 0, end: int | None = None, raw: str | None = None) -> None:
        self._text = text
        self._raw = text if raw is None else raw
        self._start = 1 if start == 0 and text.startswith(BOM) else start
        self._end = len(text) if end is None else end

    def replace(self, node: Node, code: str) -> list[Edit]:
        """Put one line of code in the place of an expression."""
        comments = self._comments(node.start, node.end)
        if not any(comment.startswith(("#", "//")) for comment in comments):
            return [Edit(node.start, node.end, " ".join([*comments, code]))]
        # A line comment can stand inside an expression only within brackets.
        newline, indent = self._newline(node.start), self._indent(node.start)
        lines = "".join(f"{newline}{indent}{self._unit()}{line}" for line in [*comments, code])
        return [Edit(node.start, node.end, f"({lines}{newline}{indent})")]

    def add(self, container: Container, entries: Sequence[Entry], after: Node | None = None) -> list[Edit]:
        """Add attributes or blocks after an item; by default after the last."""
        anchor = after or (container.items[-1] if container.items else None)
        if anchor and (lines := self._own_lines(anchor.start, anchor.end)):
            text = self._render(container, anchor, entries, lines.comma, set_off=True)
            return [Edit(lines.end, lines.end, text)]
        if anchor and not isinstance(container, Body):
            return [Edit(anchor.end, anchor.end, f", {render_inline(entries)}")]
        return self._expand(container, container.items, entries)

    def substitute(self, container: Container, item: Node, entries: Sequence[Entry]) -> list[Edit]:
        """Put attributes or blocks in the place of an item."""
        lines = self._own_lines(item.start, item.end)
        if lines is None:
            if isinstance(container, Body):
                return self._expand(container, (), entries)
            return [Edit(item.start, item.end, self._inline_comments(item) + render_inline(entries))]
        kept = self._comment_lines(lines, item)
        set_off = not kept and item is not container.items[0] and self._previous_line(lines.start) == "code"
        text = kept + self._render(container, item, entries, lines.comma, set_off)
        if isinstance(container, Body) and item is not container.items[-1] and not self._blanks_after(lines.end):
            text += self._newline(item.start) * entries[-1].is_block
        return [Edit(lines.start, lines.end, text)]

    def has_comments(self, item: Node) -> bool:
        """Whether a comment stands on an item's lines or just above them."""
        lines = self._own_lines(item.start, item.end)
        if lines is None:
            return bool(self._comments(item.start, item.end))
        return bool(self._comment_lines(lines, item)) or self._previous_line(lines.start) == "comment"

    def remove(self, items: Sequence[Node]) -> list[Edit]:
        """Remove attributes, blocks, object items or list items."""
        edits, runs = list[Edit](), list[tuple[_Lines, list[Node]]]()
        for item in sorted(items, key=lambda item: item.start):
            lines = self._own_lines(item.start, item.end)
            if lines is None:
                edits += self._remove_inline(item)
            elif runs and not self._text[runs[-1][0].end : lines.start].strip():
                runs[-1] = runs[-1][0]._replace(end=lines.end), [*runs[-1][1], item]
            else:
                runs.append((lines, [item]))
        return edits + [self._remove_lines(lines, members) for lines, members in runs]

    def append(self, sequence: nodes.Tuple | nodes.Call, codes: Sequence[str]) -> list[Edit]:
        """Add items to the end of a list or of a call's arguments."""
        joined = ", ".join(codes)
        if not sequence.items:
            return [Edit(sequence.end - 1, sequence.end - 1, joined)]
        last = sequence.items[-1]
        comma = _COMMA_FOLLOWS.match(self._text, last.end, sequence.end)
        if isinstance(last, nodes.Template) and last.heredoc:
            return [Edit(sequence.end - 1, sequence.end - 1, joined if comma else f", {joined}")]
        rest = _REST_OF_LINE.match(self._text, last.end, sequence.end)
        line_starts = {self._line_start(item.start) for item in sequence.items}
        if rest is None or (comma and not rest[1]) or (len(line_starts) == 1 < len(sequence.items)):
            return [Edit(last.end, last.end, f", {joined}")]
        rows = codes if len(line_starts) == len(sequence.items) else [joined]
        newline, indent = self._newline(last.end), self._indent(last.start)
        if self._line_start(last.start) <= sequence.start:
            indent += self._unit()
        text = f",{newline}".join(indent + row for row in rows) + rest[1] + newline
        return [*([] if comma else [Edit(last.end, last.end, ",")]), Edit(rest.end(), rest.end(), text)]

    def _remove_lines(self, lines: _Lines, items: list[Node]) -> Edit:
        start, end, _ = lines
        kept = self._comment_lines(lines, items[0])
        before, blanks = self._previous_line(start), self._blanks_after(end)
        rest = self._text[end + blanks : min(end + blanks + 200, self._end)].lstrip()
        if not rest or rest[0] in "}]":
            end += blanks if not rest or before == "blank" else 0
            if not kept:
                start = self._before_blank_lines(start)
            if end == self._end and not self._text.endswith("\n", 0, end):
                # The file had no final newline, and gets none.
                start -= 0 if kept or start == self._start else len(self._newline(start - 1))
                kept = kept.rstrip("\r\n")
        elif kept or before == "comment":
            if not blanks and isinstance(items[-1], nodes.Block):
                kept += self._newline(start)
        elif before in ("blank", "opening"):
            end += blanks
        return Edit(start, end, kept)

    def _remove_inline(self, item: Node) -> list[Edit]:
        kept = self._inline_comments(item)
        if comma := _COMMA_FOLLOWS.match(self._text, item.end, self._end):
            between = self._raw[item.end : comma.end() - 1].lstrip()
            spaces = _INDENT.match(self._text, comma.end())
            assert spaces is not None
            return [Edit(item.start, spaces.end(), kept + between)]
        before = self._text[self._line_start(item.start) : item.start].rstrip(" \t")
        if kept or not before:
            return [Edit(item.start, item.end, kept.rstrip(" "))]
        return [Edit(self._line_start(item.start) + len(before.removesuffix(",")), item.end, "")]

    def _expand(self, container: Container, keep: Sequence[Node], entries: Sequence[Entry]) -> list[Edit]:
        """Rewrite the inside of a one-line or empty container over several lines."""
        start, end = container.start + 1, container.end - 1
        gaps = [(start, keep[0].start), (keep[0].end, end)] if keep else [(start, end)]
        rows = [comment for gap in gaps for comment in self._comments(*gap)]
        rows += [self._raw[item.start : item.end] for item in keep]
        rows += render_lines(entries, isinstance(container, Body), self._unit())
        newline, indent = self._newline(start), self._indent(container.start)
        return [Edit(start, end, "".join(f"{newline}{indent}{self._unit()}{row}" for row in rows) + newline + indent)]

    def _render(self, container: Container, sibling: Node, entries: Sequence[Entry], comma: str, set_off: bool) -> str:
        newline, indent, outer = (
            self._newline(sibling.start),
            self._indent(sibling.start),
            self._indent(container.start),
        )
        unit = indent[len(outer) :] if indent.startswith(outer) and indent != outer else self._unit()
        rows = []
        for entry in entries:
            if entry.is_block and isinstance(container, Body) and (set_off or rows):
                rows.append("")
            rows += [indent + row for row in render_lines([entry], isinstance(container, Body), unit)]
            rows[-1] += comma
        return "".join(row + newline for row in rows)

    def _own_lines(self, start: int, end: int) -> _Lines | None:
        rest = _REST_OF_LINE.match(self._text, end, self._end)
        line_start = self._line_start(start)
        lead = self._text[line_start:start]
        if rest is None:
            return None
        if not _COMMENT.sub("", lead).strip():
            return _Lines(line_start, rest.end(), rest[1])
        # The line starts inside a block comment, which stays as it is.
        return _Lines(start, rest.end(), rest[1]) if lead.rstrip().endswith("*/") and "/*" not in lead else None

    def _comments(self, start: int, end: int) -> list[str]:
        if not _COMMENT.search(self._text, start, end):
            return []
        spans = comment_spans(self._text, list(tokenize(self._text, start, end)), start, end)
        return [self._raw[begin:stop] for begin, stop in spans]

    def _comment_lines(self, lines: _Lines, first: Node) -> str:
        newline, indent = self._newline(first.start), self._indent(first.start)
        kept = "".join(indent + comment + newline for comment in self._comments(lines.start, lines.end))
        return kept or newline * (lines.start != self._line_start(lines.start))

    def _inline_comments(self, item: Node) -> str:
        line_break = self._newline(item.start) + self._indent(item.start)
        comments = self._comments(item.start, item.end)
        return "".join(comment + (" " if comment.startswith("/*") else line_break) for comment in comments)

    def _previous_line(self, line_start: int) -> str:
        if line_start <= self._start:
            return "opening"
        line = self._text[self._line_start(line_start - 1) : line_start].strip()
        if line.startswith(("#", "//")) or line.endswith("*/"):
            return "comment"
        return "blank" if not line else "opening" if line.endswith(("{", "[")) else "code"

    def _blanks_after(self, line_start: int) -> int:
        blanks = _BLANK_LINES.match(self._text, line_start, self._end)
        assert blanks is not None
        return blanks.end() - line_start

    def _before_blank_lines(self, line_start: int) -> int:
        while self._previous_line(line_start) == "blank":
            line_start = self._line_start(line_start - 1)
        return line_start

    def _line_start(self, offset: int) -> int:
        return max(self._text.rfind("\n", 0, offset) + 1, self._start)

    def _indent(self, offset: int) -> str:
        indent = _INDENT.match(self._text, self._line_start(offset))
        assert indent is not None
        return indent[0]

    def _unit(self) -> str:
        match = _FIRST_INDENT.search(self._text, self._start, self._end)
        return match[1].removeprefix(self._indent(match.start())) or "  " if match else "  "

    def _newline(self, offset: int) -> str:
        """The ending of the line at this offset, or else of the one before it."""
        at = self._text.find("\n", offset)
        at = self._text.rfind("\n", 0, offset) if at < 0 else at
        return "\r\n" if at > 0 and self._text[at - 1] == "\r" else "\n"
