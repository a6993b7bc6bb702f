"""What keeps the cluster itself as it is, where that depends on several inputs or on the state."""

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.aws.eks_module.call_state import CallState
from tfrewrite.aws.eks_module.calls import Call
from tfrewrite.aws.eks_module.conversion import Target
from tfrewrite.aws.eks_module.input_values import Possible
from tfrewrite.aws.eks_module.inputs import Inputs
from tfrewrite.aws.eks_module.new_code import map_code, operand_code
from tfrewrite.aws.eks_module.outcome import Outcome
from tfrewrite.aws.eks_module.policies import keep_policy
from tfrewrite.hcl.strings import quote
from tfrewrite.terraform.references import readers
from tfrewrite.terraform.values.model import Collection

_BOOTSTRAP, _ON_CREATE = "bootstrap_self_managed_addons", "resolve_conflicts_on_create"


class Cluster:
    def __init__(self, call: Call, outcome: Outcome, running: CallState) -> None:
        self._call, self._outcome, self._running = call, outcome, running
        self._arguments = call.arguments.possible
        self.steps = {
            "cluster_addons": self._keep_addon,
            "cluster_identity_providers": self._keep_identity_provider,
            "cluster_compute_config": self._keep_compute,
        }
        """For the objects in these arguments."""

    def keep(self, cluster: Target) -> None:
        if cluster.members:
            self._keep_pod_security_groups(cluster.inputs)
            self._keep_efa_rules(cluster.inputs)
            self._keep_auto_mode_role(cluster.inputs)
            self._check_running_groups(cluster.inputs)
            self._check_new_rule()
            self._check_access_entries()
            self._note_default_addons()

    def _keep_addon(self, addon: Target) -> None:
        bootstrap = self._call.arguments.attribute(_BOOTSTRAP)
        follows_bootstrap = not self._call.is_before(table.ON_CREATE_FOLLOWS_BOOTSTRAP)
        if not addon.inputs[_ON_CREATE].possible.may_be_absent or (follows_bootstrap and bootstrap.is_fixed_at(False)):
            return
        addon.inputs.fall_back(
            _ON_CREATE,
            '"OVERWRITE"'
            if bootstrap.is_fixed or not follows_bootstrap
            else f'coalesce({bootstrap.code}, true) ? "OVERWRITE" : "NONE"',
        )
        self._outcome.kept.append(_ON_CREATE)

    def _keep_identity_provider(self, provider: Target) -> None:
        if any(it.possible["issuer_url"].may_be_unset and not it.possible.unread for it in provider.members):
            found = self._running.values("aws_eks_cluster", "identity")
            issuers = {
                str(oidc.get("issuer")) for identities in found for it in identities or () for oidc in it["oidc"]
            }
            if len(issuers) == 1 and not self._running.missing:
                provider.inputs.replace_null("issuer_url", quote(issuers.pop()))
            else:
                text = "version 21 requires `issuer_url`, which was the cluster's own issuer: set it, or pass --state"
                self._outcome.risk(reasons.NO_EQUIVALENT, provider.members[0].name, text, provider.inputs.own.place)

    def _keep_compute(self, compute: Target) -> None:
        """Version 20 withheld the pools unless enabled, and the role unless there were pools. 21 looks for null."""
        inputs = compute.inputs
        enabled, pools = inputs["enabled"], inputs["node_pools"]
        if pools.possible.is_unset or (enabled.is_fixed_at(True) and not pools.may_be_empty):
            return
        if enabled.may_be_turned_on and pools.may_be_turned_on:
            code = f"{operand_code(enabled.code)} && length({pools.code}) > 0 ? {operand_code(pools.code)} : null"
            may_fail = enabled.possible.may_be_unset or pools.possible.may_be_unset
            inputs.assign("node_pools", f"try({code}, null)" if may_fail else code)
        else:
            inputs.unset("node_pools")
            inputs.unset("node_role_arn")

    def _keep_auto_mode_role(self, inputs: Inputs) -> None:
        """On 21 the module's own role wins over `node_role_arn`."""
        compute = inputs["cluster_compute_config"]
        is_used = all(compute.possible[key].may_be_on for key in ("enabled", "node_pools", "node_role_arn"))
        if not is_used or self._arguments["create_node_iam_role"].is_always(False):
            return
        if compute.possible["node_role_arn"].may_be_unset:
            text = "the module's role would win over `node_role_arn`: set `create_node_iam_role = false` beside it"
            self._outcome.risk(reasons.NO_EQUIVALENT, "", text, compute.place)
        for reader in readers(self._call.module, self._call.address):
            if reader.path and str(reader.path[0]).startswith("node_iam_role_"):
                text = "this output turns null, since `node_role_arn` now needs `create_node_iam_role = false`"
                self._outcome.risk(reasons.NO_EQUIVALENT, "", text, reader.value)
        inputs.assign("create_node_iam_role", "false")
        self._outcome.kept.append("create_node_iam_role")
        self._outcome.note("the module's own Auto Mode node role, which the cluster does not use, is deleted")

    def _keep_pod_security_groups(self, inputs: Inputs) -> None:
        wanted, outpost = inputs["enable_security_groups_for_pods"], inputs["outpost_config"]
        compute = inputs["cluster_compute_config"]
        auto_mode = compute.attribute("enabled")
        is_on_outposts = outpost.literal_object and outpost.possible.may_be_on
        if inputs["create_iam_role"].is_fixed_at(False) or wanted.is_fixed_at(False):
            return
        if auto_mode.is_fixed_at(True) or is_on_outposts:
            return
        tests = [] if wanted.is_fixed else [operand_code(wanted.code)]
        if not auto_mode.is_fixed:
            tests.append(f"!try({auto_mode.code}, false)")
        elif not compute.is_fixed and not compute.literal_object:
            tests.append(f"!try({operand_code(compute.code)}.enabled, false)")
        if not outpost.is_fixed:
            tests.append(f"length({outpost.code}) == 0")
        test = " && ".join(tests) or None
        keep_policy(table.POD_SECURITY_GROUPS, self._call, inputs, test, self._outcome, self._running)

    def _keep_efa_rules(self, inputs: Inputs) -> None:
        efa = inputs["enable_efa_support"]
        if efa.may_be_turned_on and not inputs["create_node_security_group"].is_fixed_at(False):
            rules = {name: map_code(rule) for name, rule in table.EFA_RULES.items()}
            inputs.extend(
                "node_security_group_additional_rules", rules, None if efa.is_fixed else operand_code(efa.code)
            )
            self._outcome.kept.append("the EFA rules")

    def _check_running_groups(self, inputs: Inputs) -> None:
        """A group that runs and is not in the files comes from a value that they do not show."""
        for name, resource_type in table.GROUP_RESOURCES.items():
            groups = inputs[name]
            running = {key for key, _ in self._running.by_group(resource_type, "id", None)}
            if not groups.is_fixed and not groups.possible.unread and (unseen := running - set(groups.possible.keys)):
                text = f"the state has the group `{min(unseen)}`, which the files do not show"
                self._outcome.risk(reasons.UNREAD_INPUT, "", text, groups.place)

    def _check_new_rule(self) -> None:
        if not self._arguments.meets(table.HAS_RECOMMENDED_RULES):
            return
        rules = self._arguments["node_security_group_additional_rules"]
        for key, rule in rules.elements():
            is_same = all(table.NEW_NODE_PORT in rule[port].texts for port in ("from_port", "to_port"))
            if (
                is_same
                and key != table.NEW_NODE_RULE
                and table.NEW_NODE_RULE not in rules.keys
                and _is_from_the_cluster(rule)
            ):
                text = f"21 adds this very rule, which AWS refuses twice: move yours to `{table.NEW_NODE_RULE}`"
                self._outcome.risk(reasons.WOULD_FAIL, "", text, rule.values[0].expression)

    def _check_access_entries(self) -> None:
        for _, entry in self._arguments["access_entries"].elements():
            for value in entry["policy_associations"].values:
                if isinstance(value.data, Collection) and not value.data.is_mapping:
                    text = '`policy_associations` must be a map: write one, with the keys "0", "1" and so on'
                    self._outcome.risk(reasons.NO_EQUIVALENT, "", text, value.expression)

    def _note_default_addons(self) -> None:
        if self._arguments[_BOOTSTRAP].is_always(False) or self._arguments["cluster_compute_config"][
            "enabled"
        ].is_always(True):
            return
        if missing := [it for it in table.DEFAULT_ADDONS if it not in self._arguments["cluster_addons"].keys]:
            self._outcome.note(
                f"if the cluster is ever rebuilt, it gets {', '.join(missing)} only if `addons` lists them"
            )


def _is_from_the_cluster(rule: Possible) -> bool:
    return rule["source_cluster_security_group"].may_be_on or rule["source_security_group_id"].may_be_on
