"""Runs a function over many items in forked processes, and gives the results in order.

Unlike the standard pools, it knows which items a dead worker held, and its workers end when it does.
"""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCHES_AHEAD = 8


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int,
    on_death: Callable[[Item], Result],
    *,
    batch_limit: int = 50,
    meanwhile: Callable[[], object] | None = None,
) -> Iterator[Result]:
    """`meanwhile` runs here once the workers have started, if there are any."""
    if jobs < 2 or not hasattr(os, "fork"):
        yield from map(work, items)
        return
    from multiprocessing.connection import wait

    batches = _batches(len(items), jobs, batch_limit)
    workers: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, int] = {}
    done: dict[int, list[Result]] = {}
    sent = 0
    try:
        for wanted in range(len(batches)):
            while wanted not in done:
                while len(busy) < jobs and sent < min(len(batches), wanted + _BATCHES_AHEAD * jobs):
                    pipe = next((pipe for pipe in workers if pipe not in busy), None) or _start(work, items, workers)
                    # A worker that has died shows when its reply is read.
                    with suppress(OSError):
                        pipe.send(batches[sent])
                    busy[pipe], sent = sent, sent + 1
                if meanwhile:
                    meanwhile()
                    meanwhile = None
                ready = wait(list(busy))
                for pipe in [pipe for pipe in busy if pipe in ready]:
                    number = busy.pop(pipe)
                    try:
                        done[number] = pipe.recv()
                    except (EOFError, OSError):
                        done[number] = [on_death(items[index]) for index in batches[number]]
                        workers.pop(pipe).join()
            yield from done.pop(wanted)
    finally:
        for pipe, process in workers.items():
            pipe.close()
            process.kill()
        for process in workers.values():
            process.join()


def _batches(count: int, jobs: int, limit: int) -> list[range]:
    """Long runs first, since neighbours share files; ever shorter ones, so that the workers end together."""
    batches, start = [], 0
    while start < count:
        size = max(1, min(limit, (count - start) // (2 * jobs)))
        batches.append(range(start, start + size))
        start += size
    return batches


def _start(
    work: Callable[[Item], object], items: Sequence[Item], workers: "dict[Connection, BaseProcess]"
) -> "Connection":
    from multiprocessing import get_context

    context = get_context("fork")
    ours, theirs = context.Pipe()

    def serve() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # With the parent's ends closed here, its death is the end of the pipe.
        for pipe in (ours, *workers):
            pipe.close()
        with suppress(EOFError, OSError):
            while True:
                theirs.send([work(items[index]) for index in theirs.recv()])

    # A collection in the worker would write to, and so copy, every page that it shares with us.
    gc.freeze()
    process = context.Process(target=serve, daemon=True)
    process.start()
    gc.unfreeze()
    theirs.close()
    workers[ours] = process
    return ours
