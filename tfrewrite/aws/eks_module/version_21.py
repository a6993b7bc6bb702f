"""What changes from version 20.37.2 to 21.19.0 of terraform-aws-modules/eks/aws, as read in their source."""

from dataclasses import replace

from tfrewrite.aws.eks_module.change_kinds import ALWAYS, Condition, EarlyRelease, Effect, LostPolicy, OldDefault, Shape
from tfrewrite.aws.eks_module.reasons import EARLY_RELEASE, FEATURE_LOST, KARPENTER_POLICY, NODES_REPLACED

OLD, NEW = 20, 21
RELEASE, AWS_RELEASE = "21.19.0", "6.28.0"
TERRAFORM_FLOOR, TLS_FLOOR = "1.5.7", "4.0"

CLUSTER, MANAGED, SELF_MANAGED, FARGATE = "", "eks-managed-node-group", "self-managed-node-group", "fargate-profile"
KARPENTER, HYBRID_ROLE, USER_DATA = "karpenter", "hybrid-node-role", "_user_data"
AWS_AUTH = "aws-auth"
"""Version 21 does not have it. It needs no aws provider, so its calls stay on 20."""

GROUP_MAPS = {
    "eks_managed_node_groups": MANAGED,
    "self_managed_node_groups": SELF_MANAGED,
    "fargate_profiles": FARGATE,
}
GROUP_RESOURCES = {"eks_managed_node_groups": "aws_eks_node_group", "self_managed_node_groups": "aws_autoscaling_group"}
NEVER_FOLDED = ("name", "create")


def _with(*keys: str) -> Condition:
    return Condition(any_of=keys)


_OFF = Shape(empty_becomes="absent")
_LIST = Shape(collection="list")
_STATEMENTS = Shape(
    collection="list",
    noun="statement",
    renamed={"conditions": "condition"},
    newly_read=("condition",),
    inner={"principals": _LIST, "not_principals": _LIST, "conditions": _LIST},
)
_ROLE_STATEMENTS = replace(_STATEMENTS, empty_becomes="absent")

_MAKES_A_TEMPLATE = Condition(unless=(("create_launch_template", False),))
_USES_ITS_TEMPLATE = Condition(unless=(*_MAKES_A_TEMPLATE.unless, ("use_custom_launch_template", False)))
HAS_TEMPLATE = {MANAGED: _USES_ITS_TEMPLATE, SELF_MANAGED: _MAKES_A_TEMPLATE}
_EFA = _with("enable_efa_support")
_ELASTIC = ("elastic_gpu_specifications", "elastic_inference_accelerator")
_NEW_IN_INTERFACES = ("connection_tracking_specification", "ena_srd_specification")
_SPOT_PRICE = "max_spot_price_as_percentage_of_optimal_on_demand_price"

_GROUP = Shape(
    collection="map",
    noun="group",
    renamed={"cluster_version": "kubernetes_version"},
    removed=("platform", "create_schedule", "schedules", "placement_group_az", *_ELASTIC),
    newly_read=("kubernetes_version", "security_group_ingress_rules", "security_group_egress_rules"),
    defaults=(
        OldDefault("enable_monitoring", "true", _MAKES_A_TEMPLATE),
        OldDefault("metadata_options", "{ http_put_response_hop_limit = 2 }", _MAKES_A_TEMPLATE),
        OldDefault("enable_efa_only", "false", _EFA),
        OldDefault("create_security_group", "false", _EFA),
        OldDefault("iam_role_description", '""', if_absent=False, if_null=True),
    ),
    effects=(
        Effect(_EFA, NODES_REPLACED, "each EFA interface gains a description"),
        Effect(_with(*_ELASTIC), NODES_REPLACED, "the launch template loses its elastic accelerators"),
        Effect(
            Condition(("schedules",), (("create_schedule", False),)),
            FEATURE_LOST,
            "its autoscaling `schedules` are deleted",
        ),
    ),
    inner={
        **dict.fromkeys(("capacity_reservation_specification", "credit_specification", "enclave_options"), _OFF),
        **dict.fromkeys(("instance_market_options", "maintenance_options", "private_dns_name_options"), _OFF),
        "placement": _OFF,
        "cpu_options": replace(_OFF, newly_read=("amd_sev_snp",)),
        "license_specifications": replace(_LIST, empty_becomes="absent"),
        "iam_role_policy_statements": _ROLE_STATEMENTS,
        "network_interfaces": replace(_LIST, noun="interface", newly_read=_NEW_IN_INTERFACES),
        "block_device_mappings": Shape(
            collection="map",
            noun="mapping",
            key_from="device_name",
            is_ordered=True,
            inner={"ebs": Shape(newly_read=("volume_initialization_rate",))},
        ),
    },
)

