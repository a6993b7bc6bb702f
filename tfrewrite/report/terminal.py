"""Colour, and escaping of the control characters that a user's file may hold."""

import os
import re
from collections.abc import Iterable
from typing import TextIO

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}


def printable(text: str) -> str:
    """Escape control characters, direction overrides and undecodable bytes. Tabs and line feeds stay."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def on_one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def lines_of(texts: Iterable[str]) -> list[str]:
    return [printable(line) for text in texts for line in text.split("\n")]


def as_lines(texts: Iterable[str]) -> str:
    """One line for each text, whatever it holds."""
    return "".join(f"{on_one_line(text)}\n" for text in texts)


class Style:
    def __init__(self, stream: TextIO) -> None:
        self._coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def __call__(self, text: str, *styles: str) -> str:
        if not self._coloured or not styles:
            return text
        return f"\x1b[{';'.join(str(_CODES[name]) for name in styles)}m{text}\x1b[0m"
