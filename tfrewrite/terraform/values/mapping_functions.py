"""The functions that build maps and objects, or take them apart."""

from contextlib import suppress
from functools import cache
from typing import Literal

from tfrewrite.terraform.references import Key
from tfrewrite.terraform.values.calls import Call, Function
from tfrewrite.terraform.values.collection_arguments import all_elements, any_of, for_each_value, list_of, within
from tfrewrite.terraform.values.conversion import (
    NotKnownError,
    as_text,
    only,
)
from tfrewrite.terraform.values.limits import Lazy
from tfrewrite.terraform.values.model import (
    ERROR,
    Collection,
    Value,
    Values,
    bounded,
    constant,
    sequence,
)


def _merge(call: Call) -> list[Value]:
    """One object for all the arguments' values, since ten conditional arguments would make 1024."""
    layers = list[list[Collection]]()
    for values in call.arguments:
        if all(it.data is ERROR for it in values):
            return call.result(ERROR)
        usable = (it for it in values if it.data is not ERROR)
        layers.append([Collection("object", {}) if it.data is None else within(call, it, True) for it in usable])
    if not any(it.data is not None for values in call.arguments for it in values):
        raise NotKnownError

    def element(key: Key) -> list[Value]:
        found = list[Value]()
        for layer in reversed(layers):
            found += [it for part in layer for it in part.get(key, call.place) if it.data is not ERROR]
            if all(key.constant in part.entries and key.constant not in part.optional for part in layer):
                break
        return bounded(found)

    @cache
    def entry(key: Key) -> Values:
        return Lazy(call.place, lambda _: element(key))

    parts = [part for layer in layers for part in layer]
    names = dict.fromkeys(name for part in parts for name in part.entries)
    certain = {
        name for layer in layers for name in set.intersection(*(it.entries.keys() - it.optional for it in layer))
    }
    # Only maps of one type give a map.
    is_object = any(
        all(isinstance(it.data, Collection) and it.data.kind == "object" for it in each) for each in call.arguments
    )
    others = (lambda key: entry(key)()) if any(part.others for part in parts) else None
    return call.result(
        Collection(
            "object" if is_object else "map",
            {it: entry(Key(it)) for it in names},
            others,
            frozenset(names.keys() - certain),
        )
    )


def _keys(call: Call, value: Value) -> list[Value]:
    mapping = within(call, value, True)
    all_elements(mapping)
    return call.result(
        sequence(
            "tuple" if mapping.kind == "object" else "list",
            (constant(Value(call.place, it)) for it in sorted(mapping.entries)),
        )
    )


def _values(call: Call, value: Value) -> list[Value]:
    mapping = within(call, value, True)
    kind: Literal["tuple", "list"] = "tuple" if mapping.kind == "object" else "list"
    return call.result(sequence(kind, all_elements(mapping)) if mapping.is_complete else any_of(call, [mapping]))


def _zipmap(call: Call, names: Value, values: Value) -> list[Value]:
    keys, elements = list_of(call, names), list_of(call, values)
    if "set" in (keys.kind, elements.kind):
        raise NotKnownError
    with suppress(NotKnownError, ValueError):
        pairs = zip((as_text(only(it)) for it in all_elements(keys)), all_elements(elements), strict=True)
        return call.result(Collection("object" if elements.kind == "tuple" else "map", dict(pairs)))
    return call.result(Collection("map", {}, any_of(call, [elements]).others))


MAPPING_FUNCTIONS: dict[str, Function] = {
    "merge": Function(_merge, 1, None),
    "keys": for_each_value(_keys, 1, 1),
    "values": for_each_value(_values, 1, 1),
    "zipmap": for_each_value(_zipmap, 2, 2),
}
