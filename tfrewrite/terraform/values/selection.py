"""Takes attributes, indexes and splats from values. From an unknown one, the steps are kept as a reference."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import Key, Reference, keys_of
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.conversion import NotKnownError, as_integer, as_text
from tfrewrite.terraform.values.limits import Lazy
from tfrewrite.terraform.values.model import (
    ERROR,
    UNKNOWN,
    Collection,
    Value,
    Values,
    bounded,
    by_data,
    constant,
    given,
    inside,
    sequence,
)

ANY_ELEMENT, SPLAT = Key(picks=True), Key()


class Assignments(NamedTuple):
    """What a module's uses give one of its variables."""

    values: list[Values]
    needs_default: bool
    is_incomplete: bool


class Reach(NamedTuple):
    """How far an evaluation goes."""

    branches: bool = True
    """Into conditionals, `try` and the like. Without it there is one result."""
    outputs: bool = False
    """Into the outputs of child modules."""
    assignments: "Callable[[Selector, Module, str], Assignments] | None" = None
    """Into variables, `each` and loops. Without it, only what a rewrite can reproduce is passed through."""
    decides: bool = False
    """Leaves out a branch that the files' values do not take."""


class Selector(ABC):
    reach: Reach

    @abstractmethod
    def values(self, expression: Expression) -> list[Value]: ...

    @abstractmethod
    def of_declaration(self, expression: Expression) -> list[Value]:
        """For the value of a local, an output or an argument of a call, which no loop is around."""

    @abstractmethod
    def binding(self, names: Mapping[str, Values]) -> "Selector":
        """For the body of a loop."""

    def take_steps(self, values: list[Value], place: Expression, steps: Sequence[nodes.TraversalStep]) -> list[Value]:
        at = 0
        while at < len(steps):
            end = at + 1
            if steps[at].key is None:
                end = _end_of_splat(place, steps, at)
                values = [each for it in values for each in self._splat(it, place, steps[at + 1 : end])]
            else:
                values = self._take(values, *keys_of(place, steps[at:end]))
            at = end
        return values

    def _take(self, values: list[Value], key: Key) -> list[Value]:
        names = self.values(key.expression) if key.expression and key.constant is None else None
        return bounded([each for it in values for each in self.index(it, key, names)])

    def index(self, value: Value, key: Key, names: list[Value] | None = None) -> list[Value]:
        """`names` are the values of a key that is not constant."""
        if names is None or not isinstance(value.data, Collection):
            return self.select(value, key)
        if not self.reach.assignments and (len(names) > 1 or not names[0].is_known):
            return [_step_from(value, key)]
        found = list[Value]()
        for name in by_data(names):
            computed = key._replace(constant=name.text if name.is_known else None)
            found += given(
                name.choices,
                [Value(value.expression, ERROR)] if name.is_refused_as_text else self.select(value, computed),
            )
        return found

    def select(self, value: Value, key: Key) -> list[Value]:
        data, failed = value.data, Value(value.expression, ERROR, choices=value.choices)
        if data is UNKNOWN:
            return self.into_output(_step_from(value, key))
        if not isinstance(data, Collection):
            return [failed]
        if key.picks:
            return inside(value, data.elements())
        if data.kind == "set" or (key.is_attribute and not data.is_mapping):
            return [failed]
        if key.constant is None:
            return [*inside(value, data.elements()), failed] if self.reach.assignments else [_step_from(value, key)]
        with suppress(NotKnownError):
            name = (as_text if data.is_mapping else as_integer)(Value(value.expression, key.constant))
            if data.is_mapping or data.is_complete or name in data.entries or name == 0 or self.reach.assignments:
                return inside(value, data.get(key._replace(constant=name), value.expression))
        return [_step_from(value, key)]

    def collection_of(self, value: Value, is_mapping: bool = False) -> Collection:
        """Of an unknown value, a collection whose elements are references into it."""
        if isinstance(value.data, Collection):
            return value.data
        if value.data is not UNKNOWN:
            raise NotKnownError
        bare = value._replace(route=(), choices=frozenset())
        if (reference := value.reference) and self.reach.outputs and _is_one_module(reference):
            child = reference.value.module.child(reference.address.name)
            if child is None:
                return Collection("object", {}, lambda key: [_step_from(bare, Key(key.constant or ""))])
            names = [address.name for address in child.addresses("output")]
            return Collection("object", {name: self._selecting(bare, Key(name)) for name in names})
        if is_mapping:
            return Collection("map", {}, lambda key: self.select(bare, key))
        return Collection("list", {}, lambda _: self.select(bare, ANY_ELEMENT))

    def _selecting(self, value: Value, key: Key) -> Values:
        return Lazy(value.expression, lambda _: self.select(value, key))

    def _splat(self, value: Value, place: Expression, steps: Sequence[nodes.TraversalStep]) -> list[Value]:
        data = value.data
        if data is ERROR:
            return [value]
        if data is UNKNOWN and not self.reach.assignments:
            return [_step_from(value, SPLAT, *keys_of(place, steps))]
        if data is UNKNOWN:
            items = self._list_of_unknown(value)
        elif data is None and value.may_be_converted:
            return [Value(place, choices=value.choices)]  # A null list is an error, and a null object an empty list.
        elif isinstance(data, Collection) and not data.is_mapping:
            items = data
        else:
            items = sequence("tuple", [] if data is None else [constant(value._replace(route=()))])
        result = items.map(lambda _, found: self.take_steps(found, place, steps))
        result.kind = "tuple" if items.kind == "tuple" else "list"
        return [value._replace(expression=place, data=result, keys=(), sites=())]

    def _list_of_unknown(self, value: Value) -> Collection:
        """A splat takes what is no list as a list of one, and the files may not show which it is."""
        bare, reference = value._replace(route=(), choices=frozenset()), value.reference
        if reference and reference.declaration and reference.address.kind != "variable" and not reference.keys:
            is_list = reference.instance is None and reference.declaration.value("count") is not None
            if not is_list:
                return Collection("list", {}, lambda _: [bare])
        return Collection("list", {}, lambda _: self.select(bare, ANY_ELEMENT))

    def into_output(self, value: Value) -> list[Value]:
        reference = value.reference if self.reach.outputs else None
        if reference is None or reference.address.kind != "module" or not reference.keys:
            return [value]
        instance, (name, *further) = reference.instance, reference.keys
        # A child stands for all its instances, so a rewrite may follow only one of them into it.
        is_first = instance is None or instance.picks or instance.constant == 0
        output = reference.value.module.output_of(reference.address.name, str(name.constant))
        if output is None or SPLAT in (instance, *further) or not (is_first or self.reach.assignments):
            return [value]
        found = self.of_declaration(output)
        if instance is not None:
            # Terraform converts a key of the wrong type, and then it is not the one that was chosen.
            key_type = str if reference.value.module.has_for_each(reference.address) else int
            chosen = [(reference.declaration, instance.constant)] if type(instance.constant) is key_type else []
            # Another instance in the same expression makes its own choices.
            found = [it._replace(choices=frozenset()) for it in given(frozenset(chosen), found)]
        found = inside(value._replace(route=(*value.route, reference)), found)
        for key in further:
            found = self._take(found, key)
        return found


def _step_from(value: Value, *keys: Key) -> Value:
    return inside(value, [Value(value.expression, UNKNOWN, value.keys + keys, is_cut_off=value.is_cut_off)])[0]


def _is_one_module(reference: Reference) -> bool:
    call = reference.declaration if reference.address.kind == "module" and not reference.keys else None
    return call is not None and (reference.instance is not None or not (call.value("count") or call.value("for_each")))


def _end_of_splat(place: Expression, steps: Sequence[nodes.TraversalStep], at: int) -> int:
    """`[*]` takes in all the steps after it, and `.*` only those up to the next bracket."""
    is_dotted = [place.source.text[step.start] == "." for step in steps]
    return next((end for end in range(at + 1, len(steps)) if is_dotted[at] and not is_dotted[end]), len(steps))
