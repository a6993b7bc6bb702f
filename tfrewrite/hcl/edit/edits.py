"""An edit is a span and its replacement."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class OverlapError(ValueError):
    pass


def overlap(first: Edit, second: Edit) -> bool:
    """Whether two different edits touch the same text, or insert where their order would be arbitrary."""
    first, second = sorted((first, second))
    # New lines can go where removed text starts: either order gives the same result.
    takes_its_place = first.start == first.end and first.text.endswith("\n") and not second.text
    return first != second and (second.start < first.end or (first.start == second.start and not takes_its_place))


def ordered(edits: Iterable[Edit]) -> list[Edit]:
    """Sort edits; one that is asked for twice is made once."""
    result = sorted(set(edits))
    for first, second in pairwise(result):
        if overlap(first, second):
            raise OverlapError(f"the edits at {first.start}-{first.end} and {second.start}-{second.end} overlap")
    return result


def apply(text: str, edits: Iterable[Edit]) -> str:
    pieces, at = list[str](), 0
    for edit in ordered(edits):
        pieces += text[at : edit.start], edit.text
        at = edit.end
    return "".join([*pieces, text[at:]])


class Shift:
    """Relates offsets before and after some edits."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self.edits = ordered(edits)
        growth = accumulate((len(edit.text) - (edit.end - edit.start) for edit in self.edits), initial=0)
        self.new_spans = [
            (edit.start + grown, edit.start + grown + len(edit.text))
            for edit, grown in zip(self.edits, growth, strict=False)
        ]

    def to_new(self, offset: int) -> int:
        """An offset in replaced text goes to the start of its replacement."""
        growth = 0
        for start, end, text in self.edits:
            if end > offset:
                return min(start, offset) + growth
            growth += len(text) - (end - start)
        return offset + growth

    def to_old(self, offset: int) -> int:
        """Where a new offset was; inside a replacement, the start of what it replaced."""
        index = bisect_right(self.new_spans, offset, key=lambda span: span[0]) - 1
        if index < 0:
            return offset
        edit, new_end = self.edits[index], self.new_spans[index][1]
        return edit.start if offset < new_end else edit.end + offset - new_end
