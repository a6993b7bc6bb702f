"""Collects one module's part of an upgrade: a finding for each top-level block that changes or holds the unit back."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.fix import Fix
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.requirements import string_of
from tfrewrite.terraform.sections import Expression, Section, changes
from tfrewrite.terraform.uses.fragments import is_part_of_another
from tfrewrite.terraform.uses.model import is_outermost, is_published
from tfrewrite.upgrade import blockers
from tfrewrite.upgrade.constraints import (
    constraints_of,
    edits_to_add_constraint,
    edits_to_add_settings,
    generated_constraints_of,
    is_own,
    required_providers,
    risks_of_generated,
    versions_in,
)
from tfrewrite.upgrade.core_constraints import CoreRelease, raised_to, required_versions_in, risks_of_core
from tfrewrite.upgrade.unit import UpgradeUnit


@dataclass
class BlockPlan:
    block: Section
    edits: list[Edit] = field(default_factory=list)
    risks: list[Risk] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    """Each message, with its remedy."""
    place: Expression | None = None


class ModulePlan:
    def __init__(self, module: Module, unit: UpgradeUnit) -> None:
        self.module, self.unit = module, unit
        self.blocks: dict[tuple[str, int], BlockPlan] = {}
        self._raised_cores: dict[Expression, str] = {}

    def of_block(self, place: Expression) -> BlockPlan:
        """The plan for the top-level block that an expression is in."""
        block = Section.of(place)
        return self.blocks.setdefault((place.source.path, block.whole.node.start), BlockPlan(block))

    def edit(self, place: Expression, edits: list[Edit], message: str, remedy: str) -> None:
        """The edits are in the file of `place`."""
        if edits:
            plan = self.of_block(place)
            plan.edits += edits
            plan.faults[message] = remedy
            plan.place = plan.place or place

    def hold_back(self, risks: Iterable[tuple[Expression, Risk]]) -> None:
        for place, risk in risks:
            plan = self.of_block(place)
            plan.risks.append(risk)
            plan.place = plan.place or place

    def hold_back_module(self, risks: Iterable[Risk]) -> None:
        """What concerns the whole module is reported at a block that changes anyway, if there is one."""
        places = [plan.block.whole for plan in self.blocks.values() if plan.edits]
        for block_type in () if places else ("provider", "terraform", "resource", "module"):
            places += [block.whole for block in self.module.blocks(block_type)]
        self.hold_back((places[0], risk) for risk in (risks if places else ()))

    def raise_constraints(self, core: CoreRelease | None = None) -> None:
        """Each keeps its style, and an outermost module that has none gets one. With `core`, `required_version` too."""
        module, upgrade, target = self.module, self.unit.upgrade, self.unit.target
        settings = self._raise_required_version(self.unit.core_release(core)) if core else []
        for value in filter(self.unit.must_raise, constraints_of(module, upgrade.provider)):
            versions, new = versions_in(value), target.raised(string_of(value.node))
            verb = "admits" if versions & upgrade.from_release else "requires"
            limit = upgrade.release if upgrade.is_new(versions) else upgrade.major
            message = f"the constraint on {upgrade.name} {verb} a version below {limit}"
            self.edit(value, value.source.writer.replace(value.node, f'"{new}"'), message, f'Make it "{new}".')
        for value in () if self.unit.is_upgraded else generated_constraints_of(module, upgrade.provider):
            self.hold_back(risks_of_generated(value, upgrade.name, upgrade.release))
        if is_outermost(module) and not self.unit.is_upgraded:
            new = target.raised(">= 0" if is_published(module) else "~> 0.0")
            if added := edits_to_add_constraint(module, upgrade.provider, new, settings):
                self.edit(*added, f"this module has no constraint on {upgrade.name}", f'Require "{new}".')
                settings = settings if required_providers(module) else []
        if settings and (added := edits_to_add_settings(module, settings, upgrade.name)):
            self.edit(*added, "this module has no `required_version`", "Add one.")

    def _raise_required_version(self, release: str) -> list[Entry]:
        """Returns what is to be added. A shared file is left to the modules that do not use the provider."""
        module = self.module
        for value in required_versions_in(module):
            old = string_of(value.node)
            is_ours = is_own(value) or value.source.mentions(self.unit.upgrade.name)
            if value.has_terragrunt_part:
                self.hold_back(risks_of_generated(value, "Terraform", release))
            elif old and is_ours and (new := raised_to(release, old)) != old:
                self._raised_cores[value] = new
                message = f"`required_version` admits a release below {release}"
                if versions_in(value).within(f"< {release}"):
                    message = f"`required_version` excludes {release}, so whatever runs this needs a newer release"
                self.edit(value, value.source.writer.replace(value.node, f'"{new}"'), message, f'Make it "{new}".')
        views = module.workspace.views(module.directory)
        has_one = any(it.value("required_version") for view in views for it in view.blocks("terraform"))
        if has_one or not views or not is_outermost(module) or is_part_of_another(module):
            return []
        return [Entry("required_version", f'">= {release}"')]

    def check_core(self, core: CoreRelease) -> None:
        """Holds the unit back where an earlier Terraform would still run it. It comes after `raise_constraints`."""
        self.hold_back_module(risks_of_core(self.module, core, self.unit.directories, self._raised_cores))

    def check_other_modules(self) -> None:
        """Holds the unit back for what shares its provider and cannot be edited. It comes after the edits."""
        self.hold_back(blockers.risks_of_calls(self.unit.upgrade, self.module, self.unit.directories))
        self.hold_back_module(blockers.risks_of_the_module(self.unit.upgrade, self.module))
        if not self.unit.is_upgraded:
            self.hold_back_module(blockers.risks_of_requirements_in_templates(self.unit.upgrade, self.module))
            self.hold_back_module(blockers.risks_of_tests(self.unit.upgrade, self.module, self.unit.directories))

    def findings(self) -> list[Finding]:
        return [self._finding(plan) for plan in self.blocks.values() if plan.edits or plan.risks]

    def _finding(self, plan: BlockPlan) -> Finding:
        block, upgrade = plan.block, self.unit.upgrade
        fix = Fix(changes(block.whole.source, plan.edits), list(dict.fromkeys(plan.risks)), updates_readers=True)
        message = "; ".join(plan.faults) or f"this holds back the move to {upgrade.name} {upgrade.major}"
        remedy = (
            " ".join(dict.fromkeys(plan.faults.values())) or "Deal with each reason below, and run tfrewrite again."
        )
        return Finding(block, plan.place or block.whole, message, remedy, fix, group=min(self.unit.directories))
