"""Repositories in forked workers, which ask the main process for what they must not decide alone."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from tfrewrite.batch import workdir
from tfrewrite.batch.desk import Desk, Finished, GitHubCall, MayChange
from tfrewrite.batch.github import GitHub
from tfrewrite.batch.repository import do_repository
from tfrewrite.batch.settings import Settings
from tfrewrite.batch.sources import Source
from tfrewrite.batch.waves import Wave
from tfrewrite.engine.outcome import warm_up
from tfrewrite.engine.results import Error, Mode
from tfrewrite.report.batch_results import WHOLE_REPOSITORY, RepositoryResult

_SECONDS_TO_STOP = 10


class Batch:
    """Raises UsageError when it is made. Iterating gives each repository's position and result as it ends."""

    def __init__(self, sources: Sequence[Source], settings: Settings, on_wait: Callable[[str], None]) -> None:
        has_urls = any(source.address for source in sources)
        settings.validate(has_urls)
        if has_urls:
            workdir.prepare(settings.workdir)
        self._sources, self._settings = sources, settings
        self._github, self._wave = GitHub(settings.timeout, on_wait), Wave(settings.limit)
        self._workers: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, int] = {}
        self._waiting = list[Connection]()
        self._admitted = set[int]()

    def __iter__(self) -> Iterator[tuple[int, RepositoryResult]]:
        # Before forking, so that the workers share it.
        warm_up(Mode.DIFF)
        try:
            for position in range(len(self._sources)):
                while len(self._busy) >= self._settings.jobs:
                    yield from self._listen()
                self._assign(position)
            while self._busy:
                yield from self._listen()
        finally:
            self._stop()

    def _assign(self, position: int) -> None:
        pipe = next((pipe for pipe in self._workers if pipe not in self._busy), None) or self._start()
        self._busy[pipe] = position
        self._wave.begin(position)
        _send(pipe, position)

    def _listen(self) -> Iterator[tuple[int, RepositoryResult]]:
        ready = wait(list(self._busy))
        for pipe, position in [item for item in self._busy.items() if item[0] in ready]:
            match self._receive(pipe, position):
                case MayChange():
                    self._waiting.append(pipe)
                case GitHubCall() as call:
                    _send(pipe, call.answer(self._github))
                case Finished(result, counts_for_limit):
                    del self._busy[pipe]
                    self._wave.settle(position, counts_for_limit)
                    yield position, result
        for pipe in list(self._waiting):
            if (verdict := self._wave.admits(self._busy[pipe])) is not None:
                self._waiting.remove(pipe)
                self._admitted.update([self._busy[pipe]] if verdict else [])
                _send(pipe, verdict)

    def _receive(self, pipe: Connection, position: int) -> object:
        try:
            return pipe.recv()
        except (EOFError, OSError):
            self._workers.pop(pipe).join()
            with suppress(ValueError):
                self._waiting.remove(pipe)
            error = Error(WHOLE_REPOSITORY, "the worker process died, perhaps for lack of memory; run again")
            return Finished(RepositoryResult(self._sources[position].name, errors=(error,)), position in self._admitted)

    def _start(self) -> Connection:
        context = get_context("fork")
        ours, theirs = context.Pipe()

        def serve() -> None:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            # As an exception, so that a running git is ended too.
            for number in (signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, lambda *_: sys.exit(1))
            # With the parent's ends closed here, its death is the end of the pipe.
            for pipe in (ours, *self._workers):
                pipe.close()
            with suppress(EOFError, ConnectionError):
                while True:
                    theirs.send(do_repository(self._sources[theirs.recv()], self._settings, Desk(theirs)))

        process = context.Process(target=serve, daemon=True)
        process.start()
        theirs.close()
        self._workers[ours] = process
        return ours

    def _stop(self) -> None:
        for pipe, process in self._workers.items():
            pipe.close()
            if pipe in self._busy:
                process.terminate()
        for process in self._workers.values():
            process.join(_SECONDS_TO_STOP)
            process.kill()


def _send(pipe: Connection, message: object) -> None:
    # A worker that has died shows when its reply is read.
    with suppress(OSError):
        pipe.send(message)
