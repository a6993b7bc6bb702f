"""Whether a provider may be using a kubeconfig, and the edit that stops it loading one."""

from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.kubernetes.connections import SWITCH, Connection
from tfrewrite.kubernetes.reasons import OTHER_CREDENTIALS
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.expressions.variables import may_be_blank
from tfrewrite.terraform.sections import Change

PATHS = ("config_path", "config_paths")
CONTEXTS = ("config_context", "config_context_cluster", "config_context_auth_info")


def turn_off(connection: Connection) -> tuple[list[Change], list[Entry]]:
    """An edit of the switch where it is there but null; or else the entry to add."""
    value = connection.section.value(SWITCH)
    return (value.replace("false"), []) if value else ([], [Entry(SWITCH, "false")])


def fallback_risks(connection: Connection, names: list[str]) -> list[Risk]:
    """While a kubeconfig is loaded, it fills in for any of these attributes that is blank."""
    return [
        OTHER_CREDENTIALS.at(f"when `{name}` is blank, it comes from the kubeconfig")
        for name in names
        if (value := connection.section.value(name)) and may_be_blank(value)
    ]