MANAGED_GROUP = replace(
    _GROUP,
    removed=(*_GROUP.removed, "placement_group_strategy"),
    defaults=(
        OldDefault("use_latest_ami_release_version", "false"),
        *(row._replace(when=_USES_ITS_TEMPLATE) if row.when == _MAKES_A_TEMPLATE else row for row in _GROUP.defaults),
    ),
    effects=(
        *_GROUP.effects,
        Effect(
            Condition(("placement_group_strategy",), (("placement_group_strategy", "cluster"),)),
            FEATURE_LOST,
            "its placement group is replaced by one with the strategy `cluster`",
        ),
    ),
    inner={
        **_GROUP.inner,
        "remote_access": _OFF,
        "taints": Shape(collection="map", noun="taint", key_from="key"),
        "update_config": Shape(newly_read=("update_strategy",)),
        "node_repair_config": Shape(
            newly_read=(
                *("max_parallel_nodes_repaired_count", "max_parallel_nodes_repaired_percentage"),
                *("max_unhealthy_node_threshold_count", "max_unhealthy_node_threshold_percentage"),
                "node_repair_config_overrides",
            )
        ),
    },
)

_UNMANAGED = ("target_group_arns", "default_cooldown", "service_linked_role_arn")
ONLY_STEER_TERRAFORM = (
    "force_delete_warm_pool",
    "min_elb_capacity",
    "wait_for_elb_capacity",
    "wait_for_capacity_timeout",
)

SELF_MANAGED_GROUP = replace(
    _GROUP,
    renamed={**_GROUP.renamed, "delete_timeout": "timeouts.delete"},
    removed=(*_GROUP.removed, *_UNMANAGED, *ONLY_STEER_TERRAFORM, "warm_pool", "hibernation_options"),
    newly_read=(*_GROUP.newly_read, "timeouts"),
    defaults=(
        OldDefault("ami_type", '"AL2_x86_64"', if_null=True),
        OldDefault("min_size", "0"),
        OldDefault("instance_type", '""', if_absent=False, if_null=True),
        *_GROUP.defaults,
    ),
    effects=(
        *_GROUP.effects,
        *(Effect(_with(key), FEATURE_LOST, f"`{key}` is no longer managed") for key in _UNMANAGED),
        Effect(_with("warm_pool"), FEATURE_LOST, "its `warm_pool` is deleted"),
        Effect(_with("hibernation_options"), NODES_REPLACED, "the launch template loses `hibernation_options`"),
        Effect(
            Condition(("create_placement_group",), (("enable_efa_support", True),)),
            NODES_REPLACED,
            "the launch template starts to use the group's placement group",
        ),
    ),
    inner={
        **_GROUP.inner,
        "instance_maintenance_policy": _OFF,
        "instance_refresh": Shape(inner={"preferences": Shape(newly_read=("auto_rollback", "alarm_specification"))}),
        "network_interfaces": replace(
            _GROUP.inner["network_interfaces"],
            removed=("subnet_id",),
            effects=(Effect(_with("subnet_id"), NODES_REPLACED, "a network interface loses its `subnet_id`"),),
        ),
        "instance_requirements": replace(
            _OFF,
            removed=("network_bandwidth_gbps",),
            newly_read=(_SPOT_PRICE,),
            effects=(Effect(_with("network_bandwidth_gbps"), NODES_REPLACED, "`network_bandwidth_gbps` is dropped"),),
        ),
        "mixed_instances_policy": Shape(
            renamed={"override": "launch_template.override"},
            newly_read=("launch_template",),
            required={"launch_template": "{}"},
            inner={
                "override": replace(
                    _LIST,
                    noun="override",
                    inner={
                        "instance_requirements": Shape(newly_read=(_SPOT_PRICE, "network_bandwidth_gbps")),
                        "launch_template_specification": Shape(newly_read=("launch_template_name",)),
                    },
                )
            },
        ),
    },
)

FARGATE_PROFILE = Shape(
    collection="map",
    noun="profile",
    defaults=(OldDefault("iam_role_description", '""', if_absent=False, if_null=True),),
    inner={"selectors": _LIST, "iam_role_policy_statements": _ROLE_STATEMENTS},
)

ADDON = Shape(
    collection="map",
    noun="addon",
    defaults=(
        OldDefault("most_recent", "false", if_null=True),
        OldDefault("preserve", "false", if_absent=False, if_null=True),
        OldDefault("resolve_conflicts_on_update", '"NONE"', if_absent=False, if_null=True),
    ),
    inner={"pod_identity_association": _LIST},
)
IDENTITY_PROVIDER = Shape(collection="map", noun="provider")

