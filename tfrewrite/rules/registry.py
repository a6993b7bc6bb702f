"""Every rule. Where several want to edit one block, they do so in this order."""

from tfrewrite.rules import (
    ambient_kubeconfig,
    data_indirection,
    exec_api_version,
    exec_identity,
    gke_token,
    output_json,
    removed_api,
    static_token,
)
from tfrewrite.rules.base import Rule

RULES: dict[str, Rule] = {
    rule.name: rule
    for rule in (
        ambient_kubeconfig.RULE,
        static_token.RULE,
        gke_token.RULE,
        data_indirection.RULE,
        exec_api_version.RULE,
        exec_identity.RULE,
        output_json.RULE,
        removed_api.RULE,
    )
}
