"""Where the tokens, comments and lines are around a span: what the writer must know to fit in."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from tfrewrite.hcl.document import comment_spans
from tfrewrite.hcl.errors import BOM
from tfrewrite.hcl.lexer import CLOSES, COMMENT, OPENS, REPEATED, Token, tokenize
from tfrewrite.hcl.outline import Header

_REST_OF_LINE = re.compile(rf"(?:[ \t]|/\*(?s:.*?)\*/{REPEATED}(,?)(?:[ \t]|{COMMENT}{REPEATED}(?:\r?\n|\Z)")
_SPACES = re.compile(r"[ \t]*")
_BLANK_LINES = re.compile(rf"(?:[ \t]*+\r?\n{REPEATED}")
_FIRST_INDENT = re.compile(rf"\{{[ \t]*+\r?\n{_BLANK_LINES.pattern}([ \t]++)[^\s}}]")
_START, _END = itemgetter(1), itemgetter(2)


# Separate calls to the writer mostly concern one block.
@lru_cache(maxsize=4)
def _scan(text: str, start: int, end: int) -> tuple[list[Token], list[tuple[int, int]]]:
    tokens = [token for token in tokenize(text, start, end) if token[0] != "NEWLINE"]
    return tokens, comment_spans(text, tokens, start, end)


def close_brackets(open_brackets: list[int], count: int) -> None:
    """fmt indents once for each line that leaves brackets open, until they are all closed. The list counts them."""
    for _ in range(min(count, sum(open_brackets))):
        open_brackets[-1] -= 1
        if not open_brackets[-1]:
            open_brackets.pop()


class OutlinedFile(NamedTuple):
    """`text[start:end]` is a whole file. Comments are copied from `raw`, which has the same offsets."""

    text: str
    raw: str
    start: int
    end: int
    headers: list[Header]


class LineSpan(NamedTuple):
    """The whole lines that some items have to themselves, and the comma after the last."""

    start: int
    end: int
    comma: str


class Layout:
    """Answers for the top-level items that hold `start` to `end`; the rest of the file is not lexed."""

    def __init__(self, file: OutlinedFile, start: int, end: int) -> None:
        self._file = file
        self.text, self.raw, self.start, self.end, headers = file
        self.start += self.start == 0 and self.text.startswith(BOM)
        first, last = bisect_right(headers, start, key=_END), bisect_left(headers, end, key=_START)
        self._first: Token = ("ITEM", *headers[first - 1][1:]) if first else ("EDGE", self.start, self.start)
        self._last: Token = ("ITEM", *headers[last][1:]) if last < len(headers) else ("EDGE", self.end, self.end)
        self._tokens, self._comments = _scan(self.text, self._first[2], self._last[1])

    def around(self, start: int, end: int) -> "Layout":
        return Layout(self._file, start, end)

    def before(self, offset: int) -> Token:
        """The last token that ends by this offset."""
        index = bisect_right(self._tokens, offset, key=_END)
        return self._tokens[index - 1] if index else self._first

    def after(self, offset: int) -> Token:
        """The first token that starts at or after this offset."""
        index = bisect_left(self._tokens, offset, key=_START)
        return self._tokens[index] if index < len(self._tokens) else self._last

    def opening(self, offset: int) -> Token:
        """The innermost bracket that is open at this offset."""
        depth = 0
        for index in reversed(range(bisect_right(self._tokens, offset, key=_END))):
            kind = self._tokens[index][0]
            depth += (kind in CLOSES) - (kind in OPENS)
            if depth < 0:
                return self._tokens[index]
        return self._first

    def bracket_balance(self, start: int, end: int) -> int:
        """How many more brackets open than close in a span."""
        first, last = bisect_left(self._tokens, start, key=_START), bisect_left(self._tokens, end, key=_START)
        return sum((kind in OPENS) - (kind in CLOSES) for kind, _, _ in self._tokens[first:last])

    def is_in_template(self, offset: int) -> bool:
        """Whether a heredoc or a quoted template is open at this offset."""
        kinds = [token[0] for token in self._tokens[: bisect_left(self._tokens, offset, key=_START)]]
        return kinds.count("OPEN_TEMPLATE") > kinds.count("CLOSE_TEMPLATE")

    def ends_heredoc(self, offset: int) -> bool:
        kind, start, _ = self.before(offset)
        return kind == "CLOSE_TEMPLATE" and self.text[start] != '"'

    def comments(self, start: int, end: int) -> list[str]:
        first, last = bisect_left(self._comments, (start,)), bisect_left(self._comments, (end,))
        return [self.raw[begin:stop] for begin, stop in self._comments[first:last]]

    def comment_lines(self, lines: LineSpan) -> str:
        """The comments on some lines, each on a line of its own."""
        indent, newline = self.indent(lines.start), self.newline(lines.start)
        return "".join(indent + comment + newline for comment in self.comments(lines.start, lines.end))

    def inline_comments(self, start: int, end: int, indent: str) -> str:
        """The comments in a span, written so that code can follow."""
        line_break = self.newline(start) + indent
        return "".join(text + (" " if text.startswith("/*") else line_break) for text in self.comments(start, end))

    def line_start(self, offset: int) -> int:
        """As for HCL, a line break inside a block comment starts no line."""
        while True:
            start = max(self.text.rfind("\n", self.start, offset) + 1, self.start)
            index = bisect_left(self._comments, (start,)) - 1
            if index < 0 or self._comments[index][1] <= start:
                return start
            offset = self._comments[index][0]

    def line_end(self, offset: int) -> int:
        """Before the next line feed, wherever that is."""
        end = self.text.find("\n", offset, self.end)
        return self.end if end < 0 else end

    def starts_line(self, offset: int) -> bool:
        previous = self.before(offset)[2]
        return previous == self.start or (
            self.text.find("\n", previous, offset) >= 0 and previous < self.line_start(offset)
        )

    def rest_of_line(self, offset: int) -> LineSpan | None:
        """What is left of a line, if that is no more than comments and the comma that belongs there."""
        rest = _REST_OF_LINE.match(self.text, offset, self.end)
        if rest is None or (not rest[1] and self.after(offset)[0] == "COMMA"):
            return None
        return LineSpan(offset, rest.end(), rest[1])

    def own_lines(self, start: int, end: int) -> LineSpan | None:
        rest = self.rest_of_line(end)
        return rest._replace(start=self.line_start(start)) if rest and self.starts_line(start) else None

    def previous_line(self, line_start: int) -> str:
        """One of "opening" (a bracket, or the start of the file), "blank", "comment" and "code"."""
        if line_start <= self.start:
            return "opening"
        kind, _, end = self.before(line_start)
        start = self.line_start(line_start - 1)
        if end > start:
            return "opening" if kind in OPENS else "code"
        return "comment" if self.text[start:line_start].strip() else "blank"

    def before_comment_lines(self, line_start: int) -> int:
        """Where the comment lines directly above this line start."""
        while self.previous_line(line_start) == "comment":
            line_start = self.line_start(line_start - 1)
        return line_start

    def before_blank_lines(self, line_start: int) -> int:
        previous = self.before(line_start)[2]
        filled = len(self.text[previous:line_start].rstrip(" \t\r\n"))
        return self.start if previous + filled == self.start else self.text.index("\n", previous + filled) + 1

    def after_blank_lines(self, line_start: int) -> int:
        return self._skip(_BLANK_LINES, line_start)

    def before_spaces(self, offset: int) -> int:
        previous = self.before(offset)[2]
        return previous + len(self.text[previous:offset].rstrip(" \t"))

    def after_spaces(self, offset: int) -> int:
        return self._skip(_SPACES, offset)

    def lacks_newline(self, line_end: int) -> bool:
        """Whether this is the end of a file that has no final newline."""
        return line_end > self.start and self.text[line_end - 1] != "\n"

    def indent(self, offset: int) -> str:
        start = self.line_start(offset)
        return self.text[start : self.after_spaces(start)]

    def unit(self) -> str:
        """One level of indentation, as the file first uses it."""
        match = _FIRST_INDENT.search(self.text, self.start, self.end)
        return (match and match[1].removeprefix(self.indent(match.start()))) or "  "

    def newline(self, offset: int) -> str:
        """The ending of the line at this offset, or else of the one before it."""
        at = self.text.find("\n", offset)
        at = self.text.rfind("\n", 0, offset) if at < 0 else at
        return "\r\n" if at > 0 and self.text[at - 1] == "\r" else "\n"

    def _skip(self, pattern: re.Pattern[str], offset: int) -> int:
        match = pattern.match(self.text, offset, self.end)
        assert match is not None
        return match.end()
