"""A configuration moves to version 3 of the kubernetes provider, and to the types that have a version in their name."""

from collections.abc import Iterator
from functools import partial

from tfrewrite.kubernetes.upgrade import reasons
from tfrewrite.kubernetes.upgrade.plan import WHAT_FOLLOWS, findings_of_differing_types, upgrade_findings
from tfrewrite.kubernetes.upgrade.unit import KUBERNETES, KUBERNETES_UPGRADE, has_renames, needs_upgrade
from tfrewrite.kubernetes.versioned_types import DIFFERING_SUCCESSORS, REMOVED_TYPES, SUCCESSORS
from tfrewrite.lint import Context, Explanation, Finding, Hints, Rule, Trigger
from tfrewrite.upgrade.unit import directories_with, unit_of


def check(context: Context) -> Iterator[Finding]:
    unit = unit_of(KUBERNETES_UPGRADE, context.module)
    if unit and needs_upgrade(unit):
        yield from upgrade_findings(context.module, unit)
    yield from findings_of_differing_types(context.module)


_EXAMPLE = """\
terraform {
  required_version = "%s"

  required_providers {
    kubernetes = {
      source  = "hashicorp/kubernetes"
      version = "%s"
    }
  }
}
"""

RULE = Rule(
    "kubernetes-upgrade",
    "The configuration is written for version 2 of the kubernetes provider",
    (
        *(Trigger("provider", KUBERNETES), Trigger("required_providers", "kubernetes"), Trigger("check")),
        *(Trigger(kind, name) for kind, names in SUCCESSORS.items() for name in (*names, *DIFFERING_SUCCESSORS)),
        *(Trigger("resource", name) for name in REMOVED_TYPES),
    ),
    check,
    Explanation(
        symptom="On kubernetes 3, every plan warns `Deprecated Resource` for each type with no version in its name.",
        cause="Each has a successor such as `kubernetes_namespace_v1`. A bare rename deletes the object, and the "
        "provider refuses a `moved` block. With that block and the type changed in the state, the plan is empty.",
        before=_EXAMPLE % (">= 1.3", "~> 2.38")
        + """
resource "kubernetes_namespace" "quay" {
  metadata {
    name = "quay"
  }
}

output "namespace" {
  value = kubernetes_namespace.quay.id
}
""",
        after=_EXAMPLE % (">= 1.8", "~> 3.1")
        + """
resource "kubernetes_namespace_v1" "quay" {
  metadata {
    name = "quay"
  }
}

moved {
  from = kubernetes_namespace.quay
  to   = kubernetes_namespace_v1.quay
}

output "namespace" {
  value = kubernetes_namespace_v1.quay.id
}
""",
        not_safe="Wherever a resource is renamed, since every plan stops until `tfrewrite migrate-state` has changed "
        "the state. A type whose successor differs stays as it is. Any other cause holds back every module that "
        "shares the provider.",
        reasons=reasons.OF_THE_UPGRADE,
        title="Upgrade the kubernetes provider to 3",
        assumes=WHAT_FOLLOWS,
    ),
    on_by_default=False,
    order=16,
    modules_together=partial(directories_with, KUBERNETES_UPGRADE),
    hints=Hints(seems_to_apply=has_renames),
)
