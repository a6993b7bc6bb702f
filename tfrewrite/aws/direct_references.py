"""What a connection reads from an EKS lookup, and the edits that read it from the cluster's owner."""

from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.aws.arguments import arguments_of
from tfrewrite.aws.cluster_attributes import CA_PATH, ENDPOINT_PATH
from tfrewrite.aws.cluster_name_arg import keep_waits_in_exec
from tfrewrite.aws.cluster_names import attribute_under_guard, is_cluster_data_source, portable_name
from tfrewrite.aws.cluster_owners import Owner, owner_of
from tfrewrite.aws.reasons import DEPENDENCY_CYCLE
from tfrewrite.aws.waits import would_close_a_cycle
from tfrewrite.kubernetes.connections import CA, HOST, Connection
from tfrewrite.kubernetes.reasons import (
    CONDITIONAL_CLUSTER,
    MISSING_OUTPUT,
)
from tfrewrite.lint import (
    Change,
    Expression,
    Fix,
    Module,
    Reference,
    Risk,
    Section,
    Value,
    common_reasons,
    follow,
)
from tfrewrite.lint.mocks import mocked_in_tests, overridden_in_tests
from tfrewrite.terraform.provider_users import is_counted
from tfrewrite.terraform.providers import default_provider
from tfrewrite.terraform.references import addresses_in, expression, reached_from
from tfrewrite.terraform.values.following import non_blank
from tfrewrite.terraform.values.rebuilding import rebuild, replace_value

_PATHS = {HOST: ENDPOINT_PATH, CA: CA_PATH, "args": ("id",)}
_COVER_FOR_NO_INSTANCE = {"try", "one", "join", "element", "concat", "coalesce"}
"""These allow for a data source that is switched off, which says nothing of the cluster."""


class Read(NamedTuple):
    """An expression that reads a data source for a cluster which this module creates."""

    attribute: str
    value: Expression
    data_source: Reference
    followed: Value | None
    """None if the data source is somewhere inside a computed value."""
    owner: Owner | Risk


class Direct(NamedTuple):
    changes: list[Change]
    code: str
    """The whole new value."""


def mock_risks(module: Module, reads: list[Read]) -> list[Risk]:
    owners = (expression(module, it.owner.code, it.value.source) for it in reads if isinstance(it.owner, Owner))
    addresses = [address for owner in filter(None, owners) for address in addresses_in(owner)[:1]]
    risks = overridden_in_tests(module, [*addresses, *(read.data_source.address for read in reads)])
    return risks or mocked_in_tests(module, default_provider(module, "aws").label)


def lookup_reads(connection: Connection) -> Iterator[Read]:
    for attribute, value in _values(connection):
        for result in non_blank(follow(value)):
            reference = result.reference
            for source in [reference] if reference else reached_from([result.expression]):
                stays_known = attribute == "args" and source.path == ("name",)
                if (
                    is_cluster_data_source(source.address)
                    and not stays_known
                    and (owner := owner_of(source, value.source))
                ):
                    yield Read(attribute, value, source, result if reference else None, owner)


def _values(connection: Connection) -> list[tuple[str, Expression]]:
    values = [(name, value) for name in (HOST, CA) if (value := connection.section.value(name))]
    for existing in filter(None, (each.exec for each in connection.for_each_exec())):
        options = arguments_of(existing).options("--cluster-name")
        inner = {option.flag.value: option.value for option in options if not option.argument and option.value}
        values += [
            ("args", inner.get(word.value, word.value)) for word in arguments_of(existing).words if not word.is_list
        ]
    return values


def direct_fix(connection: Connection, reads: list[Read]) -> Fix:
    results = [(read.value, _direct(read, connection)) for read in reads]
    if risks := [result for _, result in results if isinstance(result, Risk)]:
        return Fix.by_hand(*risks)
    directs = {value: result for value, result in results if isinstance(result, Direct)}
    # The name in args is chosen last, since it may have to keep a wait.
    name = _cluster_name(connection)
    others = {value: direct for value, direct in directs.items() if value != name}
    sources = [read.followed for read in sorted(reads, key=lambda read: read.value != name) if read.followed]
    added = [direct.code for direct in others.values()]
    carried = keep_waits_in_exec(connection, sources, list(others), added, must_replace=name in directs)
    if isinstance(carried, Risk):
        return Fix.unsafe(_changes(directs), carried)
    return Fix.safe(_changes(others) + carried)


def _changes(directs: dict[Expression, Direct]) -> list[Change]:
    return [change for direct in directs.values() for change in direct.changes]


def _cluster_name(connection: Connection) -> Expression | None:
    options = arguments_of(connection.exec).options("--cluster-name") if connection.exec else []
    return options[0].value if len(options) == 1 else None


def _direct(read: Read, connection: Connection) -> Direct | Risk:
    """The edit that makes one value independent of the data source."""
    attribute, value, data_source, result, owner = read
    block = data_source.declaration
    if isinstance(owner, Risk):
        return owner
    if result is None or block is None or data_source.path != _PATHS[attribute]:
        return common_reasons.UNFOLLOWABLE.at(f"`{attribute}` is computed from {data_source.address}")
    if len(non_blank(follow(value))) > 1:
        return common_reasons.LIVE_BRANCH.at(f"`{attribute}` may come from elsewhere")
    if attribute == "args":
        name = portable_name(block, value.source) or attribute_under_guard(result, "name", value.source)
        return Direct(value.replace(name), name) if name else common_reasons.UNFOLLOWABLE.at()
    return _from_owner(read, result, block, owner, connection)


def _from_owner(read: Read, result: Value, block: Section, owner: Owner, connection: Connection) -> Direct | Risk:
    undecoded = read.attribute == CA and "ca" not in owner.parts and "base64decode" in result.functions
    part = owner.parts.get("endpoint" if read.attribute == HOST else "pem" if undecoded else "ca")
    if part is None:
        return MISSING_OUTPUT.at(f"{owner.code} has no output for `{read.attribute}`")
    code = owner.code + part
    if would_close_a_cycle(connection.provider.block, code, read.value.source):
        return DEPENDENCY_CYCLE.at(code)
    if is_counted(block) and result.functions & _COVER_FOR_NO_INSTANCE:
        if not owner.exists_together:
            return CONDITIONAL_CLUSTER.at(f"{read.data_source.address} has a count of its own")
        if read.data_source.instance and read.data_source.instance.picks:
            code = f"try({code}, null)" if "one" in result.functions else f'try({code}, "")'
    edits = replace_value(result, code, undecoded=undecoded)
    whole = rebuild(result, code, read.value.source, undecoded=undecoded)
    return Direct(edits, whole) if edits and whole else common_reasons.UNFOLLOWABLE.at()
