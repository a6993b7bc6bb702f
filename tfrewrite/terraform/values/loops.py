"""The elements that `for`, `for_each` and `dynamic` go over, and what a `for` expression makes of them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.conversion import NotKnownError
from tfrewrite.terraform.values.limits import Lazy
from tfrewrite.terraform.values.model import (
    UNKNOWN,
    Collection,
    Value,
    Values,
    bounded,
    by_data,
    constant,
    inside,
    sequence,
)
from tfrewrite.terraform.values.selection import ANY_ELEMENT, Selector


class Element(NamedTuple):
    key: Values
    value: Values
    position: str | int | None
    """Its key or its index. None if it stands for any number of elements."""
    is_certain: bool

    def bound_by(self, loop: nodes.For) -> dict[str, Values]:
        return dict(zip(reversed(loop.names), (self.value, self.key), strict=False))


def elements_of(selector: Selector, value: Value) -> Iterator[Element]:
    """In Terraform's order. Raises NotKnownError unless the value may be a collection."""
    collection, place = selector.collection_of(value), value.expression

    def element(position: str | int | None, values: Values) -> Element:
        reached = Lazy(place, lambda _: inside(value, values()))
        key = reached if collection.kind == "set" else constant(Value(place, UNKNOWN if position is None else position))
        return Element(key, reached, position, position is not None and position not in collection.optional)

    yield from (element(key, collection.entries[key]) for key in sorted(collection.entries))
    if others := collection.others:
        yield element(None, lambda: others(ANY_ELEMENT))


class _Result(NamedTuple):
    values: Values
    is_certain: bool


def for_expression(place: Expression, source: Value, selector: Selector) -> Collection:
    """The result for one value of the collection."""
    node, text = place.node, place.source.text
    assert isinstance(node, nodes.For)
    is_object = text[node.start] == "{"
    *names, result = map(place.at, node.items[1 : 3 if is_object else 2])
    test = next(map(place.at, node.items[3 if is_object else 2 :]), None)
    by_key = defaultdict[str | None, list[_Result]](list)
    for element in elements_of(selector, source):
        body = selector.binding(element.bound_by(node))
        tests = [Value(place, True)] if test is None else body.values(test) if selector.reach.decides else [Value(test)]
        outcomes = {it.truth for it in tests}
        keys = by_data(body.values(names[0])) if names and outcomes != {False} else []
        if any(it.is_refused_as_text for it in keys):
            raise NotKnownError
        if outcomes != {False}:
            entry = _Result(Lazy(result, body.values), element.is_certain and outcomes == {True} and len(keys) < 2)
            for key in [it.text if it.is_known else None for it in keys] or [""]:
                by_key[key].append(entry)
    if not is_object:
        return _tuple(by_key[""])
    is_grouped = text[result.node.end : node.end].lstrip().startswith("...")
    return _object(place, by_key, is_grouped)


def _any_of(results: list[_Result]) -> list[Value]:
    return bounded([value for result in results for value in result.values()])


def _tuple(results: list[_Result]) -> Collection:
    if all(result.is_certain for result in results):
        return sequence("tuple", (result.values for result in results))
    return Collection("tuple", {}, lambda _: _any_of(results))


def _object(place: Expression, by_key: dict[str | None, list[_Result]], is_grouped: bool) -> Collection:
    unnamed = [result._replace(is_certain=False) for result in by_key.pop(None, [])]

    def entry(results: list[_Result]) -> Values:
        if not is_grouped and sum(result.is_certain for result in results) > 1:
            raise NotKnownError  # Terraform refuses the same key twice.
        is_taken = not is_grouped and any(result.is_certain for result in results)
        results = results if is_taken or results is unnamed else results + unnamed
        return Lazy(place, lambda _: [Value(place, _tuple(results))] if is_grouped else _any_of(results))

    others = entry(unnamed)
    optional = frozenset(str(key) for key, results in by_key.items() if not any(it.is_certain for it in results))
    entries: dict[str | int, Values] = {str(key): entry(results) for key, results in by_key.items()}
    return Collection("object", entries, (lambda _: others()) if unnamed else None, optional)
