"""`--limit`: the first N repositories of the list that need a change get it, however many run at once."""


class Wave:
    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._unsettled = set[int]()
        self._changed = 0

    def begin(self, position: int) -> None:
        """Repositories begin in the order of the list."""
        self._unsettled.add(position)

    def admits(self, position: int) -> bool | None:
        """None while that depends on how those before it turn out."""
        if self._limit is None:
            return True
        if self._changed >= self._limit:
            return False
        earlier = sum(other < position for other in self._unsettled)
        return self._changed + earlier < self._limit or None

    def settle(self, position: int, was_changed: bool) -> None:
        """A repository that failed gives its place to the next, so that it cannot block every wave."""
        self._unsettled.remove(position)
        self._changed += was_changed
