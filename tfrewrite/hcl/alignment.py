"""Keeps `=` signs and trailing comments in columns, as `terraform fmt` sets them, around edits.

fmt aligns each run of consecutive lines that have such a cell. An attribute whose brackets close on
a later line has no cell, and so ends a run.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from tfrewrite.hcl.edits import Edit, Shift
from tfrewrite.hcl.lexer import COMMENT, Token

_OPENS = {"LBRACE", "LBRACKET", "LPAREN", "OPEN_INTERPOLATION", "OPEN_DIRECTIVE"}
_CLOSES = {"RBRACE", "RBRACKET", "RPAREN", "CLOSE_SEQUENCE"}
_BREAK_OR_COMMENT = re.compile(rf"\n|{COMMENT}")

Span = tuple[int, int]


class _Line(NamedTuple):
    start: int
    end: int
    equals: Span | None
    """The spaces before the cell."""
    comment: Span | None


def realign(old: str, old_tokens: list[Token], new: str, new_tokens: list[Token], shift: Shift) -> list[Edit]:
    """Edits to `new` that align the runs which `shift` touched, unless they were ragged before."""
    old_lines, new_lines = list(_lines(old, old_tokens)), list(_lines(new, new_tokens))
    old_spans = [(edit.start, edit.end) for edit in shift.edits]
    result = list[Edit]()
    for cell in ("equals", "comment"):
        ragged = {
            index
            for run, touching in _touched_runs(old_lines, cell, old_spans)
            if _padding(old, run, cell, [])
            for index in touching
        }
        earlier = result.copy()
        for run, touching in _touched_runs(new_lines, cell, shift.new_spans):
            if ragged.isdisjoint(touching):
                result += _padding(new, run, cell, earlier)
    return result


def _lines(text: str, tokens: list[Token]) -> Iterator[_Line]:
    """Lines as fmt sees them: a line break inside a token or a block comment does not end one."""
    if not tokens:
        return
    start = at = text.rfind("\n", 0, tokens[0][1]) + 1
    equals, comment, depth, in_heredoc = None, None, 0, False
    last_end = text.find("\n", tokens[-1][2]) + 1 or len(text)
    for kind, begin, end in [*tokens, ("", last_end, last_end)]:
        if kind == "NEWLINE":
            continue
        if begin - at > 1 or text[at:begin] == "\n":
            for match in _BREAK_OR_COMMENT.finditer(text, at, begin):
                if match[0] == "\n":
                    yield _Line(start, match.end(), None if depth else equals, comment)
                    start, equals, comment, depth, in_heredoc = match.end(), None, None, 0, False
                else:
                    comment = (at, match.start()) if at > start else None
                at = match.end() if match[0] == "\n" else match.start() + len(match[0].rstrip())
        if kind:
            comment = None
        if kind == "EQUALS" and equals is None and at > start:
            equals = at, begin
        elif equals and not in_heredoc:
            in_heredoc = kind == "OPEN_TEMPLATE" and text[begin] == "<"
            depth += (kind in _OPENS) - (kind in _CLOSES)
        at = end
    if start < last_end:
        yield _Line(start, last_end, None if depth else equals, comment)


def _touched_runs(lines: list[_Line], cell: str, spans: list[Span]) -> Iterator[tuple[list[_Line], list[int]]]:
    """Each run of lines with this cell that meets any of the sorted spans, and the indexes of those."""
    ends = [end for _, end in spans]
    for has_cell, group in groupby(lines, key=lambda line: getattr(line, cell) is not None):
        if has_cell:
            run = list(group)
            first = last = bisect_left(ends, run[0].start)
            while last < len(spans) and spans[last][0] <= run[-1].end:
                last += 1
            if last > first:
                yield run, list(range(first, last))


def _padding(text: str, run: list[_Line], cell: str, earlier: list[Edit]) -> list[Edit]:
    """What aligns one run, once the `earlier` edits to its `=` signs are made."""
    grown = {(edit.start, edit.end): len(edit.text) - (edit.end - edit.start) for edit in earlier}
    gaps: list[Span] = [getattr(line, cell) for line in run]
    widths = [
        _width(text[line.start : gap[0]]) + (grown.get(line.equals, 0) if line.equals else 0)
        for line, gap in zip(run, gaps, strict=True)
    ]
    column = max(widths) + 1
    edits = [Edit(*gap, " " * (column - width)) for gap, width in zip(gaps, widths, strict=True)]
    return [edit for edit in edits if text[edit.start : edit.end] != edit.text]


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(not unicodedata.combining(character) for character in text)
