"""Masks text that has no syntax tree: YAML or a script in a string, a comment, or a file that does not parse."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from tfrewrite.engine.masking.patterns import SECRET_WORDS, Span, by_form, masked, names_a_secret, random_text

_MOST_NAMES_IN_A_LINE = 50
"""Each costs a pass over the line. What is quoted is masked from the first one on."""
_CONTEXT_LINES = 1000
"""How far from a syntax error the name of a secret is looked for, so that a huge file is still refused quickly."""
# An argument, key or flag; not `get-token`, and after a dot only if it is assigned to, unlike `data.x.token`.
_SECRET_NAME = re.compile(
    rf"""(?i)(?<![\w-])(?:(?<!\.)|(?=[\w-]{{1,80}}+\\?["']?(?:\s*=(?![=>])|:)))(?!get-token)"""
    rf"""[\w-]{{0,60}}?(?:{SECRET_WORDS})[\w-]*+(?:(?:\.[\w-]++){{1,8}}(?=["']?(?:\s*=(?![=>])|:))|(?!\.))"""
    r"""(?:["'](?=\s*[=:,]))?"""
)
_INDEX = re.compile(r'(?<=[\w\])])\["[\w./-]*+"\]')
_BLOCK_HEADER = re.compile(r'\s*(?:resource|data|ephemeral)(?: +"[\w-]+"){2} *\{\s*$')
_QUOTE = re.compile("[\"']")
_ONLY_AN_INTERPOLATION = re.compile(r'"\$\{[\w.\[\]-]+\}"')
_ASSIGNMENT = re.compile(r"\s*[=:](?![=:])\s*")
_SPACES = re.compile(" +")
_REFERENCE = re.compile(r"(?:var|local|data|module|ephemeral|each|dependency|[a-z]+_[a-z0-9_]+\.[\w-]+)[.\[]")
_OTHER_CODE = re.compile(r"""[a-z_][a-z0-9_]*\(|[()\[\]{}"']|<<|\$\{|!var\.|(?:true|false|null|[|>][+-]?)(?![^\s,}])""")

_HEREDOC = re.compile(r"<<-?([\w-]+)\s*$")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s*$")
_SECRET_BLOCK = re.compile(
    rf'(?i)\s*(?:(?:dynamic\s+"?)?set_sensitive|(?:variable|output|resource)\s+"[\w-]*(?:{SECRET_WORDS}))'
)
_VALUE_GOES_ON = re.compile(r"\s*[=:].*(?:[(\[{]|[|>]-?)\s*$")
_KEY = re.compile(r'[\s-]*+"?[\w.-]++"?(?:\s*=\s+|\s*=(?=")|:\s+|\s*(?=\{))')
_DESCRIBES_A_VARIABLE = re.compile(r"\s*(?:type|description)\s*=")
_FLAG = re.compile(r'\s*"--?[\w-]+",\s*$')
_ARGUMENT = re.compile(r'\s*"(?!-)')
_ITEM_START = re.compile(r"\s*+(-\s++)?")
_NAME = re.compile(r'[\s-]*+"?name"?\s*[=:]')
_VALUE = re.compile(r'[\s-]*+"?(?:value|default)"?\s*[=:]')
_VALUE_THEN_NAME = re.compile(r'\bvalue"?\s*[=:]\s*"((?:[^"\\]|\\.)*+)"[^{}]{1,100}?\bname"?\s*[=:]\s*("[^"]*+")')


def _mask_line(line: str) -> str:
    if _BLOCK_HEADER.match(line):
        return line
    # The quotes in `x["north"].token` hold no value.
    plain = _INDEX.sub(lambda index: "[" + "_" * (len(index[0]) - 1), line)
    return masked(line, [*by_form(line), *random_text(line), *_after_names(plain), *_before_names(line)])


def mask_invalid_line(lines: list[str], index: int) -> str:
    """For the line of a syntax error, where a secret may lack its quotes or its `=`, or look like code."""
    first = max(index - _CONTEXT_LINES, 0)
    line, shown = lines[index], mask_lines(lines[first : index + _CONTEXT_LINES])[index - first]
    name = _SECRET_NAME.search(line)
    if not name or line.count('"', 0, name.end()) % 2:
        return shown
    start = len(line) - len(line[name.end() :].lstrip(" \t=:"))
    return shown if _REFERENCE.match(line, start) else masked(shown, [(start, len(line))])


def mask_lines(lines: list[str]) -> list[str]:
    """For lines that follow each other, without their endings. A secret may be below the line that names it."""
    shown = list[str]()
    end_marker: str | None = None
    secret_block_indent: int | None = None
    entries = _entry_of_each(lines)
    named_secret = {
        entry for entry, line in zip(entries, lines, strict=True) if _NAME.match(line) and names_a_secret(line)
    }
    for entry, (previous, line) in zip(entries, pairwise(["", *lines]), strict=True):
        if end_marker and not line.lstrip().startswith(end_marker):
            shown.append(masked(line, [(_indent(line), len(line))]))
            continue
        if secret_block_indent is not None and line.strip() and _indent(line) <= secret_block_indent:
            secret_block_indent = None
        is_named_value = entry in named_secret and bool(_VALUE.match(line))
        is_secret = secret_block_indent is not None or is_named_value or _follows_a_secret_flag(previous, line)
        shown.append(masked(_mask_line(line), _value_in(line) if is_secret else []))
        end_marker = _end_marker(line, is_secret)
        if secret_block_indent is None and _opens_secret_block(line):
            secret_block_indent = _indent(line)
    return shown


def _end_marker(line: str, is_secret: bool) -> str | None:
    """If the line opens a heredoc or a key that is secret, how the line that closes it starts."""
    if _PRIVATE_KEY.search(line):
        return "-----END"
    heredoc = _HEREDOC.search(line)
    return heredoc[1] if heredoc and (is_secret or _SECRET_NAME.search(line)) else None


def _opens_secret_block(line: str) -> bool:
    name = _SECRET_NAME.search(line)
    return bool(_SECRET_BLOCK.match(line) or (name and _VALUE_GOES_ON.match(line, name.end())))


def _entry_of_each(lines: list[str]) -> list[int]:
    """For each line, the first line of its block, object or list item, by indentation.

    That joins `name = "DB_PASSWORD"` to its `value`, in either order and with other lines between.
    """
    entries, enclosing = list[int](), list[tuple[int, int]]()
    for number, line in enumerate(lines):
        start = _ITEM_START.match(line)
        if not start or start.end() == len(line) or line.startswith(("#", "//"), start.end()):
            entries.append(number)
            continue
        column, is_new_item = start.end(), bool(start[1])
        while enclosing and (enclosing[-1][0] > column or (is_new_item and enclosing[-1][0] == column)):
            enclosing.pop()
        if not enclosing or enclosing[-1][0] < column:
            enclosing.append((column, number))
        entries.append(enclosing[-1][1])
    return entries


def _follows_a_secret_flag(previous: str, line: str) -> bool:
    """As below `"--token",`."""
    return bool(_FLAG.match(previous) and _ARGUMENT.match(line)) and names_a_secret(previous)


def _value_in(line: str) -> list[Span]:
    if _DESCRIBES_A_VARIABLE.match(line):
        return []
    key = _KEY.match(line)
    start = key.end() if key else _indent(line)
    return [*_quoted(line, start), *_unquoted(line, start)]


def _after_names(line: str) -> Iterator[Span]:
    for index, name in enumerate(islice(_SECRET_NAME.finditer(line), _MOST_NAMES_IN_A_LINE)):
        if index == 0:
            yield from _quoted(line, name.end())
        separator = _ASSIGNMENT.match(line, name.end()) or (name[0][0] == "-" and _SPACES.match(line, name.end()))
        if separator and (spans := _unquoted(line, separator.end())):
            yield from spans
            return


def _before_names(line: str) -> list[Span]:
    return [match.span(1) for match in _VALUE_THEN_NAME.finditer(line) if names_a_secret(match[2])]


def _quoted(line: str, start: int) -> list[Span]:
    """From the first quote after `start` to the last."""
    quotes = [quote.start() for quote in _QUOTE.finditer(line, start)]
    if line.count('"', 0, start) % 2:
        # It starts inside a string, as in "--token=...".
        quotes.insert(0, start)
    if not quotes or _ONLY_AN_INTERPOLATION.fullmatch(line, quotes[0], quotes[-1] + 1):
        return []
    return [(quotes[0] + 1, len(line) if len(quotes) % 2 else quotes[-1])]


def _unquoted(line: str, start: int) -> list[Span]:
    """The rest of the line, unless it is code or in a string."""
    if _REFERENCE.match(line, start) or _OTHER_CODE.match(line, start) or line.count('"', 0, start) % 2:
        return []
    return [(start, len(line))]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
