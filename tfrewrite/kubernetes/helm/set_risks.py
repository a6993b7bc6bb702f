"""Entries of `set` and `set_sensitive` that give the chart other values on helm 3 than on helm 2."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.set_entries import SetEntry, entries_of
from tfrewrite.kubernetes.helm.state.set_values import FURTHER_NAME, SEGMENT
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.sections import Section

_FIELD_OF_AN_ELEMENT = re.compile(r"\]\.[^\[]*\Z")


class _Target(NamedTuple):
    """A place in the chart's values that an entry sets."""

    path: tuple[str, ...]
    entry: SetEntry
    label: str


def risks_of_entries(holder: Section) -> Iterator[Risk]:
    for block_type in ("set", "set_sensitive"):
        entries = list(entries_of(holder, block_type))
        if clash := next(_clashes(entries), None):
            yield reasons.SET_ORDER.at(f"in `{block_type}`, {clash}")
        for entry in entries:
            if entry.may_be_empty and any(map(_FIELD_OF_AN_ELEMENT.search, entry.names)):
                yield reasons.BLANK_ELEMENT.at(_label(entry.names[0]))
            if entry.values == [None] and entry.collection is None and entry.names:
                yield reasons.NULL_VALUE.at(_label(entry.names[0]))


def _label(name: str) -> str:
    return "a computed name" if name == UNKNOWN else f"`{name.replace(UNKNOWN, '*')}`"


def _targets(entry: SetEntry) -> Iterator[_Target]:
    for name in entry.names:
        yield _Target(tuple(SEGMENT.findall(name)), entry, _label(name))
        # Helm reads `name=value` as a list of assignments. The value may be a secret, so it is not shown.
        for value in filter(None, entry.values):
            for further in FURTHER_NAME.findall(value):
                yield _Target(tuple(SEGMENT.findall(further)), entry, f"what follows a comma in {_label(name)}")


def _clashes(entries: list[SetEntry]) -> Iterator[str]:
    for entry in entries:
        if entry.may_repeat and entry.names:
            yield f"a dynamic block may give {_label(entry.names[0])} twice"
        if entry.may_nest:
            yield f"a dynamic block may give {_label(entry.names[0])} for both `a` and `a.b`"
    targets = [target for entry in entries for target in _targets(entry)]
    for first, second in _overlapping(targets):
        is_same = first.path == second.path and first.entry.spelling == second.entry.spelling
        if first.entry is not second.entry and not is_same and not first.entry.excludes(second.entry):
            yield f"{first.label} twice" if first.label == second.label else f"{first.label} and {second.label}"


def _overlapping(targets: list[_Target]) -> Iterator[tuple[_Target, _Target]]:
    """The pairs of which one may be the other, or hold it."""
    by_path = defaultdict[tuple[str, ...], list[_Target]](list)
    for target in targets:
        by_path[target.path].append(target)
    for target in targets:
        if any(UNKNOWN in segment for segment in target.path):
            yield from ((target, other) for other in targets if all(map(_may_equal, target.path, other.path)))
        else:
            above = (by_path.get(target.path[:size], ()) for size in range(1, len(target.path) + 1))
            yield from ((other, target) for others in above for other in others)


def _may_equal(first: str, second: str) -> bool:
    if UNKNOWN not in first + second:
        return first == second
    starts = first.partition(UNKNOWN)[0], second.partition(UNKNOWN)[0]
    ends = first.rpartition(UNKNOWN)[2], second.rpartition(UNKNOWN)[2]
    return max(starts, key=len).startswith(min(starts, key=len)) and max(ends, key=len).endswith(min(ends, key=len))
