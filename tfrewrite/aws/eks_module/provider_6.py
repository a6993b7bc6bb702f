"""What version 6 of the aws provider refuses or changes, from its upgrade guide and from the two versions' schemas."""

from typing import NamedTuple


class Moved(NamedTuple):
    """An argument whose value goes to others. A name with a dot is in a nested block."""

    type: str
    argument: str
    successors: tuple[str, ...]


class Needs(NamedTuple):
    """A block that lacks an argument behaves differently, or is refused."""

    kind: str
    type: str
    arguments: tuple[str, ...]
    """Any one of them will do."""
    effect: str
    only_with: str = ""
    is_refused: bool = False


REMOVED_TYPES = ("aws_opsworks_", "aws_simpledb_", "aws_worklink_", "aws_redshift_service_account")
"""The starts of their names."""
REMOVED_ENDPOINTS = ("iotanalytics", "iotevents", "lookoutmetrics", "opsworks", "sdb", "simpledb", "worklink")

MOVED = (
    Moved("aws_eks_addon", "resolve_conflicts", ("resolve_conflicts_on_create", "resolve_conflicts_on_update")),
    Moved("aws_instance", "cpu_core_count", ("cpu_options.core_count",)),
    Moved("aws_instance", "cpu_threads_per_core", ("cpu_options.threads_per_core",)),
    Moved("aws_batch_compute_environment", "compute_environment_name", ("name",)),
    Moved("aws_batch_compute_environment", "compute_environment_name_prefix", ("name_prefix",)),
)

REMOVED = {
    "aws_api_gateway_account": ("reset_on_delete",),
    "aws_api_gateway_deployment": ("stage_name", "stage_description", "canary_settings", "invoke_url", "execution_arn"),
    "aws_batch_compute_environment": ("compute_environment_name", "compute_environment_name_prefix"),
    "aws_batch_job_queue": ("compute_environments",),
    "aws_dms_endpoint": ("s3_settings",),
    "aws_dx_gateway_association": ("vpn_gateway_id",),
    "aws_ecs_task_definition": ("inference_accelerator",),
    "aws_eip": ("vpc",),
    "aws_eks_addon": ("resolve_conflicts",),
    "aws_flow_log": ("log_group_name",),
    "aws_guardduty_organization_configuration": ("auto_enable",),
    "aws_identitystore_group": ("filter",),
    "aws_identitystore_user": ("filter",),
    "aws_instance": ("cpu_core_count", "cpu_threads_per_core"),
    "aws_launch_template": ("elastic_gpu_specifications", "elastic_inference_accelerator"),
    "aws_networkmanager_core_network": ("base_policy_region",),
    "aws_opensearch_domain": ("kibana_endpoint",),
    "aws_redshift_cluster": ("logging", "snapshot_copy"),
    "aws_sagemaker_notebook_instance": ("accelerator_types",),
    "aws_spot_instance_request": ("block_duration_minutes", "cpu_core_count", "cpu_threads_per_core"),
    "aws_ssm_association": ("instance_id",),
}
"""Arguments and attributes, of the resource and of the data source."""

BOOLEANS = {
    "aws_launch_template": (
        *("ebs_optimized", "encrypted", "delete_on_termination"),
        *("associate_carrier_ip_address", "associate_public_ip_address", "primary_ipv6"),
    ),
    "aws_lb_target_group": ("preserve_client_ip",),
    "aws_alb_target_group": ("preserve_client_ip",),
}
"""They no longer take 0 and 1, at any depth."""

CONFLICTS = {
    "aws_db_instance": (
        "character_set_name",
        ("replicate_source_db", "snapshot_identifier", "restore_to_point_in_time", "s3_import"),
    )
}

NEEDS = (
    Needs("resource", "aws_instance", ("user_data_base64",), "`user_data` is stored in clear", "user_data"),
    Needs("resource", "aws_cur_report_definition", ("s3_prefix",), "it is required", is_refused=True),
    Needs("resource", "aws_ssoadmin_account_assignment", ("target_type",), "it is required", is_refused=True),
    Needs("resource", "aws_redshift_cluster", ("encrypted",), "it becomes true"),
    Needs("resource", "aws_redshift_cluster", ("publicly_accessible",), "it becomes false"),
    Needs(
        "resource",
        "aws_elasticache_replication_group",
        ("auth_token_update_strategy",),
        "it loses its default",
        "auth_token",
    ),
    Needs(
        "resource",
        "aws_wafv2_web_acl",
        ("enable_machine_learning",),
        "it becomes false",
        "aws_managed_rules_bot_control_rule_set",
    ),
    Needs(
        "resource",
        "aws_lb_listener",
        ("trust_store_arn",),
        '`mutual_authentication` takes settings only with `mode = "verify"`',
        "ignore_client_certificate_expiry",
        True,
    ),
    Needs(
        "data",
        "aws_ami",
        ("owners", "allow_unsafe_filter", '"image-id"', '"owner-id"'),
        "`most_recent` is refused",
        "most_recent",
        True,
    ),
)

PUBLIC_MODULES = {
    "aws-ia/eks-blueprints-addon/aws/": ">= 1.0",
    "aws-ia/eks-blueprints-addons/aws/": ">= 1.0",
    "aws-ia/eks-blueprints-teams/aws/": ">= 0.1",
    "terraform-aws-modules/acm/aws/": ">= 2.12",
    "terraform-aws-modules/alb/aws/": ">= 5.10",
    "terraform-aws-modules/ec2-instance/aws/": ">= 6.0",
    "terraform-aws-modules/ecr/aws/": ">= 1.0",
    "terraform-aws-modules/efs/aws/": ">= 1.0",
    "terraform-aws-modules/eks-pod-identity/aws/": ">= 1.0",
    "terraform-aws-modules/eks/aws/": "",
    "terraform-aws-modules/eventbridge/aws/": ">= 1.0",
    "terraform-aws-modules/iam/aws/": ">= 2.23",
    "terraform-aws-modules/key-pair/aws/": ">= 0.6",
    "terraform-aws-modules/kms/aws/": ">= 1.0",
    "terraform-aws-modules/lambda/aws/": ">= 1.28",
    "terraform-aws-modules/rds/aws/": ">= 2.19",
    "terraform-aws-modules/s3-bucket/aws/": ">= 3.0",
    "terraform-aws-modules/secrets-manager/aws/": ">= 1.0",
    "terraform-aws-modules/security-group/aws/": ">= 3.17",
    "terraform-aws-modules/vpc/aws/": ">= 5.0",
}
"""The releases that allow aws 6 and use nothing that it removed. Calls of the EKS module answer for themselves."""
