"""One call of a function, as the function's implementation sees it."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.conversion import NotKnownError
from tfrewrite.terraform.values.model import (
    ERROR,
    MAX_CHARACTERS,
    MAX_ELEMENTS,
    Collection,
    Data,
    Value,
    Values,
    by_data,
    combinations,
    constant,
    cut_off,
    given,
    normalized,
    sequence,
)
from tfrewrite.terraform.values.selection import Selector

Plain = Data | list["Plain"] | dict[str, "Plain"]


@dataclass(slots=True)
class Call:
    place: Expression
    name: str
    arguments: list[list[Value]]
    """The possible values of each."""
    selector: Selector
    render: Callable[[Expression, Mapping[str, Values]], list[Value]]
    """Evaluates a template that has only these names."""

    def result(self, data: Plain) -> list[Value]:
        return [computed(self.place, data)]

    def passed(self, values: Iterable[Value]) -> list[Value]:
        return [value.passed_by(self.name) for value in values]

    def each(self, compute: Callable[..., list[Value]], needs_places: bool = True) -> list[Value]:
        """Calls `compute` with each combination of the arguments' values."""
        ways = combinations(self.arguments if needs_places else list(map(by_data, self.arguments)))
        if ways is None:
            return [cut_off(self.place)]
        found = list[Value]()
        for arguments, choices in ways:
            try:
                is_failed = any(it.data is ERROR for it in arguments)
                found += given(choices, self.result(ERROR) if is_failed else compute(*arguments))
            except NotKnownError:
                found.append(Value(self.place, choices=choices))
        return found


@dataclass(frozen=True, slots=True)
class Function:
    evaluate: Callable[[Call], list[Value]]
    least: int
    most: int | None
    """How many arguments it takes."""


class ForeignScope(Module):
    """An HCL file of another program, which has names and functions of its own."""

    @abstractmethod
    def named(self, selector: Selector, name: str, place: Expression) -> list[Value] | None: ...

    @abstractmethod
    def function(self, name: str) -> Function | None: ...


def computed(place: Expression, data: Plain) -> Value:
    """A Python list becomes a list, and a dict an object."""
    size = len(data.entries) if isinstance(data, Collection) else len(data) if isinstance(data, list | dict) else 0
    if size > MAX_ELEMENTS or (isinstance(data, str) and len(data) > MAX_CHARACTERS):
        return cut_off(place)
    if isinstance(data, list):
        return Value(place, sequence("list", (constant(computed(place, it)) for it in data)))
    if isinstance(data, dict):
        return Value(place, Collection("object", {key: constant(computed(place, data[key])) for key in data}))
    return Value(place, normalized(data) if isinstance(data, str) else data)
