"""Runs a function over many items in several processes.

Neighbouring items share files, and each process has its own caches. So a process keeps to one stretch
of the items, and when that is done it takes the far half of another's.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from mmap import mmap

    from tfrewrite.engine.workers import Line, Worker

Item = TypeVar("Item")
Result = TypeVar("Result")

_LONGEST_STRETCH = 400
"""No more results than this for each worker wait for their turn, which keeps memory flat."""
_LONGEST_BATCH = 8


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def all_at_once(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int, meanwhile: Callable[[], object]
) -> list[Result]:
    """For work that is harmless here too. If there are workers, this process joins them after `meanwhile`."""
    if jobs < 2 or not hasattr(os, "fork"):
        return list(map(work, items))
    from mmap import mmap

    from tfrewrite.engine.workers import HungUp, Worker

    def take_from(index: int) -> dict[int, Result]:
        done = {}
        while (index := _free_near(taken, index)) >= 0:
            # Without a lock, two may take one item. That only wastes a little time.
            taken[index] = 1
            done[index] = work(items[index])
            index += 1
        return done

    def serve(start: int, line: "Line") -> None:
        line.send(take_from(start))

    with mmap(-1, len(items)) as taken, ExitStack() as cleanup:
        workers = list[Worker]()
        for number in range(jobs - 1):
            workers.append(Worker(partial(serve, number * len(items) // (jobs - 1))))
            cleanup.callback(workers[-1].stop)
        meanwhile()
        results = take_from(0)
        for worker in workers:
            with suppress(HungUp):
                results |= worker.receive()
    return [results[index] if index in results else work(item) for index, item in enumerate(items)]


def _free_near(taken: "mmap", index: int) -> int:
    """This index; if it is taken, the middle of the longest free stretch; -1 when nothing is free."""
    if taken[index : index + 1] == b"\0":
        return index
    marks = taken[:]
    longest = max(marks.split(b"\1"), key=len)
    return marks.find(longest) + len(longest) // 2 if longest else -1


def in_order(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int, on_death: Callable[[Item], Result]
) -> Iterator[Result]:
    """For work that could end its process. Each result comes as soon as those before it have."""
    if jobs < 2 or not hasattr(os, "fork"):
        yield from map(work, items)
        return
    crew = _Crew(work, items, jobs, on_death)
    try:
        yield from map(crew.result, range(len(items)))
    finally:
        crew.stop()


class _Crew(Generic[Item, Result]):
    def __init__(
        self, work: Callable[[Item], Result], items: Sequence[Item], jobs: int, on_death: Callable[[Item], Result]
    ) -> None:
        self._work, self._items, self._on_death = work, items, on_death
        self._stretches, self._rest = [range(0)] * jobs, range(len(items))
        self._longest = min(_LONGEST_STRETCH, -(-len(items) // jobs))
        self._workers: dict[int, Worker] = {}
        self._batches: dict[int, range] = {}
        self._done: dict[int, Result] = {}

    def result(self, wanted: int) -> Result:
        while wanted not in self._done:
            self._hand_out(wanted)
            self._collect()
            # Nobody should be idle while the caller has a result.
            self._hand_out(wanted)
        return self._done.pop(wanted)

    def stop(self) -> None:
        # Hung up on together, they free their memory side by side.
        for worker in self._workers.values():
            worker.close()
        for worker in self._workers.values():
            worker.stop()

    def _hand_out(self, wanted: int) -> None:
        from tfrewrite.engine.workers import Worker

        for seat in range(len(self._stretches)):
            if seat not in self._batches and (stretch := self._stretches[seat] or self._new_stretch(wanted)):
                # Ever shorter batches, so that the workers end together.
                size = max(1, min(_LONGEST_BATCH, len(stretch) // 4))
                self._batches[seat], self._stretches[seat] = stretch[:size], stretch[size:]
                if seat not in self._workers:
                    self._workers[seat] = Worker(self._serve)
                self._workers[seat].send(self._batches[seat])

    def _new_stretch(self, wanted: int) -> range:
        if self._rest and self._rest.start - wanted < self._longest * len(self._stretches):
            stretch, self._rest = self._rest[: self._longest], self._rest[self._longest :]
            return stretch
        seat, longest = max(enumerate(self._stretches), key=lambda each: len(each[1]))
        self._stretches[seat] = longest[: len(longest) // 2]
        return longest[len(longest) // 2 :]

    def _collect(self) -> None:
        from tfrewrite.engine.workers import HungUp, with_news

        seats = {self._workers[seat]: seat for seat in self._batches}
        for worker in with_news(seats):
            batch = self._batches.pop(seats[worker])
            try:
                results = worker.receive()
            except HungUp:
                results = [self._on_death(self._items[index]) for index in batch]
                self._workers.pop(seats[worker]).stop()
            self._done.update(zip(batch, results, strict=True))

    def _serve(self, line: "Line") -> None:
        while True:
            line.send([self._work(self._items[index]) for index in line.receive()])
