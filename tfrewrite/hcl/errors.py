"""Syntax errors, and where an offset lies in its text."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

BOM = "\ufeff"


class Position(NamedTuple):
    line: int
    column: int
    source_line: str


class LineIndex:
    """Turns offsets into positions. Lines end at a line feed alone, as they do for Terraform and git."""

    def __init__(self, text: str) -> None:
        self._skipped = int(text.startswith(BOM))
        self._lines = text[self._skipped :].split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))[:-1]

    def position(self, offset: int) -> Position:
        offset = max(offset - self._skipped, 0)
        index = bisect_right(self._starts, offset) - 1
        return Position(index + 1, offset - self._starts[index] + 1, self._lines[index].removesuffix("\r"))


def position_of(text: str, offset: int) -> Position:
    """For one offset, where `LineIndex` would split the whole text."""
    start = text.rfind("\n", 0, offset) + 1 or int(text.startswith(BOM))
    end = text.find("\n", offset)
    line = text[start : None if end < 0 else end].removesuffix("\r")
    return Position(text.count("\n", 0, offset) + 1, max(offset - start, 0) + 1, line)


class HclSyntaxError(ValueError):
    """The text is not HCL. `line` and `column` count from 1."""

    def __init__(self, message: str, text: str, offset: int) -> None:
        super().__init__(message, text, offset)
        self.message = message
        self.text = text
        self.offset = offset
        self.line, self.column, self.source_line = position_of(text, offset)

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message}"


class EditError(ValueError):
    """An edit that cannot be made. The message quotes no code, so it can be shown."""
