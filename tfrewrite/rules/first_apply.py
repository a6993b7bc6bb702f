"""A provider needs, at plan time, a cluster that the same configuration has yet to create."""

from tfrewrite.aws.created_clusters import creator_in, creator_of_host
from tfrewrite.aws.written_kubeconfigs import writer_of
from tfrewrite.kubernetes.checks import PROVIDERS, each_connection, finding_on
from tfrewrite.kubernetes.connections import HOST, Connection
from tfrewrite.kubernetes.first_plan import configures_eagerly, manifests_of
from tfrewrite.kubernetes.kubeconfig import LAZY, PATHS
from tfrewrite.kubernetes.reasons import UNREADABLE_MODULE
from tfrewrite.lint import Explanation, Finding, Fix, Reason, Risk, Rule, common_reasons, needs_provider

CLUSTER_AT_PLAN = Reason(
    "cluster-at-plan",
    "none",
    "`kubernetes_manifest` reads its schema from the cluster at plan time, whatever `depends_on` says.",
    "To avoid `-target`, move the cluster to a root module of its own, and apply that first.",
)
EARLY_KUBECONFIG = Reason(
    "early-kubeconfig",
    "none",
    "The kubeconfig is read at plan time, before the cluster exists.",
    "If the provider is meant for another cluster, ignore this finding.",
)


def inspect(connection: Connection) -> Finding | None:
    provider, host = connection.provider, connection.section.value(HOST)
    manifests = manifests_of(provider)
    if host is None:
        return _on_kubeconfig(connection)
    if not (manifests or configures_eagerly(connection)):
        return None
    if (creator := creator_of_host(host)) is None:
        return None
    needer = manifests[0].address if manifests else f"{provider.kind.source} from {provider.kind.eager_since}"
    owner, verb = (creator.detail, "may create") if isinstance(creator, Risk) else (creator, "creates")
    message = f"{needer} needs the cluster at plan time, and {owner} {verb} it, so the first plan fails"
    split = f"Split the first apply: run it with `-target={owner}`, and then again without."
    if manifests:
        remedy, fix = split, Fix.by_hand(CLUSTER_AT_PLAN.at())
    else:
        fix = Fix(
            connection.section.set(LAZY, "true"),
            needs_provider(provider.module, provider.kind.source, provider.kind.lazy_since),
        )
        remedy = f"Add `{LAZY} = true`." if fix.level != "none" else split
    finding = finding_on(connection, connection.section.place(HOST), message, remedy, fix)
    return finding.with_risks(creator) if isinstance(creator, Risk) else finding


def _on_kubeconfig(connection: Connection) -> Finding | None:
    """A kubeconfig that the configuration itself writes is ambient-kubeconfig's to report."""
    name = next(filter(connection.has, PATHS), None)
    paths = connection.section.value(name) if name else None
    if name is None or paths is None or connection.load_config_file is False or writer_of(paths):
        return None
    if (owner := creator_in(connection.module)) is None:
        return None
    message = f"{owner} creates the cluster, so on a first run this kubeconfig names another one, or none"
    remedy = f"Replace `{name}` with the host and the CA of {owner}, and an exec block."
    return finding_on(connection, connection.section.place(name), message, remedy, Fix.by_hand(EARLY_KUBECONFIG.at()))


_CLUSTER = """\
terraform {
  required_providers {
    kubectl = {
      source  = "alekc/kubectl"
      version = "~> 2.4"
    }
  }
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"
}
"""

RULE = Rule(
    "first-apply",
    "A provider needs a cluster at plan time that this configuration creates",
    PROVIDERS,
    each_connection(inspect),
    Explanation(
        symptom="The first plan, with no cluster yet, stops with `Failed to construct REST client`, or with "
        "`invalid provider configuration: invalid configuration: no configuration has been provided`.",
        cause="Until the cluster exists, its host is unknown. alekc/kubectl from 2.3 refuses to start without it, "
        "unless `lazy_load` is set, which came in 2.4. `kubernetes_manifest` asks the cluster for a schema at plan "
        "time, and no setting changes that. A kubeconfig cannot name a cluster that does not exist yet.",
        before=f"""\
{_CLUSTER}
provider "kubectl" {{
  host = module.eks.cluster_endpoint
}}
""",
        after=f"""\
{_CLUSTER}
provider "kubectl" {{
  host      = module.eks.cluster_endpoint
  lazy_load = true
}}
""",
        not_safe="Unless every use has alekc/kubectl 2.4 or later. For `kubernetes_manifest`, the apply must be split.",
        reasons=(
            common_reasons.OPEN_VERSION,
            common_reasons.OLD_VERSION,
            CLUSTER_AT_PLAN,
            EARLY_KUBECONFIG,
            UNREADABLE_MODULE,
        ),
        title="Load the kubectl provider lazily",
    ),
    on_by_default=False,
)
