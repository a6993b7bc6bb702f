"""The functions that rearrange, measure or convert a collection."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from tfrewrite.terraform.values.calls import Call, Function, computed
from tfrewrite.terraform.values.collection_arguments import all_elements, any_of, for_each_value, list_of, within
from tfrewrite.terraform.values.conversion import (
    NotKnownError,
    as_integer,
    as_set,
    as_text,
    equal,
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
    sequence,
)
from tfrewrite.terraform.values.selection import ANY_ELEMENT

_MAX_NESTING = 4


def _concat(call: Call) -> list[Value]:
    def joined(*lists: Value) -> list[Value]:
        parts, known = [list_of(call, it) for it in lists], list[Values]()
        if any(part.kind == "set" for part in parts):
            raise NotKnownError
        result = sequence("tuple", ())
        for at, part in enumerate(parts):
            known += part.map(lambda _, found: call.passed(found)).entries.values()
            if part.others:
                result = any_of(call, [Collection("list", {}, part.others), *parts[at + 1 :]])
                break
        result.entries = dict(enumerate(known))
        # Lists, unlike tuples, are given one element type, which an empty one may bring.
        if len(parts) > 1 and not any(part.kind == "tuple" for part in parts):
            return [unified(computed(call.place, result), [Value(call.place)])]
        return call.result(result)

    if combinations(call.arguments) is not None:
        return call.each(joined)
    usable = (it for values in call.arguments for it in values if it.data is UNKNOWN or isinstance(it.data, Collection))
    return [unified(computed(call.place, any_of(call, [list_of(call, it) for it in usable])), [Value(call.place)])]


def _flatten(call: Call, value: Value) -> list[Value]:
    def exactly(collection: Collection, depth: int) -> Iterable[Values]:
        for values in all_elements(collection):
            found = values()
            if not any(_may_be_a_list(it) for it in found):
                yield constant(*found)
            elif depth < _MAX_NESTING and len(found) == 1:
                yield from exactly(list_of(call, found[0]), depth + 1)
            else:
                raise NotKnownError

    def loosely(_: object) -> list[Value]:
        found, level = list[Value](), list_of(call, value).elements()
        for _ in range(_MAX_NESTING):
            found += [it for it in level if not _may_be_a_list(it) or not isinstance(it.data, Collection)]
            lists = (it for it in level if _may_be_a_list(it) and it.data is not None and it.data is not ERROR)
            level = bounded([each for it in lists for each in call.selector.select(it, ANY_ELEMENT)])
        return bounded(found + [it._replace(data=UNKNOWN) for it in level])

    outer = list_of(call, value)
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

    collection = list_of(call, value)
    with suppress(NotKnownError):
        elements = [only(values) for values in all_elements(collection)]
        kept = as_strings(None, [it for it in elements if it.data is None or as_text(it)])
        return call.result(sequence("list", map(constant, call.passed(kept))))
    return call.result(any_of(call, [collection.map(as_strings)]))


def _distinct(call: Call, value: Value) -> list[Value]:
    collection = list_of(call, with_one_element_type(value))
    with suppress(NotKnownError):
        elements = [only(values) for values in all_elements(collection)]
        first = {as_text(it): it for it in reversed(elements)}
        kept = (first[text] for text in dict.fromkeys(map(as_text, elements)))
        return call.result(sequence("list", map(constant, call.passed(kept))))
    return call.result(any_of(call, [collection]))


def _slice(call: Call, value: Value, start: Value, end: Value) -> list[Value]:
    collection = list_of(call, value)
    with suppress(NotKnownError):
        first, last = as_integer(start), as_integer(end)
        if collection.kind != "set" and 0 <= first <= last <= len(collection.entries):
            return call.result(Collection(collection.kind, dict(enumerate(all_elements(collection)[first:last]))))
    return call.result(any_of(call, [collection]))


def _reverse(call: Call, value: Value) -> list[Value]:
    collection = list_of(call, value)
    if not collection.is_complete:
        return call.result(any_of(call, [collection]))
    return call.result(sequence("tuple" if collection.kind == "tuple" else "list", reversed(all_elements(collection))))


def _length(call: Call, value: Value) -> list[Value]:
    if isinstance(value.data, str) and value.data.isascii() and "\r" not in value.data:
        return call.result(len(as_text(value)))
    return call.result(len(all_elements(call.selector.collection_of(value))))


def _contains(call: Call, value: Value, wanted: Value) -> list[Value]:
    if wanted.data is None:
        raise NotKnownError
    return call.result(any([equal(only(it), wanted) for it in all_elements(list_of(call, value))]))  # noqa: C419


def _converting(is_mapping: bool) -> Function:
    def convert(call: Call, value: Value) -> list[Value]:
        if value.data is None or value.data is UNKNOWN:
            return call.passed([value._replace(may_be_converted=value.data is None)])
        within(call, value, is_mapping)
        result = with_one_element_type(value)
        if isinstance(result.data, Collection) and result.data.kind == "set":
            result.data.kind = "list"
        return call.passed([result])

    return for_each_value(convert, 1, 1)


def _toset(call: Call, value: Value) -> list[Value]:
    return call.result(as_set(list_of(call, with_one_element_type(value))))


COLLECTION_FUNCTIONS: dict[str, Function] = {
    "tolist": _converting(is_mapping=False),
    "tomap": _converting(is_mapping=True),
    "toset": for_each_value(_toset, 1, 1),
    "list": Function(
        lambda call: call.result(any_of(call, [sequence("list", (constant(*it) for it in call.arguments))])), 0, None
    ),
    "concat": Function(_concat, 1, None),
    "flatten": for_each_value(_flatten, 1, 1),
    "compact": for_each_value(_compact, 1, 1),
    "distinct": for_each_value(_distinct, 1, 1),
    "slice": for_each_value(_slice, 3, 3),
    "reverse": for_each_value(_reverse, 1, 1),
    "length": for_each_value(_length, 1, 1),
    "contains": for_each_value(_contains, 2, 2),
}
