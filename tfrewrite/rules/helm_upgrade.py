"""A configuration moves from version 2 of the helm provider to version 3."""

from functools import partial

from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.prefilter import may_be_broken_on_3
from tfrewrite.kubernetes.helm.schema import HELM, RELEASE, TEMPLATE, seems_written_for_2
from tfrewrite.kubernetes.helm.unit import HELM_UPGRADE, has_old_syntax_anywhere, needs_upgrade
from tfrewrite.kubernetes.helm.upgrade import WHAT_FOLLOWS, upgrade_findings
from tfrewrite.lint import Context, Explanation, Finding, Hints, Module, Rule, Trigger
from tfrewrite.upgrade.unit import directories_with, unit_of


def check(context: Context) -> list[Finding]:
    module = context.module
    unit = unit_of(HELM_UPGRADE, module)
    if unit is None or not needs_upgrade(unit):
        return []
    if "helm-syntax" in context.selected and _is_for_helm_syntax(module):
        return []
    return upgrade_findings(module, unit)


def _is_for_helm_syntax(module: Module) -> bool:
    unit = unit_of(HELM_UPGRADE, module) if may_be_broken_on_3(module.workspace, module.directory) else None
    return unit is not None and unit.is_upgraded and has_old_syntax_anywhere(unit)


RULE = Rule(
    "helm-upgrade",
    "The configuration is written for version 2 of the helm provider",
    (
        *(Trigger("provider", HELM), Trigger("required_providers", "helm")),
        *(Trigger(*RELEASE), Trigger(*TEMPLATE), Trigger("check")),
    ),
    check,
    Explanation(
        symptom="Nothing yet. Without an upper bound on the provider, the next `terraform init -upgrade` brings "
        "helm 3, and every plan fails.",
        cause="helm 3 takes arguments where helm 2 took blocks, and no syntax is valid in both. So every root and "
        "local module that must share a version moves at once, with its constraints and its references to `metadata`.",
        before="""\
terraform {
  required_providers {
    helm = {
      source  = "hashicorp/helm"
      version = "~> 2.17"
    }
  }
}

resource "helm_release" "quay" {
  name  = "quay"
  chart = "./chart"

  dynamic "set" {
    for_each = var.labels
    content {
      name  = "labels.${set.key}"
      value = set.value
    }
  }
}

output "revision" {
  value = helm_release.quay.metadata[0].revision
}
""",
        after="""\
terraform {
  required_providers {
    helm = {
      source  = "hashicorp/helm"
      version = "~> 3.1"
    }
  }
}

resource "helm_release" "quay" {
  name  = "quay"
  chart = "./chart"

  set = [
    for k, v in var.labels : {
      name  = "labels.${k}"
      value = v
    }
  ]
}

output "revision" {
  value = helm_release.quay.metadata.revision
}
""",
        not_safe="Where the first apply on helm 3 could install another chart, give it other values, restart pods "
        "or replace a resource, where its plan could fail, and where a module cannot be read. One such "
        "cause holds back every module that moves with it.",
        reasons=reasons.OF_THE_UPGRADE,
        title="Upgrade the helm provider to version 3",
        assumes=WHAT_FOLLOWS,
    ),
    on_by_default=False,
    order=15,
    modules_together=partial(directories_with, HELM_UPGRADE),
    hints=Hints(seems_to_apply=lambda module: seems_written_for_2(module) and not _is_for_helm_syntax(module)),
)
