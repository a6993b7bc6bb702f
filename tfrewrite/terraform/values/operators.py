"""HCL's operators. Arithmetic is known only where it stays within whole numbers."""

import operator
from collections.abc import Callable
from typing import Any

from tfrewrite.terraform.values.conversion import NotKnownError, as_bool, as_integer, as_number, equal, parse_number
from tfrewrite.terraform.values.model import ERROR, UNKNOWN, Data, Value

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
}


def apply_operator(symbol: str, operands: tuple[Value, ...]) -> Data:
    """Raises NotKnownError if the result cannot be told."""
    if symbol in ("&&", "||"):
        decisive = symbol == "||"
        # An error is not skipped: whether it counts depends on Terraform's version.
        outcomes = [as_bool(it) for it in operands if it.data is not UNKNOWN]
        if decisive not in outcomes and len(outcomes) < len(operands):
            raise NotKnownError
        return decisive if decisive in outcomes else not decisive
    if any(it.data is ERROR for it in operands):
        return ERROR
    if len(operands) == 1:
        return (
            not as_bool(operands[0]) if symbol == "!" else parse_number(f"-{as_number(operands[0])}".replace("--", ""))
        )
    if symbol in ("==", "!="):
        return equal(*operands) is (symbol == "==")
    if symbol in _COMPARISONS:
        return _COMPARISONS[symbol](*map(as_number, operands))
    left, right = map(as_integer, operands)
    is_inexact = symbol in "/%" and (right <= 0 or left < 0 or (symbol == "/" and left % right))
    # Terraform prints the product of 0 and a negative number as -0.
    if is_inexact or (symbol == "*" and left * right == 0 and min(left, right) < 0):
        raise NotKnownError
    return parse_number(str(_ARITHMETIC[symbol](left, right)))
