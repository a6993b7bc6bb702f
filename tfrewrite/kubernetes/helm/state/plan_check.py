"""Whether it is harmless to apply the update that helm 3 first plans for a release."""

from collections.abc import Iterator

from tfrewrite.kubernetes.helm.state.planned_release import SCHEMA_OF_HELM_3, PlannedRelease, is_release
from tfrewrite.kubernetes.helm.state.running_values import has_nested_null, runs_other_values
from tfrewrite.terraform.state.attributes import UNKNOWN
from tfrewrite.terraform.state.plans import Change, Plan
from tfrewrite.upgrade.plan_review import Verdict

_MIGRATE = "Run `tfrewrite migrate-state` with this plan, so that no release is updated."
_HARMFUL_FLAGS = {
    "recreate_pods": "The update deletes every pod of the release.",
    "force_update": "The update replaces every object of the release.",
    "dependency_update": "The update may install newer dependencies of the chart.",
}


def check_helm_releases(plan: Plan) -> Iterator[Verdict]:
    releases = [
        PlannedRelease(change, plan)
        for change in plan.changes
        if is_release(change.address, change.provider)
        and change.action == "update"
        and plan.schema_versions.get((change.address, None)) == SCHEMA_OF_HELM_3
    ]
    for release in releases:
        yield from release.real_changes()
        yield from _harm_of_an_update(release)
        yield Verdict(release.change, True, "Helm makes a new revision from the same arguments, and runs its hooks.")
    if any(release.is_from_helm_2 for release in releases):
        yield from filter(None, map(_possible_dependent, plan.changes))


def _harm_of_an_update(release: PlannedRelease) -> Iterator[Verdict]:
    for name, cause in _HARMFUL_FLAGS.items():
        if release.after.get(name) is True:
            yield release.harm(cause, _MIGRATE, name)
    if release.unknown_arguments:
        yield release.harm("The new value is known only after the apply.", _MIGRATE, *release.unknown_arguments)
    if release.was_upgraded_elsewhere or runs_other_values(release.stored):
        yield release.harm("Something else has upgraded the release, and the update would undo that.", _MIGRATE)
    if release.is_from_helm_2 and has_nested_null(release.stored):
        cause = "A value is null. If it is a subchart's, helm 3 removes a default that helm 2 kept."
        yield release.harm(cause, _MIGRATE)


def _possible_dependent(change: Change) -> Verdict | None:
    if change.address.kind != "resource" or change.action not in ("update", "replace"):
        return None
    if change.action == "update" and is_release(change.address, change.provider):
        return None
    deciding = change.replaced_for or change.changed_attributes
    is_unknown = all(it.after is UNKNOWN for it in change.differences if it.path and it.path[0] in deciding)
    if not is_unknown or change.reason in ("replace_because_tainted", "replace_by_request") or not change.differences:
        return None
    cause = "It may depend on a release, whose update leaves values unknown until the apply."
    return Verdict(change, False, cause, _MIGRATE, change.replaced_for)
