"""Changes as a unified diff that `git apply` and `patch -p1` take."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from tfrewrite.engine.masking.code import mask_code
from tfrewrite.engine.results import FileChange
from tfrewrite.report.line_diff import Difference, differences
from tfrewrite.report.terminal import Style, printable
from tfrewrite.terraform.files import CACHED_FILE_BYTES

_CONTEXT = 3
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NEEDS_QUOTES = re.compile(r'["\\\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_COLOURS = {"---": ("bold",), "+++": ("bold",), "@@ ": ("cyan",), "-": ("red",), "+": ("green",)}


def patch_of(changes: Iterable[FileChange]) -> str:
    return "".join(map(_diff, changes))


def readable_patch(change: FileChange) -> str:
    """For reading, not for applying. The whole file is masked, as a secret's name may be far above the hunk."""
    found = differences(_LINE.findall(change.before), _LINE.findall(change.after))
    hunks = _hunks(found, _masked(change.before), _masked(change.after))
    return printable((_header(change) + hunks).removesuffix("\n"))


def for_terminal(patch: str, style: Style) -> str:
    lines = (line.removesuffix("\r") for line in patch.split("\n"))
    return "\n".join(style(printable(line), *_COLOURS.get(line[:3], _COLOURS.get(line[:1], ()))) for line in lines)


def _masked(text: str) -> list[str]:
    return _LINE.findall(mask_code(text).replace("\r\n", "\n"))


def _diff(change: FileChange) -> str:
    is_small = len(change.after) + len(change.before) < 2 * CACHED_FILE_BYTES
    return _header(change) + (_cached_hunks if is_small else _plain_hunks)(change.before, change.after)


def _plain_hunks(before: str, after: str) -> str:
    old, new = _LINE.findall(before), _LINE.findall(after)
    return _hunks(differences(old, new), old, new)


_cached_hunks = lru_cache(maxsize=256)(_plain_hunks)


def _header(change: FileChange) -> str:
    # With no "diff --git" line, git takes the paths as relative to where it is run, as they are.
    return f"--- {_file_name('a/' + change.path)}\n+++ {_file_name('b/' + change.path)}\n"


def _hunks(found: Iterable[Difference], old: list[str], new: list[str]) -> str:
    """`old` and `new` are what to show for each line of the two texts."""
    lines = []
    for hunk in _grouped(found):
        first, last = hunk[0], hunk[-1]
        before_first, after_last = min(first.old.start, _CONTEXT), min(len(old) - last.old.stop, _CONTEXT)
        old_range = _range(first.old.start - before_first, last.old.stop + after_last)
        new_range = _range(first.new.start - before_first, last.new.stop + after_last)
        lines.append(f"@@ -{old_range} +{new_range} @@\n")
        at = first.old.start - before_first
        for removed, added in hunk:
            lines += _prefixed(" ", old[at : removed.start])
            lines += _prefixed("-", old[removed.start : removed.stop])
            lines += _prefixed("+", new[added.start : added.stop])
            at = removed.stop
        lines += _prefixed(" ", old[at : at + after_last])
    return "".join(lines)


def _grouped(found: Iterable[Difference]) -> list[list[Difference]]:
    hunks = list[list[Difference]]()
    for difference in found:
        if not hunks or difference.old.start - hunks[-1][-1].old.stop > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(difference)
    return hunks


def _prefixed(prefix: str, lines: list[str]) -> Iterator[str]:
    return (prefix + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n") for line in lines)


def _range(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"


def _file_name(path: str) -> str:
    if _NEEDS_QUOTES.search(path):
        plain = range(0x20, 0x7F)
        return (
            '"' + "".join(chr(b) if b in plain and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(path)) + '"'
        )
    return f"{path}\t" if " " in path else path
