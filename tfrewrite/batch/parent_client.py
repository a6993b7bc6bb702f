"""What a worker asks the main process, and the time limit that stands still meanwhile."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar, cast

from tfrewrite.batch.failure import Failure
from tfrewrite.batch.forges.hosts import Forges
from tfrewrite.engine.pool import ParentPipe

Answer = TypeVar("Answer")


class OutOfTime(BaseException):
    """Not an Exception, which the engine would take for a fault in one module."""


class MayChange(NamedTuple):
    """Asks for a place in this wave."""


class ForgeCall(NamedTuple):
    method: Callable[..., object]
    arguments: tuple[object, ...]

    def answer(self, forges: Forges) -> object:
        try:
            return self.method(forges, *self.arguments)
        except Failure as failure:
            return failure
        except (LookupError, TypeError, AttributeError, ValueError):
            return Failure("the server's reply lacks what its API documents")


class ParentClient:
    def __init__(self, pipe: ParentPipe) -> None:
        self._pipe = pipe

    def may_change(self) -> bool:
        return bool(self._ask(MayChange()))

    def forges(self, method: Callable[..., Answer], *arguments: object) -> Answer:
        """Call a method of Forges in the main process."""
        answer = self._ask(ForgeCall(method, arguments))
        if isinstance(answer, Failure):
            raise answer
        return cast(Answer, answer)

    def _ask(self, question: object) -> object:
        """Waiting for others, or for a rate limit, does not use up a repository's time."""
        left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
        answer = self._pipe.ask(question)
        signal.setitimer(signal.ITIMER_REAL, left)
        return answer


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises OutOfTime, wherever the work then is."""

    def expire(_number: int, _frame: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
