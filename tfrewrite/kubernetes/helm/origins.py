"""Whether a value is a release, or holds one."""

from collections.abc import Iterator
from enum import Enum, auto

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.traversals import splats_over
from tfrewrite.kubernetes.helm.schema import RELEASE
from tfrewrite.terraform.references import Key, Reference
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.dependencies import references_leading_to
from tfrewrite.terraform.values.every_use import elements, evaluate
from tfrewrite.terraform.values.model import Collection, Value

_HIDES_ITS_ARGUMENTS = {"length", "keys", "can", "contains"}
_MAX_VALUES = 5000


class Provenance(Enum):
    RELEASE = auto()
    OTHER = auto()
    UNCLEAR = auto()
    """Computed from a release in a way that is not followed."""


def provenance_before(place: Expression, position: int) -> set[Provenance]:
    """What the step at `position` of a traversal is taken from."""
    node = place.node
    assert isinstance(node, nodes.Traversal)
    steps = node.steps[:position]
    head = place.at(nodes.Traversal(node.start, steps[-1].end, node.base, steps) if steps else node.base)
    values = evaluate(head, all_branches=True)
    for _ in range(splats_over(place.source.text, node, position)):
        values = [it for value in values for it in _elements(value)]
    return {it for value in values for it in _provenance(value)}


def may_be_a_release(place: Expression) -> bool:
    return any(Provenance.RELEASE in _provenance(value) for value in evaluate(place, all_branches=True))


def _provenance(value: Value) -> Iterator[Provenance]:
    reference, data = value.reference, value.data
    if isinstance(data, Collection):
        # `merge(release, {...})` has the release's attributes.
        inherited = [it.reference for it in data.others(Key("metadata"))] if data.others and data.is_mapping else []
        found = [it._replace(keys=it.keys[:-1]) for it in inherited if it and it.path[-1:] == ("metadata",)]
        if any(map(_is_a_release, found)):
            yield Provenance.UNCLEAR
        elif data.entries and data.is_mapping:
            yield Provenance.OTHER
    elif _is_self(value) or (reference and _is_a_release(reference)):
        yield Provenance.RELEASE
    elif reference and _leads_to_releases(reference):
        return
    elif reference and reference.address.kind == "variable" and reference.value.module.callers:
        return  # What its callers pass is among the values too.
    elif not value.is_known:
        yield Provenance.UNCLEAR if _may_be_made_from_a_release(value) else Provenance.OTHER


def holds_a_release(place: Expression) -> bool:
    """Whether a whole release is in this value, or goes into it."""
    pending, seen = list(evaluate(place, all_branches=True)), set[Value]()
    while pending and len(seen) < _MAX_VALUES:
        value = pending.pop()
        if (bare := Value(value.expression, value.data, value.keys)) in seen:
            continue
        seen.add(bare)
        reference = value.reference
        if _is_self(value) or (reference and _leads_to_releases(reference)):
            return True
        if isinstance(value.data, Collection) or (reference and _is_a_child(reference)):
            pending += _elements(value)
        elif value.is_cut_off and _reads_a_release(value.expression):
            return True
        else:
            pending += [it for argument in _arguments(value) for it in evaluate(argument, all_branches=True)]
    return bool(pending) and _reads_a_release(place)


def _elements(value: Value) -> list[Value]:
    return [it for element in elements(value) for it in element.value()]


def _arguments(value: Value) -> list[Expression]:
    """Of a function whose result is unknown, and may hold any of them."""
    node = value.expression.node
    is_open = isinstance(node, nodes.Call) and node.function not in _HIDES_ITS_ARGUMENTS and not value.is_known
    return [*map(value.expression.at, node.children())] if is_open else []


def _may_be_made_from_a_release(value: Value) -> bool:
    if value.is_cut_off or isinstance(value.expression.node, nodes.For):
        return _reads_a_release(value.expression)
    return any(map(holds_a_release, _arguments(value)))


def _reads_a_release(place: Expression) -> bool:
    return any(map(_leads_to_releases, references_leading_to(place)))


def _is_self(value: Value) -> bool:
    place = value.expression
    if not isinstance(place.node, nodes.Name) or place.node.name != "self" or value.keys:
        return False
    block = place.top_level_item
    return isinstance(block, nodes.Block) and (block.type, *block.labels[:1]) == RELEASE


def _is_a_child(reference: Reference) -> bool:
    is_whole = not reference.keys or reference.instance == Key()
    is_readable = reference.address.kind == "module" and reference.value.module.child(reference.address.name)
    return is_whole and bool(is_readable)


def _is_repeated(reference: Reference) -> bool:
    block = reference.declaration
    return block is not None and bool(block.value("count") or block.value("for_each"))


def _leads_to_releases(reference: Reference) -> bool:
    """Whether it is to one release or to a collection of them, and not to an attribute."""
    if not reference.address.is_a(*RELEASE):
        return False
    keys = [*filter(None, [reference.instance]), *reference.keys][_is_repeated(reference) :]
    return not any(isinstance(key.constant, str) for key in keys)


def _is_a_release(reference: Reference) -> bool:
    return _leads_to_releases(reference) and bool(reference.instance or reference.keys or not _is_repeated(reference))
