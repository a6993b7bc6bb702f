"""The record of a write of several files, from which it can be finished or undone.

The journal lies in the first of the write's directories, and each other directory has a pointer to it. It is saved
after every other temporary file and removed before them: while it exists they are needed, and without it they are not.

A journal may have come with a clone. All that one can ask for is to rename a temporary file over a file beside it.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from tfrewrite.engine.fix.temp_files import TEMPORARY_SUFFIX, create, discard, sync, writing_to
from tfrewrite.terraform.files import InputError, read_bytes

CHANGED = "changed since it was read"

_FORMAT = 1
_RECORD_NAME = re.compile(rf"\.([0-9a-f]{{16}})\.(journal|pointer){re.escape(TEMPORARY_SUFFIX)}")
_UNUSABLE = (
    "is left from an interrupted run, but {why}. Check that no fix is half written, with `git diff` for example, "
    "and then delete this file"
)


def fingerprint(data: bytes) -> bytes:
    from hashlib import blake2b

    return blake2b(data, digest_size=16).digest()


def _holds(path: str, expected: str) -> bool:
    with suppress(InputError):
        return not os.path.islink(path) and fingerprint(read_bytes(path)).hex() == expected
    return False


def _lines_of(path: str) -> Counter[bytes]:
    """Without white space, which a formatter changes, and without lines of brackets, which any edit may add."""
    return Counter(b"".join(line.split()) for line in read_bytes(path).splitlines() if re.search(rb"\w", line))


class JournalFile(NamedTuple):
    """A file that the write replaces. `old` and `new` are fingerprints; the others are paths."""

    path: str
    old: str
    new: str
    draft: str
    backup: str
    copy: str
    """The new text again, which stays when the draft is renamed. Releases before 0.3.0 kept none."""

    def is_written(self) -> bool | None:
        """None if it was edited after its rename, and does not show whether the fix was taken out again."""
        if _holds(self.path, self.old):
            return False
        if _holds(self.path, self.new):
            return True
        was_renamed = os.path.lexists(self.backup) and not os.path.lexists(self.draft)
        has_fix = self._has_the_new_lines()
        return has_fix if was_renamed else bool(has_fix)

    def _has_the_new_lines(self) -> bool | None:
        """None unless the lines that the fix changes are all as it made them, or all as they were."""
        if _holds(self.backup, self.old) and _holds(self.copy, self.new):
            with suppress(InputError):
                old, new, now = map(_lines_of, (self.backup, self.copy, self.path))
                changed = (old - new) + (new - old)
                is_old, is_new = (all(now[line] == it[line] for line in changed) for it in (old, new))
                return None if is_old == is_new else is_new
        return None


class Journal:
    def __init__(self, write_id: str, directories: list[str], files: Iterable[tuple[str, str, str]]) -> None:
        """The first directory holds the journal. Each file is a path, with its old and its new fingerprint."""
        self.id, self.directories = write_id, directories
        self.path = _temporary(directories[0], write_id, "journal")
        self.files = []
        for index, (path, old, new) in enumerate(files):
            directory, name = os.path.split(path)
            kept = (_temporary(directory, write_id, f"{index}.{name[:40]}.{end}") for end in ("new", "old", "copy"))
            self.files.append(JournalFile(path, old, new, *kept))

    @classmethod
    def of(cls, texts: dict[str, tuple[bytes, bytes]], modules: Iterable[str]) -> "Journal":
        """For a new write. A module with no changed file gets a pointer too, since it may call one that has."""
        edited = set(map(os.path.dirname, texts))
        directories = sorted(edited | {module for module in modules if os.access(module, os.W_OK)})
        files = [(path, fingerprint(old).hex(), fingerprint(new).hex()) for path, (old, new) in texts.items()]
        return cls(os.urandom(8).hex(), directories, files)

    @classmethod
    def load(cls, path: str) -> "Journal":
        """Raises InputError."""
        home, record = os.path.dirname(path), _read_record(path)
        try:
            directories = [home, *(os.path.realpath(os.path.join(home, each)) for each in record["others"])]
            files = [(os.path.join(directories[at], _plain(name)), old, new) for at, name, old, new in record["files"]]
        except (KeyError, IndexError, TypeError, ValueError):
            raise unusable(path, "it is damaged") from None
        return cls(id_of(path), directories, files)

    def save_pointers(self) -> None:
        for directory in self.directories[1:]:
            home = os.path.relpath(self.directories[0], directory)
            self._save_record(_temporary(directory, self.id, "pointer"), {"home": home})

    def save(self) -> None:
        numbers = {directory: number for number, directory in enumerate(self.directories)}
        others = [os.path.relpath(directory, self.directories[0]) for directory in self.directories[1:]]
        files = [[numbers[os.path.dirname(it.path)], os.path.basename(it.path), it.old, it.new] for it in self.files]
        sync(self.directories)
        self._save_record(self.path, {"others": others, "files": files})
        sync(self.directories[:1])

    def is_half_written(self) -> bool:
        """True too if a file does not show whether it has the fix."""
        return {file.is_written() for file in self.files} not in ({True}, {False}, set())

    def finish(self) -> None:
        """Raises InputError, before the first rename if it can be foreseen."""
        _rename_all([(it.draft, it.new, it.path, it.old) for it in self.files if not it.is_written()])

    def undo(self) -> None:
        """Raises InputError, before the first rename if it can be foreseen."""
        written = [file for file in reversed(self.files) if file.is_written() is not False]
        for file in written:
            if os.path.lexists(file.draft):
                # Someone else made the same change.
                raise InputError(file.path, CHANGED)
        _rename_all([(it.backup, it.old, it.path, it.new) for it in written])

    def remove(self) -> None:
        """The journal and then every other temporary file, once all the files are old or all are new."""
        if os.path.lexists(self.path):
            sync(self.directories)
            discard([self.path])
        if not os.path.lexists(self.path):
            discard(path for file in self.files for path in (file.draft, file.backup, file.copy))
            discard(_temporary(at, self.id, kind) for at in self.directories for kind in ("unsaved", "pointer"))

    def _save_record(self, path: str, record: dict[str, Any]) -> None:
        directory = os.path.dirname(path)
        unsaved = _temporary(directory, self.id, "unsaved")
        with writing_to(directory):
            create(unsaved, json.dumps({"format": _FORMAT, **record}).encode())
            os.replace(unsaved, path)


def journal_paths(directory: str, names: Iterable[str]) -> list[str]:
    """The journals among a directory's files, and where its pointers expect one. Raises InputError."""
    paths = []
    for match in filter(None, map(_RECORD_NAME.fullmatch, sorted(names))):
        home = directory if match[2] == "journal" else _follow_pointer(os.path.join(directory, match[0]))
        paths.append(_temporary(home, match[1], "journal"))
    return paths


