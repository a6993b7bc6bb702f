"""The conditions that a value lies under, and whether they do no more than guard against a blank."""

from itertools import pairwise
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.equality import same_value
from tfrewrite.terraform.values.following import follow, non_blank, resolve
from tfrewrite.terraform.values.model import Value

_MAX_DEPTH = 8
_WHEN_FILLED = {"==": False, "!=": True}
_WHEN_COUNTED = {**_WHEN_FILLED, ">": True}


class Condition(NamedTuple):
    test: Expression
    outcome: bool | None = None
    """What the test must give. None if it is no test, but something like `try` that chooses in its own way."""

    def holds_given(self, value: Expression) -> bool:
        """Whether it provably holds whenever this value is neither null nor empty."""
        return self.outcome is not None and _outcome(self.test, value, 0) is self.outcome


def branches_taken(result: Value) -> list[Condition]:
    return [
        Condition(outer.at(outer.node.items[0]), inner.node is outer.node.items[1])
        for outer, inner in pairwise(result.sites)
        if isinstance(outer.node, nodes.Conditional)
    ]


def conditions_of(result: Value, start: Expression) -> list[Condition]:
    """For a value that is only one of the results of `start`."""
    found = branches_taken(result)
    is_all = found and not result._replace(functions=result.functions - {"?"}).is_conditional
    return found if is_all else [*found, Condition(start)]


def _outcome(test: Expression, filled: Expression, depth: int) -> bool | None:
    result = resolve(test)
    node = result.expression.node
    if result.keys or depth > _MAX_DEPTH or not isinstance(node, nodes.Operation):
        return None
    operands = [result.expression.at(item) for item in node.items]
    if node.operator not in ("!", "&&", "||"):
        return _comparison(node.operator, operands, filled)
    outcomes = [_outcome(operand, filled, depth + 1) for operand in operands]
    if node.operator == "!":
        return None if outcomes[0] is None else not outcomes[0]
    decisive = node.operator == "||"
    return decisive if decisive in outcomes else None if None in outcomes else not decisive


def _comparison(operator: str, operands: list[Expression], filled: Expression) -> bool | None:
    for one, other in (operands, operands[::-1]) if operator in _WHEN_FILLED else ():
        if resolve(other).is_blank and _is(one, filled):
            return _WHEN_FILLED[operator]
    match [resolve(operand).expression.node for operand in operands]:
        case [nodes.Call(function="length", items=[counted]), nodes.Literal(value=0.0)]:
            return _WHEN_COUNTED.get(operator) if _is(resolve(operands[0]).expression.at(counted), filled) else None
    return None


def _is(operand: Expression, filled: Expression) -> bool:
    """The value itself, perhaps in a `try` that falls back on a blank."""
    results = non_blank(follow(operand))
    is_tried = len(results) == 1 and results[0].functions == {"try"} and not results[0].keys
    return same_value(operand, filled) or (is_tried and same_value(results[0].expression, filled))
