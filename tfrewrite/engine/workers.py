"""A forked process, and the line to it.

Unlike the standard pools, this says which worker died, its workers end when their parent does, and it
loads in no time, which `multiprocessing` does not.
"""

import gc
import os
import pickle
import selectors
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

AnyLine = TypeVar("AnyLine", bound="Line")

_POLL_SECONDS = 0.01
_open_lines = set["Line"]()


class HungUp(Exception):
    """The process at the other end is gone."""


class Line:
    """One end of two pipes. The ends take turns, so no more than one message is ever on its way."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming, self._outgoing = os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb")
        _open_lines.add(self)

    def send(self, message: object) -> None:
        """If the other end is gone, the next `receive` says so."""
        with suppress(OSError):
            self._outgoing.write(pickle.dumps(message))
            self._outgoing.flush()

    def receive(self) -> Any:
        try:
            return pickle.load(self._incoming)
        except (EOFError, pickle.UnpicklingError):
            raise HungUp from None

    def fileno(self) -> int:
        return self._incoming.fileno()

    def close(self) -> None:
        _open_lines.discard(self)
        self._incoming.close()
        with suppress(OSError):
            self._outgoing.close()


class Worker(Line):
    """`serve` runs in the new process, which ignores Ctrl-C: it is for the parent to stop it."""

    def __init__(self, serve: Callable[[Line], object]) -> None:
        requests, replies = os.pipe(), os.pipe()
        super().__init__(replies[0], requests[1])
        # A signal that came too soon would make the child unwind its parent's stack.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))
        # A collection in the worker would write to, and so copy, every page that it shares with us.
        gc.freeze()
        try:
            self._process: int | None = os.fork()
            if not self._process:
                _be_a_worker(serve, requests[0], replies[1], mask)
        finally:
            gc.unfreeze()
            os.close(requests[0])
            os.close(replies[1])
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def terminate(self) -> None:
        if self._process:
            os.kill(self._process, signal.SIGTERM)

    def stop(self, patience: float = 0) -> None:
        """Hang up, give it some seconds to end by itself, and kill it."""
        self.close()
        process, self._process, deadline = self._process, None, time.monotonic() + patience
        # A program that ignores SIGCHLD has no children to wait for.
        with suppress(ChildProcessError, ProcessLookupError):
            while process and not os.waitpid(process, os.WNOHANG)[0]:
                if time.monotonic() >= deadline:
                    os.kill(process, signal.SIGKILL)
                    os.waitpid(process, 0)
                    return
                time.sleep(_POLL_SECONDS)


def _be_a_worker(serve: Callable[[Line], object], incoming: int, outgoing: int, mask: Iterable[int]) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        # With the parent's ends closed here, its death is the end of the pipe.
        for line in list(_open_lines):
            line.close()
        with suppress(HungUp):
            serve(Line(incoming, outgoing))
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        # The parent's buffers and exit handlers are not ours to run.
        os._exit(0)


def with_news(lines: Iterable[AnyLine]) -> list[AnyLine]:
    """Waits until some have a message, or have hung up."""
    lines = list(lines)
    with selectors.DefaultSelector() as selector:
        for line in lines:
            selector.register(line, selectors.EVENT_READ)
        ready = [key.fileobj for key, _ in selector.select()]
    return [line for line in lines if line in ready]
