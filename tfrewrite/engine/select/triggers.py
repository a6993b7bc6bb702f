"""Which blocks make a module, or a shared file, concern a rule. Every filter is derived from the rules here."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from tfrewrite.lint.rule import Trigger
from tfrewrite.terraform.prefilter import GENERATE, UNIT_SOURCE, BlockKind


class _Wanted(NamedTuple):
    kinds: set[BlockKind]
    block_types: set[str]
    parts_of_sources: set[str]


def is_triggered(triggers: Sequence[Trigger] | frozenset[Trigger], kinds: Collection[BlockKind]) -> bool:
    wanted = _wanted_by(triggers if isinstance(triggers, frozenset) else tuple(triggers))
    if not wanted.kinds.isdisjoint(kinds):
        return True
    if wanted.block_types and any(block_type in wanted.block_types for block_type, _ in kinds):
        return True
    if not wanted.parts_of_sources:
        return False
    sources = [source.lower() for block_type, source in kinds if block_type in ("module", UNIT_SOURCE)]
    return any(not source or part in source for source in sources for part in wanted.parts_of_sources)


@cache
def _wanted_by(triggers: tuple[Trigger, ...] | frozenset[Trigger]) -> _Wanted:
    # A Terragrunt template can hold any block.
    wanted = _Wanted({GENERATE}, set(), set())
    for block_type, name in triggers:
        if name is None:
            wanted.block_types.add(block_type)
        elif block_type == "module":
            wanted.parts_of_sources.add(name.lower())
        else:
            wanted.kinds.add((block_type, name.rpartition("/")[2] if block_type == "provider" else name))
    return wanted
