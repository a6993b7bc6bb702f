"""Writes a module whole or not at all.

Every new text, and a copy of every old one, is first put in a hidden file beside its target. Only
renames follow, so a full disk cannot strike halfway, and undoing needs no space.
"""

import os
import signal
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from tfrewrite.terraform.files import InputError, list_directory, read_bytes

TEMPORARY_SUFFIX = ".tfrewrite-tmp"


class Transaction(NamedTuple):
    steps: list[tuple[str, str]]
    """Paths and texts. The module is valid after each, since declarations are removed last."""
    before: dict[str, str]
    evidence: dict[str, bytes]
    """The fingerprint of each file that the plan rests on."""
    listed: dict[str, tuple[str, ...]]
    """The files that each directory had."""


def fingerprint(data: bytes) -> bytes:
    from hashlib import blake2b

    return blake2b(data, digest_size=16).digest()


def commit(transaction: Transaction) -> None:
    """Raises InputError, and then the module is as it was."""
    steps = transaction.steps
    steps = [step for step, following in zip(steps, [*steps[1:], ("", "")], strict=True) if step[0] != following[0]]
    path = steps[0][0]
    with _locked(map(os.path.dirname, transaction.before)), _uninterrupted(), ExitStack() as cleanup:
        replaced, backups = list[str](), {}
        try:
            drafts = []
            for path, text in steps:
                drafts.append((path, _write_beside(path, text, cleanup)))
            for path, text in transaction.before.items() if len(steps) > 1 else ():
                backups[path] = _write_beside(path, text, cleanup)
            _require_unchanged(transaction)
            for path, draft in drafts:
                os.replace(draft, path)
                replaced.append(path)
        except BaseException as error:
            stuck = _restore(replaced, backups)
            if not isinstance(error, OSError):
                raise
            state = f"{', '.join(stuck)} could not be restored" if stuck else "the module was left as it was"
            raise InputError(path, f"cannot be written: {error.strerror or error}; {state}") from None


def leftovers(directory: str, hidden: Iterable[str], remove: bool) -> list[str]:
    """The temporary files of a run that was killed. A run that is still writing is waited for."""
    paths = [os.path.join(directory, name) for name in hidden if name.endswith(TEMPORARY_SUFFIX)]
    if not paths:
        return []
    with _locked([directory]):
        paths = list(filter(os.path.lexists, paths))
        for path in paths if remove else ():
            _discard(path)
    return paths


def _write_beside(path: str, text: str, cleanup: ExitStack) -> str:
    status = os.stat(path)
    if not os.access(path, os.W_OK):
        raise PermissionError(13, "the file is read-only")
    directory, name = os.path.split(path)
    temporary = os.path.join(directory, f".{name[:40]}.{os.urandom(4).hex()}{TEMPORARY_SUFFIX}")
    with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        cleanup.callback(_discard, temporary)
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    if sys.platform != "win32":
        # Only root may give a file away; anyone else keeps it as their own.
        with suppress(PermissionError):
            os.chown(temporary, status.st_uid, status.st_gid)
    os.chmod(temporary, stat.S_IMODE(status.st_mode))
    return temporary


def _require_unchanged(transaction: Transaction) -> None:
    message = "changed since it was read, so this module was not written; run tfrewrite again"
    for directory, files in transaction.listed.items():
        if list_directory(directory).files != files:
            raise InputError(directory, message)
    for path, expected in transaction.evidence.items():
        if fingerprint(read_bytes(path)) != expected:
            raise InputError(path, message)


def _restore(replaced: list[str], backups: dict[str, str]) -> list[str]:
    """Undo renames, the latest first. Gives the names of the files that stay new."""
    stuck = []
    for path in dict.fromkeys(reversed(replaced)):
        try:
            os.replace(backups[path], path)
        except (OSError, KeyError):
            stuck.append(os.path.basename(path))
    return stuck


def _discard(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


@contextmanager
def _locked(directories: Iterable[str]) -> Iterator[None]:
    """Two runs take turns. The lock is on the directory itself, so there is no lock file to leave behind."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            for directory in sorted(set(directories)):
                # Some file systems have no locks; the check for changes still guards those.
                with suppress(OSError):
                    descriptor = os.open(directory, os.O_RDONLY)
                    held.callback(os.close, descriptor)
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C and SIGTERM take effect once the module is whole."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received = list[int]()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    previous = {number: signal.signal(number, lambda number, _: received.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for number in received[:1]:
            signal.raise_signal(number)