_LOSE_THE_PREFIX = (
    *("name", "enabled_log_types", "force_update_version", "compute_config", "upgrade_policy", "timeouts"),
    *("remote_network_config", "zonal_shift_config", "additional_security_group_ids", "encryption_config"),
    *("endpoint_private_access", "endpoint_public_access", "endpoint_public_access_cidrs"),
    *("ip_family", "service_ipv4_cidr", "service_ipv6_cidr", "addons", "addons_timeouts", "identity_providers"),
    *(f"security_group_{it}" for it in ("id", "name", "use_name_prefix", "description", "additional_rules", "tags")),
    *(f"encryption_policy_{it}" for it in ("use_name_prefix", "name", "description", "path", "tags")),
)

HAS_RECOMMENDED_RULES = Condition(
    unless=(("create_node_security_group", False), ("node_security_group_enable_recommended_rules", False))
)

_CLUSTER = Shape(
    renamed={
        "cluster_version": "kubernetes_version",
        **{f"cluster_{name}": name for name in _LOSE_THE_PREFIX},
        "create_cluster_security_group": "create_security_group",
        "create_cluster_primary_security_group_tags": "create_primary_security_group_tags",
        "attach_cluster_encryption_policy": "attach_encryption_policy",
    },
    removed=("enable_security_groups_for_pods", "enable_efa_support", "bootstrap_self_managed_addons"),
    folded={
        "eks_managed_node_groups": "eks_managed_node_group_defaults",
        "self_managed_node_groups": "self_managed_node_group_defaults",
        "fargate_profiles": "fargate_profile_defaults",
    },
    effects=(Effect(HAS_RECOMMENDED_RULES, None, "the control plane may reach port 10251 of the nodes"),),
    inner={
        "eks_managed_node_groups": MANAGED_GROUP,
        "self_managed_node_groups": SELF_MANAGED_GROUP,
        "fargate_profiles": FARGATE_PROFILE,
        "cluster_addons": ADDON,
        "cluster_identity_providers": IDENTITY_PROVIDER,
        "cluster_encryption_config": Shape(empty_becomes="null"),
        "cluster_compute_config": _OFF,
        "outpost_config": replace(_OFF, newly_read=("control_plane_placement",)),
        **dict.fromkeys(
            ("cluster_upgrade_policy", "cluster_zonal_shift_config", "cluster_remote_network_config"), _OFF
        ),
    },
)


def _called_directly(group: Shape, *defaults: OldDefault, removed: tuple[str, ...] = ()) -> Shape:
    """A submodule's own defaults are not all those that the module gave its groups."""
    rows = {
        row.key: row for row in (*group.defaults, *defaults, OldDefault("iam_role_description", '""', if_null=True))
    }
    return replace(group, collection=None, defaults=tuple(rows.values()), removed=(*group.removed, *removed))


SERVICE_CIDR = "cluster_service_ipv4_cidr", "cluster_service_cidr"
"""Version 20 took both names."""

ARGUMENTS = {
    CLUSTER: _CLUSTER,
    MANAGED: _called_directly(MANAGED_GROUP, OldDefault("min_size", "0"), removed=SERVICE_CIDR[:1]),
    SELF_MANAGED: _called_directly(
        SELF_MANAGED_GROUP, OldDefault("cluster_ip_family", '"ipv4"'), OldDefault("instance_type", '""', if_null=True)
    ),
    FARGATE: _called_directly(FARGATE_PROFILE),
    USER_DATA: Shape(removed=("platform", SERVICE_CIDR[0])),
    KARPENTER: Shape(
        removed=(
            *("enable_v1_permissions", "enable_pod_identity", "enable_irsa", "irsa_oidc_provider_arn"),
            *("irsa_namespace_service_accounts", "irsa_assume_role_condition_test"),
        ),
        defaults=(OldDefault("create_pod_identity_association", "false"),),
        effects=(
            Effect(
                Condition(unless=(("enable_v1_permissions", True), ("create_iam_role", False))),
                KARPENTER_POLICY,
                "the policy becomes that of Karpenter 1.x, under which an older controller cannot start nodes",
            ),
            Effect(
                Condition(unless=(("create_iam_role", False),)),
                None,
                "the controller gains access to placement groups, capacity reservations, instance status, "
                "the list of instance profiles and zonal shift",
            ),
        ),
        inner={"iam_policy_statements": _STATEMENTS},
    ),
    HYBRID_ROLE: Shape(
        effects=(
            Effect(ALWAYS, FEATURE_LOST, "the role's two SSM actions gain a condition, or go with `enable_ira`"),
            Effect(ALWAYS, None, "the role gains `eks:ListAccessEntries`"),
        ),
        inner={
            "policy_statements": _STATEMENTS,
            "intermediate_policy_statements": _STATEMENTS,
            "ira_trust_anchor_notification_settings": _LIST,
        },
    ),
}

