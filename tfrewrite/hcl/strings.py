"""HCL's string escapes, both ways."""

import re

_ESCAPE = re.compile(r"\\(u.{4}|U.{8}|.)|\$\$\{|%%\{")
_SIMPLE = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}
_QUOTED = {ord(character): f"\\{letter}" for letter, character in _SIMPLE.items()}


def unescape(quoted_text: str) -> str:
    """The value of the text between two quotes. Raises ValueError for a code point that does not exist."""
    return _ESCAPE.sub(_unescape_one, quoted_text) if "\\" in quoted_text or "{" in quoted_text else quoted_text


def _unescape_one(match: re.Match[str]) -> str:
    if match[1] is None:
        return match[0][1:]
    if match[1] in _SIMPLE:
        return _SIMPLE[match[1]]
    code_point = int(match[1][1:], 16)
    if code_point > 0x10FFFF or 0xD800 <= code_point <= 0xDFFF:
        raise ValueError(f"{match[0]} is not a Unicode character")
    return chr(code_point)


def escape_quoted(text: str) -> str:
    """Escape text for use between quotes; template sequences stay live."""
    return text.translate(_QUOTED)


def escape_sequences(text: str) -> str:
    """Make text come out of a template unchanged."""
    return text.replace("${", "$${").replace("%{", "%%{")


def unescape_sequences(text: str) -> str:
    """The sequences that escaped ones become, padded so that every offset stays."""
    return text.replace("$${", "${ ").replace("%%{", "%{ ")


def quote(value: str) -> str:
    return f'"{escape_sequences(escape_quoted(value))}"'
