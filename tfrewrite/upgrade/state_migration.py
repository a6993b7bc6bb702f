"""What a migration makes of a state, and the checks that every migration needs."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.state.plans import Plan
from tfrewrite.terraform.state.states import Instance, State

PLAN_AGAIN = "Pull the state and make the plan again, in one root and workspace, with no apply in between."


@dataclass
class Migration:
    """One refusal stops all of it. The texts are shown, so they hold no value from a state or a plan."""

    changed: dict[Instance, Instance] = field(default_factory=dict)
    refusals: list[tuple[Address | None, str]] = field(default_factory=list)
    notes: list[tuple[Address | None, str]] = field(default_factory=list)
    """What the next plan will still show, and the like."""


def mismatches(state: State, plan: Plan) -> Iterator[tuple[Address, str]]:
    """What shows that the plan was made from another state. A plan has no lineage or serial to compare."""
    # The drift has the object as it was stored, and also one that the refresh found gone.
    seen = {
        change.stored_as: change.before
        for change in (*plan.changes, *plan.drift.values())
        if change.address.kind == "resource" and change.before is not None and not change.is_import
    }
    stored = {(instance.address, instance.deposed): instance for instance in state.managed}
    for key, instance in stored.items():
        if key not in seen:
            yield instance.address, f"In the state, and not in the plan. {PLAN_AGAIN}"
        elif _has_another_id(instance, seen[key], plan):
            yield instance.address, f"The plan has another `id` than the state. {PLAN_AGAIN}"
    yield from ((key[0], f"In the plan, and not in the state. {PLAN_AGAIN}") for key in seen if key not in stored)


def _has_another_id(instance: Instance, seen: dict[str, object], plan: Plan) -> bool:
    # A provider may rewrite the id when it upgrades the object's schema, or moves it to another type.
    is_comparable = plan.schema_versions.get((instance.address, instance.deposed)) == instance.schema_version
    return is_comparable and "id" in instance.attributes and seen.get("id") != instance.attributes["id"]
