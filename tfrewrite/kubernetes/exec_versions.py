"""The API version that an exec asks for."""

from collections.abc import Iterator

from tfrewrite.hcl import nodes
from tfrewrite.kubernetes.tokens import API_GROUP
from tfrewrite.lint import Expression, Value, evaluate
from tfrewrite.terraform.values.dependencies import text_computed_from


def api_versions(value: Expression) -> Iterator[tuple[Value, str]]:
    for result in evaluate(value, all_branches=True):
        match result.expression.node:
            case nodes.Template(items=[group, nodes.Interpolation(items=[rest])]) if (
                result.expression.at(group).text == API_GROUP
            ):
                yield from (
                    (inner, str(inner.literal)) for inner in evaluate(result.expression.at(rest), all_branches=True)
                )
            case _:
                yield result, str(result.literal).partition(API_GROUP)[2]


def may_hide(value: Value, version: str) -> bool:
    """Whether a value that is not spelt out may be this version."""
    return value.is_cut_off or (not value.is_literal and version in text_computed_from(value.expression))
