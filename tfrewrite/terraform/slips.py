"""Obvious syntax errors, found by counting. A file that was cut short or mangled seldom adds up."""

import re

from tfrewrite.hcl.outline import outline

_NO_MARKS = bytes(set(range(256)) - set(b'{}[]()"'))
# Starting at the sign is much quicker than starting at each space.
_LACKS_A_VALUE = re.compile(rb"=[ \t]*+[\r\n}=](?<!==)")
_ONLY_COMMENTS = re.compile(rb"\s*+(?:(?:#|//)[^\n]*+\s*+)*(?:\*/\s*+)?")
_PROSE = re.compile(rb'"[^"\\$%\n]*+"|(?:#|//)[^"\n]*+(?=\n)')
_HEREDOC = re.compile(rb"<<-?([\w-]*+)\r?")
_NEITHER_BLOCK_NOR_ATTRIBUTE = re.compile(rb"\n[A-Za-z_][^\n{=]*+(?![{=])")
_STAR_AFTER_SLASH = re.compile(rb"\*(?<=/\*)")
_LONGEST_LINE = 2000


def require_no_slip(data: bytes, text: str) -> None:
    """Raises HclSyntaxError. The counts are only signs: the outline or the parser decides."""
    marks = data.translate(None, _NO_MARKS)
    # A second look without plain strings and comments mostly saves loading the parser.
    if _looks_mistyped(data, marks) and _looks_mistyped(code := _PROSE.sub(b"0", data), code):
        from tfrewrite.hcl.parser import parse

        parse(text)
    elif not _adds_up(data, marks) or _may_have_a_stray_line(data) or _may_leave_a_comment_open(data):
        outline(text)


def _looks_mistyped(data: bytes, marks: bytes) -> bool:
    if marks.count(b"[") > marks.count(b"]") or marks.count(b"(") > marks.count(b")"):
        return True
    return any(data.endswith(b" ", 0, sign.start()) for sign in _LACKS_A_VALUE.finditer(data))


def _adds_up(data: bytes, marks: bytes) -> bool:
    is_even = marks.count(b"{") == marks.count(b"}") and marks.count(b'"') % 2 == 0
    return is_even and bool(_ONLY_COMMENTS.fullmatch(data, data.rfind(b"}") + 1))


def _may_have_a_stray_line(data: bytes) -> bool:
    """One that starts in the first column, outside any heredoc; or a heredoc that is left open."""
    data, at, has_heredocs = b"\n" + data, 0, b"<" in data
    while opening := _HEREDOC.search(data, at) if has_heredocs else None:
        marker, start = opening[1], data.find(opening[1], opening.end())
        if not marker or start < 0 or not data.startswith(b"\n", opening.end()):
            return True
        if _NEITHER_BLOCK_NOR_ATTRIBUTE.search(data, at, opening.start()):
            return True
        at = data.find(b"\n", start)
        if at < 0 or data[data.rfind(b"\n", 0, start) : at].strip() != marker:
            return True
    return _NEITHER_BLOCK_NOR_ATTRIBUTE.search(data, at) is not None


def _may_leave_a_comment_open(data: bytes) -> bool:
    """Most `/*` with no `*/` after them are in strings, as in an ARN."""
    first, end = data.find(b"*"), data.rfind(b"*") + 2
    if first < 0:
        return False
    for star in _STAR_AFTER_SLASH.finditer(data, max(data.rfind(b"*/", first, end) + 1, first), end):
        line_start = data.rfind(b"\n", max(star.start() - _LONGEST_LINE, 0), star.start())
        if line_start < 0 or data.count(b'"', line_start, star.start()) % 2 == 0:
            return True
    return False
