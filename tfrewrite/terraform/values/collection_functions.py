"""The functions that choose among values, or rearrange collections. Elements keep their places."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Literal

from tfrewrite.terraform.references import Key
from tfrewrite.terraform.values.calls import Call, Function, computed
from tfrewrite.terraform.values.conversion import (
    NotKnownError,
    as_integer,
    as_set,
    as_text,
    equal,
    may_be_rearranged,
    only,
    unified,
    with_one_element_type,
)
from tfrewrite.terraform.values.limits import Lazy
from tfrewrite.terraform.values.model import (
    ERROR,
    MAX_ELEMENTS,
    UNKNOWN,
    UNKNOWN_PART,
    Collection,
    Value,
    Values,
    bounded,
    combinations,
    constant,
    inside,
    sequence,
)
from tfrewrite.terraform.values.selection import ANY_ELEMENT

_MAX_NESTING = 4
_NUMERAL = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eEpP][-+]?\d+)?")


def _each(compute: Callable[..., list[Value]], least: int, most: int | None) -> Function:
    return Function(lambda call: call.each(lambda *arguments: compute(call, *arguments)), least, most)


def _list_of(call: Call, value: Value) -> Collection:
    return _within(call, value, is_mapping=False)


def _within(call: Call, value: Value, is_mapping: bool) -> Collection:
    """The collection, with its elements as they are reached through `value`."""
    collection = call.selector.collection_of(value, is_mapping)
    if collection.is_mapping != is_mapping:
        raise NotKnownError
    return collection.map(lambda _, found: inside(value, found))


def _any_of(call: Call, collections: Iterable[Collection]) -> Collection:
    """A list of unknown length, with elements of these."""
    parts = list(collections)
    elements = Lazy(call.place, lambda _: bounded(call.passed(it for part in parts for it in part.elements())))
    return Collection("list", {}, lambda _: elements())


def _complete(collection: Collection) -> list[Values]:
    if not collection.is_complete:
        raise NotKnownError
    return [collection.entries[key] for key in sorted(collection.entries)]


def _coalesce(call: Call) -> list[Value]:
    found, everything = list[Value](), [it for values in call.arguments for it in values]
    if any(all(it.data is ERROR for it in values) for values in call.arguments):
        return call.result(ERROR)
    for values in call.arguments:
        found += [unified(it, everything) for it in values if not it.is_blank]
        may_be_blank = any(it.is_blank or not (it.is_known or str(it.text).strip(UNKNOWN_PART)) for it in values)
        if call.selector.reach.decides and not may_be_blank:
            is_rearranged = any(may_be_rearranged(it, everything) for it in values)
            return call.passed(found) + call.result(UNKNOWN) * is_rearranged
    return [*call.passed(found), *call.result(ERROR)]


def _coalescelist(call: Call, *lists: Value) -> list[Value]:
    parts = [_list_of(call, it) for it in lists]
    if any(part.kind == "set" for part in parts):
        raise NotKnownError
    first = next((part for part in parts if part.entries or not part.is_complete), None)
    if first is None:
        return call.result(ERROR)
    return call.result(first if first.entries and call.selector.reach.decides else _any_of(call, parts))


def _lookup(call: Call) -> list[Value]:
    mappings, names, *default = call.arguments
    written = call.place.node.children()[1:2]
    is_constant = len(names) == 1 and names[0].is_literal and names[0].expression.node in written
    key = Key(names[0].text if is_constant else None, call.place.at(written[0]) if written else call.place)
    found = list[Value]()
    for mapping in mappings:
        if mapping.data is not UNKNOWN and not (isinstance(mapping.data, Collection) and mapping.data.is_mapping):
            found.append(Value(call.place, ERROR))
            continue
        elements = call.selector.index(mapping, key, None if is_constant else names)
        if any(it.is_refused_as_text for it in names) or (default and all(it.data is ERROR for it in default[0])):
            return call.result(UNKNOWN)
        found += [it for it in elements if not default or it.data is not ERROR]
        if default and (
            not call.selector.reach.decides or any(it.data is ERROR or it.data is UNKNOWN for it in elements)
        ):
            # A map gives the default the type of its elements.
            is_map = not isinstance(mapping.data, Collection) or mapping.data.kind == "map"
            found += [_of_any_type(it) if is_map else it for it in default[0]]
            if is_map and mapping.data is not UNKNOWN and any(map(_may_change_with_its_type, default[0])):
                found += call.result(UNKNOWN)
    return call.passed(found)


def _of_any_type(value: Value) -> Value:
    return unified(value, [Value(value.expression)])._replace(may_be_converted=True)


def _may_change_with_its_type(value: Value) -> bool:
    """The string "01" may become 1, a list a set, and an object may lose attributes."""
    data = value.data
    return bool(data.entries if isinstance(data, Collection) else isinstance(data, str) and _NUMERAL.fullmatch(data))


def _one(call: Call, value: Value) -> list[Value]:
    collection = _list_of(call, value)
    if len(collection.entries) > 1:
        return call.result(ERROR)
    null = Value(call.place, None, may_be_converted=True)
    found = call.selector.select(value, ANY_ELEMENT)
    # The element of an unknown list stands for the null too, unless it is a module's known output.
    is_covered = value.data is UNKNOWN and any(it.data is UNKNOWN for it in found)
    return call.passed(found if collection.entries or is_covered else [*found, null])


def _element(call: Call, value: Value, index: Value) -> list[Value]:
    collection = _list_of(call, value)
    if collection.kind == "set":
        raise NotKnownError
    if collection.is_complete and not collection.entries:
        return call.result(ERROR)
    with suppress(NotKnownError):
        position = as_integer(index)
        position = position % len(collection.entries) if collection.is_complete and position > 0 else position
        if position in collection.entries:
            return call.passed(collection.entries[position]())
    if index.data == 0 or (call.selector.reach.assignments and (index.data is UNKNOWN or type(index.data) is int)):
        return [*call.passed(call.selector.select(value, ANY_ELEMENT)), *call.result(ERROR)]
    raise NotKnownError


def _concat(call: Call) -> list[Value]:
    def joined(*lists: Value) -> list[Value]:
        parts, known = [_list_of(call, it) for it in lists], list[Values]()
        if any(part.kind == "set" for part in parts):
            raise NotKnownError
        result = sequence("tuple", ())
        for at, part in enumerate(parts):
            known += part.map(lambda _, found: call.passed(found)).entries.values()
            if part.others:
                result = _any_of(call, [Collection("list", {}, part.others), *parts[at + 1 :]])
                break
        result.entries = dict(enumerate(known))
        # Lists, unlike tuples, are given one element type, which an empty one may bring.
        if len(parts) > 1 and not any(part.kind == "tuple" for part in parts):
            return [unified(computed(call.place, result), [Value(call.place)])]
        return call.result(result)

    if combinations(call.arguments) is not None:
        return call.each(joined)
    usable = (it for values in call.arguments for it in values if it.data is UNKNOWN or isinstance(it.data, Collection))
    return [unified(computed(call.place, _any_of(call, [_list_of(call, it) for it in usable])), [Value(call.place)])]


def _merge(call: Call) -> list[Value]:
    """One object for all the arguments' values, since ten conditional arguments would make 1024."""
    layers = list[list[Collection]]()
    for values in call.arguments:
        if all(it.data is ERROR for it in values):
            return call.result(ERROR)
        usable = (it for it in values if it.data is not ERROR)
        layers.append([Collection("object", {}) if it.data is None else _within(call, it, True) for it in usable])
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
    mapping = _within(call, value, True)
    _complete(mapping)
    return call.result(
        sequence(
            "tuple" if mapping.kind == "object" else "list",
            (constant(Value(call.place, it)) for it in sorted(mapping.entries)),
        )
    )


