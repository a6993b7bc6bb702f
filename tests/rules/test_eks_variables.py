"""`eks-upgrade` on inputs that come from a variable, which may be null, a set, or set on the command line."""

import pytest

CALL = 'module "eks" {\n  source  = "terraform-aws-modules/eks/aws"\n  version = "~> 20.37"\n\n  %s\n}\n'
GROUP = "self_managed_node_groups = { a = { %s } }"
MANAGED = 'eks_managed_node_groups = { a = { ami_type = "AL2_x86_64", %s } }'
METADATA = '{ http_endpoint = "enabled", http_tokens = "required", http_put_response_hop_limit = 2 }'
GUARDED = "length(var.it) > 0 ? var.it : null"
ADDONS = "type = map(object({ preserve = optional(bool), resolve_conflicts_on_update = optional(string) }))"


def upgrade(project, arguments, variable):
    """The reasons that hold it back."""
    project.write({"main.tf": CALL % arguments + f'variable "it" {{\n  {variable}\n}}\n'})
    report = project.fix(select=("eks-upgrade",))
    return {reason for finding in report.findings if not finding.applied for reason in finding.reasons}


@pytest.mark.parametrize(
    ("arguments", "variable", "written"),
    [
        (
            "cluster_addons = var.it ? { a = { most_recent = true } } : { a = {} }",
            "default = true",
            "most_recent = false",
        ),
        (
            'self_managed_node_groups = { dev = { a = {} }, prod = { a = { cluster_version = "1.29" } } }[var.it]',
            'default = "dev"',
            "kubernetes_version = try(group.cluster_version, null)",
        ),
        (
            'self_managed_node_groups = { a = merge({}, var.it ? {} : { cluster_version = "1.29" }) }',
            "default = true",
            "kubernetes_version = try(",
        ),
        (
            GROUP % "" + "\nself_managed_node_group_defaults = var.it ? { enable_monitoring = false } : {}",
            "default = true",
            "enable_monitoring = true",
        ),
        (GROUP % "create_launch_template = var.it", "default = false", "enable_monitoring = true"),
        (
            MANAGED % "taints = var.it",
            'type = set(object({ key = string }))\ndefault = [{ key = "a" }]',
            "in [for taint in var.it : taint] :",
        ),
        (MANAGED % "taints = var.it", "type = set(object({ key = string }))", "in [for taint in var.it : taint] :"),
        ("cluster_addons = var.it", ADDONS, 'coalesce(addon.resolve_conflicts_on_update, "NONE")'),
        ("cluster_addons = var.it", ADDONS, "coalesce(addon.preserve, false)"),
        ("cluster_encryption_config = var.it", 'default = { resources = ["secrets"] }', GUARDED),
        (MANAGED % "remote_access = var.it", 'type = map(string)\ndefault = { ec2_ssh_key = "quay" }', GUARDED),
        (
            "cluster_compute_config = { enabled = true, node_pools = var.it }",
            'default = ["system"]',
            GUARDED,
        ),
        (
            'cluster_compute_config = { enabled = var.it, node_pools = ["system"] }',
            "default = true",
            'node_pools = var.it && length(["system"]) > 0 ?',
        ),
        (
            "cluster_encryption_config = var.it",
            'type = object({ resources = list(string) })\ndefault = { resources = ["secrets"] }',
            "encryption_config = var.it ",
        ),
        (
            "cluster_encryption_config = { resources = var.it }",
            'default = ["secrets"]',
            "encryption_config = { resources = var.it } ",
        ),
    ],
)
def test_the_fix_suits_each_value(project, arguments, variable, written):
    assert upgrade(project, arguments, variable) == set()
    assert written in " ".join(project.read().split())


@pytest.mark.parametrize(
    ("arguments", "variable", "reason"),
    [
        (GROUP % f"metadata_options = var.it ? {METADATA} : {{}}", "default = true", "eks-nodes-replaced"),
        (
            'eks_managed_node_groups = { a = { ami_id = var.it, ami_type = var.it != "" ? "CUSTOM" : null } }',
            "type = string",
            "eks-needs-state",
        ),
        ("for_each = var.it", "default = {}", "eks-needs-state"),
        ("access_entries = { a = { policy_associations = var.it } }", "type = list(any)", "eks-no-equivalent"),
    ],
)
def test_a_value_that_no_fix_suits_holds_it_back(project, arguments, variable, reason):
    assert upgrade(project, arguments, variable) == {reason}
