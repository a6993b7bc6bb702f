"""What the evaluator answers with: a list of possible values, each with where it is written."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from typing import Final, Literal, NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform import module_sources
from tfrewrite.terraform.references import Key, Reference, as_reference
from tfrewrite.terraform.sections import Expression

MAX_ALTERNATIVES = 256
MAX_ELEMENTS = 10_000
MAX_CHARACTERS = 1 << 20

CONDITIONAL, INDEXED_CONDITIONAL = "?", "?[]"
"""In `Value.functions`. A conditional whose result is then indexed is not among the value's sites."""

_UNCONDITIONAL = {"tostring", "sensitive", "nonsensitive", "trimspace", "ephemeralasnull", "tolist", "tomap"}


class NoData(Enum):
    UNKNOWN = auto()
    ERROR = auto()
    """Terraform fails here, which `try` and `can` make use of. The evaluator's callers never get it."""


UNKNOWN: Final[Literal[NoData.UNKNOWN]] = NoData.UNKNOWN
ERROR: Final[Literal[NoData.ERROR]] = NoData.ERROR
UNKNOWN_PART: str = module_sources.UNKNOWN

Choices = frozenset[tuple[Hashable, Hashable]]
"""Pairs such as a variable and one of its assignments. Two values that choose differently never occur together."""
Values = Callable[[], list["Value"]]


@dataclass(eq=False, slots=True)
class Collection:
    """Its elements are evaluated when they are asked for."""

    kind: Literal["tuple", "list", "set", "object", "map"]
    entries: Mapping[str | int, Values]
    """By key, or by position."""
    others: Callable[[Key], list[Value]] | None = None
    """If it may have further elements: what one of those may be."""
    optional: frozenset[str | int] = frozenset()
    """The keys that it may lack."""
    original: Collection | None = None
    """The same collection before its type was changed."""

    @property
    def is_mapping(self) -> bool:
        return self.kind in ("object", "map")

    @property
    def is_complete(self) -> bool:
        return self.others is None and not self.optional

    def get(self, key: Key, place: Expression) -> list[Value]:
        """The element at a constant key, with an ERROR if it may be absent."""
        if key.constant is not None and key.constant in self.entries:
            found = self.entries[key.constant]()
            return [*found, Value(place, ERROR)] if key.constant in self.optional else found
        return [*(self.others(key) if self.others else ()), Value(place, ERROR)]

    def elements(self) -> list[Value]:
        """What any one element may be."""
        found = [value for values in self.entries.values() for value in values()]
        return bounded(found + self.others(Key(picks=True)) if self.others else found)

    def map(self, change: Callable[[str | int | None, list[Value]], list[Value]]) -> Collection:
        def entry(key: str | int, values: Values) -> Values:
            return lambda: change(key, values())

        others = self.others
        entries = {key: entry(key, values) for key, values in self.entries.items()}
        return Collection(self.kind, entries, others and (lambda key: change(None, others(key))), self.optional)


Data = None | bool | int | Decimal | str | Collection | NoData


