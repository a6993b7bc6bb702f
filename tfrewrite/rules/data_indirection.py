"""Host and CA come straight from the cluster that the module creates, not from a data source."""

from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.aws import reasons
from tfrewrite.aws.arguments import arguments_of
from tfrewrite.aws.cluster_attributes import CA_PATH, ENDPOINT_PATH
from tfrewrite.aws.cluster_name_arg import keep_waits_in_exec
from tfrewrite.aws.cluster_names import AUTH, CLUSTER, attribute_under_guard, is_cluster_data_source, portable_name
from tfrewrite.aws.cluster_owners import Owner, owner_of
from tfrewrite.aws.reasons import DEPENDENCY_CYCLE
from tfrewrite.aws.waits import lost_waits, waits_of, would_close_a_cycle
from tfrewrite.clouds.owners import CLUSTER_TYPES, cluster_behind, direct_code, is_lookup
from tfrewrite.kubernetes.checks import PROVIDERS, finding_on
from tfrewrite.kubernetes.connections import CA, HOST, Connection, connections_in
from tfrewrite.kubernetes.reasons import (
    CONDITIONAL_CLUSTER,
    KUBECONFIG_IN_USE,
    LOST_WAIT,
    MISSING_OUTPUT,
    UNREADABLE_MODULE,
)
from tfrewrite.kubernetes.tokens import token_of
from tfrewrite.lint import (
    Change,
    Context,
    Explanation,
    Expression,
    Finding,
    Fix,
    Module,
    Reason,
    Reference,
    Risk,
    Rule,
    Section,
    Value,
    common_reasons,
    follow,
)
from tfrewrite.lint.mocks import mocked_in_tests, overridden_in_tests
from tfrewrite.rules import static_token
from tfrewrite.terraform.plan_time import deferred_read
from tfrewrite.terraform.provider_users import is_counted
from tfrewrite.terraform.providers import default_provider
from tfrewrite.terraform.references import addresses_in, expression, reached_from
from tfrewrite.terraform.values.following import non_blank
from tfrewrite.terraform.values.rebuilding import rebuild, replace_value

TOKEN_STAYS = Reason(
    "token-stays",
    "unsafe",
    "The token stays. It is deferred too, so direct references alone would sign in as anonymous.",
    "Fix static-token as well, or let the token's data source wait for nothing.",
)

_MESSAGE = "{} is read late whenever the cluster has a pending change, and the provider then dials localhost"
_REMEDY = "Take the host and the CA straight from {}."
_PATHS = {HOST: ENDPOINT_PATH, CA: CA_PATH, "args": ("id",)}
_COVER_FOR_NO_INSTANCE = {"try", "one", "join", "element", "concat", "coalesce"}
"""These allow for a data source that is switched off, which says nothing of the cluster."""


class Read(NamedTuple):
    """An expression that reads a data source for a cluster which this module creates."""

    attribute: str
    value: Expression
    data_source: Reference
    leaf: Value | None
    """None if the data source is somewhere inside a computed value."""
    owner: Owner | Risk


class Direct(NamedTuple):
    changes: list[Change]
    code: str
    """The whole new value."""


def check(context: Context) -> Iterator[Finding]:
    if any(context.module.addresses("data", name) for name in CLUSTER_TYPES):
        yield from filter(None, map(_on_another_cloud, connections_in(context.module)))
    if not context.module.addresses("data", CLUSTER):
        return
    for connection in connections_in(context.module):
        if reads := list(_reads(connection)):
            fix = _fix(connection, reads).with_risks(*_mock_risks(context.module, reads))
            yield _finding(connection, reads[0], Fix(fix.changes, [*_token_risks(connection, context), *fix.risks]))


def _on_another_cloud(connection: Connection) -> Finding | None:
    section, module = connection.section, connection.module
    reads = [it for it in reached_from(section.expressions()) if is_lookup(it.address) and it.path != ("name",)]
    owners = {read: owner for read in reads if read.declaration and (owner := cluster_behind(read.declaration))}
    if not owners:
        return None
    codes = {it: owner if isinstance(owner, Risk) else direct_code(it, owner) for it, owner in owners.items()}
    if risks := [code for code in codes.values() if isinstance(code, Risk)]:
        fix = Fix.by_hand(*dict.fromkeys(risks))
    else:
        fix = _replace_reads(connection, {read: str(code) for read, code in codes.items()})
    lookup = next(iter(owners)).address
    mocked = mocked_in_tests(module, default_provider(module, lookup.type.partition("_")[0]).label)
    remedy = "Take the host, the CA and the client certificate straight from the cluster's resource or module."
    return finding_on(connection, section.place(HOST), _MESSAGE.format(lookup), remedy, fix.with_risks(*mocked))


