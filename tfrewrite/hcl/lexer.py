"""Text to tokens, tracking HCL's modes: templates, heredocs, and where a line break matters.

Spaces, line breaks and comments are trivia: whatever lies between two tokens. A NEWLINE token has
no width; it only tells the grammar that a line ended.
"""

import re
from collections.abc import Iterator

from tfrewrite.hcl.errors import BOM, HclSyntaxError

Token = tuple[str, int, int]
"""Kind, start and end. A bare tuple, because a large file has millions."""

MAX_NESTING = 200
MAX_TOKENS = 1_000_000
"""For one parse. A tree of this many takes some seconds and some hundred megabytes."""

OPENS = frozenset({"LBRACE", "LBRACKET", "LPAREN", "OPEN_INTERPOLATION", "OPEN_DIRECTIVE"})
CLOSES = frozenset({"RBRACE", "RBRACKET", "RPAREN", "CLOSE_SEQUENCE"})
ENDS_OPERAND = frozenset({"NAME", "NUMBER", "STRING", "CLOSE_TEMPLATE", "RBRACE", "RBRACKET", "RPAREN"})

REPEATED = "|(?!))*+"
"""Closes a `(?:` group that repeats and never gives back.

Python before 3.11.5, as in Debian 12, keeps what a failed last round of `(?:...)*+` consumed. Trying
one more alternative, which always fails, puts the position back.
"""

COMMENT = r"(?:\#|//)[^\n]*+|/\*(?s:.*?)\*/"
NAME = r"[^\x00-@\[-^`{-\x7f][^\x00-,./:-@\[-^`{-\x7f]*+"
_CODE_POINT = r"(?:u|U0000)(?![dD][89a-fA-F])[0-9a-fA-F]{4}|U00(?:0[1-9a-fA-F]|10)[0-9a-fA-F]{4}"
QUOTED_TEXT = rf"""[^"\\$%\r\n]++|\\(?:[nrt"\\]|{_CODE_POINT})|\$\$\{{|%%\{{|[$%](?!\{{)"""

_WORD = r"[A-Za-z_][A-Za-z0-9_-]*+(?![^\x00-\x7f])"
_LINE_BREAK, _NAME, _SYMBOL, _STRING, _OPEN, _CLOSE, _NUMBER, _QUOTE, _HEREDOC, _WIDE_NAME, _END = range(1, 12)
_NEXT = re.compile(
    rf"""[ \t]*+ (?: (?![#/]) | (?:[ \t]++|{COMMENT}{REPEATED} )
    (?: (\r?\n) [ \t\n]*+ (?: (?![#/\r]) | (?:[ \t\n]++|\r\n|{COMMENT}{REPEATED} ) | ) (?:
      ({_WORD})
    | (=[=>]?|\.\.\.|[.,?+*%-]|::?|[!>]=?|<(?!<)=?|&&|\|\||/(?!\*))
    | ("(?:{QUOTED_TEXT}{REPEATED}")
    | ([{{\[(])
    | ([}}\])]|~\}})
    | ([0-9](?:\.*+(?:[0-9]|[eE][+-]?[0-9]){REPEATED})
    | (")
    | (<<-?{NAME}\r?\n)
    | ({NAME})
    | (\Z)
    | ())""",
    re.VERBOSE,
)
_STEPS = rf"(?:\.{_WORD}{REPEATED}"
_PLAIN_VALUE = rf'"[^"\\$%\r\n]*+"|[0-9]++|{_WORD}{_STEPS}'
_PLAIN_LINE = rf"(?!true|false|null){_WORD}[ \t]*+=[ \t]*+(?:{_PLAIN_VALUE})(?=[ \t]*+(?:\r?\n|\#|//))"
_PLAIN_LINES = re.compile(rf"{_PLAIN_LINE}(?:[ \t]*+\r?\n[ \t\n]*+{_PLAIN_LINE}{REPEATED}")
_PATH = re.compile(rf"\.{_WORD}{_STEPS}")
_QUOTED_RUN = re.compile(rf"(?:{QUOTED_TEXT}{REPEATED}")
_SEQUENCE = re.compile(r"[$%]\{~?")
_UNICODE_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})")
_SEQUENCE_OR_STRAY_RETURN = re.compile(r"[$%\r](?:(?<=[$%])(?<!\$\$)(?<!%%)\{~?|(?<=\r)(?!\n))")
_FOR_FOLLOWS = re.compile(rf"(?:\s++|{COMMENT}{REPEATED}for(?![\w\x80-\U0010ffff-])")

# What may stand beside a heredoc's closing marker: Unicode's White_Space, which is less than str.strip takes.
_PADDING = " \t\r\v\f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))

