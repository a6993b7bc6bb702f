"""Terraform's type conversions: to what an operator or a function takes, to a variable's type, and to a common type."""

import re
from collections.abc import Callable
from decimal import Decimal

from tfrewrite.hcl import nodes
from tfrewrite.terraform.references import Key
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.limits import Lazy
from tfrewrite.terraform.values.model import (
    ERROR,
    UNKNOWN,
    UNKNOWN_PART,
    Collection,
    Value,
    Values,
    by_data,
    constant,
    sequence,
)

_NUMBER = re.compile(r"-?[0-9]{1,18}(?:\.[0-9]{1,9})?")
_NEGATIVE_ZERO = re.compile(r"-[0.]+")


class NotKnownError(Exception):
    """The result cannot be told. That includes arguments which Terraform may refuse."""


def parse_number(text: str) -> int | Decimal:
    """Only numbers that Terraform's binary floats print back as they are written."""
    if not _NUMBER.fullmatch(text) or _NEGATIVE_ZERO.fullmatch(text):
        raise NotKnownError
    return Decimal(text).normalize() if "." in text and text.rstrip("0")[-1] != "." else int(text.partition(".")[0])


def as_text(value: Value) -> str:
    if not value.is_known or isinstance(value.data, Collection) or value.text is None:
        raise NotKnownError
    return value.text


def as_number(value: Value) -> int | Decimal:
    return parse_number(as_text(value))


def as_integer(value: Value) -> int:
    if not isinstance(number := as_number(value), int):
        raise NotKnownError
    return number


def as_bool(value: Value) -> bool:
    if value.truth is None:
        raise NotKnownError
    return value.truth


def only(values: Values) -> Value:
    """The one value that an element has."""
    found = values()
    if len(by_data(found)) != 1:
        raise NotKnownError
    return found[0]._replace(may_be_converted=any(it.may_be_converted for it in found))


def equal(left: Value, right: Value) -> bool:
    one, other = left.data, right.data
    if one is UNKNOWN or other is UNKNOWN or one is ERROR or other is ERROR:
        raise NotKnownError
    if one is None or other is None:
        return one is other
    if isinstance(one, Collection) and isinstance(other, Collection):
        # Equal elements are not enough: a list never equals a tuple.
        if one.is_complete and other.is_complete and len(one.entries) != len(other.entries):
            return False
        raise NotKnownError
    if isinstance(one, Collection) or isinstance(other, Collection):
        return False
    if not left.is_known or not right.is_known:
        if "" in (one, other) and f"{one}{other}".strip(UNKNOWN_PART):
            return False
        raise NotKnownError
    if left.text == right.text and (left.may_be_converted or right.may_be_converted):
        raise NotKnownError
    return left.text == right.text and type(one) is type(other)


def unified(value: Value, peers: list[Value]) -> Value:
    """A value that is given one type together with others, as the results of a conditional or a list's elements are."""
    data = value.data
    peers = [it for it in peers if it.data is not ERROR and (it.data is not None or it.may_be_converted)]
    if not peers or data is UNKNOWN or data is ERROR:
        return value
    types = {_type_of(it) for it in peers}
    if data is None:
        return value._replace(may_be_converted=True)
    if isinstance(data, Collection):
        own = "mapping" if data.is_mapping else "sequence"
        is_known = types <= {own, "any"} or (own == "sequence" and types <= {own, "set", "any"} and _is_a_set(value))
        result = _unified_elements(value, data, peers)
        result.original = data.original or data
        return value._replace(data=result if is_known else UNKNOWN)
    if types & {"mapping", "sequence", "set"} or (
        {"bool", "number"} <= {*types, _type_of(value)} and "string" not in types
    ):
        return value._replace(data=UNKNOWN)
    is_same = isinstance(data, str) or types == {_type_of(value)}
    return value if is_same else value._replace(may_be_converted=True)


def may_be_rearranged(value: Value, peers: list[Value]) -> bool:
    """Whether a type in common with its peers may change its order or its keys: to a set, or from one."""
    data, types = value.data, {_type_of(it) for it in peers if it.data is not None or it.may_be_converted}
    if not isinstance(data, Collection) or not data.entries:
        return False
    if data.kind != "set":
        return (data.original or data).kind == "tuple" and "any" in types
    kinds = {it.data.kind for it in peers if isinstance(it.data, Collection)}
    return "any" in types or "list" in kinds or any(not isinstance(it.data, str) for it in data.elements())


def _all_unified(values: list[Value], peers: list[Value]) -> list[Value]:
    rearranged = [it._replace(data=UNKNOWN) for it in values if may_be_rearranged(it, peers)]
    return [unified(it, peers) for it in values] + rearranged


def _is_a_set(value: Value) -> bool:
    """Or has no order to lose by becoming one."""
    data = value.data
    return isinstance(data, Collection) and (data.kind == "set" or not data.entries)


def _type_of(value: Value) -> str:
    data = value.data
    if isinstance(data, Collection):
        return "mapping" if data.is_mapping else "set" if data.kind == "set" else "sequence"
    if value.may_be_converted or data is None or data is UNKNOWN:
        return "any"
    return "string" if isinstance(data, str) else "bool" if isinstance(data, bool) else "number"


