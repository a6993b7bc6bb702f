"""Repositories in forked workers, which ask the main process for what they must not decide alone."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from tfrewrite.batch import workdir
from tfrewrite.batch.desk import Desk, Finished, GitHubCall, MayChange
from tfrewrite.batch.github import GitHub
from tfrewrite.batch.repository import do_repository
from tfrewrite.batch.settings import Settings
from tfrewrite.batch.sources import Source
from tfrewrite.batch.waves import Wave
from tfrewrite.engine.outcome import warm_up
from tfrewrite.engine.results import Error, Mode
from tfrewrite.engine.workers import HungUp, Line, Worker, with_news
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
        self._workers = list[Worker]()
        self._busy: dict[Worker, int] = {}
        self._waiting = list[Worker]()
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
        if len(self._workers) == len(self._busy):
            self._workers.append(Worker(self._serve))
        worker = next(worker for worker in self._workers if worker not in self._busy)
        self._busy[worker] = position
        self._wave.begin(position)
        worker.send(position)

    def _listen(self) -> Iterator[tuple[int, RepositoryResult]]:
        for worker in with_news(self._busy):
            position = self._busy[worker]
            match self._receive(worker, position):
                case MayChange():
                    self._waiting.append(worker)
                case GitHubCall() as call:
                    worker.send(call.answer(self._github))
                case Finished(result, counts_for_limit):
                    del self._busy[worker]
                    self._wave.settle(position, counts_for_limit)
                    yield position, result
        for worker in list(self._waiting):
            if (verdict := self._wave.admits(self._busy[worker])) is not None:
                self._waiting.remove(worker)
                self._admitted.update([self._busy[worker]] if verdict else [])
                worker.send(verdict)

    def _receive(self, worker: Worker, position: int) -> object:
        try:
            return worker.receive()
        except HungUp:
            self._workers.remove(worker)
            worker.stop()
            with suppress(ValueError):
                self._waiting.remove(worker)
            error = Error(WHOLE_REPOSITORY, "the worker process died, perhaps for lack of memory; run again")
            return Finished(RepositoryResult(self._sources[position].name, errors=(error,)), position in self._admitted)

    def _serve(self, line: Line) -> None:
        # As an exception, so that a running git is ended too.
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: sys.exit(1))
        while True:
            line.send(do_repository(self._sources[line.receive()], self._settings, Desk(line)))

    def _stop(self) -> None:
        for worker in self._workers:
            worker.close()
            if worker in self._busy:
                worker.terminate()
        for worker in self._workers:
            worker.stop(_SECONDS_TO_STOP)