def _values(call: Call, value: Value) -> list[Value]:
    mapping = _within(call, value, True)
    kind: Literal["tuple", "list"] = "tuple" if mapping.kind == "object" else "list"
    return call.result(sequence(kind, _complete(mapping)) if mapping.is_complete else _any_of(call, [mapping]))


def _zipmap(call: Call, names: Value, values: Value) -> list[Value]:
    keys, elements = _list_of(call, names), _list_of(call, values)
    if "set" in (keys.kind, elements.kind):
        raise NotKnownError
    with suppress(NotKnownError, ValueError):
        pairs = zip((as_text(only(it)) for it in _complete(keys)), _complete(elements), strict=True)
        return call.result(Collection("object" if elements.kind == "tuple" else "map", dict(pairs)))
    return call.result(Collection("map", {}, _any_of(call, [elements]).others))


def _flatten(call: Call, value: Value) -> list[Value]:
    def exactly(collection: Collection, depth: int) -> Iterable[Values]:
        for values in _complete(collection):
            found = values()
            if not any(_may_be_a_list(it) for it in found):
                yield constant(*found)
            elif depth < _MAX_NESTING and len(found) == 1:
                yield from exactly(_list_of(call, found[0]), depth + 1)
            else:
                raise NotKnownError

    def loosely(_: object) -> list[Value]:
        found, level = list[Value](), _list_of(call, value).elements()
        for _ in range(_MAX_NESTING):
            found += [it for it in level if not _may_be_a_list(it) or not isinstance(it.data, Collection)]
            lists = (it for it in level if _may_be_a_list(it) and it.data is not None and it.data is not ERROR)
            level = bounded([each for it in lists for each in call.selector.select(it, ANY_ELEMENT)])
        return bounded(found + [it._replace(data=UNKNOWN) for it in level])

    outer = _list_of(call, value)
    with suppress(NotKnownError):
        return call.result(sequence("tuple", islice(exactly(outer, 0), MAX_ELEMENTS + 1)))
    elements = Lazy(call.place, loosely)
    return call.result(Collection("tuple", {}, lambda _: elements()))


