"""A provider is kept from reaching a cluster, or using credentials, that the configuration never named."""

from collections.abc import Iterator

from tfrewrite.aws.cluster_modules import MODULES
from tfrewrite.aws.unconfigured_providers import MissingProvider, missing_beside_kubernetes, missing_for_cluster_modules
from tfrewrite.aws.written_kubeconfigs import writer_of
from tfrewrite.kubernetes import kubeconfig
from tfrewrite.kubernetes.checks import PROVIDERS, UNAUTHORIZED, finding_on
from tfrewrite.kubernetes.connections import CA, HOST, SWITCH, Connection, connections_in
from tfrewrite.kubernetes.reasons import KUBECONFIG_IN_USE, OTHER_CREDENTIALS
from tfrewrite.lint import Context, Explanation, Finding, Fix, Reason, Rule, Trigger

UNCONFIGURED_PROVIDER = Reason(
    "unconfigured-provider",
    "none",
    "The files do not say which cluster these resources are meant for.",
    "Add a `provider` block for that cluster.",
)
KUBECONFIG_WANTED = Reason(
    "kubeconfig-wanted",
    "none",
    "`load_config_file` is not false, so the block may be meant to load a kubeconfig.",
    "If it is, name that file in `config_path`.",
)
WRITTEN_KUBECONFIG = Reason(
    "written-kubeconfig",
    "none",
    "The files do not say which host and identity should replace the kubeconfig.",
    "Use the values that the kubeconfig is written from.",
)

_CLUSTER_MODULES = tuple(
    Trigger("module", source)
    for each in MODULES
    if each.kubernetes_resources
    for source in (each.registry, each.repository)
)
_CREDENTIALS = ("token", "client_certificate", "password")
_MEANS_TO_LOAD = (*kubeconfig.PATHS, *kubeconfig.CONTEXTS)


def check(context: Context) -> Iterator[Finding]:
    connections = connections_in(context.module)
    yield from filter(None, map(_loads_kubeconfig, connections))
    yield from filter(None, map(_has_removed_switch, connections))
    yield from filter(None, map(_reads_own_file, connections))
    yield from map(_unconfigured, missing_beside_kubernetes(context.module))
    yield from map(_unconfigured, missing_for_cluster_modules(context.module))


def _loads_kubeconfig(connection: Connection) -> Finding | None:
    section, provider = connection.section, connection.provider
    if connection.load_config_file is not None or not (section.value(HOST) and section.value(CA)):
        return None
    always_runs_exec = connection.exec is not None and not connection.exec.is_dynamic
    loading = provider.kind.loads_kubeconfig_with_exec if always_runs_exec else provider.kind.loads_kubeconfig
    if not provider.is_one_of(loading) or any(map(connection.has, _MEANS_TO_LOAD)):
        return None
    if not connection.names_its_cluster or not (connection.exec or any(map(connection.has, _CREDENTIALS))):
        return None
    edits, entries = kubeconfig.turn_off(connection)
    entries += kubeconfig.lazy_load(connection)
    edits += section.add(entries, after=CA)
    message = "the provider also loads ~/.kube/config, whose credentials can take the place of these"
    credentials = [] if connection.exec else [name for name in _CREDENTIALS if connection.has(name)]
    risks = kubeconfig.fallback_risks(connection, [HOST, CA, *credentials])
    return finding_on(connection, section.place(HOST), message, f"Add `{SWITCH} = false`.", Fix(edits, risks))


def _has_removed_switch(connection: Connection) -> Finding | None:
    provider, settings = connection.provider, connection.section.settings(SWITCH)
    if not settings or not provider.is_one_of(provider.kind.refuses_load_config_file):
        return None
    message = f"the pinned provider refuses `{SWITCH}`; it loads no kubeconfig unless it is told to"
    if connection.load_config_file is False:
        fix = Fix.safe([change for setting in settings for change in setting.remove()])
    else:
        fix = Fix.by_hand(KUBECONFIG_WANTED.at())
    return finding_on(connection, connection.section.place(SWITCH), message, f"Remove `{SWITCH}`.", fix)


def _reads_own_file(connection: Connection) -> Finding | None:
    for name in kubeconfig.PATHS:
        paths = connection.section.value(name)
        if paths and connection.load_config_file is not False and (writer := writer_of(paths)):
            message = f"{writer} writes this kubeconfig at apply, so a fresh checkout plans without it"
            remedy = f"Replace `{name}` with the cluster's host and CA, and an exec block."
            return finding_on(
                connection, connection.section.place(name), message, remedy, Fix.by_hand(WRITTEN_KUBECONFIG.at())
            )
    return None


def _unconfigured(missing: MissingProvider) -> Finding:
    label, user, block = missing
    if label == "kubernetes":
        message = "no kubernetes provider is configured, so this module's aws-auth may go to another cluster"
        remedy = (
            f"Configure the kubernetes provider for this cluster, with the aws provider's profile or role:\n{block}"
        )
    else:
        message = f"no {label} provider is configured, so this goes to whichever cluster the environment names"
        remedy = f"Configure the {label} provider for the same cluster as kubernetes:\n{block}"
    return Finding(user, user.whole, message, remedy, Fix.by_hand(UNCONFIGURED_PROVIDER.at()), part=label)


RULE = Rule(
    "ambient-kubeconfig",
    "The provider can reach a cluster, or use credentials, that the configuration never named",
    (*PROVIDERS, *_CLUSTER_MODULES),
    check,
    Explanation(
        symptom="`Unauthorized` for one person and not for another; objects that appear in the wrong cluster; "
        '`An argument named "load_config_file" is not expected here`; or, from helm, `Kubernetes cluster unreachable`.',
        cause="kubernetes and helm below 2, and both kubectl providers, load ~/.kube/config by default, and its token "
        "beats exec. kubernetes and helm from 2 refuse the argument that turns this off. A provider with no "
        "configuration at all goes wherever the environment points it, also from inside a cluster module that writes "
        "aws-auth. A kubeconfig that the same configuration writes is missing from a fresh checkout.",
        before="""\
provider "kubectl" {
  host                   = var.endpoint
  cluster_ca_certificate = base64decode(var.ca)
  token                  = var.token
}
""",
        after="""\
provider "kubectl" {
  host                   = var.endpoint
  cluster_ca_certificate = base64decode(var.ca)
  load_config_file       = false
  token                  = var.token
}
""",
        not_safe="When the host or the credentials can be blank or unknown, so that the kubeconfig may be in use. "
        "A missing provider block is left to a person; the finding shows the block to add. "
        "So is a `config_path` that this configuration writes.",
        reasons=(OTHER_CREDENTIALS, KUBECONFIG_IN_USE, KUBECONFIG_WANTED, UNCONFIGURED_PROVIDER, WRITTEN_KUBECONFIG),
        errors=(r'argument named "?load_config_file', UNAUTHORIZED, r"no configuration has been provided"),
        title="Correct load_config_file",
    ),
    order=10,
)
