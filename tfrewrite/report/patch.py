"""Changes as a unified diff that `git apply` and `patch -p1` take."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from tfrewrite.engine.results import FileChange
from tfrewrite.report.terminal import Style, printable

_CONTEXT = 3
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NEEDS_QUOTES = re.compile(r'["\\\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_LOOKS = {"---": ("bold",), "+++": ("bold",), "@@ ": ("cyan",), "-": ("red",), "+": ("green",)}


class _Difference(NamedTuple):
    old: range
    new: range


def patch_of(changes: Iterable[FileChange]) -> str:
    return "".join(map(_diff, changes))


def for_terminal(patch: str, style: Style) -> str:
    lines = (line.removesuffix("\r") for line in patch.split("\n"))
    return "\n".join(style(printable(line), *_LOOKS.get(line[:3], _LOOKS.get(line[:1], ()))) for line in lines)


def _diff(change: FileChange) -> str:
    # With no "diff --git" line, git takes the paths as relative to where it is run, as they are.
    names = f"--- {_file_name('a/' + change.path)}\n+++ {_file_name('b/' + change.path)}\n"
    return names + _hunks(change.before, change.after)


@lru_cache(maxsize=32)
def _hunks(before: str, after: str) -> str:
    old, new = _LINE.findall(before), _LINE.findall(after)
    lines = []
    for hunk in _grouped(_differences(old, new)):
        first, last = hunk[0], hunk[-1]
        before_first, after_last = min(first.old.start, _CONTEXT), min(len(old) - last.old.stop, _CONTEXT)
        old_range = _range(first.old.start - before_first, last.old.stop + after_last)
        new_range = _range(first.new.start - before_first, last.new.stop + after_last)
        lines.append(f"@@ -{old_range} +{new_range} @@\n")
        at = first.old.start - before_first
        for removed, added in hunk:
            lines += _marked(" ", old[at : removed.start])
            lines += _marked("-", old[removed.start : removed.stop])
            lines += _marked("+", new[added.start : added.stop])
            at = removed.stop
        lines += _marked(" ", old[at : at + after_last])
    return "".join(lines)


def _differences(old: list[str], new: list[str]) -> Iterator[_Difference]:
    whole = _narrowed(old, new, range(len(old)), range(len(new)))
    # Blank lines and closing braces are everywhere; matching on them would mix up blocks.
    matcher = SequenceMatcher(
        lambda line: line.strip() in ("", "}"),
        old[whole.old.start : whole.old.stop],
        new[whole.new.start : whole.new.stop],
    )
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if action != "equal":
            difference = _narrowed(old, new, _part(whole.old, old_start, old_end), _part(whole.new, new_start, new_end))
            if difference.old or difference.new:
                yield difference


def _part(lines: range, start: int, end: int) -> range:
    return range(lines.start + start, lines.start + end)


def _narrowed(old: list[str], new: list[str], removed: range, added: range) -> _Difference:
    """Without the lines that both sides start or end with."""
    shorter = min(len(removed), len(added))
    head = next((at for at in range(shorter) if old[removed[at]] != new[added[at]]), shorter)
    tail = next((at for at in range(shorter - head) if old[removed[~at]] != new[added[~at]]), shorter - head)
    return _Difference(_part(removed, head, len(removed) - tail), _part(added, head, len(added) - tail))


def _grouped(differences: Iterable[_Difference]) -> list[list[_Difference]]:
    hunks = list[list[_Difference]]()
    for difference in differences:
        if not hunks or difference.old.start - hunks[-1][-1].old.stop > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(difference)
    return hunks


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