def _replace_reads(connection: Connection, codes: dict[Reference, str]) -> Fix:
    """These providers have no argument that could carry a wait, as `--cluster-name` does."""
    block, module, risks = connection.provider.block, connection.module, list[Risk]()
    lookups = list(filter(None, dict.fromkeys(read.declaration for read in codes)))
    arguments = [value for lookup in lookups for value in lookup.expressions()]
    waits = lost_waits(block, [*arguments, *(read.value for read in codes)], codes.values())
    if lost := [wait for wait in waits if wait not in (lookup.address for lookup in lookups)]:
        risks.append(LOST_WAIT.at(f"it would no longer wait for {', '.join(lost)}"))
    if cycle := next((code for code in codes.values() if would_close_a_cycle(block, code, block.whole.source)), None):
        risks.append(DEPENDENCY_CYCLE.at(cycle))
    token = connection.section.value("token")
    if token and (late := deferred_read(token)) and not is_lookup(late.address):
        risks.append(TOKEN_STAYS.at(str(late.address)))
    direct = filter(None, (expression(module, code, block.whole.source) for code in codes.values()))
    owners = [address for value in direct for address in addresses_in(value)]
    risks += overridden_in_tests(module, [*owners, *(read.address for read in codes)])
    return Fix([change for read, code in codes.items() for change in read.value.replace(code)], risks)


def _mock_risks(module: Module, reads: list[Read]) -> list[Risk]:
    owners = (expression(module, it.owner.code, it.value.source) for it in reads if isinstance(it.owner, Owner))
    addresses = [address for owner in filter(None, owners) for address in addresses_in(owner)[:1]]
    risks = overridden_in_tests(module, [*addresses, *(read.data_source.address for read in reads)])
    return risks or mocked_in_tests(module, default_provider(module, "aws").label)


def _finding(connection: Connection, read: Read, fix: Fix) -> Finding:
    message = _MESSAGE.format(str(read.data_source.address))
    if connection.exec and read.attribute == "args":
        remedy = "Give exec the cluster's name by an expression that stays known."
        return finding_on(connection, connection.exec.section.place("args"), message, remedy, fix)
    owner = read.owner.code if isinstance(read.owner, Owner) else "the cluster's resource or module"
    return finding_on(connection, connection.section.place(read.attribute), message, _REMEDY.format(owner), fix)


def _reads(connection: Connection) -> Iterator[Read]:
    for attribute, value in _values(connection):
        for leaf in non_blank(follow(value)):
            reference = leaf.reference
            for source in [reference] if reference else reached_from([leaf.expression]):
                stays_known = attribute == "args" and source.path == ("name",)
                if (
                    is_cluster_data_source(source.address)
                    and not stays_known
                    and (owner := owner_of(source, value.source))
                ):
                    yield Read(attribute, value, source, leaf if reference else None, owner)


def _values(connection: Connection) -> list[tuple[str, Expression]]:
    values = [(name, value) for name in (HOST, CA) if (value := connection.section.value(name))]
    for existing in filter(None, (each.exec for each in connection.for_each_exec())):
        options = arguments_of(existing).options("--cluster-name")
        inner = {option.flag.value: option.value for option in options if not option.argument and option.value}
        values += [
            ("args", inner.get(word.value, word.value)) for word in arguments_of(existing).words if not word.is_list
        ]
    return values


def _fix(connection: Connection, reads: list[Read]) -> Fix:
    results = [(read.value, _direct(read, connection)) for read in reads]
    if risks := [result for _, result in results if isinstance(result, Risk)]:
        return Fix.by_hand(*risks)
    directs = {value: result for value, result in results if isinstance(result, Direct)}
    # The name in args is chosen last, since it may have to keep a wait.
    name = _cluster_name(connection)
    others = {value: direct for value, direct in directs.items() if value != name}
    sources = [read.leaf for read in sorted(reads, key=lambda read: read.value != name) if read.leaf]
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
    attribute, value, data_source, leaf, owner = read
    block = data_source.declaration
    if isinstance(owner, Risk):
        return owner
    if leaf is None or block is None or data_source.path != _PATHS[attribute]:
        return common_reasons.UNFOLLOWABLE.at(f"`{attribute}` is computed from {data_source.address}")
    if len(non_blank(follow(value))) > 1:
        return common_reasons.LIVE_BRANCH.at(f"`{attribute}` may come from elsewhere")
    if attribute == "args":
        name = portable_name(block, value.source) or attribute_under_guard(leaf, "name", value.source)
        return Direct(value.replace(name), name) if name else common_reasons.UNFOLLOWABLE.at()
    return _from_owner(read, leaf, block, owner, connection)


