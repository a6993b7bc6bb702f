"""`eks-upgrade` with `--state`, and `verify` on its first plan."""

import json

import pytest

from tests.state.documents import SECRET, state_of
from tfrewrite.known_upgrades import PLAN_CHECKS
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.state.plans import read_plan
from tfrewrite.upgrade.plan_review import review_plan

CALL = 'module "eks" {\n  source  = "terraform-aws-modules/eks/aws"\n  version = "~> 20.37"\n\n  %s\n}\n'
CLUSTER = "module.eks.aws_eks_cluster.this[0]"
AL2, AL2023 = "AL2_x86_64", "AL2023_x86_64_STANDARD"


def group(key, resource="aws_eks_node_group"):
    return f'module.eks.module.eks_managed_node_group["{key}"].{resource}.this[0]'


def upgrade(project, arguments, running, beside=""):
    """The reasons that hold it back."""
    records = {address: {"attributes": {**attributes, "user_data": SECRET}} for address, attributes in running.items()}
    project.write({"main.tf": CALL % arguments + beside, "old.tfstate": state_of(*running, records=records)})
    report = project.fix(select=("eks-upgrade",), state=("old.tfstate",))
    assert report.findings and SECRET not in repr(report) + project.read()
    return {reason for finding in report.findings if not finding.applied for reason in finding.reasons}


@pytest.mark.parametrize(
    ("arguments", "running", "written"),
    [
        ("eks_managed_node_groups = { a = {} }", {group("a"): {"ami_type": AL2}}, f'ami_type = "{AL2}"'),
        (
            'eks_managed_node_groups = { for name in ["a", "b"] : name => {} }',
            {group("a"): {"ami_type": AL2}, group("b"): {"ami_type": AL2023}},
            f'ami_type = lookup({{ a = "{AL2}" }}, name, "{AL2023}")',
        ),
        (
            "eks_managed_node_groups = { a = { create_placement_group = true } }",
            {group("a"): {"ami_type": AL2023, "subnet_ids": ["subnet-b"]}},
            'subnet_ids = ["subnet-b"]',
        ),
        (
            "eks_managed_node_groups = { a = { update_config = {} } }",
            {group("a"): {"ami_type": AL2023, "update_config": [{"max_unavailable": 2, "update_strategy": ""}]}},
            "update_config = { max_unavailable = 2 }",
        ),
        (
            'cluster_identity_providers = { sso = { client_id = "a" } }',
            {CLUSTER: {"identity": [{"oidc": [{"issuer": "https://issuer.test"}]}]}},
            'issuer_url = "https://issuer.test"',
        ),
        ("", {"module.eks.aws_iam_role.this[0]": {"arn": "arn:aws-us-gov:iam::1:role/a"}}, '"arn:aws-us-gov:iam::aws:'),
        ("for_each = data.external.a.result", {CLUSTER.replace("eks.", 'eks["blue"].', 1): {}}, 'module.eks["blue"].'),
    ],
)
def test_what_only_the_state_knows_is_written_out(project, arguments, running, written):
    assert upgrade(project, arguments, running) == set()
    assert written in " ".join(project.read().split())


def test_the_default_ami_type_is_not_written(project):
    assert upgrade(project, "eks_managed_node_groups = { a = {} }", {group("a"): {"ami_type": AL2023}}) == set()
    assert "ami_type" not in project.read()


@pytest.mark.parametrize(
    ("groups", "running", "reason"),
    [
        ('{ a = { pre_bootstrap_user_data = "echo" } }', {}, "eks-nodes-replaced"),
        ("{ a = { cluster_version = null } }", {CLUSTER: {"version": "1.31"}}, "eks-new-effect"),
        ("var.groups", {group("b"): {"ami_type": AL2}}, "eks-unread-input"),
    ],
)
def test_the_state_shows_a_risk(project, groups, running, reason):
    running = {group("a"): {"ami_type": AL2023, "version": "1.30"}, **running}
    variable = 'variable "groups" {\n  default = { a = {} }\n}\n'

    assert upgrade(project, f"eks_managed_node_groups = {groups}", running, variable) == {reason}


@pytest.mark.parametrize(
    "arguments", ["", 'ami_type = "CUSTOM"', 'ami_id = ""'], ids=["by the state", "as written", "an empty id"]
)
def test_an_image_in_the_users_own_template_is_given_no_other_type(project, arguments):
    groups = f"eks_managed_node_groups = {{ a = {{\ncreate_launch_template = false\n{arguments}\n}} }}"

    assert upgrade(project, groups, {group("a"): {"ami_type": "CUSTOM"}}) == {"eks-no-equivalent"}


