"""The evaluator's answer, in the terms that the tables ask in: may an input be absent, null, empty or a list?"""

from collections.abc import Collection as Names
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from tfrewrite.aws.eks_module.change_kinds import Condition, Constant
from tfrewrite.terraform.references import Key
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.declared_types import by_its_type
from tfrewrite.terraform.values.every_use import evaluate
from tfrewrite.terraform.values.model import ERROR, UNKNOWN, Collection, Value


@dataclass(frozen=True)
class Possible:
    """What an input may be. An unknown object is taken to have no keys: ask `unread` whether there is one."""

    values: tuple[Value, ...] = ()
    may_be_absent: bool = False
    defaults: "Possible | None" = None
    """Gives the keys that this object lacks, if they are among `inherited`."""
    inherited: Names[str] = ()

    @classmethod
    def of(cls, expression: Expression) -> "Possible":
        return cls(tuple(_in_every_view(expression)))

    @classmethod
    def on_any_branch(cls, expression: Expression) -> "Possible":
        """The collections that it can be, also on a branch that the files' values do not take."""
        return cls(tuple(it for it in evaluate(expression, all_branches=True) if isinstance(it.data, Collection)))

    @classmethod
    def with_any_input(cls, expression: Expression) -> "Possible":
        """If each variable may have any value of its type."""
        return cls(tuple(_typed(evaluate(expression, all_branches=True))))

    @classmethod
    def of_arguments(cls, call: Section) -> "Possible":
        values = {name: value for name in call.names() if (value := call.value(name))}
        arguments = Collection("object", {name: partial(_in_every_view, value) for name, value in values.items()})
        return cls((Value(call.whole, arguments),))

    @classmethod
    def unknown(cls, place: Expression) -> "Possible":
        return cls((Value(place),))

    @classmethod
    def any_of(cls, each: Iterable["Possible"]) -> "Possible":
        return cls(tuple(value for possible in each for value in possible.values))

    def __getitem__(self, key: str) -> "Possible":
        found = [element for value in self.values if value.data is not None for element in _element(value, key)]
        own = tuple(value for value in found if value.data is not ERROR)
        may_be_absent = len(own) < len(found) or not own
        if may_be_absent and self.defaults and key in self.inherited:
            default = self.defaults[key]
            return Possible(own + default.values, default.may_be_absent or self.defaults.may_be_unset)
        return Possible(own, may_be_absent)

    def over(self, defaults: "Possible", inherited: Names[str]) -> "Possible":
        return replace(self, defaults=defaults, inherited=inherited)

    def unlike(self, other: "Possible") -> list[Value]:
        """Its objects that are written elsewhere than the other's, or have other keys."""

        def identity(value: Value) -> object:
            return value.expression.node, frozenset(Possible((value,)).keys)

        known = set(map(identity, other.values))
        objects = (it for it in self.values if isinstance(it.data, Collection) and not it.data.others)
        return [it for it in objects if identity(it) not in known]

    def elements(self) -> Iterator[tuple[str | None, "Possible"]]:
        """Each value that an element may have, with its key if the files settle that."""
        for value in self.values:
            if isinstance(collection := value.data, Collection):
                for key, values in collection.entries.items():
                    yield from ((str(key), Possible((it,))) for it in _typed(values()) if it.data is not ERROR)
                others = collection.others(Key(picks=True)) if collection.others else ()
                yield from ((None, Possible((it,))) for it in _typed(others) if it.data is not ERROR)
            elif value.data is UNKNOWN:
                yield None, Possible((value,))

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(str(key) for each in self._collections for key in each.entries))

    @property
    def unread(self) -> Expression | None:
        """Where it is unknown, or may have keys that the files do not show."""
        is_open = (it for it in self.values if isinstance(it.data, Collection) and it.data.others)
        return next((it.expression for it in (*self._unknown, *is_open)), None)

    @property
    def texts(self) -> set[str]:
        """Its known strings, numbers and bools."""
        return {it.text for it in self.values if it.is_known and it.text is not None and _is_primitive(it)}

    @property
    def is_known(self) -> bool:
        return all(value.is_known for value in self.values)

    @property
    def may_be_null(self) -> bool:
        return any(value.data is None for value in self.values)

    @property
    def may_be_unset(self) -> bool:
        return self.may_be_absent or self.may_be_null

    @property
    def is_unset(self) -> bool:
        return all(value.data is None for value in self.values)

    @property
    def may_be_on(self) -> bool:
        """Whether it may be anything but null, false and empty."""
        return any(not (it.is_blank or it.truth is False or _is_empty(it)) for it in self.values)

    @property
    def may_be_empty(self) -> bool:
        return bool(self._unknown) or any(not it.entries.keys() - it.optional for it in self._collections)

    @property
    def may_be_a_set(self) -> bool:
        return any(it.kind == "set" for it in self._collections)

    def may_be_other_than(self, kind: str) -> bool:
        return bool(self._unknown) or any(it.is_mapping != (kind == "map") for it in self._collections)

    def is_always(self, constant: Constant) -> bool:
        text = constant if isinstance(constant, str) else str(constant).lower()
        return not self.may_be_absent and bool(self.values) and all(it.text == text for it in self.values)

    def meets(self, condition: Condition) -> bool:
        if condition.any_of and not any(self[key].may_be_on for key in condition.any_of):
            return False
        return not any(self[key].is_always(constant) for key, constant in condition.unless)

    @property
    def _collections(self) -> list[Collection]:
        return [value.data for value in self.values if isinstance(value.data, Collection)]

    @property
    def _unknown(self) -> list[Value]:
        return [value for value in self.values if value.data is UNKNOWN]


def _in_every_view(expression: Expression) -> list[Value]:
    """Each Terragrunt unit sees the module by itself, and one edit must suit them all."""
    module, source = expression.module, expression.source
    views = module.workspace.remember(("views", module.directory), lambda: module.workspace.views(module.directory))
    holders = [view for view in views if source in view.sources] if len(views) > 1 else []
    return _typed(value for view in holders or [module] for value in evaluate(expression._replace(module=view)))


def _typed(values: Iterable[Value]) -> list[Value]:
    return [typed for value in values for typed in by_its_type(value)]


def _element(value: Value, key: str) -> list[Value]:
    if isinstance(value.data, Collection) and key in value.data.entries:
        return _typed(value.data.get(Key(key), value.expression))
    return [Value(value.expression, ERROR)]


def _is_primitive(value: Value) -> bool:
    return not isinstance(value.data, Collection)


def _is_empty(value: Value) -> bool:
    return isinstance(value.data, Collection) and not value.data.entries and value.data.others is None
