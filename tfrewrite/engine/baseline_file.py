"""The baseline file, read and updated.

It is TOML with one sorted line for each finding and no line numbers, so that it changes little and merges by line.
An update touches only the lines of the entries that change, and loses no comment.
"""

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

from tfrewrite.engine.options import UsageError
from tfrewrite.hcl.errors import BOM

FORMAT = 1

_HEADING = "# Findings that tfrewrite does not report. Written by `tfrewrite check --update-baseline`."
_REQUIRED = ("path", "rule", "address")
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
_ENTRY_LINE = re.compile(rf"""(\s*)(\{{(?:{_STRING}|[^"'#{{}}])*\}})(?:\s*,)?(\s*(?:#.*)?)""")
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(#.*)")


class BaselineEntry(NamedTuple):
    path: str
    """Relative to the baseline file, with `/`."""
    rule: str
    address: str
    subject: str = ""

    @property
    def in_module(self) -> tuple[str, str, str]:
        """What stays the same when the block moves to another file of its module."""
        return self.path.rpartition("/")[0], self.rule, self.address


def read(path: str, may_be_new: bool) -> tuple[str, list[BaselineEntry]]:
    """Its text and its entries. Raises UsageError."""
    import tomllib

    if not os.path.isfile(path):
        if os.path.exists(path):
            raise UsageError(f"{path}: the baseline is not a file")
        if may_be_new:
            return "", []
        raise UsageError(f"{path}: there is no such baseline; `tfrewrite check --update-baseline` creates it")
    try:
        with open(path, encoding="utf-8", newline="") as file:
            text = file.read()
        content = text.removeprefix(BOM)
        return text, [] if may_be_new and not content.strip() else _entries_in(tomllib.loads(content), path)
    except OSError as error:
        raise UsageError(f"{path}: the baseline cannot be read: {error.strerror}") from None
    except UsageError:
        raise
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{path}: the baseline is damaged: {error}. Repair it, or delete it and record it again"
        ) from None


def _entries_in(table: dict[str, object], path: str) -> list[BaselineEntry]:
    version, findings = table.get("format"), table.get("findings")
    if type(version) is not int:
        raise ValueError("it has no `format` number")
    if version != FORMAT:
        raise UsageError(
            f"{path}: the baseline has format {version}, and this release reads {FORMAT}; upgrade tfrewrite"
        )
    if not isinstance(findings, list):
        raise ValueError("it has no list of `findings`")
    for number, item in enumerate(findings, 1):
        if not isinstance(item, dict) or not all(isinstance(item.get(key), str) for key in _REQUIRED):
            raise ValueError(f"finding {number} needs `path`, `rule` and `address` as strings")
    return list(map(_entry_of, findings))


def _entry_of(item: dict[str, Any]) -> BaselineEntry:
    return BaselineEntry(*(str(item.get(key, "")) for key in BaselineEntry._fields))


def write(path: str, old_text: str, entries: Counter[BaselineEntry]) -> None:
    """Replaces the file whole or not at all. Raises OSError."""
    lines = _updated(old_text.removeprefix(BOM).replace("\r\n", "\n"), entries, path)
    target = os.path.realpath(path)
    temporary = f"{target}.{os.getpid()}.tmp"
    try:
        with open(temporary, "x", encoding="utf-8", newline="\r\n" if "\r\n" in old_text else "\n") as file:
            file.write(BOM * old_text.startswith(BOM) + "\n".join(lines))
        if os.path.exists(target):
            os.chmod(temporary, os.stat(target).st_mode)
        os.replace(temporary, target)
    finally:
        with suppress(OSError):
            os.remove(temporary)


def _updated(text: str, entries: Counter[BaselineEntry], path: str) -> list[str]:
    """A file that does not have one entry on each line is written anew, with its comments at the top."""
    import tomllib

    with suppress(ValueError):
        lines = _with_entries(text.split("\n"), entries)
        if Counter(_entries_in(tomllib.loads("\n".join(lines)), path)) == entries:
            return lines
    comments = [match[1] for match in _STRING_OR_COMMENT.finditer(text) if match[1] and match[1] != _HEADING]
    listed = map(_line, sorted(entries.elements()))
    return [_HEADING, *comments, f"format = {FORMAT}", "findings = [", *listed, "]", ""]


def _with_entries(lines: list[str], entries: Counter[BaselineEntry]) -> list[str]:
    """Raises ValueError."""
    import tomllib

    matches = {number: match for number, line in enumerate(lines) if (match := _ENTRY_LINE.fullmatch(line))}
    old = {number: _entry_of(tomllib.loads(f"it = {match[2]}")["it"]) for number, match in matches.items()}
    surplus, successors = Counter(old.values()) - entries, defaultdict[object, list[BaselineEntry]](list)
    for entry in sorted((entries - Counter(old.values())).elements()):
        successors[entry.in_module].append(entry)
    changed = dict[int, list[str]]()
    for number, entry in old.items():
        indent, table, comment = matches[number].groups()
        if not surplus[entry]:
            changed[number] = [f"{indent}{table},{comment}"]
            continue
        surplus[entry] -= 1
        like = successors[entry.in_module]
        if successor := next((it for it in like if entry.subject in ("", it.subject)), None):
            # The same finding, now in another file or with a subject, keeps its comment.
            like.remove(successor)
            changed[number] = [_line(successor) + comment]
        else:
            changed[number] = [indent + comment.strip(), ""] if comment.strip() else []
    added = sorted((entry for like in successors.values() for entry in like), reverse=True)
    end = max(number for number, line in enumerate(lines) if line.lstrip().startswith("]"))
    result, comments = list[str](), list[str]()
    for number, line in enumerate(lines):
        if line.lstrip().startswith("#"):
            # They stay with the line below them.
            comments.append(line)
            continue
        while added and (number == end or (number in old and added[-1] < old[number])):
            result.append(_line(added.pop()))
        result += [*comments, *(changed.get(number, [line]) or [""] * bool(comments))]
        comments = []
    return result + comments


def _line(entry: BaselineEntry) -> str:
    import json

    # A JSON string is a TOML string, except that TOML forbids a bare DEL.
    given = {key: value for key, value in entry._asdict().items() if value or key in _REQUIRED}
    pairs = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in given.items())
    return f"  {{ {', '.join(pairs)} }},".replace("\x7f", r"\u007f")
