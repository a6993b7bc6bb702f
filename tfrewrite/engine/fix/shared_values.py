"""An edit outside the block that a finding is about may reach other readers."""

from collections.abc import Callable

from tfrewrite.hcl import nodes
from tfrewrite.lint.reasons import SHARED_LOCAL, VARIABLE_DEFAULT, Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import Reference, readers
from tfrewrite.terraform.sections import Change
from tfrewrite.terraform.source import Source


def risk_of_reach(change: Change, view: Module, wants_it: Callable[[Source, int], bool]) -> Risk | None:
    """`wants_it` says whether the code at an offset needs this same edit."""
    source = next((each for each in view.sources if each.path == change.source.path and _spans(each, change)), None)
    pending, seen = [(source, *change.edit[:2])] if source else [], set[tuple[Source, int, int]]()
    while pending:
        source, start, end = place = pending.pop()
        if place in seen or wants_it(source, start):
            continue
        seen.add(place)
        header = source.header_at(start)
        # Nothing reads a block that is only now added.
        if start == end and not header.start < start < header.end:
            continue
        if header.words[0] == "variable" and len(seen) == 1:
            return VARIABLE_DEFAULT.at(f"var.{header.words[-1]}")
        block = source.item(header)
        if header.words != ("locals",) or not isinstance(block, nodes.Block):
            return SHARED_LOCAL.at(f"`{' '.join(header.words)}` reads it")
        for local in (local for local in block.body.attributes() if _meets(local, start, end)):
            reading = (
                each.value
                for each in readers(view, Address.of("local", str(local.name)))
                if _reaches(each, local, start, end)
            )
            pending += [(value.source, value.node.start, value.node.end) for value in reading]
    return None


def _meets(node: nodes.Node, start: int, end: int) -> bool:
    return start <= node.end and node.start <= end


def _spans(source: Source, change: Change) -> bool:
    return source.start <= change.edit.start <= source.end


def _reaches(reader: Reference, local: nodes.Attribute, start: int, end: int) -> bool:
    """A reader of another key of an object does not see the edit."""
    node = local.value
    for key in reader.path:
        entry = node.attribute(key) if isinstance(node, nodes.Object) and isinstance(key, str) else None
        if entry is None:
            break
        if not _meets(entry, start, end):
            return False
        node = entry.value
    return True