_SYMBOLS = {
    "=": "EQUALS",
    ":": "COLON",
    ",": "COMMA",
    ".": "DOT",
    "?": "QUESTION",
    "=>": "ARROW",
    "...": "ELLIPSIS",
    "::": "NAMESPACE",
    "||": "OR",
    "&&": "AND",
    "+": "PLUS",
    "-": "MINUS",
    "*": "STAR",
    "/": "SLASH",
    "%": "PERCENT",
    "!": "BANG",
    **dict.fromkeys(("==", "!="), "EQUALITY"),
    **dict.fromkeys(("<", "<=", ">", ">="), "COMPARISON"),
}
_SYMBOLS_AFTER_DOT = {**_SYMBOLS, "*": "SPLAT"}
_OPENERS = {"{": "LBRACE", "[": "LBRACKET", "(": "LPAREN"}
_CLOSERS = {"}": "RBRACE", "]": "RBRACKET", ")": "RPAREN", "~}": "CLOSE_SEQUENCE"}
_DIRECTIVES = {word: word.upper() for word in ("if", "else", "endif", "for", "endfor")}

# What the innermost open bracket or quote is. Line breaks matter up to _OBJECT; text starts at _QUOTED.
_BODY, _OBJECT, _BRACKETS, _LOOP, _INTERPOLATION, _DIRECTIVE, _QUOTED, _HEREDOC_TEXT = range(8)


def tokenize(text: str, start: int = 0, end: int | None = None, *, shortcuts: bool = False) -> Iterator[Token]:
    """Yield the tokens of `text[start:end]`, with offsets into the whole text.

    With `shortcuts`, the commonest runs come as one token: PLAIN_LINES for attributes such as `a = b.c`
    on lines of their own, and PATH for `a.b.c`. Neither holds a comment.
    """
    end = len(text) if end is None else end
    at = 1 if start == 0 and text.startswith(BOM) else start
    mode, outer = _BODY, list[tuple[int, int]]()
    heredocs = list[_Heredoc]()
    kind = "NEWLINE"
    scan = _NEXT.match
    while True:
        if mode >= _QUOTED:
            stop, after = heredocs[-1].next_stop(at) if mode == _HEREDOC_TEXT else _quoted_stop(text, at, end)
            if stop > at:
                yield "TEXT", at, stop
            if text[stop] in "$%":
                outer.append((mode, stop))
                kind, mode = (
                    ("OPEN_INTERPOLATION", _INTERPOLATION) if text[stop] == "$" else ("OPEN_DIRECTIVE", _DIRECTIVE)
                )
            else:
                if mode == _HEREDOC_TEXT:
                    heredocs.pop()
                kind, mode = "CLOSE_TEMPLATE", outer.pop()[0]
            yield kind, stop, after
            at = after
            continue

        match: re.Match[str] = scan(text, at, end)  # type: ignore[assignment]  # The last alternative is empty.
        group = match.lastindex or 0
        begin, at = match.span(group)
        if mode <= _OBJECT and match[_LINE_BREAK]:
            if kind != "NEWLINE" and not (mode == _OBJECT and kind in ("COMMA", "LBRACE")):
                kind, stop = "NEWLINE", match.start(_LINE_BREAK)
                yield kind, stop, stop
            if shortcuts and group == _NAME and (run := _PLAIN_LINES.match(text, begin, end)):
                kind, at = "PLAIN_LINES", run.end()
                yield kind, begin, at
                continue
        if group == _NAME:
            if mode in (_LOOP, _DIRECTIVE):
                kind = _keyword(match[group], kind, mode)
            elif shortcuts and text[at : at + 1] == "." and kind != "DOT" and (run := _PATH.match(text, at, end)):
                kind, at = "PATH", run.end()
            else:
                kind = "NAME"
        elif group == _SYMBOL:
            kind = (_SYMBOLS_AFTER_DOT if kind == "DOT" else _SYMBOLS)[match[group]]
        elif group == _STRING:
            kind = "STRING"
        elif group == _CLOSE:
            kind = _CLOSERS[match[group]]
            if kind == "RBRACE" and mode >= _INTERPOLATION:
                kind = "CLOSE_SEQUENCE"
            if outer:
                mode = outer.pop()[0]
        elif group == _NUMBER:
            kind = "NUMBER"
        elif group <= _HEREDOC:
            outer.append((mode, begin))
            if len(outer) > MAX_NESTING:
                raise HclSyntaxError(f"nested more than {MAX_NESTING} levels deep, which is the limit", text, begin)
            if group == _OPEN:
                mode = _bracket_mode(text, at, match[group], kind, mode)
                kind = _OPENERS[match[group]]
            elif group == _QUOTE:
                kind, mode = "OPEN_TEMPLATE", _QUOTED
            else:
                kind, mode = "OPEN_TEMPLATE", _HEREDOC_TEXT
                heredocs.append(_Heredoc(text, begin, at, end))
        elif group == _WIDE_NAME:
            _check_name(text, begin, match[group])
            kind = "NAME"
        elif group == _END:
            if outer:
                opened = outer[-1][1]
                raise HclSyntaxError(f"this {text[opened]!r} is never closed", text, opened)
            if kind != "NEWLINE":
                yield "NEWLINE", end, end
            return
        else:
            raise HclSyntaxError(_describe_stray(text, begin), text, begin)
        yield kind, begin, at


