"""The findings that move one module to kubernetes 3 and its versioned types."""

from collections.abc import Iterator

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.hcl.edit.scopes import iterator_of
from tfrewrite.kubernetes.upgrade import reasons
from tfrewrite.kubernetes.upgrade.old_addresses import risks_of_files, risks_of_labels, risks_of_rename
from tfrewrite.kubernetes.upgrade.unit import (
    KUBERNETES,
    RENAMED_TYPES,
    address_of,
    blocks_of,
    has_moves,
    has_renames,
    renames_in,
)
from tfrewrite.kubernetes.versioned_types import DIFFERING_SUCCESSORS, REMOVED_TYPES, SUCCESSORS
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.fix import Fix
from tfrewrite.lint.reasons import MOCKED_VALUE, STATE_MIGRATION, UNFOLLOWABLE, Risk
from tfrewrite.terraform.files import TESTS
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import label_for, released_versions_by_use
from tfrewrite.terraform.renaming import mentions_in
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.state.moves import modules_from
from tfrewrite.terraform.uses.model import is_published
from tfrewrite.terraform.values.names import loops_around
from tfrewrite.upgrade.core_constraints import CoreRelease
from tfrewrite.upgrade.module_plan import ModulePlan
from tfrewrite.upgrade.next_steps import numbered
from tfrewrite.upgrade.unit import UpgradeUnit

_STEPS = numbered(
    "`terraform init -upgrade` and `terraform validate`",
    "Merge. Plans then stop until the state is pushed.",
    "`terraform state pull > kubernetes-2.tfstate`",
    "`tfrewrite migrate-state kubernetes-2.tfstate --out kubernetes-3.tfstate`",
    "`terraform state push kubernetes-3.tfstate`",
)
# The summary sorts these texts, and this one must come before helm's.
WHAT_FOLLOWS = (
    f"For the new kubernetes types, do this in each root:{_STEPS}"
    "Never apply the old code after that: it would delete the objects. The steps of a helm upgrade come after the push."
)
_WITHOUT_MOVES = "For kubernetes 3, run `terraform init -upgrade` in each root."

_MOVES_BETWEEN_TYPES = CoreRelease(terraform="1.8", tofu="1.10")
_RUNS_VERSION_3 = CoreRelease(terraform="1.0", tofu="1.0")
_MOCKS = {"mock_resource": "resource", "mock_data": "data"}


def upgrade_findings(module: Module, unit: UpgradeUnit) -> list[Finding]:
    plan, moves = ModulePlan(module, unit), unit.any_view(has_moves)
    for block in blocks_of(module, RENAMED_TYPES):
        _plan_block(plan, block)
    plan.raise_constraints(_MOVES_BETWEEN_TYPES if moves else None)
    if unit.any_view(has_renames):
        _plan_references(plan)
        _plan_mocks(plan)
        plan.hold_back_module(risks_of_files(module))
    plan.hold_back((block.whole, reasons.TYPE_REMOVED.at()) for block in blocks_of(module, REMOVED_TYPES))
    plan.check_core(_MOVES_BETWEEN_TYPES if moves else _RUNS_VERSION_3)
    plan.hold_back_module([*_risks_of_version(module), *risks_of_labels(module)])
    plan.check_other_modules()
    for each in plan.blocks.values():
        if any(risk.reason is reasons.REMOTE_MODULE for risk in each.risks):
            each.faults["a module that was not read must suit kubernetes 3"] = "Run `terraform init -upgrade`."
    return [finding if moves else finding._replace(assumes=_WITHOUT_MOVES) for finding in plan.findings()]


def _plan_block(plan: ModulePlan, block: Section) -> None:
    """The `moved` block is in the same file and the same fix, so no use of the file can have a bare rename."""
    module, old = plan.module, address_of(block)
    if (new := renames_in(module).get(old)) is None:
        return
    changes, risks = block.set_type(new.type), list(risks_of_rename(module, old, new))
    remedy = f"Make it `{new.type}`."
    if old.kind == "resource" and not block.whole.source.is_override:
        changes += block.append_block("moved", [Entry("from", str(old)), Entry("to", str(new))])
        whose = "each caller's plan stops until its" if is_published(module) else "the plan stops until the"
        risks.append(STATE_MIGRATION.at(f"{whose} state has the new type"))
        remedy = f"Make it `{new.type}`, with a `moved` block, and migrate the state."
    plan.edit(block.whole, [it.edit for it in changes], f"kubernetes 3 deprecates `{old.type}`", remedy)
    plan.hold_back((block.whole, risk) for risk in risks)


