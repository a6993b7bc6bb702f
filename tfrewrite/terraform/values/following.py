"""What an expression can be within its own module, for a rule that is going to rewrite it.

A variable stays a reference, no branch is left out, and only the functions that a rewrite can reproduce are passed.
"""

from collections.abc import Iterable

from tfrewrite.terraform.references import Key
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.evaluator import evaluator_for, values_of, without_errors
from tfrewrite.terraform.values.model import UNKNOWN_PART, Value
from tfrewrite.terraform.values.paths import FOLDER
from tfrewrite.terraform.values.selection import Assignments, Reach

WITHOUT_USES = Reach(assignments=lambda *_: Assignments([], needs_default=False, is_incomplete=True), decides=True)
"""For what is needed to find a module's uses. Each variable is unknown."""


def follow(expression: Expression, *, into_modules: bool = False, keys: Iterable[Key] = ()) -> list[Value]:
    """Through parentheses, "${...}", locals, indexes, conditionals, `try`, `one` and the like; then along `keys`."""
    reach = Reach(outputs=into_modules)
    found = values_of(expression, reach)
    for key in keys:
        found = without_errors(each for value in found for each in evaluator_for(reach).select(value, key))
    return found or [Value(expression)]


def resolve(expression: Expression, *, into_modules: bool = False) -> Value:
    """Only as far as there is one possible result."""
    return values_of(expression, Reach(branches=False, outputs=into_modules))[0]


def follow_on(start: Value, target: Expression, keys: Iterable[Key] = ()) -> list[Value]:
    """Goes on from a reference to the expression that it stands for."""
    route = (*start.route, *filter(None, [start.reference]))
    return [
        it._replace(sites=start.sites + it.sites, route=route + it.route, functions=start.functions | it.functions)
        for it in follow(target, keys=keys)
    ]


def possible_sources(expression: Expression) -> list[str]:
    """The strings that a module's `source` can be. Its uses are not known yet, so a variable can be anything."""
    texts = (value.text or UNKNOWN_PART for value in values_of(expression, WITHOUT_USES))
    return list(dict.fromkeys(text.replace(FOLDER + expression.module.directory, ".") for text in texts))


def non_blank(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if not value.is_blank]


def is_set(expression: Expression | None) -> bool:
    """Providers take `null` and "" as absent."""
    return expression is not None and bool(non_blank(follow(expression)))


def text_of(expression: Expression | None) -> str | None:
    """The string that an expression is, whatever the module's variables are."""
    value = resolve(expression) if expression else None
    return value.data if value and isinstance(value.data, str) and value.is_known else None
