"""A configuration moves from version 20 of the community EKS module to 21, and to version 6 of the aws provider."""

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module.calls import SOURCE_PARTS
from tfrewrite.aws.eks_module.findings import AWS_UPGRADE, directories_with_old_calls, has_an_old_call, upgrade_findings
from tfrewrite.aws.eks_module.terragrunt_calls import all_calls
from tfrewrite.lint import Context, Explanation, Finding, Hints, Rule, Trigger
from tfrewrite.upgrade.next_steps import PLAN_STEPS, numbered
from tfrewrite.upgrade.unit import unit_of

_STEPS = numbered(*PLAN_STEPS, "`tfrewrite verify plan.json`")
_WHAT_FOLLOWS = f"The plan on version 20 must have been empty. Next, run:{_STEPS}If that passes, apply the plan."


def check(context: Context) -> list[Finding]:
    unit = unit_of(AWS_UPGRADE, context.module)
    return upgrade_findings(context.module, unit) if unit and unit.any_view(has_an_old_call) else []


RULE = Rule(
    "eks-upgrade",
    "The configuration is written for version 20 of the EKS module",
    tuple(Trigger("module", part) for part in SOURCE_PARTS),
    check,
    Explanation(
        symptom="The aws provider cannot move to 6. With only the inputs renamed, the first apply on version 21 "
        "replaces the nodes, upgrades addons and detaches a policy.",
        cause="Version 21 renames inputs, changes their shapes and their defaults, and needs aws 6. So each old "
        "default is written out, and every root and local module that shares the provider moves at once.",
        before="""\
terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 5.95"
    }
  }
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.37"

  cluster_name                    = "quay"
  enable_security_groups_for_pods = false

  eks_managed_node_groups = {
    main = {
      ami_type = "BOTTLEROCKET_x86_64"
    }
  }
}
""",
        after="""\
terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.28"
    }
  }
}

module "eks" {
  # Set as on version 20, so that nothing that is running changes: use_latest_ami_release_version,
  # enable_monitoring, metadata_options.
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.19"

  name = "quay"

  eks_managed_node_groups = {
    main = {
      ami_type                       = "BOTTLEROCKET_x86_64"
      use_latest_ami_release_version = false
      enable_monitoring              = true
      metadata_options               = { http_put_response_hop_limit = 2 }
    }
  }
}
""",
        not_safe="Where only the state shows what is running, where no input keeps the old behaviour, and where a "
        "value or a module cannot be read. One such cause holds back every module that moves with it.",
        reasons=reasons.OF_THE_UPGRADE,
        title="Upgrade the EKS module to version 21",
        assumes=_WHAT_FOLLOWS,
    ),
    on_by_default=False,
    order=15,
    modules_together=directories_with_old_calls,
    hints=Hints(
        seems_to_apply=lambda module: any(it.needs_upgrade and not it.is_before("20") for it in all_calls(module))
    ),
)
