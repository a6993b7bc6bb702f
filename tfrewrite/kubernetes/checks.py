"""Builds a rule's check from a function that looks at one connection."""

from collections.abc import Callable, Iterator

from tfrewrite.kubernetes.connections import Connection, connections_in, providers_in
from tfrewrite.kubernetes.provider_kinds import KINDS
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.fix import Fix
from tfrewrite.lint.reasons import UNFOLLOWABLE
from tfrewrite.lint.rule import Context, Trigger
from tfrewrite.lint.text_search import shows_fault, suspicion
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.dependencies import text_computed_from
from tfrewrite.terraform.values.following import follow

PROVIDERS = tuple(Trigger("provider", kind.source) for kind in KINDS)

UNAUTHORIZED = r"(?<!401 )(?<!401: )\bUnauthorized\b"
"""As Kubernetes says it; registries and other servers give the status code too."""


def each_connection(inspect: Callable[[Connection], Finding | None]) -> Callable[[Context], Iterator[Finding]]:
    def check(context: Context) -> Iterator[Finding]:
        yield from filter(None, map(inspect, connections_in(context.module)))
        yield from _in_computed_sections(context, with_execs=False)

    return check


def each_exec(inspect: Callable[[Connection], Finding | None]) -> Callable[[Context], Iterator[Finding]]:
    def check(context: Context) -> Iterator[Finding]:
        for connection in connections_in(context.module):
            yield from filter(None, map(inspect, connection.for_each_exec()))
        yield from _in_computed_sections(context, with_execs=True)

    return check


def finding_on(connection: Connection, place: Expression, message: str, remedy: str, fix: Fix) -> Finding:
    return Finding(connection.provider.block, place, message, remedy, fix, connection.position)


def _in_computed_sections(context: Context, with_execs: bool) -> Iterator[Finding]:
    """Credentials or an exec that are no plain block or object can only be searched as text."""
    yield from _in_provider_for_each(context)
    parts = [(provider.block, provider.credentials) for provider in providers_in(context.module)]
    if with_execs:
        parts += [(connection.provider.block, connection.exec_parts) for connection in connections_in(context.module)]
    for block, part in parts:
        # A dynamic block may take its settings from what it iterates over.
        if value := part.unreadable or part.for_each:
            # A token may be named in the block and come from the value.
            names = "".join(f"{name} =\n" for section in part.sections for name in section.names())
            if shows_fault(context.rule, names + text_computed_from(value)):
                place = value if block.whole.holds(value) else block.whole
                yield suspicion(context.rule, block, place, UNFOLLOWABLE.at("it is not a plain object"))


def _in_provider_for_each(context: Context) -> Iterator[Finding]:
    """An OpenTofu provider may take its settings from what it iterates over."""
    for connection in connections_in(context.module):
        block, section = connection.provider.block, connection.section
        if for_each := block.value("for_each"):
            given = [name for name in section.names() if (value := section.value(name)) and _is_from_each(value)]
            if shows_fault(context.rule, "".join(f"{name} =\n" for name in given) + text_computed_from(for_each)):
                yield suspicion(context.rule, block, for_each, UNFOLLOWABLE.at("it comes from `for_each`"))


def _is_from_each(value: Expression) -> bool:
    return any(result.reference and result.reference.address.kind == "each" for result in follow(value))
