"""Work in several processes: all of it is done, in order, whichever of them dies."""

import os
import signal

import pytest

from tfrewrite.engine import parallel
from tfrewrite.engine.parallel import all_at_once, in_order
from tfrewrite.engine.workers import HungUp, Worker


def die():
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("jobs", [1, 2, 5])
@pytest.mark.parametrize("count", [1, 3, 40, 2500])
def test_results_keep_the_order_of_the_items(jobs, count):
    expected = [str(number) for number in range(count)]
    assert list(in_order(str, range(count), jobs, repr)) == expected
    assert all_at_once(str, range(count), jobs, lambda: None) == expected


def test_a_result_larger_than_a_pipe():
    assert [len(text) for text in in_order(lambda size: "x" * size, [1 << 20, 1, 1 << 21], 2, str)] == [
        1 << 20,
        1,
        1 << 21,
    ]


def test_a_dead_worker_costs_only_its_batch():
    results = list(in_order(lambda number: die() if number in (0, 150) else number, range(200), 2, lambda _: None))
    lost = [number for number, result in enumerate(results) if result != number]
    assert {0, 150} <= set(lost)
    assert len(lost) <= 2 * parallel._LONGEST_BATCH


def test_what_a_dead_worker_left_is_done_here():
    reader, writer = os.pipe()
    parent = os.getpid()

    def work(number):
        if os.getpid() != parent and number == 5:
            os.write(writer, b"x")
            die()
        return number

    assert all_at_once(work, range(50), 2, lambda: os.read(reader, 1)) == list(range(50))
    os.close(reader), os.close(writer)


def test_workers_do_not_run_far_ahead_of_the_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "_LONGEST_STRETCH", 10)
    results = in_order(lambda number: (tmp_path / str(number)).touch(), range(500), 2, str)
    for wanted, _ in enumerate(results):
        assert max(int(path.name) for path in tmp_path.iterdir()) < wanted + 30


def test_no_worker_outlives_a_reader_that_stops():
    results = in_order(lambda _: os.getpid(), range(100), 3, str)
    worker = next(results)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_crash_in_a_worker_is_a_hang_up():
    worker = Worker(lambda line: 1 / line.receive())
    worker.send(0)
    with pytest.raises(HungUp):
        worker.receive()
    worker.stop()