def _from_owner(read: Read, leaf: Value, block: Section, owner: Owner, connection: Connection) -> Direct | Risk:
    undecoded = read.attribute == CA and "ca" not in owner.parts and "base64decode" in leaf.functions
    part = owner.parts.get("endpoint" if read.attribute == HOST else "pem" if undecoded else "ca")
    if part is None:
        return MISSING_OUTPUT.at(f"{owner.code} has no output for `{read.attribute}`")
    code = owner.code + part
    if would_close_a_cycle(connection.provider.block, code, read.value.source):
        return DEPENDENCY_CYCLE.at(code)
    if is_counted(block) and leaf.functions & _COVER_FOR_NO_INSTANCE:
        if not owner.exists_together:
            return CONDITIONAL_CLUSTER.at(f"{read.data_source.address} has a count of its own")
        if read.data_source.instance and read.data_source.instance.picks:
            code = f"try({code}, null)" if "one" in leaf.functions else f'try({code}, "")'
    edits = replace_value(leaf, code, undecoded=undecoded)
    whole = rebuild(leaf, code, read.value.source, undecoded=undecoded)
    return Direct(edits, whole) if edits and whole else common_reasons.UNFOLLOWABLE.at()


def _token_risks(connection: Connection, context: Context) -> list[Risk]:
    """Direct references alone do not cure a provider whose token is deferred too."""
    token = token_of(connection)
    if token is None or token.read_from(AUTH, "token") is None or not waits_of([token.value]):
        return []
    finding = static_token.inspect(connection)
    if finding is None:
        return []
    held_back = [TOKEN_STAYS.at()] if context.is_ignored(static_token.RULE.name, finding) else []
    # A host that is read late is what this fix cures.
    risks = [risk for risk in finding.fix.risks if risk.reason is not KUBECONFIG_IN_USE]
    return held_back + [risk._replace(detail=f"the token has to go too: {risk.detail}".rstrip(": ")) for risk in risks]


RULE = Rule(
    "data-indirection",
    "The provider reads a data source for a cluster that this module creates",
    PROVIDERS,
    check,
    Explanation(
        symptom="A plan that changes the cluster fails with `dial tcp 127.0.0.1:80: connect: connection refused` for "
        "`http://localhost`. helm 2 says `no configuration has been provided`; helm 3, `cannot re-use a name that "
        "is still in use`. A first apply can fail with `couldn't find resource`.",
        cause="Terraform defers a data source whenever something that it depends on has a pending change. The host "
        "is then unknown while existing objects are refreshed, and the provider falls back to localhost. The "
        "cluster's own attributes stay known. If the data source made the provider wait for something, the fix keeps "
        "that wait through `--cluster-name`. AKS and GKE have the same fault.",
        before="""\
resource "aws_eks_cluster" "main" {
  name     = var.cluster
  role_arn = var.role
}

data "aws_eks_cluster" "main" {
  name = aws_eks_cluster.main.name
}

provider "kubernetes" {
  host                   = data.aws_eks_cluster.main.endpoint
  cluster_ca_certificate = base64decode(data.aws_eks_cluster.main.certificate_authority[0].data)
}
""",
        after="""\
resource "aws_eks_cluster" "main" {
  name     = var.cluster
  role_arn = var.role
}

provider "kubernetes" {
  host                   = aws_eks_cluster.main.endpoint
  cluster_ca_certificate = base64decode(aws_eks_cluster.main.certificate_authority[0].data)
}
""",
        not_safe="When a wait would be lost, or a test mocks the cluster. While a deferred token stays, "
        "this fix is no safer than static-token's.",
        reasons=(
            *(LOST_WAIT, TOKEN_STAYS, common_reasons.MOCKED_VALUE, UNREADABLE_MODULE, MISSING_OUTPUT),
            *(reasons.NOT_A_NAME, CONDITIONAL_CLUSTER, DEPENDENCY_CYCLE, common_reasons.LIVE_BRANCH),
        ),
        errors=(
            r"http://localhost\b(?!:\d)",
            r"dial tcp (127\.0\.0\.1|\[::1\]):80\b",
            r"no configuration has been provided",
            r"cannot re-use a name that is still in use",
            r"reading EKS Cluster .{0,120}couldn't find resource",
            r"system:anonymous",
        ),
        title="Read the cluster without a lookup",
    ),
    order=30,
    deletes_unused=(AUTH, CLUSTER, *CLUSTER_TYPES),
)
