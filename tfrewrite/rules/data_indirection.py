"""Host and CA come straight from the cluster that the module creates, not from a data source."""

from collections.abc import Iterator

from tfrewrite.aws import reasons
from tfrewrite.aws.cluster_names import AUTH, CLUSTER
from tfrewrite.aws.cluster_owners import Owner
from tfrewrite.aws.direct_references import Read, direct_fix, lookup_reads, mock_risks
from tfrewrite.aws.other_clouds import TOKEN_STAYS, other_cloud_fix
from tfrewrite.aws.reasons import DEPENDENCY_CYCLE
from tfrewrite.aws.waits import waits_of
from tfrewrite.clouds.owners import CLUSTER_TYPES
from tfrewrite.kubernetes.checks import PROVIDERS, finding_on
from tfrewrite.kubernetes.connections import HOST, Connection, connections_in
from tfrewrite.kubernetes.reasons import (
    CONDITIONAL_CLUSTER,
    KUBECONFIG_IN_USE,
    LOST_WAIT,
    MISSING_OUTPUT,
    UNREADABLE_MODULE,
)
from tfrewrite.kubernetes.tokens import token_of
from tfrewrite.lint import (
    Context,
    Explanation,
    Finding,
    Fix,
    Risk,
    Rule,
    common_reasons,
)
from tfrewrite.rules import static_token

_MESSAGE = "{} is deferred whenever the cluster has a pending change, and the provider then connects to localhost"
_REMEDY = "Take the host and the CA straight from {}."


def check(context: Context) -> Iterator[Finding]:
    if any(context.module.addresses("data", name) for name in CLUSTER_TYPES):
        yield from filter(None, map(_on_another_cloud, connections_in(context.module)))
    if not context.module.addresses("data", CLUSTER):
        return
    for connection in connections_in(context.module):
        if reads := list(lookup_reads(connection)):
            fix = direct_fix(connection, reads).with_risks(*mock_risks(context.module, reads))
            yield _finding(connection, reads[0], Fix(fix.changes, [*_token_risks(connection, context), *fix.risks]))


def _on_another_cloud(connection: Connection) -> Finding | None:
    if (found := other_cloud_fix(connection)) is None:
        return None
    lookup, fix = found
    remedy = "Take the host, the CA and the client certificate straight from the cluster's resource or module."
    return finding_on(connection, connection.section.place(HOST), _MESSAGE.format(lookup), remedy, fix)


def _finding(connection: Connection, read: Read, fix: Fix) -> Finding:
    message = _MESSAGE.format(str(read.data_source.address))
    if connection.exec and read.attribute == "args":
        remedy = "Give exec the cluster's name by an expression that stays known."
        return finding_on(connection, connection.exec.section.place("args"), message, remedy, fix)
    owner = read.owner.code if isinstance(read.owner, Owner) else "the cluster's resource or module"
    return finding_on(connection, connection.section.place(read.attribute), message, _REMEDY.format(owner), fix)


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
