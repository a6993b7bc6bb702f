"""Writes one fix's files, in any number of directories, whole or not at all.

Every new text, and a copy of the text that it replaces, is first put in a hidden file beside its target. Only
renames follow, so a full disk cannot strike halfway, and undoing needs no space. A journal lists the files for as long
as the renames last, so that the next run can repair what a killed one left.
"""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from tfrewrite.engine.fix.journal import CHANGED, Journal, fingerprint, journal_paths
from tfrewrite.engine.fix.temp_files import create, locked, writing_to
from tfrewrite.terraform.files import InputError, list_directory, read_bytes


class Transaction(NamedTuple):
    steps: list[tuple[str, str]]
    """Paths and texts. Only the last text of each path is written."""
    before: dict[str, str]
    evidence: dict[str, bytes]
    """The fingerprint of each file that the plan rests on."""
    listed: dict[str, tuple[str, ...]]
    """The files that each module's directory had."""


def commit(transaction: Transaction) -> None:
    """Raises InputError, and then every file is as it was, unless the message says otherwise."""
    before = transaction.before
    after = {path: text for path, text in dict(transaction.steps).items() if text != before[path]}
    if not after:
        return
    texts = {path: (before[path].encode(), text.encode()) for path, text in after.items()}
    journal = Journal.of(texts, transaction.listed)
    with locked(journal.directories), _uninterrupted():
        _require_no_journal(journal.directories)
        try:
            _prepare(journal, texts, transaction)
            journal.finish()
        except BaseException as error:
            is_undone = _undo(journal)
            if not isinstance(error, InputError):
                raise
            raise InputError(error.path, f"{error.message}; {_state_after(error, is_undone)}") from None
        journal.remove()


def _prepare(journal: Journal, texts: dict[str, tuple[bytes, bytes]], transaction: Transaction) -> None:
    # One rename is whole by itself.
    needs_journal = len(texts) > 1
    if needs_journal:
        journal.save_pointers()
    for file in journal.files:
        old, new = texts[file.path]
        with writing_to(file.path):
            if os.path.exists(file.path) and not os.access(file.path, os.W_OK):
                raise PermissionError(13, "the file is read-only, so make it writable and run again")
            create(file.draft, new, like=file.path)
            if needs_journal:
                create(file.backup, old, like=file.path)
                create(file.copy, new, like=file.path)
    _require_unchanged(transaction)
    if needs_journal:
        journal.save()


def _require_no_journal(directories: list[str]) -> None:
    """A second write would make it impossible to tell how far the first had come."""
    for directory in directories:
        if any(map(os.path.lexists, journal_paths(directory, list_directory(directory).hidden))):
            raise InputError(directory, "is not written until `tfrewrite fix` has repaired an interrupted run here")


def _require_unchanged(transaction: Transaction) -> None:
    for directory, files in transaction.listed.items():
        if list_directory(directory).files != files:
            raise InputError(directory, CHANGED)
    for path, expected in transaction.evidence.items():
        if fingerprint(read_bytes(path)) != expected:
            raise InputError(path, CHANGED)


def _undo(journal: Journal) -> bool:
    """If that fails too, the journal stays for the next run."""
    with suppress(InputError):
        if os.path.lexists(journal.path):
            journal.undo()
        journal.remove()
        return True
    return False


def _state_after(error: InputError, is_undone: bool) -> str:
    if not is_undone:
        return "the fix could not be undone either, so it is half written; run `tfrewrite fix` again to repair it"
    return "the module was left as it was" + ("; run tfrewrite again" if error.message == CHANGED else "")


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C and SIGTERM take effect once every file is written."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received = list[int]()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # A handler that was not set from Python could not be put back.
    numbers = [number for number in numbers if signal.getsignal(number) is not None]
    previous = {number: signal.signal(number, lambda number, _: received.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for number in dict.fromkeys(received):
            signal.raise_signal(number)
