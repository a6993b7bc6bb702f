"""A configuration has the syntax that its own version of helm refuses."""

from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.prefilter import may_be_broken_on_3, may_have_new_syntax, may_involve_helm
from tfrewrite.kubernetes.helm.schema import HELM, RELEASE, TEMPLATE, has_new_syntax, helm_blocks
from tfrewrite.kubernetes.helm.unit import (
    HELM_UPGRADE,
    directories_broken_on_3,
    has_old_syntax,
    has_old_syntax_anywhere,
    is_held_below_3,
    needs_upgrade,
)
from tfrewrite.kubernetes.helm.upgrade import WHAT_FOLLOWS, upgrade_findings
from tfrewrite.lint import Context, Explanation, Finding, Fix, Rule, Trigger
from tfrewrite.upgrade.unit import unit_of


def check(context: Context) -> list[Finding]:
    return _old_syntax_on_3(context) or _new_syntax_on_2(context)


def _new_syntax_on_2(context: Context) -> list[Finding]:
    module = context.module
    blocks = list(filter(has_new_syntax, helm_blocks(module))) if may_have_new_syntax(module) else []
    if not blocks or not is_held_below_3(module):
        return []
    if "helm-upgrade" in context.selected and (unit := unit_of(HELM_UPGRADE, module)) and needs_upgrade(unit):
        return []
    message, remedy = "helm 2 takes blocks here, and refuses arguments", "Move to helm 3, or write blocks."
    return [Finding(block, block.whole, message, remedy, Fix.by_hand(reasons.NEEDS_3.at())) for block in blocks]


def _old_syntax_on_3(context: Context) -> list[Finding]:
    module = context.module
    if not may_involve_helm(module) or not may_be_broken_on_3(module.workspace, module.directory):
        return []
    unit = unit_of(HELM_UPGRADE, module, is_upgrading="helm-upgrade" in context.selected)
    if unit is None or not has_old_syntax_anywhere(unit) or not unit.is_partly_upgraded:
        return []
    if unit.is_upgraded:
        return upgrade_findings(module, unit)
    if "helm-upgrade" in context.selected or not has_old_syntax(module):
        return []
    findings = [finding for finding in upgrade_findings(module, unit) if finding.block.address != "terraform"]
    return [finding.with_risks(reasons.MIXED_VERSIONS.at()) for finding in findings]


RULE = Rule(
    "helm-syntax",
    "The configuration has syntax that its own version of helm refuses",
    (Trigger("provider", HELM), Trigger(*RELEASE), Trigger(*TEMPLATE), Trigger("check")),
    check,
    Explanation(
        symptom='Every plan fails with `Unsupported block type`: `Blocks of type "set" are not expected here`, or '
        "the same for `kubernetes`.",
        cause="The lock file or a constraint selects helm 3, which takes arguments where helm 2 took blocks. The "
        "rewrite is that of helm-upgrade.",
        before="""\
terraform {
  required_providers {
    helm = {
      source  = "hashicorp/helm"
      version = "~> 3.0"
    }
  }
}

resource "helm_release" "quay" {
  name  = "quay"
  chart = "./chart"

  set {
    name  = "replicas"
    value = 2
  }
}
""",
        after="""\
terraform {
  required_providers {
    helm = {
      source  = "hashicorp/helm"
      version = "~> 3.0"
    }
  }
}

resource "helm_release" "quay" {
  name  = "quay"
  chart = "./chart"

  set = [
    {
      name  = "replicas"
      value = 2
    },
  ]
}
""",
        not_safe="As for helm-upgrade, since the state was last written by helm 2; and where a module is shared with "
        "a configuration that is not on helm 3. The syntax of helm 3 on helm 2 is only reported.",
        reasons=(*reasons.OF_THE_UPGRADE, reasons.MIXED_VERSIONS, reasons.NEEDS_3),
        title="Use the syntax of version 3 of the helm provider",
        assumes=WHAT_FOLLOWS,
    ),
    order=15,
    modules_together=directories_broken_on_3,
)