def _bracket_mode(text: str, inside: int, bracket: str, previous: str, mode: int) -> int:
    if bracket == "{" and mode == _BODY and previous in ("NAME", "STRING"):
        return _BODY
    if bracket != "(" and _FOR_FOLLOWS.match(text, inside):
        return _LOOP
    return _OBJECT if bracket == "{" else _BRACKETS


def _keyword(word: str, previous: str, mode: int) -> str:
    if previous == "OPEN_DIRECTIVE":
        return _DIRECTIVES.get(word, "NAME")
    if word == "for" and mode == _LOOP and previous in ("LBRACE", "LBRACKET"):
        return "FOR"
    if word in ("in", "if") and (previous in ENDS_OPERAND or previous in ("ELLIPSIS", "SPLAT")):
        return word.upper()
    return "NAME"


def _check_name(text: str, start: int, word: str) -> None:
    if word.replace("-", "_").isidentifier():
        return
    strays = {character for character in set(word) if character != "-" and not f"_{character}".isidentifier()}
    at = start + next(index for index, each in enumerate(word) if each in strays) if word[0].isidentifier() else start
    raise HclSyntaxError(_describe_stray(text, at), text, at)


def _describe_stray(text: str, at: int) -> str:
    if text.startswith("/*", at):
        return "this comment is never closed; expected '*/'"
    if text.startswith("<<", at):
        return "expected a heredoc marker and a line break after '<<'"
    if text[at] == "'":
        return "single quotes are not HCL; expected a string in double quotes"
    return f"unexpected character {text[at]!r} (U+{ord(text[at]):04X})"


def _quoted_stop(text: str, at: int, end: int) -> tuple[int, int]:
    """The span of the next thing in a quoted template that is not plain text."""
    run = _QUOTED_RUN.match(text, at, end)
    assert run is not None
    stop = run.end()
    if text.startswith('"', stop, end):
        return stop, stop + 1
    if sequence := _SEQUENCE.match(text, stop, end):
        return sequence.span()
    if escape := _UNICODE_ESCAPE.match(text, stop, end):
        raise HclSyntaxError(f"{escape[0]} is not a Unicode character", text, stop)
    if text.startswith("\\", stop, end):
        raise HclSyntaxError(r"invalid escape; expected one of \n \r \t \" \\ \uNNNN \UNNNNNNNN", text, stop)
    raise HclSyntaxError("this string is not closed on its line; expected '\"'", text, stop)


class _Heredoc:
    def __init__(self, text: str, opening: int, content: int, end: int) -> None:
        self._text, self._opening, self._end = text, opening, end
        word = text[opening:content].lstrip("<-")
        self._marker = word.rstrip("\r\n")
        _check_name(text, content - len(word), self._marker)
        self._candidate = (-1, -1)

    def next_stop(self, at: int) -> tuple[int, int]:
        """The span of the next template sequence, or else of the closing line."""
        text = self._text
        while True:
            if self._candidate[1] < at:
                self._candidate = self._line_with_marker(at)
            start, end = self._candidate
            if stop := _SEQUENCE_OR_STRAY_RETURN.search(text, at, end + 1):
                if stop[0] == "\r":
                    raise HclSyntaxError("expected a line feed after this carriage return", text, stop.start())
                return stop.span()
            if start >= at and text[start:end].strip(_PADDING) == self._marker:
                return start, end - (text[end - 1] == "\r")
            at = end + 1

    def _line_with_marker(self, at: int) -> tuple[int, int]:
        text = self._text
        found = text.find(self._marker, at, self._end)
        # A heredoc's own span stops short of the line break that closes it, so look just past the end.
        end = text.find("\n", found, self._end + 1 + text.startswith("\r", self._end)) if found >= 0 else -1
        if end < 0:
            message = f"this heredoc is never closed; expected {self._marker[:40]} on a line of its own"
            raise HclSyntaxError(message, text, self._opening)
        return text.rfind("\n", 0, found) + 1, end