class Value(NamedTuple):
    """One thing that an expression may evaluate to."""

    expression: Expression
    """Where it is written, or the expression that computes it."""
    data: Data = UNKNOWN
    """In a string, UNKNOWN_PART stands for each part that the files do not settle."""
    keys: tuple[Key, ...] = ()
    """The steps that lead from `expression` to it."""
    sites: tuple[Expression, ...] = ()
    """The expressions that have it as their result, from the outermost in."""
    route: tuple[Reference, ...] = ()
    """The references to locals, variables and outputs that lead to it."""
    functions: frozenset[str] = frozenset()
    """Those that pass it on."""
    choices: Choices = frozenset()
    may_be_converted: bool = False
    """Its type is not certain: Terraform may have made "1" of 1, to suit another branch or element."""
    is_cut_off: bool = False
    """It is unknown because of a cycle or a limit."""

    @property
    def is_known(self) -> bool:
        """A collection counts as known, whatever its elements are."""
        data = self.data
        return UNKNOWN_PART not in data if type(data) is str else type(data) is not NoData

    @property
    def text(self) -> str | None:
        """As a string argument would get it, or None for null. It may be, or hold, an UNKNOWN_PART."""
        data = self.data
        if data is None or isinstance(data, str):
            return data
        if isinstance(data, bool):
            return "true" if data else "false"
        return format(data, "f") if isinstance(data, Decimal) else str(data) if isinstance(data, int) else UNKNOWN_PART

    @property
    def truth(self) -> bool | None:
        """As a bool argument would get it, if that is known."""
        data = self.data
        return data if isinstance(data, bool) else True if data == "true" else False if data == "false" else None

    @property
    def entries(self) -> dict[str | int, list[Value]] | None:
        """The possible values at each key or position. None unless it is a collection whose keys are all known."""
        if not isinstance(self.data, Collection) or not self.data.is_complete:
            return None
        found = {key: values() for key, values in self.data.entries.items()}
        return {key: [it._replace(data=UNKNOWN) if it.data is ERROR else it for it in found[key]] for key in found}

    @property
    def is_refused_as_text(self) -> bool:
        return self.data is None or self.data is ERROR or isinstance(self.data, Collection)

    @property
    def reference(self) -> Reference | None:
        return None if self.is_cut_off else as_reference(self.expression, self.keys)

    @property
    def is_literal(self) -> bool:
        place = self.expression
        return isinstance(place.node, nodes.Literal) and not self.keys and not place.has_terragrunt_part

    @property
    def literal(self) -> str | float | bool | None:
        """As it is written, so that it can be edited there."""
        node = self.expression.node
        return node.value if isinstance(node, nodes.Literal) and self.is_literal else None

    @property
    def is_blank(self) -> bool:
        return self.data is None or self.data == ""

    @property
    def is_conditional(self) -> bool:
        return bool(self.functions - _UNCONDITIONAL - {"base64decode"})

    @property
    def tests(self) -> list[Expression]:
        """The conditions that it lies under."""
        return [site.at(site.node.items[0]) for site in self.sites if isinstance(site.node, nodes.Conditional)]

    def passed_by(self, function: str) -> Value:
        return self._replace(functions=self.functions | {function})


def normalized(text: str) -> str:
    """As Terraform keeps every string, so that the two ways to spell an accented letter are equal."""
    return unicodedata.normalize("NFC", text)


def cut_off(expression: Expression) -> Value:
    return Value(expression, is_cut_off=True)


def together(first: Choices, second: Choices) -> Choices | None:
    """None if they contradict each other."""
    if not first or not second:
        return first or second
    both = first | second
    return both if len({subject for subject, _ in both}) == len(both) else None


def given(choices: Choices, values: Iterable[Value]) -> list[Value]:
    """The values that can occur with these choices."""
    if not choices:
        return list(values)
    pairs = ((value, together(choices, value.choices)) for value in values)
    return [value._replace(choices=both) for value, both in pairs if both is not None]


def inside(container: Value, elements: Iterable[Value]) -> list[Value]:
    """Elements, as they are reached through their collection."""
    functions = frozenset(INDEXED_CONDITIONAL if it == CONDITIONAL else it for it in container.functions)
    return [
        it._replace(route=container.route + it.route, functions=it.functions | functions)
        for it in given(container.choices, elements)
    ]


def bounded(values: list[Value]) -> list[Value]:
    """Each value once, or 60 conditionals in a row could give 2**60."""
    if len(values) < 2:
        return values
    found: dict[tuple[object, ...], Value] = {}
    for value in values:
        data = value.data.original or value.data if isinstance(value.data, Collection) else value.data
        key = value.expression, value.keys, type(data), data, value.is_cut_off
        if first := found.get(key):
            converted = first.may_be_converted or value.may_be_converted
            value = first._replace(choices=first.choices & value.choices, may_be_converted=converted)
        elif len(found) == MAX_ALTERNATIVES:
            return [*found.values(), cut_off(value.expression)]
        found[key] = value
    return list(found.values())


def combinations(operands: Sequence[list[Value]]) -> list[tuple[tuple[Value, ...], Choices]] | None:
    """Each way to take one value of every operand. None if there are too many."""
    found: list[tuple[tuple[Value, ...], Choices]] = [((), frozenset())]
    for values in operands:
        extended = []
        for taken, choices in found:
            pairs = ((value, together(choices, value.choices)) for value in values)
            extended += [((*taken, value), both) for value, both in pairs if both is not None]
            if len(extended) > MAX_ALTERNATIVES:
                return None
        found = extended
    return found


def by_data(values: list[Value]) -> list[Value]:
    """One value for each different data, for when it does not matter where they are written."""
    if len(values) < 2:
        return values
    place = values[0].expression
    return bounded([Value(place, it.data, choices=it.choices, may_be_converted=it.may_be_converted) for it in values])


def sequence(kind: Literal["tuple", "list", "set"], elements: Iterable[Values]) -> Collection:
    return Collection(kind, dict(enumerate(elements)))


def constant(*values: Value) -> Values:
    return lambda: list(values)
