"""Chooses a `--cluster-name` that keeps everything a provider waits for."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from tfrewrite.aws.arguments import Option, arguments_of
from tfrewrite.aws.cluster_attributes import name_outputs_of
from tfrewrite.aws.cluster_names import (
    AUTH,
    attribute_under_guard,
    is_cluster_data_source,
    portable_name,
    same_cluster,
    unguarded,
)
from tfrewrite.aws.reasons import DEPENDENCY_CYCLE
from tfrewrite.aws.waits import lost_waits, waits_for_its_provider, would_close_a_cycle
from tfrewrite.kubernetes.connections import HOST, Connection
from tfrewrite.kubernetes.reasons import LOST_WAIT
from tfrewrite.kubernetes.tokens import Token
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.provider_users import is_counted
from tfrewrite.terraform.references import addresses_in, expression, reached_from
from tfrewrite.terraform.sections import Change, Expression, changes
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.every_use import possible_texts
from tfrewrite.terraform.values.following import follow, non_blank, text_of
from tfrewrite.terraform.values.model import Value

KEEPS_A_WAIT = "Naming the cluster this way makes the provider wait until the cluster is ready."


class ClusterName(NamedTuple):
    code: str
    is_for_a_wait: bool = False
    """A plainer one would name the same cluster."""
    risks: Sequence[Risk] = ()


def name_for_new_exec(connection: Connection, token: Token, source: Value, flags: Sequence[str]) -> ClusterName | None:
    """`source` reads the data source that is being dropped, and `flags` are the other words that exec will have."""
    target, block = token.value.source, source.reference.declaration if source.reference else None
    plain = portable_name(block, target) if block and block.labels[0] == AUTH else None
    if block is None or plain is None:
        code = attribute_under_guard(source, "name", target)
        return ClusterName(code) if code else None
    # A copy of the name keeps every wait, if the name is all that the token rests on.
    is_bare = block.names() == ["name"] and len(addresses_in(token.value)) == 1 and not source.route
    if is_bare and not waits_for_its_provider(block):
        return ClusterName(plain)
    is_same = partial(same_cluster, block.value("name"))
    waiting = name_that_waits(connection, [source], [token.value], flags, is_same, target)
    return ClusterName(waiting, waiting != plain) if waiting else ClusterName(plain, risks=[LOST_WAIT.at()])


def name_from_child(connection: Connection, token: Token, names: Sequence[str], flags: Sequence[str]) -> ClusterName:
    block = connection.provider.block
    usable = [name for name in names if not would_close_a_cycle(block, name, token.value.source)]
    if not usable:
        return ClusterName(names[0], risks=[DEPENDENCY_CYCLE.at(names[0])])
    for name in usable:
        if not lost_waits(block, [token.value], [*flags, name]):
            return ClusterName(name, name != usable[0])
    lost = lost_waits(block, [token.value], [*flags, usable[0]])
    return ClusterName(usable[0], risks=[LOST_WAIT.at(f"it would no longer wait for {', '.join(lost)}")])


def data_source_of_host(connection: Connection) -> Value | None:
    """The cluster data source that the host is read from."""
    host = connection.section.value(HOST)
    results = non_blank(follow(host)) if host else []
    reference = results[0].reference if len(results) == 1 else None
    return results[0] if reference and is_cluster_data_source(reference.address) else None


def names_cluster(option: Option, name: Expression | None) -> bool:
    """Whether an existing `--cluster-name` provably is this name."""
    return same_cluster(option.value, name) or (option.text is not None and option.text == _unguarded_text(name))


def name_that_waits(
    connection: Connection,
    sources: Sequence[Value],
    removed: Sequence[Expression],
    added: Sequence[str],
    is_same: Callable[[Expression], bool],
    target: Source,
) -> str | None:
    """The first spelling of the cluster's name with which the provider loses no wait.

    `sources` read the data sources that are being dropped. The first one's own spellings are taken on
    trust; any other must satisfy `is_same`.
    """
    for code, is_own in _candidates(connection, sources, target):
        value = None if is_own else expression(connection.module, code, target)
        if (is_own or (value and is_same(value))) and not lost_waits(
            connection.provider.block, removed, [*added, code]
        ):
            return code
    return None


def keep_waits_in_exec(
    connection: Connection,
    sources: Sequence[Value],
    removed: Sequence[Expression],
    added: Sequence[str],
    must_replace: bool,
) -> list[Change] | Risk:
    """Keep the waits by changing the `--cluster-name` of the exec that is there, if they need it."""
    lost = lost_waits(connection.provider.block, removed, added)
    if not lost and not must_replace:
        return []
    existing = connection.exec
    options = arguments_of(existing).options("--cluster-name") if existing and arguments_of(existing).can_refer else []
    if len(options) == 1:
        option, reference = options[0], sources[0].reference
        block = reference.declaration if reference else None
        name = block.value("name") if block else None
        if must_replace or names_cluster(option, name) or _is_only_value_of(name, option):
            old = option.word.value
            code = name_that_waits(
                connection, sources, [*removed, old], added, lambda name: names_cluster(option, name), old.source
            )
            if code:
                is_plain = block is not None and code == portable_name(block, old.source)
                return option.replace(code) + ([] if is_plain or not lost else _comment_on(old))
    return LOST_WAIT.at(f"it would no longer wait for {', '.join(lost) or 'the cluster'}")


def _is_only_value_of(name: Expression | None, option: Option) -> bool:
    """Whether the files give the name no other value. With another, the cluster would refuse this exec's token."""
    return name is not None and option.text is not None and possible_texts(name) == [option.text]


def _comment_on(name: Expression) -> list[Change]:
    return changes(name.source, name.source.writer.comment_above(name.node, KEEPS_A_WAIT))


def _candidates(connection: Connection, sources: Sequence[Value], target: Source) -> Iterator[tuple[str, bool]]:
    """In the contract's order: the name, a waiting output, the cluster data source's name, the auth data source's."""
    results = list(dict.fromkeys(filter(None, [*sources, data_source_of_host(connection)])))
    references = [(result, result.reference) for result in results if result.reference]
    blocks = [(result, block) for result, reference in references if (block := reference.declaration)]
    for result, block in blocks:
        if name := portable_name(block, target):
            yield name, result is sources[0]
    for _, block in blocks:
        for reference in reached_from(block.expressions()) if not is_counted(block) else ():
            if reference.address.kind == "module" and reference.declaration and not is_counted(reference.declaration):
                yield from ((output, False) for output in name_outputs_of(reference))
    for result, _reference in sorted(references, key=lambda pair: not is_cluster_data_source(pair[1].address)):
        if code := attribute_under_guard(result, "name", target):
            yield code, result is sources[0]


def _unguarded_text(name: Expression | None) -> str | None:
    return text_of(unguarded(name)) if name else None