REMOVED_OUTPUTS = {
    MANAGED: ("platform", "autoscaling_group_schedule_arns"),
    SELF_MANAGED: ("platform", "autoscaling_group_schedule_arns"),
    USER_DATA: ("platform",),
}

POD_SECURITY_GROUPS = LostPolicy("AmazonEKSVPCResourceController", "this", "iam_role_additional_policies", "additional")
REGISTRY_ACCESS = LostPolicy(
    "AmazonEC2ContainerRegistryReadOnly", "node", "node_iam_role_additional_policies", "node_additional"
)

EFA_RULES = {
    f"{direction}_all_self_efa": {
        "description": '"Node to node EFA"',
        "protocol": '"-1"',
        "from_port": "0",
        "to_port": "0",
        "type": f'"{direction}"',
        "self": "true",
    }
    for direction in ("ingress", "egress")
}
NEW_NODE_RULE, NEW_NODE_PORT = "ingress_cluster_10251_webhook", "10251"

DEFAULT_ADDONS = ("vpc-cni", "kube-proxy", "coredns")

DEFAULT_AMI_TYPE = "AL2023_x86_64_STANDARD"
AMI_TYPE_OF_PLATFORM = {
    "linux": "AL2_x86_64",
    "al2023": DEFAULT_AMI_TYPE,
    "bottlerocket": "BOTTLEROCKET_x86_64",
    "windows": "WINDOWS_CORE_2022_x86_64",
}
BOOTSTRAP_INPUTS = ("enable_bootstrap_user_data", "user_data_template_path")
NODEADM_INPUTS = ("cloudinit_pre_nodeadm", "cloudinit_post_nodeadm")
USER_DATA_INPUTS = (*BOOTSTRAP_INPUTS, *NODEADM_INPUTS, "pre_bootstrap_user_data", "bootstrap_extra_args")
NAMED_WHEN_NULL = ("launch_template_name", "launch_template_description")
"""For a null in one of its groups, the module now makes up a text."""
METADATA_FILLED_IN = {"http_endpoint": "enabled", "http_tokens": "required", "http_put_response_hop_limit": "1"}

POLICY_SIZE_LIMIT = 6144
KARPENTER_POLICY_SIZE = 5546
"""Without the names in it. It grows with each character of these two."""
SIZE_PER_CLUSTER_CHARACTER, SIZE_PER_REGION_CHARACTER = 18, 32

NEW_ACTIONS = (
    *("ec2:DescribeCapacityReservations", "ec2:DescribeInstanceStatus", "ec2:DescribePlacementGroups"),
    *("arc-zonal-shift:GetManagedResource", "iam:ListInstanceProfiles", "sts:TagSession"),
)
NEW_RESOURCES = (":placement-group/", ":capacity-reservation/")
"""What the module's policies gain."""

_NODES = (MANAGED, SELF_MANAGED, USER_DATA)


def _early(before: str, submodules: tuple[str, ...], when: Condition, text: str) -> EarlyRelease:
    return EarlyRelease(before, submodules, Effect(when, EARLY_RELEASE, f"from {before}, {text}"))


EARLY_RELEASES = (
    _early(
        "20.8.3",
        (MANAGED, SELF_MANAGED, FARGATE, KARPENTER),
        ALWAYS,
        "policy attachments have other keys, and the module moves them only in the commercial partition",
    ),
    _early("20.8.4", _NODES, _with(*NODEADM_INPUTS), "its nodeadm parts are passed on, so its nodes are replaced"),
    _early("20.9", (MANAGED, USER_DATA), _with(*USER_DATA_INPUTS), "`ami_type` and not `platform` picks its user data"),
    _early("20.12", (SELF_MANAGED,), ALWAYS, "its AMI or its user data differs, so its nodes can be replaced"),
    _early("20.12", (MANAGED,), _with(*BOOTSTRAP_INPUTS), "its user data differs, so its nodes can be replaced"),
    _early("20.36.1", (SELF_MANAGED,), _with("additional_cluster_dns_ips"), "`additional_cluster_dns_ips` is used"),
    EarlyRelease("20.11", (FARGATE,), Effect(ALWAYS, None, "the role's trust policy gains a `SourceArn` condition")),
    EarlyRelease("20.15", (KARPENTER,), Effect(ALWAYS, None, "the queue starts to deny plain HTTP")),
    EarlyRelease("20.31", (CLUSTER,), Effect(ALWAYS, None, "the cluster role's trust policy gains `sts:TagSession`")),
)
ON_CREATE_FOLLOWS_BOOTSTRAP = "20.30"
AMI_TYPES_SINCE = {"AL2023_x86_64_N": "20.25", "_FIPS": "20.32", "AL2023_ARM_64_NVIDIA": "20.37"}
"""A part of a type's name, and the release before which `platform` still picked that type's user data."""
