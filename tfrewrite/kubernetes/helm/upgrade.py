"""The findings that move one module to helm 3: one for each top-level block that changes or holds the move back."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.conversion import blocks_to_attributes
from tfrewrite.hcl.edit.traversals import NotConvertibleError
from tfrewrite.kubernetes.helm import block_rewrite, dependents, reasons, release_reads
from tfrewrite.kubernetes.helm.argument_reads import risks_of_argument_reads, risks_of_version_reads
from tfrewrite.kubernetes.helm.declared_shapes import risks_of_mocks, risks_of_types
from tfrewrite.kubernetes.helm.forced_update import risks_of_the_update
from tfrewrite.kubernetes.helm.plan_risks import risks_of_connection
from tfrewrite.kubernetes.helm.schema import (
    HELM,
    IGNORED_BLOCK,
    RELEASE,
    TEMPLATE,
    block_type,
    conversions_for,
    has_new_syntax,
    helm_blocks,
    old_parts,
)
from tfrewrite.kubernetes.helm.state import installed
from tfrewrite.kubernetes.helm.state.pinning import pin_of
from tfrewrite.kubernetes.helm.unit import (
    has_old_syntax,
    helm_versions,
    is_written_for_3,
)
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.reasons import JSON_FILE, Risk
from tfrewrite.lint.versions import pinned_below
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.core_versions import required_versions
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import released_versions_by_use
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.source import Origin
from tfrewrite.terraform.state.deployed import has_states
from tfrewrite.terraform.uses.model import is_outermost, is_published
from tfrewrite.upgrade.module_plan import BlockPlan, ModulePlan
from tfrewrite.upgrade.next_steps import PLAN_STEPS, numbered
from tfrewrite.upgrade.unit import UpgradeUnit


def _next_steps(state: str, *first: str) -> str:
    steps = numbered(
        *first,
        *PLAN_STEPS,
        f"`tfrewrite migrate-state {state} --plan plan.json --out helm-3.tfstate`",
        "`terraform state push helm-3.tfstate`",
    )
    return (
        "The next plan has a real Helm upgrade of every release, which runs its hooks.\n"
        f"For an empty plan, run in each root:{steps}"
        "Unless you allowed `state-migration`, you may apply instead, if `tfrewrite verify plan.json` passes."
    )


WHAT_FOLLOWS = (
    _next_steps("helm-2.tfstate", "`terraform state pull > helm-2.tfstate`")
    + "\nState from helm 2.8 or older first needs `terraform apply -refresh-only` on 2.17."
)
_WITHOUT_RELEASES = "For helm 3, run `terraform init -upgrade` in each root."


class _HelmPlan(ModulePlan):
    def __init__(self, module: Module, unit: UpgradeUnit) -> None:
        super().__init__(module, unit)
        self._is_for_helm_2 = has_old_syntax(module) or not (unit.is_upgraded or is_written_for_3(module))
        has_moved = is_written_for_3(module) and helm_versions(module).within(">= 3")
        self.raise_constraints()
        if not has_moved:
            self._plan_references()
            for block in helm_blocks(module):
                self._plan_block(block)
        if not has_moved or self._gains_upgrade_install():
            self._plan_forced_update()
        self.check_other_modules()
        self.hold_back_module(self._risks_of_the_module())
        for plan in self.blocks.values():
            plan.risks = list(installed.unsettled(plan.block, plan.risks))

    def _gains_upgrade_install(self) -> bool:
        """3.1 adds that argument with a default, so it too updates every release."""
        return bool(self.unit.early_constraints) and helm_versions(self.module).within("< 3.1")

    def _plan_forced_update(self) -> None:
        module = self.module
        for release in filter(None, map(module.declaration, module.addresses(*RELEASE))):
            self.hold_back((release.whole, risk) for risk in risks_of_the_update(release))
        self.hold_back(dependents.risks_of_whole_releases(module))
        self.hold_back(dependents.risks_of_deferred_reads(module, self.unit.directories))

    def _risks_of_the_module(self) -> Iterable[Risk]:
        if not self.unit.is_upgraded:
            yield from risks_of_mocks(self.module)
        if is_outermost(self.module):
            yield from pinned_below(self.module, "1.0")
        if helm_versions(self.module).within("< 2"):
            yield reasons.TOO_OLD.at("helm is below 2")
        elif self.module.addresses(*RELEASE) and any(
            it.within("< 2.9") for it in released_versions_by_use(self.module, HELM)
        ):
            yield from [reasons.OLD_STATE.at()] if installed.lacks_a_state(self.module) else []
        if required_versions(self.module).within("< 1"):
            yield reasons.TOO_OLD.at("`required_version` is below 1.0")

    def _plan_references(self) -> None:
        module = self.module
        for read in release_reads.release_reads(module, (*release_reads.NOW_OBJECTS, "id")):
            edits, risks = release_reads.rewrite(read, self._is_for_helm_2)
            if edits and edits[0].text in (".name", ".namespace"):
                message = f"a release's `{read.attribute}` is unknown in the first plan on helm 3"
                self.edit(read.value, edits, message, f"Read its own `{edits[0].text[1:]}`.")
            else:
                message = f"a release's `{read.attribute}` is an object on helm 3, not a list"
                self.edit(read.value, edits, message, "Rewrite the reference to give the same value.")
            self.hold_back((read.value, risk) for risk in risks)
        self.hold_back(release_reads.risks_of_lookups(module))
        self.hold_back(release_reads.risks_of_computed_names(module))
        self.hold_back(release_reads.risks_of_templates(module))
        self.hold_back(risks_of_argument_reads(module))
        self.hold_back(risks_of_types(module))
        self.hold_back(risks_of_version_reads(module))
        if is_outermost(module) or is_published(module):
            self.hold_back(release_reads.risks_of_outputs(module))

    def _plan_block(self, block: Section) -> None:
        if self.unit.is_upgraded and has_new_syntax(block) and not old_parts(block):
            return
        plan, kind = self.of_block(block.whole), (block_type(block), block.labels[0])
        if kind == RELEASE:
            self._plan_release(plan)
        if block.whole.source.origin is Origin.JSON:
            self._plan_json(plan, block)
            return
        if kind == TEMPLATE:
            message = f"helm 2 ignored `{IGNORED_BLOCK}`, and helm 3 refuses it"
            self.edit(block.whole, block_rewrite.edits_to_template(block), message, "Remove it.")
            if self._is_for_helm_2:
                message = "helm 3 leaves the notes of subcharts out by default"
                self.edit(block.whole, block_rewrite.edits_to_keep_notes(block), message, "Ask for them.")
        elif kind != RELEASE:
            plan.risks += risks_of_connection(block)
        plan.risks += block_rewrite.risks_of_nested_blocks(block)
        self._convert(plan, block)

    def _plan_release(self, plan: BlockPlan) -> None:
        block = plan.block
        merged = self.module.declaration(Address.of("resource", *block.labels)) or block
        for fault, remedy, edits in block_rewrite.faults_of_arguments(block, merged):
            self.edit(block.whole, edits, fault, remedy)
        edits = release_reads.edits_to_ignore_changes(block)
        self.edit(block.whole, edits, "`ignore_changes` indexes what is an object on helm 3", "Drop the index.")
        if merged.whole.node is block.whole.node:
            risks = [*block_rewrite.risks_of_release(merged), *installed.risks_of_the_state(merged)]
            if any(it.reason in reasons.OF_THE_VERSION for it in installed.unsettled(merged, risks)) and (
                pin := pin_of(merged)
            ):
                self.edit(pin.place, pin.edits, "the chart is not pinned to what is installed", "Pin it.")
                risks = [it for it in risks if it.reason not in reasons.OF_THE_VERSION]
            plan.risks += risks

    def _plan_json(self, plan: BlockPlan, block: Section) -> None:
        """Its entries are not searched for what changes their meaning, so any of them needs a person."""
        has_entries = any(map(block.value, ("set", "set_list", "set_sensitive")))
        if old_parts(block) or (self._is_for_helm_2 and has_entries):
            plan.faults["this block is written for helm 2"] = "Give each nested block the shape that helm 3 takes."
            plan.risks.append(JSON_FILE.at())

    def _convert(self, plan: BlockPlan, block: Section) -> None:
        conversions = conversions_for(block)
        names = [f"`{each.block_type}`" for each in conversions if block.blocks(each.block_type)]
        if not names:
            return
        source, node, body = block.layers[0]
        assert isinstance(body, nodes.Body)
        listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
        shape = "an argument, and refuses a block" if len(names) == 1 else "arguments, and refuses blocks"
        plan.faults = {f"helm 3 takes {listed} as {shape}": "Turn the blocks into arguments.", **plan.faults}
        plan.place = block.whole
        try:
            inner = [*plan.edits, *block_rewrite.edits_to_lists(block)]
            plan.edits = blocks_to_attributes(source.writer.layout(node), body, conversions, inner)
        except NotConvertibleError as error:
            plan.risks.append(reasons.NOT_CONVERTIBLE.at(str(error)))


def upgrade_findings(module: Module, unit: UpgradeUnit) -> list[Finding]:
    findings = _HelmPlan(module, unit).findings()
    if not unit.any_view(_may_have_releases):
        return [finding._replace(assumes=_WITHOUT_RELEASES) for finding in findings]
    if has_states(module) and not unit.any_view(installed.lacks_a_state):
        steps = _next_steps_with_states(module)
        return [finding._replace(assumes=steps) for finding in findings]
    return findings


def _next_steps_with_states(module: Module) -> str:
    """The steps run in a root, so the path of a state is relative to it, or absolute."""
    given = [(root, state) for root, states in module.workspace.tree.states.items() for state in states]
    if len(given) > 1:
        return _next_steps("STATE") + "\nSTATE is the file that you gave with `--state` for that root or workspace."
    [(root, state)] = given
    path = Path(state.path).resolve()
    return _next_steps(shlex.quote(str(path.relative_to(root) if path.is_relative_to(root) else path)))


def _may_have_releases(module: Module) -> bool:
    """Any call and any unread file counts, since leaving the steps out wrongly would be worse than a long message."""
    return bool(module.addresses(*RELEASE) or module.addresses("module") or module.unread_files or module.remote_source)
