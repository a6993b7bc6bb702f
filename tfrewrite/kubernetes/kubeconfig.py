"""Whether a provider may be using a kubeconfig, and the edit that stops it loading one."""

from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.kubernetes.connections import HOST, SWITCH, Connection
from tfrewrite.kubernetes.reasons import KUBECONFIG_IN_USE, OTHER_CREDENTIALS
from tfrewrite.lint.reasons import Risk
from tfrewrite.lint.versions import needs_provider
from tfrewrite.terraform.plan_time import deferred_read, may_be_unknown_at_first
from tfrewrite.terraform.sections import Change
from tfrewrite.terraform.values.blanks import may_be_blank
from tfrewrite.terraform.values.following import resolve

LAZY = "lazy_load"
PATHS = ("config_path", "config_paths")
CONTEXTS = ("config_context", "config_context_cluster", "config_context_auth_info")


def turn_off(connection: Connection) -> tuple[list[Change], list[Entry]]:
    """An edit of the switch where it is there but null; or else the entry to add."""
    value = connection.section.value(SWITCH)
    return (value.replace("false"), []) if value else ([], [Entry(SWITCH, "false")])


def is_loaded(connection: Connection) -> bool:
    """Whether some use loads ~/.kube/config, which the block does not ask for."""
    kind, always_runs_exec = connection.provider.kind, connection.exec and not connection.exec.is_dynamic
    loading = kind.loads_kubeconfig_with_exec if always_runs_exec else kind.loads_kubeconfig
    return connection.load_config_file is None and connection.provider.is_one_of_in_some_use(loading)


def fallback_risks(connection: Connection, names: list[str]) -> list[Risk]:
    """While a kubeconfig is loaded, it fills in for any of these attributes that is blank or unknown."""
    risks = []
    for name in names:
        value = connection.section.value(name)
        if value and may_be_blank(value):
            risks.append(OTHER_CREDENTIALS.at(f"when `{name}` is blank, it comes from the kubeconfig"))
        elif value and is_loaded(connection) and (read := deferred_read(value)):
            risks.append(KUBECONFIG_IN_USE.at(f"{read.address} can be deferred until apply"))
    if _starts_only_with_it(connection):
        kind = connection.provider.kind
        if connection.section.value(LAZY) or needs_provider(connection.module, kind.source, kind.lazy_since):
            needed = f"`{LAZY} = true`, from {kind.lazy_since}"
            risks.append(
                OTHER_CREDENTIALS.at(f"{kind.source} {kind.eager_since} plans a new cluster only with {needed}")
            )
    return risks


def lazy_load(connection: Connection) -> list[Entry]:
    """What the first plan needs in place of the kubeconfig."""
    kind = connection.provider.kind
    if not _starts_only_with_it(connection) or connection.section.value(LAZY):
        return []
    return [] if needs_provider(connection.module, kind.source, kind.lazy_since) else [Entry(LAZY, "true")]


def _starts_only_with_it(connection: Connection) -> bool:
    provider, host, lazy = connection.provider, connection.section.value(HOST), connection.section.value(LAZY)
    if provider.kind.eager_since is None or host is None or (lazy and resolve(lazy).literal is True):
        return False
    may_be_eager = not provider.is_one_of((f"< {provider.kind.eager_since}",))
    return may_be_eager and is_loaded(connection) and may_be_unknown_at_first(host)
