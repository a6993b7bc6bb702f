"""The findings that move one module to version 21 of the EKS module and to aws 6."""

import re
from collections.abc import Iterator

from tfrewrite.aws.eks_module import provider_6, reasons
from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.aws.eks_module.call_upgrade import upgrade_call
from tfrewrite.aws.eks_module.calls import Call
from tfrewrite.aws.eks_module.new_code import joined
from tfrewrite.aws.eks_module.provider_changes import faults_on_6
from tfrewrite.aws.eks_module.terragrunt_calls import all_calls
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.fix import Fix
from tfrewrite.lint.reasons import OLD_VERSION, Risk
from tfrewrite.lint.versions import pinned_below
from tfrewrite.terraform.core_versions import required_versions
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.uses.model import is_outermost
from tfrewrite.terraform.workspace import Workspace
from tfrewrite.upgrade.constraints import constraints_of, versions_in
from tfrewrite.upgrade.definition import ProviderUpgrade
from tfrewrite.upgrade.module_plan import ModulePlan
from tfrewrite.upgrade.unit import UpgradeUnit, directories_with

_OLD_CALL = re.compile(r'terraform-aws-modules/eks/aws(?!//modules/aws-auth)[^}]*?version\s*=\s*"[~>= ]*20\.')


def has_an_old_call(module: Module) -> bool:
    return any(call.needs_upgrade for call in all_calls(module))


def _uses_aws(module: Module) -> bool:
    """A remote module may use it too."""
    objects = [*module.addresses("resource"), *module.addresses("data"), *module.addresses("provider")]
    has_remote_calls = len(module.addresses("module")) > sum(map(len, module.calls.values()))
    return has_remote_calls or bool(all_calls(module)) or any(it.type.partition("_")[0] == "aws" for it in objects)


def _is_refused_by_6(module: Module) -> bool:
    is_refused = (it.changes or (it.risk and it.risk.reason.level == "none") for it in faults_on_6(module))
    return has_an_old_call(module) or any(is_refused)


AWS_UPGRADE = ProviderUpgrade(
    "hashicorp/aws",
    table.AWS_RELEASE,
    is_used_in=_uses_aws,
    has_old_code=_is_refused_by_6,
    shows_old_code=lambda text: bool(_OLD_CALL.search(text)),
    unread_module=reasons.AWS_UNREAD_MODULE,
    unsuited_module=reasons.AWS_OLD_MODULE,
    public_modules=provider_6.PUBLIC_MODULES,
)


def upgrade_findings(module: Module, unit: UpgradeUnit) -> list[Finding]:
    plan = ModulePlan(module, unit)
    plan.raise_constraints()
    for place, message, changes, risk in () if unit.is_upgraded else faults_on_6(module):
        plan.edit(place, [change.edit for change in changes], message, "Write its equivalent for the new version.")
        plan.hold_back([(place, risk)] if risk else [])
    plan.hold_back(_old_tls(module))
    plan.check_other_modules()
    plan.hold_back_module(_old_terraform(module))
    findings = {finding.block.whole: finding for finding in plan.findings()}
    for call in (it for it in all_calls(module) if it.needs_upgrade):
        findings[call.block.whole] = _finding(call, unit, findings.get(call.block.whole))
    return list(findings.values())


def _finding(call: Call, unit: UpgradeUnit, other: Finding | None) -> Finding:
    """`other` has what concerns the whole module, if that was put at this block."""
    changes, outcome = upgrade_call(call)
    changes, risks = (
        [*(other.fix.changes if other else ()), *changes],
        [*outcome.risks, *(other.fix.risks if other else ())],
    )
    notes = "; ".join(dict.fromkeys(outcome.notes))
    message = "this call is written for version 20" + (f". On 21: {notes}" if notes else "")
    fix = Fix(joined(changes), list(dict.fromkeys(risks)), updates_readers=True)
    remedy = "Move it to 21, and write out each default that changed."
    return Finding(call.block, call.block.whole, message, remedy, fix, group=min(unit.directories))


def _old_tls(module: Module) -> Iterator[tuple[Expression, Risk]]:
    for constraint in constraints_of(module, "hashicorp/tls"):
        if versions_in(constraint).within(f"< {table.TLS_FLOOR}"):
            yield constraint, OLD_VERSION.at(f"version 21 needs tls {table.TLS_FLOOR}")


def _old_terraform(module: Module) -> Iterator[Risk]:
    if required_versions(module).within(f"< {table.TERRAFORM_FLOOR}"):
        yield OLD_VERSION.at(f"version 21 needs Terraform {table.TERRAFORM_FLOOR}, which `required_version` excludes")
    if is_outermost(module):
        yield from pinned_below(module, table.TERRAFORM_FLOOR)


def directories_with_old_calls(workspace: Workspace, directory: str) -> set[str]:
    views = [*workspace.views(directory), *workspace.template_views(directory)]
    return directories_with(AWS_UPGRADE, workspace, directory) if any(map(has_an_old_call, views)) else set()
