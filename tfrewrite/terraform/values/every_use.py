"""What an expression can be, over every use of its module."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.scopes import iterator_of
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import Key
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.assignments import assigned_to
from tfrewrite.terraform.values.conversion import NotKnownError
from tfrewrite.terraform.values.evaluator import evaluator_at, evaluator_for, values_of, without_errors
from tfrewrite.terraform.values.loops import Element, elements_of
from tfrewrite.terraform.values.model import Collection, Value, bounded, constant
from tfrewrite.terraform.values.selection import Assignments, Reach, Selector


def evaluate(expression: Expression, *, all_branches: bool = False) -> list[Value]:
    """The possible values, through locals, variables, callers, outputs, `each`, loops and functions.

    A variable has the values that the files give it, and is unknown if a use gives it none or cannot be read.
    With `all_branches`, it may be anything else too, as the command line can set it, and no branch is left out.
    """
    return values_of(expression, _ANY_INPUT if all_branches else _DECIDED)


def possible_texts(expression: Expression) -> list[str | None]:
    """Each string that it may be, or None for null. UNKNOWN_PART stands for what the files do not settle."""
    return list(dict.fromkeys(value.text for value in evaluate(expression)))


def select(values: Iterable[Value], *keys: str | int) -> list[Value]:
    """What these values have at a path. Those that lack it are left out."""
    found = list(values)
    for key in keys:
        found = without_errors(bounded([it for each in found for it in evaluator_for(_DECIDED).select(each, Key(key))]))
    return found


def elements(value: Value) -> list[Element]:
    """What a loop over this value goes over. An unknown one has one element, which stands for all."""
    try:
        return list(elements_of(evaluator_for(_DECIDED), value))
    except NotKnownError:
        return []


@dataclass(frozen=True, eq=False)
class GeneratedBlock:
    """One of the blocks that a `dynamic` block makes."""

    collection: Hashable
    """Blocks that differ in this are never made together."""
    is_any_number: bool
    """It stands for the elements that the files do not show."""
    _evaluator: Selector

    def evaluate(self, expression: Expression) -> list[Value]:
        return without_errors(self._evaluator.values(expression)) or [Value(expression)]


def generated_by(dynamic: Section) -> Iterator[GeneratedBlock]:
    """In any use, and on any branch of its `for_each`."""
    block, for_each = dynamic.whole, dynamic.value("for_each")
    assert isinstance(block.node, nodes.Block) and for_each
    outer = evaluator_at(block, _DECIDED)
    for at, collection in enumerate(values_of(for_each, _GIVEN_INPUT)):
        for element in elements(collection):
            iterator = Value(block, Collection("object", {"key": element.key, "value": element.value}))
            evaluator = outer.binding({iterator_of(block.node): constant(iterator)})
            yield GeneratedBlock(at, element.position is None, evaluator)


def _assignments(selector: Selector, module: Module, name: str) -> Assignments:
    assigned, block = assigned_to(module, name), module.declaration(Address.of("variable", name))
    values = [partial(selector.of_declaration, it) for it in (*assigned.expressions, *assigned.distant)]
    is_unset = assigned.is_omitted and not (block and block.value("default"))
    # A .tfvars file is read only if its name or a flag says so.
    may_be_omitted = (
        assigned.is_omitted or assigned.is_unread or any(not it.module.sources for it in assigned.expressions)
    )
    is_incomplete = assigned.is_unread or assigned.may_be_overridden or is_unset
    return Assignments([*values], may_be_omitted or not values or not selector.reach.decides, is_incomplete)


def _any_input(selector: Selector, module: Module, name: str) -> Assignments:
    return _assignments(selector, module, name)._replace(is_incomplete=True)


_GIVEN_INPUT = Reach(outputs=True, assignments=_assignments)
_DECIDED = _GIVEN_INPUT._replace(decides=True)
_ANY_INPUT = _GIVEN_INPUT._replace(assignments=_any_input)