def test_an_instance_that_only_the_state_shows_is_moved_too(project):
    variable = 'variable "names" {\n  default = { green = 1 }\n}\n'

    assert upgrade(project, "for_each = var.names", {CLUSTER.replace("eks.", 'eks["blue"].', 1): {}}, variable) == set()
    assert 'module.eks["blue"].' in project.read() and 'module.eks["green"].' in project.read()


def test_a_terragrunt_unit_that_runs_the_module_has_its_own_state(project):
    address = group("a").removeprefix("module.eks.")
    source = 'terraform {\n  source = "tfr:///terraform-aws-modules/eks/aws?version=20.37.2"\n}\n'
    state = state_of(address, records={address: {"attributes": {"ami_type": AL2}}})
    project.write({"terragrunt.hcl": source + "inputs = { eks_managed_node_groups = { a = {} } }\n", "old": state})

    project.fix(select=("eks-upgrade",), state=("old",))

    assert f'ami_type = "{AL2}"' in " ".join(project.read("terragrunt.hcl").split())


def change(address, action, before=None, after=None, unknown=None):
    parsed = Address.parse(address)
    return {
        "module_address": ".".join(map(str, parsed.module)),
        "mode": "data" if parsed.kind == "data" else "managed",
        "type": parsed.type,
        "name": parsed.name,
        "index": parsed.key,
        "change": {"actions": action.split(), "before": before, "after": after, "after_unknown": unknown or {}},
    }


def policy(*statements):
    return {"policy": json.dumps({"Statement": [{"Effect": "Allow", "Resource": "*", **it} for it in statements]})}


def addon(most_recent):
    return [
        change('module.eks.aws_eks_addon.this["dns"]', "update", {"addon_version": "1"}, {}, {"addon_version": True}),
        change('module.eks.data.aws_eks_addon_version.this["dns"]', "read", None, {"most_recent": most_recent}),
    ]


def karpenter(after):
    return [
        change("module.karpenter.aws_iam_role.controller[0]", "no-op"),
        change("module.karpenter.aws_iam_policy.controller[0]", "update", policy(RUN), after),
    ]


def custom_policy(auto_mode):
    cluster = {"compute_config": [{"enabled": auto_mode}]}
    return [change(CLUSTER, "no-op", cluster, cluster), change("module.eks.aws_iam_policy.custom[0]", "delete", {})]


RUN = {"Action": "ec2:RunInstances"}
PAUSE = change(
    "module.eks.time_sleep.this[0]",
    "create delete",
    {"triggers": {"cluster_endpoint": "a"}},
    {"triggers": {"endpoint": "a"}},
)


def unexpected(tmp_path, changes):
    path = tmp_path / "plan.json"
    path.write_text(json.dumps({"format_version": "1.2", "planned_values": {}, "resource_changes": [PAUSE, *changes]}))
    return [f"{it.cause} {it.cure}" for it in review_plan(read_plan(str(path)), PLAN_CHECKS).unexpected]


@pytest.mark.parametrize(
    "changes",
    [
        addon(most_recent=False),
        custom_policy(auto_mode=False),
        [change(group("a", "aws_autoscaling_group"), "update", {"min_elb_capacity": 1}, {})],
        karpenter(policy(RUN, {"Action": ["iam:ListInstanceProfiles"]})),
        [change(CLUSTER, "update", {"tags": {"terraform-aws-modules": "eks", "a": "b"}}, {"tags": {"a": "b"}})],
    ],
)
def test_verify_passes_what_the_upgrade_always_changes(tmp_path, changes):
    assert unexpected(tmp_path, changes) == []


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (addon(most_recent=True), "The addon `dns` may be upgraded. Set its `addon_version`"),
        (custom_policy(auto_mode=True), ""),
        (
            [
                change(
                    'module.eks.aws_eks_addon.this["dns"]', "update", {}, {"resolve_conflicts_on_update": "OVERWRITE"}
                )
            ],
            "Set its `resolve_conflicts_on_update`",
        ),
        (karpenter(policy({**RUN, "Condition": {"Null": {"tag": "false"}}})), "can then start no nodes"),
        (karpenter(policy(RUN, {"Action": "iam:*"})), ""),
        (karpenter(policy(RUN, {"Action": "iam:ListInstanceProfiles", "Sid": "a" * 6144})), "`enable_inline_policy"),
        ([change(CLUSTER, "update", {"tags": {"a": SECRET}}, {"tags": {}})], ""),
        (
            [change(group("main", "aws_launch_template"), "update", {"monitoring": [{}]}, {"monitoring": []})],
            "The nodes of group `main` are replaced. Set `enable_monitoring = true`.",
        ),
        (
            [change('module.eks.aws_iam_role_policy_attachment.this["AmazonEKSVPCResourceController"]', "delete", {})],
            "security groups for pods stop working",
        ),
    ],
)
def test_verify_says_what_another_change_would_do(tmp_path, changes, said):
    [text] = unexpected(tmp_path, changes)

    assert said in text and SECRET not in text
