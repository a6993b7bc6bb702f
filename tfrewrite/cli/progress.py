"""A progress bar on stderr, for runs that turn out to be long."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_DELAY_SECONDS = 0.5
_WIDTH = 30


def with_progress(items: Iterable[T], total: int, noun: str, start: int = 1) -> Iterator[T]:
    """The bar is erased before each item is yielded, so the caller may print."""
    if not sys.stderr.isatty():
        yield from items
        return
    began, is_shown = time.monotonic(), False
    try:
        for done, item in enumerate(items, start):
            if is_shown:
                _draw("")
            yield item
            is_shown = time.monotonic() - began > _DELAY_SECONDS
            if is_shown:
                bar = "#" * (_WIDTH * done // max(total, 1))
                _draw(f"[{bar:-<{_WIDTH}}] {done}/{total} {noun}")
    finally:
        if is_shown:
            _draw("")


def _draw(line: str) -> None:
    sys.stdout.flush()
    sys.stderr.write(f"\r\x1b[K{line}")
    sys.stderr.flush()