def _plan_references(plan: ModulePlan) -> None:
    """Earlier `moved` blocks stay as they are: a state that has yet to make that move then chains it to the new one."""
    edited = set[tuple[str, int]]()
    for mention in mentions_in(plan.module, lambda text: "kubernetes_" in text):
        spot = mention.place.source.path, mention.place.node.start
        is_editable = mention.module.directory in plan.unit.directories and spot not in edited
        if is_editable and not mention.is_history and (new := renames_in(mention.module).get(mention.address)):
            edited.add(spot)
            plan.edit(mention.place, mention.renamed(new), "this refers to a deprecated type", "Use the new address.")
            if _is_bound(new.type, mention.place):
                plan.hold_back([(mention.place, UNFOLLOWABLE.at(f"a loop in this block takes the name `{new.type}`"))])


def _is_bound(name: str, place: Expression) -> bool:
    item = place.top_level_item
    loops = loops_around(place) if name in place.source.text[item.start : item.end] else []
    return any(name in (it.names if isinstance(it, nodes.For) else [iterator_of(it)]) for it in loops)


def _plan_mocks(plan: ModulePlan) -> None:
    """A mock is for each instance of its type, in any module that the test runs."""
    module, unit = plan.module, plan.unit
    for test in module.side_files(TESTS):
        for provider in test.blocks("mock_provider"):
            mocks = [
                it for it in provider.body.items if isinstance(it, nodes.Block) and it.type in _MOCKS and it.labels
            ]
            for mock in mocks:
                kind, old = _MOCKS[mock.type], mock.labels[0]
                if not any(it.is_a(kind, old) for view in unit.views for it in renames_in(view)):
                    continue
                new, place = SUCCESSORS[kind][old], Expression(mock, test, module)
                plan.edit(place, test.writer.set_label(mock, 0, new), "this mocks an old type", "Use the new type.")
                if any((it.type, it.labels[0]) == (mock.type, new) for it in mocks):
                    plan.hold_back([(place, MOCKED_VALUE.at(f"`{new}` has a mock too; keep only one"))])
                elif any(it.addresses(kind, new) for it in unit.views) or _may_stay_below(module, unit, kind, old):
                    plan.hold_back([(place, MOCKED_VALUE.at(f"the mock of `{old}` may then match other blocks"))])


def _may_stay_below(module: Module, unit: UpgradeUnit, kind: str, old_type: str) -> bool:
    children = (each.child(call.name) for _, each in modules_from(module) for call in each.addresses("module"))
    return any(it is None or (it.directory not in unit.directories and it.addresses(kind, old_type)) for it in children)


def _risks_of_version(module: Module) -> Iterator[Risk]:
    blocks = module.blocks("provider", label_for(module, KUBERNETES) or "")
    for versions in released_versions_by_use(module, KUBERNETES):
        if versions.within("< 2", ">= 4"):
            yield reasons.OTHER_VERSION.at("the provider is below 2" if versions.within("< 2") else "it is 4 or later")
        elif not versions.within(">= 2") and any(block.value("load_config_file") for block in blocks):
            yield reasons.OTHER_VERSION.at("only version 1 takes `load_config_file`")


def findings_of_differing_types(module: Module) -> Iterator[Finding]:
    """These are in no group, since kubernetes 3 still has their types."""
    for block in blocks_of(module, DIFFERING_SUCCESSORS):
        if not block.whole.source.is_override:
            successor, difference = DIFFERING_SUCCESSORS[block.labels[0]]
            message = f"kubernetes 3 deprecates `{block.labels[0]}`, and its successor is not the same"
            fix = Fix.by_hand(reasons.TYPE_DIFFERS.at(difference))
            remedy = f"Keep it, or move to `{successor}` by hand."
            yield Finding(Section.of(block.whole), block.whole, message, remedy, fix, part=block.labels)
