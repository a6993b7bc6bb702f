"""What a harmful change to the module's resources would do, and which input keeps it from happening."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.aws.eks_module.plan_policies import is_too_long
from tfrewrite.terraform.state.plans import Change
from tfrewrite.upgrade.plan_review import Verdict


class Row(NamedTuple):
    type: str
    about: str
    """An attribute; or an action, with the resource's key or name if only that one is meant."""
    effect: str
    cure: str


_GROUP, _TEMPLATE, _SCALING = "aws_eks_node_group", "aws_launch_template", "aws_autoscaling_group"
_ATTACHMENT = "aws_iam_role_policy_attachment"
_NODES, _WHOLE_GROUP = "The nodes of {group} are replaced.", "All of {group} is replaced, with its nodes."
_SEE_TEMPLATE = "Undo the change to its launch template, or set `launch_template_version` to the running one."

_ROWS = (
    Row(_TEMPLATE, "metadata_options", _NODES, "Set `metadata_options = { http_put_response_hop_limit = 2 }`."),
    Row(_TEMPLATE, "monitoring", _NODES, "Set `enable_monitoring = true`."),
    Row(_TEMPLATE, "user_data", _NODES, "Set `ami_type` to a type with the old user data format."),
    Row(_TEMPLATE, "image_id", _NODES, "Set `ami_type` to the running type, or `ami_id` to the running image."),
    Row(_TEMPLATE, "instance_type", _NODES, "Set `instance_type` to the running type."),
    Row(_TEMPLATE, "block_device_mappings", _NODES, "Give `block_device_mappings` keys that sort as the list did."),
    Row(_TEMPLATE, "vpc_security_group_ids", _NODES, "Set `create_security_group = false`."),
    Row(_TEMPLATE, "", _NODES, "Set `launch_template_version` to the running one, to put that off."),
    Row(_GROUP, "ami_type", _WHOLE_GROUP, "Set `ami_type` to the running type."),
    Row(_GROUP, "subnet_ids", _WHOLE_GROUP, "Set `subnet_ids` to the running subnets."),
    Row(_GROUP, "remote_access", _WHOLE_GROUP, "Delete `remote_access = {}`."),
    Row(_GROUP, "release_version", _NODES, "Set `use_latest_ami_release_version = false`."),
    Row(_GROUP, "version", "The nodes of {group} get another Kubernetes version.", "Set its `kubernetes_version`."),
    Row(_GROUP, "launch_template", _NODES, _SEE_TEMPLATE),
    Row(_GROUP, "scaling_config", "The size of {group} changes.", "Set `min_size` and `max_size` as they were."),
    Row(_GROUP, "replace", _WHOLE_GROUP, "Give the inputs of these attributes their running values."),
    Row(_GROUP, "delete", "All of {group} is deleted, with its nodes.", "Keep its key in the map of groups."),
    Row(_SCALING, "launch_template", _NODES, _SEE_TEMPLATE),
    Row(_SCALING, "mixed_instances_policy", _NODES, "Put `override` under `launch_template`; see the template too."),
    Row(_SCALING, "min_size", "The size of {group} may change.", "Set `min_size = 0`."),
    Row(_SCALING, "vpc_zone_identifier", "The nodes of {group} move.", "Set `subnet_ids` to the running subnets."),
    Row(_SCALING, "warm_pool", "The warm pool of {group} is deleted.", "Version 21 has no input for it."),
    Row("aws_autoscaling_schedule", "delete", "It no longer scales {group}.", "Declare it yourself, with `moved`."),
    Row(
        "aws_eks_addon",
        "addon_version",
        "The addon `{key}` may be upgraded.",
        "Set its `addon_version` to the installed one; or `most_recent = false`, unless it was true on 20.",
    ),
    Row(
        "aws_eks_addon",
        "resolve_conflicts_on_create",
        "Installing the addon `{key}` again could fail on a conflict.",
        'Set its `resolve_conflicts_on_create = "OVERWRITE"`.',
    ),
    Row(
        "aws_eks_addon",
        "resolve_conflicts_on_update",
        "An update of the addon `{key}` treats settings made in the cluster differently.",
        'Set its `resolve_conflicts_on_update` as it was; a null meant `"NONE"`.',
    ),
    Row(
        "aws_eks_cluster",
        "compute_config",
        "The Auto Mode node role or pools change, which can replace the cluster.",
        "Set `create_node_iam_role = false`, or delete an empty `node_pools`.",
    ),
    Row(
        "aws_eks_cluster",
        "encryption_config",
        "Secrets are encrypted with a key, for good.",
        "Set `encryption_config = null`.",
    ),
    Row("aws_kms_key", "create", "A key is made to encrypt secrets, for good.", "Set `encryption_config = null`."),
    Row(
        _ATTACHMENT,
        f"delete {table.POD_SECURITY_GROUPS.name}",
        "The policy is detached, so security groups for pods stop working.",
        f"Add it to `{table.POD_SECURITY_GROUPS.input}`, with a `moved` block.",
    ),
    Row(
        _ATTACHMENT,
        f"delete {table.REGISTRY_ACCESS.name}",
        "Karpenter's nodes can then only pull from the registry.",
        f"Add it to `{table.REGISTRY_ACCESS.input}`, with a `moved` block.",
    ),
    Row(
        _ATTACHMENT,
        "delete AmazonEKS_CNI_Policy",
        "The pods of {group} get no addresses.",
        'Set `cluster_ip_family = "ipv4"`.',
    ),
    Row(
        "aws_iam_role",
        "assume_role_policy",
        "Others may assume the role than before; a controller on IRSA may lose it.",
        "Put the old statement in `iam_role_override_assume_policy_documents`.",
    ),
    Row("aws_iam_role", "description", "The role's description changes.", 'Set `iam_role_description = ""`.'),
    Row(
        "aws_iam_role_policy",
        "policy",
        "The role of {group} gets other permissions.",
        "Rename `conditions` to `condition`.",
    ),
    Row("aws_iam_role_policy", "create", "The role gets a policy.", "Delete `iam_role_policy_statements = []`."),
    Row(
        "aws_iam_policy",
        "policy",
        "The role may lose permissions. Karpenter before 1.0 can then start no nodes.",
        "Upgrade Karpenter to 1.x first; in your own statements, rename `conditions` to `condition`.",
    ),
    Row(
        "aws_eks_pod_identity_association",
        "create",
        "Karpenter gets an association, which may clash with yours.",
        "Set `create_pod_identity_association = false`.",
    ),
    *(
        Row(
            "aws_security_group_rule",
            f"delete {key}",
            "EFA traffic between nodes stops.",
            "Add the rule to `node_security_group_additional_rules`.",
        )
        for key in table.EFA_RULES
    ),
    Row(
        "aws_security_group_rule",
        f"create {table.NEW_NODE_RULE}",
        "AWS refuses it, since you have the same rule.",
        "Give your rule this key, with a `moved` block.",
    ),
)
_TOO_LONG = Row(
    "aws_iam_policy", "policy", "The apply fails: IAM refuses so long a policy.", "Set `enable_inline_policy = true`."
)
_BY_SUBJECT = {(row.type, row.about): row for row in _ROWS}
_FOLLOW_FROM_OTHERS = ("latest_version", "default_version")


def effects_of(change: Change, attributes: tuple[str, ...]) -> Iterator[Verdict]:
    address, by_row = change.address, defaultdict[Row | None, list[str]](list)
    whole = _BY_SUBJECT.get(
        (address.type, f"{change.action} {address.key}"), _BY_SUBJECT.get((address.type, change.action))
    )
    for name in [it for it in attributes if it not in _FOLLOW_FROM_OTHERS] or attributes:
        row = _BY_SUBJECT.get((address.type, name)) or whole or _BY_SUBJECT.get((address.type, ""))
        by_row[_TOO_LONG if is_too_long(address, (change.after or {}).get(name)) else row].append(name)
    step = address.module[-1] if address.module else address
    group = f"group `{step.name if step.key in (None, 0) else step.key}`"
    for row, names in by_row.items() or [(whole, [])]:
        if row:
            yield Verdict(change, False, row.effect.format(group=group, key=address.key), row.cure, tuple(names))
        elif len(by_row) > 1 or change.action == "update":
            yield Verdict(change, False, attributes=tuple(names))
