"""Keeps a policy attached that the new version no longer attaches."""

import re
from dataclasses import replace

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module.call_state import CallState
from tfrewrite.aws.eks_module.calls import Call
from tfrewrite.aws.eks_module.change_kinds import LostPolicy
from tfrewrite.aws.eks_module.inputs import Inputs
from tfrewrite.aws.eks_module.outcome import Outcome
from tfrewrite.aws.partitions import separate_region
from tfrewrite.terraform.addresses import Address, InstanceKey
from tfrewrite.terraform.uses.model import UseKind, known_uses

_ATTACHMENT = "aws_iam_role_policy_attachment"
_PARTITION = Address.of("data", "aws_partition")


def keep_policy(
    policy: LostPolicy, call: Call, inputs: Inputs, test: str | None, outcome: Outcome, running: CallState
) -> None:
    """Without the `moved` block, the detach would race the attach."""
    own = inputs[policy.input].possible
    key = f"{policy.name}Kept" if policy.name in own.keys or own.unread else policy.name
    inputs.extend(
        policy.input, {key: f'"arn:{_partition(call, outcome, running)}:iam::aws:policy/{policy.name}"'}, test
    )
    outcome.kept.append(policy.name)
    for instance in _instance_keys(call, outcome, running):
        module = (replace(call.address, key=instance),) if not call.is_unit else ()
        old = Address("resource", _ATTACHMENT, policy.attachment, policy.name, module)
        outcome.blocks.append(
            ("moved", {"from": str(old), "to": str(replace(old, name=policy.new_attachment, key=key))})
        )


def _instance_keys(call: Call, outcome: Outcome, running: CallState) -> list[InstanceKey]:
    """A `moved` block inside a call with `count` or `for_each` must name one instance."""
    count, for_each = (call.arguments.possible[name] for name in ("count", "for_each"))
    if not count.values and not for_each.values:
        return [None]
    keys = set[InstanceKey]()
    if count.values and count.is_known and all(map(str.isdigit, count.texts)):
        keys.update(range(max([1, *map(int, count.texts)])))
    if for_each.values and not for_each.unread:
        is_set = for_each.may_be_other_than("map")
        members = [it for _, it in for_each.elements()]
        if not is_set or all(it.is_known for it in members):
            keys.update({text for it in members for text in it.texts} if is_set else for_each.keys)
    # `-var` may give instances that the files do not show.
    if running.missing and not keys:
        text = f"each instance of the call needs a `moved` block, or a policy may be detached: {running.missing}"
        outcome.risk(reasons.NEEDS_STATE, "", text, call.block.place("count" if count.values else "for_each"))
    return sorted(keys | running.instance_keys() | ({0} if count.values else set()), key=str)


def _partition(call: Call, outcome: Outcome, running: CallState) -> str:
    """Text for a template. A data source gives it where the code may run in more than one."""
    module = call.module
    partitions = {
        match[1] for arn in running.values("aws_iam_role", "arn") if (match := re.match(r"arn:([\w-]+):", str(arn)))
    }
    if len(partitions) == 1 and not running.missing:
        return partitions.pop()
    for address in () if call.is_unit else module.addresses("data", _PARTITION.type):
        if (block := module.declaration(address)) and not block.names():
            return f"${{{address}.partition}}"
    callers = module.with_callers()
    regions = (block.value("region") for each in callers for block in each.blocks("provider", "aws"))
    is_published = any(use.kind is UseKind.ELSEWHERE for each in callers for use in known_uses(each))
    if not (is_published or partitions - {"aws"} or any(map(separate_region, filter(None, regions)))):
        return "aws"
    if call.is_unit:
        text = "the unit may run outside the commercial partition, which a policy's ARN must name"
        outcome.risk(reasons.NEEDS_STATE, "", text, call.block.whole)
        return "aws"
    address = replace(_PARTITION, name=call.address.name)
    while module.is_declared(address):
        address = replace(address, name=f"{address.name}_eks")
    outcome.blocks.append((f'data "{address.type}" "{address.name}"', {}))
    return f"${{{address}.partition}}"