def _unified_elements(value: Value, own: Collection, peers: list[Value]) -> Collection:
    known = [it.data for it in peers if isinstance(it.data, Collection)]
    # What has no elements to show may still have a type for them.
    is_typed = len(known) < len(peers) or any(not it.entries and it.kind not in ("tuple", "object") for it in known)
    hidden = [Value(value.expression)] if is_typed else []
    is_alike = all(it.kind == own.kind and it.is_complete and it.entries.keys() == own.entries.keys() for it in known)
    if is_alike and own.kind in ("tuple", "object") and own.is_complete and not is_typed:
        return own.map(lambda key, found: _all_unified(found, _at(key, known)))
    everything = Lazy(value.expression, lambda _: by_data([it for each in (own, *known) for it in each.elements()]))
    result = own.map(lambda _, found: _all_unified(found, everything() + hidden))
    result.kind = "map" if own.is_mapping else "set" if own.kind == "set" else "list"
    return result


def _at(key: str | int | None, collections: list[Collection]) -> list[Value]:
    return [it for each in collections if key is not None for it in each.entries[key]()]


def with_one_element_type(value: Value) -> Value:
    """As `tolist`, `tomap` and the type `list(any)` leave a collection."""
    if not isinstance(own := value.data, Collection):
        return value
    empty = Collection("object" if own.is_mapping else "tuple", {}, optional=frozenset([""]))
    return value._replace(data=_unified_elements(value, own, [value._replace(data=empty)]))


def as_set(collection: Collection) -> Collection:
    """Terraform sorts strings and numbers. For anything else the order and the size are left unknown."""
    try:
        members = [only(values) for values in collection.entries.values()]
        is_text = all(isinstance(it.data, str) for it in members)
        if not collection.is_complete or any(it.may_be_converted for it in members):
            raise NotKnownError
        if not is_text and not all(type(it.data) is int for it in members):
            raise NotKnownError
        by_order = {as_text(it) if is_text else as_integer(it): it for it in reversed(members)}
    except NotKnownError:
        return Collection("set", {}, lambda _: collection.elements())
    return sequence("set", (constant(by_order[key]) for key in sorted(by_order)))


def converted(value: Value, type_: Expression, evaluate: Callable[[Expression], list[Value]]) -> Value:
    """To a variable's type. `evaluate` is for the defaults of optional attributes."""
    node, data = type_.node, value.data
    name = node.function if isinstance(node, nodes.Call) else type_.text.strip('"')
    if name == "any" or data is UNKNOWN or data is ERROR:
        return value
    if data is None:
        return value._replace(may_be_converted=True)
    if not isinstance(data, Collection):
        try:
            typed = _PRIMITIVES[name](value) if name in _PRIMITIVES else UNKNOWN
        except NotKnownError:
            typed = UNKNOWN
        return value._replace(data=typed, may_be_converted=False)
    if name not in (("map", "object") if data.is_mapping else ("list", "set", "tuple")):
        return value._replace(data=UNKNOWN)
    inner = type_.at(node.items[0]) if isinstance(node, nodes.Call) and node.items else None
    if inner and name == "object":
        return value._replace(data=_as_object(value, data, inner, evaluate))
    if inner:
        parts: dict[object, Expression] = (
            dict(enumerate(map(inner.at, inner.node.children()))) if name == "tuple" else {}
        )
        data = data.map(lambda at, found: [converted(it, parts.get(at, inner), evaluate) for it in found])
    if name != "tuple" and (inner is None or re.search(r"\bany\b", inner.text)):
        data = with_one_element_type(value._replace(data=data)).data
        assert isinstance(data, Collection)
    data.kind = "map" if name == "map" else "tuple" if name == "tuple" else "list"
    return value._replace(data=as_set(data) if name == "set" else data)


_PRIMITIVES: dict[str, Callable[[Value], str | bool | int | Decimal | None]] = {
    "string": lambda value: value.text,
    "number": as_number,
    "bool": as_bool,
}


def _as_object(
    value: Value, own: Collection, attributes: Expression, evaluate: Callable[[Expression], list[Value]]
) -> Collection:
    """It has exactly the declared attributes. One that is optional, and absent or null, gets its default."""

    def attribute(entry: nodes.Attribute) -> Values:
        def compute(type_: Expression) -> list[Value]:
            name, node = str(entry.name), type_.node
            found = own.get(Key(name), value.expression)
            if isinstance(node, nodes.Call) and node.function == "optional" and node.items:
                is_unset = [it.data is None or it.data is ERROR for it in found]
                default = evaluate(type_.at(node.items[1])) if node.items[1:] else [Value(type_, None)]
                may_be_unset = any(is_unset) or (node.items[1:] and any(it.data is UNKNOWN for it in found))
                found = [it for it, unset in zip(found, is_unset, strict=True) if not unset]
                found, type_ = found + default if may_be_unset else found, type_.at(node.items[0])
            return [converted(it, type_, evaluate) for it in found if it.data is not ERROR] or [Value(type_)]

        return Lazy(attributes.at(entry.value), compute)

    declared = attributes.node.attributes() if isinstance(attributes.node, nodes.Object) else []
    return Collection("object", {str(entry.name): attribute(entry) for entry in declared})
