"""Reads the arguments of a function as collections, whose elements keep their places."""

from collections.abc import Callable, Iterable

from tfrewrite.terraform.values.calls import Call, Function
from tfrewrite.terraform.values.conversion import (
    NotKnownError,
)
from tfrewrite.terraform.values.limits import Lazy
from tfrewrite.terraform.values.model import (
    Collection,
    Value,
    Values,
    bounded,
    inside,
)


def for_each_value(compute: Callable[..., list[Value]], least: int, most: int | None) -> Function:
    return Function(lambda call: call.each(lambda *arguments: compute(call, *arguments)), least, most)


def list_of(call: Call, value: Value) -> Collection:
    return within(call, value, is_mapping=False)


def within(call: Call, value: Value, is_mapping: bool) -> Collection:
    """The collection, with its elements as they are reached through `value`."""
    collection = call.selector.collection_of(value, is_mapping)
    if collection.is_mapping != is_mapping:
        raise NotKnownError
    return collection.map(lambda _, found: inside(value, found))


def any_of(call: Call, collections: Iterable[Collection]) -> Collection:
    """A list of unknown length, with elements of these."""
    parts = list(collections)
    elements = Lazy(call.place, lambda _: bounded(call.passed(it for part in parts for it in part.elements())))
    return Collection("list", {}, lambda _: elements())


def all_elements(collection: Collection) -> list[Values]:
    if not collection.is_complete:
        raise NotKnownError
    return [collection.entries[key] for key in sorted(collection.entries)]
