"""Keeps evaluation finite: each thing is worked out once, to a limited depth, in a limited number of steps."""

import threading
from collections.abc import Callable

from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.model import Value, cut_off

_MAX_DEPTH = 160
"""Enough for 75 locals in a row."""
_MAX_STEPS = 50_000


class _Effort(threading.local):
    depth = 0
    steps = 0


_effort = _Effort()


def limited(place: Expression, compute: Callable[[Expression], list[Value]]) -> list[Value]:
    """Past a limit the answer is unknown. The steps are counted for each outermost question."""
    effort = _effort
    depth = effort.depth
    effort.steps = effort.steps + 1 if depth else 0
    if depth > _MAX_DEPTH or effort.steps > _MAX_STEPS:
        return [cut_off(place)]
    effort.depth = depth + 1
    try:
        return compute(place)
    except RecursionError:
        # A template or a function takes more of Python's stack than a reference does.
        return [cut_off(place)]
    finally:
        effort.depth = depth


class Lazy:
    """Values that are worked out when they are first asked for. If that needs themselves, they are unknown."""

    __slots__ = ("_compute", "_place", "_values")

    def __init__(self, place: Expression, compute: Callable[[Expression], list[Value]]) -> None:
        self._place, self._compute = place, compute
        self._values: list[Value] | None = None

    def __call__(self) -> list[Value]:
        if self._values is None:
            self._values, found = [cut_off(self._place)], None
            try:
                found = limited(self._place, self._compute)
            finally:
                self._values = found
            return found
        return self._values
