"""Evaluates each kind of expression. Anything that is not understood is unknown."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from tfrewrite.hcl import nodes
from tfrewrite.terraform.references import as_reference
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.attempts import Attempt
from tfrewrite.terraform.values.calls import Call, ForeignScope
from tfrewrite.terraform.values.choosing_functions import CHOOSING_FUNCTIONS
from tfrewrite.terraform.values.collection_functions import COLLECTION_FUNCTIONS
from tfrewrite.terraform.values.conversion import NotKnownError, as_text, may_be_rearranged, parse_number, unified
from tfrewrite.terraform.values.file_functions import FILE_FUNCTIONS
from tfrewrite.terraform.values.limits import Lazy, limited
from tfrewrite.terraform.values.loops import elements_of, for_expression
from tfrewrite.terraform.values.mapping_functions import MAPPING_FUNCTIONS
from tfrewrite.terraform.values.model import (
    CONDITIONAL,
    ERROR,
    UNKNOWN,
    Collection,
    Value,
    Values,
    bounded,
    by_data,
    given,
    normalized,
    sequence,
)
from tfrewrite.terraform.values.names import loops_around, values_named, variables_of
from tfrewrite.terraform.values.operators import apply_operator
from tfrewrite.terraform.values.selection import Reach, Selector
from tfrewrite.terraform.values.string_functions import STRING_FUNCTIONS
from tfrewrite.terraform.values.templates import render, with_unknown_parts

FUNCTIONS = CHOOSING_FUNCTIONS | MAPPING_FUNCTIONS | COLLECTION_FUNCTIONS | STRING_FUNCTIONS | FILE_FUNCTIONS

_HAVE_ONE_RESULT = {"tostring", "sensitive", "nonsensitive", "trimspace", "ephemeralasnull", "tolist", "tomap"}
_CAN_BE_REWRITTEN = {
    *_HAVE_ONE_RESULT,
    *("base64decode", "coalesce", "lookup", "one", "element", "join"),
    *("concat", "coalescelist", "compact", "distinct", "list"),
}
"""A rewrite that finds a value behind one of these can write another value behind the same call."""


def values_of(expression: Expression, reach: Reach) -> list[Value]:
    """The possible values, of which there is at least one. Those that make Terraform fail are left out."""

    def find() -> list[Value]:
        found = without_errors(evaluator_at(expression, reach).values(expression))
        return found if len(found) == 1 or (found and reach.branches) else [Value(expression, sites=(expression,))]

    return expression.module.remember((expression, reach), find)


def evaluator_at(place: Expression, reach: Reach) -> "Evaluator":
    evaluator = evaluator_for(reach)
    for loop in loops_around(place) if reach.assignments else ():
        evaluator = evaluator.binding(variables_of(evaluator, place.at(loop)))
    return evaluator


def without_errors(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if value.data is not ERROR]


@cache
def evaluator_for(reach: Reach) -> "Evaluator":
    return Evaluator(reach, {}, None)


class Evaluator(Selector):
    def __init__(self, reach: Reach, names: Mapping[str, Values], attempt: Attempt | None) -> None:
        self.reach, self._names, self._attempt = reach, names, attempt

    def binding(self, names: Mapping[str, Values]) -> "Evaluator":
        return Evaluator(self.reach, {**self._names, **names}, self._attempt)

    def of_declaration(self, expression: Expression) -> list[Value]:
        evaluator = evaluator_for(self.reach)
        return expression.module.remember((expression, evaluator), lambda: Lazy(expression, evaluator.values))()

    def values(self, expression: Expression) -> list[Value]:
        found = limited(expression, self._dispatch)
        if self._attempt:
            self._attempt.note(expression, found)
        return [Value(it[0], it[1], it[2], (expression, *it.sites), *it[4:]) for it in found]

    def _dispatch(self, place: Expression) -> list[Value]:
        try:
            return bounded(_BY_NODE.get(type(place.node), _unknown)(self, place, place.node))
        except NotKnownError:
            return [Value(place)]

    def _literal(self, place: Expression, node: nodes.Literal) -> list[Value]:
        data = node.value
        if isinstance(data, float):
            return [Value(place, parse_number(place.text))]
        return [Value(place, with_unknown_parts(normalized(data), place) if isinstance(data, str) else data)]

    def _parentheses(self, place: Expression, node: nodes.Parentheses) -> list[Value]:
        while isinstance(inner := node.items[0], nodes.Parentheses):
            node = inner
        return self.values(place.at(inner))

    def _name(self, place: Expression, node: nodes.Name) -> list[Value]:
        if node.name in self._names:
            return self._names[node.name]()
        own = place.module.named(self, node.name, place) if isinstance(place.module, ForeignScope) else None
        return own or [Value(place)]

    def _traversal(self, place: Expression, node: nodes.Traversal) -> list[Value]:
        base, module = node.base, place.module
        is_foreign = isinstance(module, ForeignScope) and isinstance(base, nodes.Name) and base.name != "local"
        if not isinstance(base, nodes.Name) or base.name in self._names or is_foreign:
            return self.take_steps(self.values(place.at(base)), place, node.steps)
        reference = as_reference(place)
        if reference is None:
            return [Value(place)]
        if named := values_named(self, reference):
            values, is_incomplete = named
            reached = [it._replace(route=(reference, *it.route)) for it in values]
            return self.take_steps(reached, place, node.steps[1:]) + [Value(place)] * is_incomplete
        if reference.address.kind != "module" or not self.reach.outputs:
            return [Value(place)]
        # A splat over an output's value is taken once that value is there.
        size = next((at for at, step in enumerate(node.steps) if at > 1 and step.key is None), None)
        head = (
            place
            if size is None
            else place.at(nodes.Traversal(node.start, node.steps[size - 1].end, base, node.steps[:size]))
        )
        found = self.into_output(Value(head))
        return (
            [Value(place)]
            if found == [Value(head)]
            else self.take_steps(found, place, node.steps[size:] if size else ())
        )

    def _tuple(self, place: Expression, node: nodes.Tuple) -> list[Value]:
        return [Value(place, sequence("tuple", (Lazy(place.at(item), self.values) for item in node.items)))]

    def _object(self, place: Expression, node: nodes.Object) -> list[Value]:
        entries: dict[str | int, Values] = {}
        unnamed = list[Values]()
        for entry in node.attributes():
            values = Lazy(place.at(entry.value), self.values)
            if (name := self._key_of(place.at(entry.key), entry.name)) is not None:
                entries[name] = values
            else:
                # Its key may repeat an earlier one, and then it wins.
                entries = {key: _either([earlier, values]) for key, earlier in entries.items()}
                unnamed.append(values)
        others = _either(unnamed)
        return [Value(place, Collection("object", entries, (lambda _: others()) if unnamed else None))]

    def _key_of(self, key: Expression, name: str | None) -> str | None:
        if name is not None and isinstance(key.node, nodes.Name):
            return name
        found = by_data(self.values(key))
        if name == "null":
            return name
        if any(it.is_refused_as_text for it in found):
            raise NotKnownError
        return as_text(found[0]) if len(found) == 1 and found[0].is_known else None

    def _operation(self, place: Expression, node: nodes.Operation) -> list[Value]:
        operands = [self.values(place.at(item)) for item in node.items]
        call = Call(place, node.operator, operands, self, self._render)
        if node.operator in ("&&", "||"):
            call.arguments = [[it._replace(data=None) if it.data is ERROR else it for it in each] for each in operands]
        return self._single(place, call.each(lambda *it: call.result(apply_operator(node.operator, it)), False))

    def _conditional(self, place: Expression, node: nodes.Conditional) -> list[Value]:
        if not self.reach.branches:
            return [Value(place)]
        test, *branches = map(place.at, node.items)
        outcomes = by_data(self.values(test)) if self.reach.decides else [Value(test)]
        is_taken = [any(it.truth in (wanted, None) for it in outcomes) for wanted in (True, False)]
        # An error in a branch that is not taken does not count, but its type does.
        untried = Evaluator(self.reach, self._names, None)
        results = [(self if taken else untried).values(it) for it, taken in zip(branches, is_taken, strict=True)]
        found = [it._replace(expression=place) for it in outcomes if it.data is ERROR]
        for own, other, wanted in zip(results, reversed(results), (True, False), strict=True):
            peers = [it._replace(data=UNKNOWN) if it.data is ERROR else it for it in other]
            typed = [unified(it, peers).passed_by(CONDITIONAL) for it in own]
            for outcome in (it for it in outcomes if it.truth in (wanted, None) and it.data is not ERROR):
                found += given(outcome.choices, typed)
                is_covered = all(is_taken) and any(it.data is UNKNOWN for it in other)
                if not is_covered and any(may_be_rearranged(it, peers) for it in own):
                    found.append(Value(place))
        return found

    def _for(self, place: Expression, node: nodes.For) -> list[Value]:
        if not self.reach.assignments:
            return [Value(place)]
        call = Call(place, "for", [self.values(place.at(node.items[0]))], self, self._render)
        return call.each(lambda source: call.result(for_expression(place, source, self)))

    def _call(self, place: Expression, node: nodes.Call) -> list[Value]:
        name, module = node.function, place.module
        if not self.reach.branches and name not in _HAVE_ONE_RESULT:
            return [Value(place)]
        if name in ("try", "can") and not node.expands:
            return self._try(place, node)
        function = (module.function(name) if isinstance(module, ForeignScope) else None) or FUNCTIONS.get(name)
        if function is None or (name in FILE_FUNCTIONS and not (self.reach.assignments and self.reach.outputs)):
            return [Value(place)]
        arguments = [self.values(place.at(item)) for item in node.items]
        if node.expands:
            (last, *others), arguments = arguments[-1], arguments[:-1]
            spread = [] if others or last.data is UNKNOWN else list(elements_of(self, last))
            if others or not isinstance(last.data, Collection) or not last.data.is_complete or last.data.is_mapping:
                return self._merge_of_any(place, arguments, [last, *others]) if name == "merge" else [Value(place)]
            arguments += [element.value() for element in spread]
        if not function.least <= len(arguments) <= (function.most or len(arguments)) or not all(arguments):
            return [Value(place)]
        found = function.evaluate(Call(place, name, arguments, self, self._render))
        if self.reach.assignments:
            return found
        if name in _CAN_BE_REWRITTEN:
            own = [it for it in found if it.expression is place and it.data is not ERROR]
            return (
                found if len(own) < 2 else [*(it for it in found if it.expression is not place), _one_list(place, own)]
            )
        return self._single(
            place, [Value(place, it.data) if not isinstance(it.data, Collection) else Value(place) for it in found]
        )

    def _merge_of_any(self, place: Expression, first: list[list[Value]], lists: list[Value]) -> list[Value]:
        """`merge(list...)`, where the list has any number of elements."""
        if not self.reach.assignments:
            return [Value(place)]
        elements = [it for each in lists for element in elements_of(self, each) for it in element.value()]
        arguments = [*first, [*elements, Value(place, None)]]
        return FUNCTIONS["merge"].evaluate(Call(place, "merge", arguments, self, self._render))

    def _single(self, place: Expression, found: list[Value]) -> list[Value]:
        """A rewrite takes a computed value as one result, however many its operands have."""
        found = by_data(found)
        return found if self.reach.assignments or len(found) == 1 else [Value(place)]

    def _try(self, place: Expression, node: nodes.Call) -> list[Value]:
        found = list[Value]()
        for item in node.items:
            attempt = Attempt(self.reach.decides)
            values = Evaluator(self.reach, self._names, attempt).values(place.at(item))
            found += without_errors(values)
            if node.function == "can":
                return [Value(place, False if not found else UNKNOWN if attempt.may_fail else True)]
            if not attempt.may_fail:
                return [it.passed_by("try") for it in found]
        return [*(it.passed_by("try") for it in found), Value(place, ERROR)]

    def _template(self, place: Expression, node: nodes.Template) -> list[Value]:
        match node:
            case nodes.Template(heredoc=False, items=[nodes.Interpolation(items=[inner])]):
                return self.values(place.at(inner))
        return self._single(place, render(self, place))

    def _render(self, template: Expression, names: Mapping[str, Values]) -> list[Value]:
        return Evaluator(self.reach, names, self._attempt).values(template)


def _unknown(_: Evaluator, place: Expression, __: nodes.Node) -> list[Value]:
    return [Value(place)]


def _either(alternatives: list[Values]) -> Values:
    return lambda: bounded([value for values in alternatives for value in values()])


def _one_list(place: Expression, results: list[Value]) -> Value:
    """A call is one result to a rewrite, however many lists it may give."""
    lists = [it.data for it in results if isinstance(it.data, Collection)]
    elements = _either([each.elements for each in lists])
    return Value(place, Collection("list", {}, lambda _: elements()) if len(lists) == len(results) else UNKNOWN)


_BY_NODE: dict[type[nodes.Node], Callable[[Evaluator, Expression, Any], list[Value]]] = {
    nodes.Literal: Evaluator._literal,
    nodes.Name: Evaluator._name,
    nodes.Traversal: Evaluator._traversal,
    nodes.Parentheses: Evaluator._parentheses,
    nodes.Tuple: Evaluator._tuple,
    nodes.Object: Evaluator._object,
    nodes.Operation: Evaluator._operation,
    nodes.Conditional: Evaluator._conditional,
    nodes.For: Evaluator._for,
    nodes.Call: Evaluator._call,
    nodes.Template: Evaluator._template,
}
