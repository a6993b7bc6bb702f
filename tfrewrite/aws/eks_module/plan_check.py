"""Which changes in the first plan on version 21 are harmless, and what each of the others would do."""

import json
from collections.abc import Iterator
from typing import Any

from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.aws.eks_module.plan_effects import effects_of
from tfrewrite.aws.eks_module.plan_policies import harmless_policy_change
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.state.attributes import UNKNOWN, Difference
from tfrewrite.terraform.state.plans import Change, Plan
from tfrewrite.upgrade.plan_review import Verdict

_MODULE_TAG = "terraform-aws-modules"
_GROUP_TYPES = ("aws_eks_node_group", "aws_launch_template", "aws_autoscaling_group")
_RULE_IDENTITY = ("security_group_id", "source_security_group_id", "from_port", "to_port", "type")
_ONLY_STORED = "Only what Terraform stores changes."


def check_eks_module(plan: Plan) -> Iterator[Verdict]:
    review = _Review(plan)
    for change in plan.changes:
        if change.address.kind == "resource" and change.action != "no-op" and review.concerns(change.address):
            yield from review.verdicts(change)


class _Review:
    def __init__(self, plan: Plan) -> None:
        self._changes = {change.address: change for change in plan.changes}
        self._clusters = {change.address.module for change in plan.changes if _renames_triggers(change)}
        self._karpenters = {
            it.module
            for it in self._changes
            if it.module and (it.key == "spot_interrupt" or (it.type, it.name) == ("aws_iam_role", "controller"))
        }

    def concerns(self, address: Address) -> bool:
        if address.module in self._karpenters or any(address.module[: len(it)] == it for it in self._clusters):
            return True
        is_a_group = bool(address.module) and address.name == "this" and address.type in _GROUP_TYPES
        return is_a_group or (bool(self._clusters) and address.type == "aws_eks_addon")

    def verdicts(self, change: Change) -> Iterator[Verdict]:
        if change.action == "update":
            causes = [(str(it.path[0]), self._harmless_difference(change, it)) for it in change.differences]
            harmful = tuple(dict.fromkeys(name for name, cause in causes if not cause))
            cause = "" if harmful else " ".join(dict.fromkeys(cause for _, cause in causes))
        else:
            harmful, cause = change.replaced_for, self._harmless_action(change)
        if cause:
            yield Verdict(change, True, cause)
        else:
            yield from effects_of(change, harmful)

    def _beside(self, change: Change, kind: str, type_: str, name: str, key: str | int | None) -> Change | None:
        return self._changes.get(Address(kind, type_, name, key, change.address.module))

    def _harmless_action(self, change: Change) -> str:
        address, action = change.address, change.action
        if _renames_triggers(change):
            return "Version 21 renames the triggers of this pause."
        if action == "create" and address.module in self._karpenters:
            if address.key == "capacity_reservation_interruption":
                return "Karpenter is now told when a capacity reservation ends."
            if address.key == "AmazonEC2ContainerRegistryPullOnly":
                return "Version 21 attaches this narrower registry policy."
        if address.module not in self._clusters:
            return ""
        if action == "create" and address.key == table.NEW_NODE_RULE and not self._has_a_rule_like(change):
            return "Version 21 lets the control plane reach port 10251 of the nodes."
        cluster = self._beside(change, "resource", "aws_eks_cluster", "this", 0)
        if action != "delete" or cluster is None:
            return ""
        if address.name == "custom" and not any(
            it["enabled"] for it in _mapping(cluster.before).get("compute_config") or ()
        ):
            return "This policy serves only Auto Mode, which is off."
        role = self._beside(change, "resource", "aws_iam_role", "eks_auto", 0)
        if address.name == "eks_auto" and role and not self._is_used(role):
            return "Nothing in this state uses the module's own Auto Mode node role."
        return ""

    def _is_used(self, role: Change) -> bool:
        others = [it.before for it in self._changes.values() if it.address.name != role.address.name]
        return str(_mapping(role.before).get("name")) in json.dumps(others, default=str)

    def _has_a_rule_like(self, new: Change) -> bool:
        rules = (it.before for it in self._changes.values() if it.address.type == new.address.type and it.before)
        return any(all(rule.get(key) == new.after.get(key) for key in _RULE_IDENTITY) for rule in rules)

    def _harmless_difference(self, change: Change, difference: Difference) -> str:
        name, before, after = difference.path[0], difference.before, difference.after
        if name in ("tags", "tags_all") and _only_loses_the_module_tag(difference):
            return "Version 21 drops its own tag."
        if name in ("timeouts", *table.ONLY_STEER_TERRAFORM) or (
            before in (None, "", [], {}) and after in (None, "", [], {})
        ):
            return _ONLY_STORED
        if name == "thumbprint_list" and after is UNKNOWN:
            return "The issuer's certificate is read again."
        if change.address.type != "aws_eks_addon":
            return harmless_policy_change(change.address, difference)
        overwrites = (name, after) == ("resolve_conflicts_on_update", "OVERWRITE")
        if overwrites and change.address.module in self._clusters:
            return ""
        if str(name).startswith("resolve_conflicts") and not (before and after):
            return _ONLY_STORED
        lookup = self._beside(change, "data", "aws_eks_addon_version", "this", change.address.key)
        if name == "addon_version" and after is UNKNOWN and lookup and not _mapping(lookup.after).get("most_recent"):
            return "The default version is looked up again. It is the one installed, if the plan on 20 was empty."
        return ""


def _renames_triggers(change: Change) -> bool:
    """Only the move from 20 to 21 does."""
    before, after = (_mapping(_mapping(it).get("triggers")) for it in (change.before, change.after))
    return change.address.type == "time_sleep" and "cluster_endpoint" in before and "endpoint" in after


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _only_loses_the_module_tag(difference: Difference) -> bool:
    if len(difference.path) > 1:
        return difference.path[1] == _MODULE_TAG and difference.after is None
    return difference.after is None and _mapping(difference.before).keys() == {_MODULE_TAG}
