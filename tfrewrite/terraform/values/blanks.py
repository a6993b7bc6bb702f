"""Whether a value may be null or empty."""

import re

from tfrewrite.hcl import nodes
from tfrewrite.terraform.files import TESTS
from tfrewrite.terraform.references import Reference
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.assignments import assigned_to
from tfrewrite.terraform.values.dependencies import computed_from, text_computed_from
from tfrewrite.terraform.values.every_use import evaluate
from tfrewrite.terraform.values.following import follow
from tfrewrite.terraform.values.model import UNKNOWN_PART, Collection, Value

_BLANK = re.compile(r'\bnull\b|""')
_ADMITS_A_BLANK = re.compile(rf"==\s*(?:{_BLANK.pattern})")


def may_be_blank(expression: Expression) -> bool:
    """Whether the files show a way for this to be null or empty."""
    return any(map(shows_blank, _not_coalesced(expression)))


def may_be_blank_when_copied(expression: Expression) -> bool:
    """As `may_be_blank`, and also if something that could make it so cannot be read. A guard costs little."""
    return any(shows_blank(value) or _may_hide_a_blank(value) for value in _not_coalesced(expression))


def may_be_null(expression: Expression) -> bool:
    return any("one" in value.functions or value.data is None for value in evaluate(expression, all_branches=True))


def is_never_blank(expression: Expression) -> bool:
    """Whether this is provably a string that is not empty."""
    return all(map(_has_text, follow(expression)))


def _not_coalesced(expression: Expression) -> list[Value]:
    return [value for value in evaluate(expression, all_branches=True) if "coalesce" not in value.functions]


def _has_text(value: Value) -> bool:
    return isinstance(value.data, str) and bool(value.data.strip(UNKNOWN_PART))


def shows_blank(value: Value) -> bool:
    if value.is_blank or value.is_cut_off or value.functions & {"one", "join"}:
        return True
    if reference := value.reference:
        declaration = reference.declaration if reference.address.kind == "variable" and reference.keys else None
        type_ = declaration.value("type") if declaration else None
        return type_ is not None and "optional" in type_.text
    if _has_text(value) or (value.is_known and not isinstance(value.data, Collection)):
        return False
    # A function that is not understood may give any part of what it is made from.
    return any(map(_holds_a_blank, computed_from(value.expression, into_modules=True)))


def _may_hide_a_blank(value: Value) -> bool:
    place, reference = value.expression, value.reference
    if any(map(_may_be_given_a_blank, [*value.route, *filter(None, [reference])])):
        return True
    if _has_text(value):
        return False
    if place.source.name.endswith(".hcl") and not place.source.name.endswith(TESTS):
        return True
    if reference:
        return reference.address.kind == "module"
    # Steps are left when it is a part of something that could not be computed.
    return bool(value.keys) or (place.has_terragrunt_part and bool(_BLANK.search(text_computed_from(place))))


def _may_be_given_a_blank(variable: Reference) -> bool:
    if variable.address.kind != "variable" or variable.value.module.call:
        return False
    rules = variable.declaration.blocks("validation") if variable.declaration else []
    conditions = filter(None, (rule.value("condition") for rule in rules))
    is_admitted = any(_ADMITS_A_BLANK.search(condition.text) for condition in conditions)
    return is_admitted or assigned_to(variable.value.module, variable.address.name).is_unread


def _holds_a_blank(value: Expression) -> bool:
    """The arguments of a function are not its results: `replace(name, "-", "")` shows nothing."""
    results = [value.node]
    for node in value.node.walk():
        results += (
            node.items if isinstance(node, nodes.Tuple) else [node.value] if isinstance(node, nodes.Attribute) else []
        )
        results += node.items[1:] if isinstance(node, nodes.Conditional) else []
    return any(isinstance(node, nodes.Literal) and node.value in (None, "") for node in results)
