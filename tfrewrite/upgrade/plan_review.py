"""Decides whether a plan is only what the upgrades are known to cause."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from tfrewrite.terraform.state.attributes import UNKNOWN
from tfrewrite.terraform.state.files import reading_attributes
from tfrewrite.terraform.state.plans import Change, Plan


@dataclass(frozen=True)
class Verdict:
    """What is known of one change. Its texts are shown, so they hold no value from the plan."""

    change: Change
    is_harmless: bool
    cause: str = ""
    cure: str = ""
    attributes: tuple[str, ...] = ()
    """The attributes that it is about."""


PlanCheck = Callable[[Plan], Iterable[Verdict]]
"""An upgrade's verdicts on the changes that it knows. A change passes if it has a verdict, and only harmless ones."""


@dataclass(frozen=True)
class Review:
    problems: list[str]
    """What is wrong with the plan as a whole."""
    unexpected: list[Verdict]
    harmless: list[Verdict]

    @property
    def passes(self) -> bool:
        return not self.problems and not self.unexpected


_CAUSES = {
    "replace_because_cannot_update": "These attributes cannot be changed in place.",
    "replace_because_tainted": "It is tainted.",
    "replace_by_request": "The plan was made with -replace.",
    "replace_by_triggers": "Something in its `replace_triggered_by` changes.",
    "delete_because_no_resource_config": "Its block is not in the configuration.",
    "delete_because_no_module": "Its module is not in the configuration.",
    "delete_because_no_move_target": "A `moved` block sends it to an address that is not in the configuration.",
}


def review_plan(plan: Plan, checks: Iterable[PlanCheck]) -> Review:
    changes = [change for change in plan.changes if is_a_change(change)]
    verdicts: dict[Change, list[Verdict]] = {change: [] for change in changes}
    with reading_attributes(plan.path):
        for verdict in (it for check in checks for it in check(plan)):
            verdicts.get(verdict.change, []).append(verdict)
    changes_a_resource = any(change.address.kind == "resource" and change.action != "no-op" for change in changes)
    unexpected, harmless = list[Verdict](), list[Verdict]()
    for change, found in verdicts.items():
        if change.is_import or not found:
            found.append(_general_verdict(change, changes_a_resource))
        unexpected += (harmful := [verdict for verdict in found if not verdict.is_harmless])
        harmless += [] if harmful else found[:1]
    return Review(list(_problems(plan)), unexpected, harmless)


def is_a_change(change: Change) -> bool:
    # OpenTofu lists an ephemeral resource, which every plan opens.
    return change.action not in ("no-op", "open") or change.is_import or change.moved_from is not None


def errors_if_incomplete(plan: Plan) -> list[str]:
    return [f"The plan {plan.why_incomplete}. Make a whole plan, with no error."] if plan.why_incomplete else []


def _problems(plan: Plan) -> Iterator[str]:
    yield from errors_if_incomplete(plan)
    if plan.invokes_actions:
        yield "The plan invokes actions. Read them in the output of `terraform show`."


def _general_verdict(change: Change, changes_a_resource: bool) -> Verdict:
    if change.is_import:
        return Verdict(change, False, "An `import` block brings it into the state.")
    if change.action == "no-op":
        return Verdict(change, True, "Only its address in the state changes.")
    if change.action == "read":
        return Verdict(change, True, "It is read during the apply.")
    if change.address.kind == "output":
        if change.action == "update" and changes_a_resource and all(it.after is UNKNOWN for it in change.differences):
            return Verdict(change, True, "Its value is computed again during the apply.")
        return Verdict(change, False, "Whatever reads this output sees the change.")
    attributes = change.replaced_for or (change.changed_attributes if change.action == "update" else ())
    return Verdict(change, False, _CAUSES.get(change.reason or "", ""), attributes=attributes)
