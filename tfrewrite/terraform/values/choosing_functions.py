"""The functions that return one of their arguments, or one element."""

import re
from contextlib import suppress

from tfrewrite.terraform.references import Key
from tfrewrite.terraform.values.calls import Call, Function
from tfrewrite.terraform.values.collection_arguments import any_of, for_each_value, list_of
from tfrewrite.terraform.values.conversion import (
    NotKnownError,
    as_integer,
    may_be_rearranged,
    unified,
)
from tfrewrite.terraform.values.model import (
    ERROR,
    UNKNOWN,
    UNKNOWN_PART,
    Collection,
    Value,
)
from tfrewrite.terraform.values.selection import ANY_ELEMENT

_NUMERAL = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eEpP][-+]?\d+)?")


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
    parts = [list_of(call, it) for it in lists]
    if any(part.kind == "set" for part in parts):
        raise NotKnownError
    first = next((part for part in parts if part.entries or not part.is_complete), None)
    if first is None:
        return call.result(ERROR)
    return call.result(first if first.entries and call.selector.reach.decides else any_of(call, parts))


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
        if default and isinstance(mapping.data, Collection) and mapping.data.kind == "map":
            # The default must take the elements' type even where it is not used.
            is_accepted = all(_converts_to_type_of(it, element) for it in default[0] for element in elements)
            found += [] if is_accepted else call.result(ERROR)
        if default and (
            not call.selector.reach.decides or any(it.data is ERROR or it.data is UNKNOWN for it in elements)
        ):
            # A map gives the default the type of its elements.
            is_map = not isinstance(mapping.data, Collection) or mapping.data.kind == "map"
            found += [_of_any_type(it) if is_map else it for it in default[0]]
            if is_map and mapping.data is not UNKNOWN and any(map(_may_change_with_its_type, default[0])):
                found += call.result(UNKNOWN)
    return call.passed(found)


def _converts_to_type_of(value: Value, element: Value) -> bool:
    return isinstance(value.data, str | int) and type(element.data) in (str, type(value.data))


def _of_any_type(value: Value) -> Value:
    return unified(value, [Value(value.expression)])._replace(may_be_converted=True)


def _may_change_with_its_type(value: Value) -> bool:
    """The string "01" may become 1, a list a set, and an object may lose attributes."""
    data = value.data
    return bool(data.entries if isinstance(data, Collection) else isinstance(data, str) and _NUMERAL.fullmatch(data))


def _one(call: Call, value: Value) -> list[Value]:
    collection = list_of(call, value)
    if len(collection.entries) > 1:
        return call.result(ERROR)
    null = Value(call.place, None, may_be_converted=True)
    found = call.selector.select(value, ANY_ELEMENT)
    # The element of an unknown list stands for the null too, unless it is a module's known output.
    is_covered = value.data is UNKNOWN and any(it.data is UNKNOWN for it in found)
    return call.passed(found if collection.entries or is_covered else [*found, null])


def _element(call: Call, value: Value, index: Value) -> list[Value]:
    collection = list_of(call, value)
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


_UNCHANGED = Function(lambda call: call.passed(call.arguments[0]), 1, 1)

CHOOSING_FUNCTIONS: dict[str, Function] = {
    "sensitive": _UNCHANGED,
    "nonsensitive": _UNCHANGED,
    "ephemeralasnull": Function(lambda call: call.passed(it._replace(data=UNKNOWN) for it in call.arguments[0]), 1, 1),
    "coalesce": Function(_coalesce, 1, None),
    "coalescelist": for_each_value(_coalescelist, 1, None),
    "lookup": Function(_lookup, 2, 3),
    "one": for_each_value(_one, 1, 1),
    "element": for_each_value(_element, 2, 2),
}