def _may_be_a_list(value: Value) -> bool:
    data = value.data
    return not data.is_mapping if isinstance(data, Collection) else data is UNKNOWN or data is ERROR or data is None


def _compact(call: Call, value: Value) -> list[Value]:
    def as_strings(_: object, found: list[Value]) -> list[Value]:
        kept = (it for it in found if not it.is_blank)
        return [
            it._replace(data=it.text if it.text != UNKNOWN_PART else UNKNOWN, may_be_converted=False) for it in kept
        ]

    collection = _list_of(call, value)
    with suppress(NotKnownError):
        elements = [only(values) for values in _complete(collection)]
        kept = as_strings(None, [it for it in elements if it.data is None or as_text(it)])
        return call.result(sequence("list", map(constant, call.passed(kept))))
    return call.result(_any_of(call, [collection.map(as_strings)]))


def _distinct(call: Call, value: Value) -> list[Value]:
    collection = _list_of(call, with_one_element_type(value))
    with suppress(NotKnownError):
        elements = [only(values) for values in _complete(collection)]
        first = {as_text(it): it for it in reversed(elements)}
        kept = (first[text] for text in dict.fromkeys(map(as_text, elements)))
        return call.result(sequence("list", map(constant, call.passed(kept))))
    return call.result(_any_of(call, [collection]))


def _slice(call: Call, value: Value, start: Value, end: Value) -> list[Value]:
    collection = _list_of(call, value)
    with suppress(NotKnownError):
        first, last = as_integer(start), as_integer(end)
        if collection.kind != "set" and 0 <= first <= last <= len(collection.entries):
            return call.result(Collection(collection.kind, dict(enumerate(_complete(collection)[first:last]))))
    return call.result(_any_of(call, [collection]))


def _reverse(call: Call, value: Value) -> list[Value]:
    collection = _list_of(call, value)
    if not collection.is_complete:
        return call.result(_any_of(call, [collection]))
    return call.result(sequence("tuple" if collection.kind == "tuple" else "list", reversed(_complete(collection))))


def _length(call: Call, value: Value) -> list[Value]:
    if isinstance(value.data, str) and value.data.isascii() and "\r" not in value.data:
        return call.result(len(as_text(value)))
    return call.result(len(_complete(call.selector.collection_of(value))))


def _contains(call: Call, value: Value, wanted: Value) -> list[Value]:
    if wanted.data is None:
        raise NotKnownError
    return call.result(any([equal(only(it), wanted) for it in _complete(_list_of(call, value))]))  # noqa: C419


def _converting(is_mapping: bool) -> Function:
    def convert(call: Call, value: Value) -> list[Value]:
        if value.data is None or value.data is UNKNOWN:
            return call.passed([value._replace(may_be_converted=value.data is None)])
        _within(call, value, is_mapping)
        result = with_one_element_type(value)
        if isinstance(result.data, Collection) and result.data.kind == "set":
            result.data.kind = "list"
        return call.passed([result])

    return _each(convert, 1, 1)


def _toset(call: Call, value: Value) -> list[Value]:
    return call.result(as_set(_list_of(call, with_one_element_type(value))))


_UNCHANGED = Function(lambda call: call.passed(call.arguments[0]), 1, 1)

COLLECTION_FUNCTIONS: dict[str, Function] = {
    "sensitive": _UNCHANGED,
    "nonsensitive": _UNCHANGED,
    "ephemeralasnull": Function(lambda call: call.passed(it._replace(data=UNKNOWN) for it in call.arguments[0]), 1, 1),
    "tolist": _converting(is_mapping=False),
    "tomap": _converting(is_mapping=True),
    "toset": _each(_toset, 1, 1),
    "list": Function(
        lambda call: call.result(_any_of(call, [sequence("list", (constant(*it) for it in call.arguments))])), 0, None
    ),
    "coalesce": Function(_coalesce, 1, None),
    "coalescelist": _each(_coalescelist, 1, None),
    "lookup": Function(_lookup, 2, 3),
    "one": _each(_one, 1, 1),
    "element": _each(_element, 2, 2),
    "concat": Function(_concat, 1, None),
    "merge": Function(_merge, 1, None),
    "keys": _each(_keys, 1, 1),
    "values": _each(_values, 1, 1),
    "zipmap": _each(_zipmap, 2, 2),
    "flatten": _each(_flatten, 1, 1),
    "compact": _each(_compact, 1, 1),
    "distinct": _each(_distinct, 1, 1),
    "slice": _each(_slice, 3, 3),
    "reverse": _each(_reverse, 1, 1),
    "length": _each(_length, 1, 1),
    "contains": _each(_contains, 2, 2),
}
