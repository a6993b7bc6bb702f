"""`--limit`: the first N repositories of the list that need a change get it, however many run at once."""

from collections.abc import Iterator


class Wave:
    """Knows repositories by their position in the list."""

    def __init__(self, limit: int | None) -> None:
        self._limit, self._changed = limit, 0
        self.waiting, self.admitted, self.finished = set[int](), set[int](), set[int]()

    def decide(self) -> Iterator[tuple[int, bool]]:
        """Whether each waiting repository may be changed, once that no longer depends on those before it."""
        for position in sorted(self.waiting):
            if (may_change := self._may_change(position)) is None:
                return
            self.waiting.remove(position)
            if may_change:
                self.admitted.add(position)
            yield position, may_change

    def finish(self, position: int, was_changed: bool) -> None:
        """A repository that failed gives its place to the next, so that it cannot block every wave."""
        self.waiting.discard(position)
        self.finished.add(position)
        self._changed += was_changed

    def _may_change(self, position: int) -> bool | None:
        """None while the answer depends on earlier repositories that have not finished."""
        if self._limit is None:
            return True
        if self._changed >= self._limit:
            return False
        running_before_it = len(set(range(position)) - self.finished)
        return True if self._changed + running_before_it < self._limit else None
