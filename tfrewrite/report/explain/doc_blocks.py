"""Paragraphs, headings, code and lists, shown in a terminal or as Markdown."""

import io
import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from tfrewrite.report.markup import code_block, prose
from tfrewrite.report.terminal import Style


class Heading(NamedTuple):
    text: str
    depth: int = 0


class Code(NamedTuple):
    text: str
    language: str


class Terms(NamedTuple):
    """Names, each with what it means."""

    meanings: dict[str, str]


class NumberedList(NamedTuple):
    items: list[tuple[str, dict[str, str]]]
    """Each item's text, and the labelled details under it."""


DocBlock = str | Heading | Code | Terms | NumberedList

WIDTH = 100

_CODE_SPAN = re.compile(r"`[^`]+`")
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"


def as_text(blocks: Iterable[DocBlock], style: Style | None = None, width: int = WIDTH) -> str:
    style, parts = style or Style(io.StringIO()), []
    for block in blocks:
        match block:
            case Heading(text, _):
                parts.append(style(text, "bold"))
            case Code(text, _):
                parts.append(textwrap.indent(text.rstrip("\n"), "    "))
            case Terms(meanings):
                parts.append(_columns(meanings, style, width))
            case NumberedList(items):
                for number, (text, details) in enumerate(items, 1):
                    lines = "\n   ".join(_wrap(text, width - 3))
                    parts.append(f"{number}. {lines}\n" + textwrap.indent(_columns(details, style, width - 1), " "))
            case _:
                parts.append("\n".join(_wrap(block, width)))
    return "\n\n".join(parts) + "\n"


def as_markdown(blocks: Iterable[DocBlock], level: int = 1) -> str:
    parts = []
    for block in blocks:
        match block:
            case Heading(text, depth):
                parts.append(f"{'#' * (level + depth)} {prose(text)}")
            case Code(text, language):
                parts.append(code_block(text, language))
            case Terms(meanings):
                parts.append("\n".join(f"- `{name}`: {prose(it)}" for name, it in meanings.items()))
            case NumberedList(items):
                parts.append("\n".join(_markdown_item(number, *item) for number, item in enumerate(items, 1)))
            case _:
                parts.append(prose(block))
    return "\n\n".join(parts) + "\n"


def _markdown_item(number: int, text: str, details: dict[str, str]) -> str:
    return "\n".join([f"{number}. {prose(text)}", *(f"   - {label}: {prose(it)}" for label, it in details.items())])


def _columns(meanings: dict[str, str], style: Style, width: int) -> str:
    margin = max(map(len, meanings), default=0) + 4
    return "\n".join(
        style(f"  {name}".ljust(margin), "cyan") + ("\n" + " " * margin).join(_wrap(meaning, width - margin))
        for name, meaning in meanings.items()
    )


def _wrap(text: str, width: int) -> list[str]:
    """Commands and messages in backquotes stay on one line, so that they can be copied and searched for."""
    protected = _CODE_SPAN.sub(lambda span: span[0].replace(" ", _NO_BREAK_SPACE), text)
    lines = textwrap.wrap(protected, max(width, 30), break_long_words=False, break_on_hyphens=False)
    return [line.replace(_NO_BREAK_SPACE, " ") for line in lines]