def id_of(temporary_file: str) -> str:
    return os.path.basename(temporary_file).split(".")[1]


def unusable(path: str, why: str) -> InputError:
    return InputError(path, _UNUSABLE.format(why=why))


def _temporary(directory: str, write_id: str, kind: str) -> str:
    return os.path.join(directory, f".{write_id}.{kind}{TEMPORARY_SUFFIX}")


def _plain(name: str) -> str:
    """Never a hidden file, such as `.git`."""
    if name != os.path.basename(name) or name[:1] in ("", ".") or "\0" in name:
        raise ValueError(name)
    return name


def _read_record(path: str) -> dict[str, Any]:
    try:
        record = json.loads(read_bytes(path))
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or record.get("format") != _FORMAT:
        raise unusable(path, "it is damaged, or from a later release")
    return record


def _follow_pointer(path: str) -> str:
    home = _read_record(path).get("home")
    if not isinstance(home, str) or not os.path.isdir(home := os.path.join(os.path.dirname(path), home)):
        raise unusable(path, "the directory that holds its journal is gone")
    return os.path.realpath(home)


def _rename_all(renames: list[tuple[str, str, str, str]]) -> None:
    """Each is a temporary file and its target, both with the fingerprint that they must have."""
    for temporary, content, target, replaced in renames:
        if not _holds(target, replaced):
            raise InputError(target, CHANGED)
        if not _holds(temporary, content):
            raise InputError(target, "has lost its temporary copy")
    for temporary, _, target, replaced in renames:
        # Editors take no lock, so the file is read once more at the last moment.
        if not _holds(target, replaced):
            raise InputError(target, CHANGED)
        with writing_to(target):
            os.replace(temporary, target)
