"""Changes as a unified diff that `git apply` and `patch -p1` take."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from tfrewrite.engine.results import FileChange
from tfrewrite.report.terminal import Style, printable

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NEEDS_QUOTES = re.compile(r'["\\\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_LOOKS = {"---": ("bold",), "+++": ("bold",), "@@ ": ("cyan",), "-": ("red",), "+": ("green",)}


def patch_of(changes: Iterable[FileChange]) -> str:
    return "".join(line for change in changes for line in _diff(change))


def for_terminal(patch: str, style: Style) -> str:
    lines = (line.removesuffix("\r") for line in patch.split("\n"))
    return "\n".join(style(printable(line), *_LOOKS.get(line[:3], _LOOKS.get(line[:1], ()))) for line in lines)


def _diff(change: FileChange) -> Iterator[str]:
    # With no "diff --git" line, git takes the paths as relative to where it is run, as they are.
    yield f"--- {_file_name('a/' + change.path)}\n+++ {_file_name('b/' + change.path)}\n"
    old, new = _LINE.findall(change.before), _LINE.findall(change.after)
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes():
        yield f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@\n"
        for action, old_start, old_end, new_start, new_end in hunk:
            yield from _marked(" " if action == "equal" else "-", old[old_start:old_end])
            yield from _marked("+", [] if action == "equal" else new[new_start:new_end])


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    return (mark + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n") for line in lines)


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _file_name(path: str) -> str:
    if _NEEDS_QUOTES.search(path):
        plain = range(0x20, 0x7F)
        return (
            '"' + "".join(chr(b) if b in plain and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(path)) + '"'
        )
    return path + "\t" * (" " in path)
