"""Writes each release into the state as helm 3 plans it, so that the next plan has no update."""

from collections.abc import Iterator
from dataclasses import replace

from tfrewrite.kubernetes.helm.state.planned_release import SCHEMA_OF_HELM_3, PlannedRelease, is_release
from tfrewrite.terraform.state.attributes import UNKNOWN, differences, marked_paths
from tfrewrite.terraform.state.files import Json, reading_attributes
from tfrewrite.terraform.state.plans import Change, Plan
from tfrewrite.terraform.state.states import Instance, State
from tfrewrite.upgrade.plan_review import errors_if_incomplete, is_a_change
from tfrewrite.upgrade.state_migration import PLAN_AGAIN, Migration, mismatches

_PASSWORD = "repository_password"
_REMAINS = "This plan changes it. The next one will too, unless the update of a release was the cause."
_VERBS = {"create": "creates", "delete": "deletes", "replace": "replaces", "forget": "forgets"}


def releases_of_helm_2(state: State) -> list[Instance]:
    return [it for it in state.managed if is_release(it.address, it.provider) and it.schema_version < SCHEMA_OF_HELM_3]


def migrate_releases(state: State, plan: Plan) -> Migration:
    """Raises StateError."""
    with reading_attributes(state.path, plan.path):
        return _migration(state, plan)


def _migration(state: State, plan: Plan) -> Migration:
    migration = Migration(refusals=[(None, problem) for problem in errors_if_incomplete(plan)])
    migration.refusals = migration.refusals or list(mismatches(state, plan))
    if migration.refusals:
        return migration
    stored = {(it.address, it.deposed): it for it in state.managed if is_release(it.address, it.provider)}
    for change in plan.changes:
        if not is_release(change.address, change.provider):
            continue
        instance = stored.pop(change.stored_as, None)
        if problem := _why_not_comparable(change, instance, plan):
            migration.refusals.append((change.address, problem))
        elif instance:
            _migrate(instance, PlannedRelease(change, plan, instance.schema_version < SCHEMA_OF_HELM_3), migration)
    gone = "The plan did not find it in the cluster. If it is gone, run `terraform state rm` on it, and start again."
    migration.refusals += [(instance.address, gone) for instance in stored.values()]
    others = [it for it in plan.changes if it.address.kind == "resource" and not is_release(it.address, it.provider)]
    migration.notes += [(change.address, _REMAINS) for change in others if is_a_change(change)]
    return migration


def _why_not_comparable(change: Change, instance: Instance | None, plan: Plan) -> str | None:
    if change.action == "create" and instance:
        return "The plan did not find it in the cluster: it was deleted, or the provider could not connect."
    if instance and instance.record.get("status") == "tainted":
        return "It is tainted. Replace it on helm 2, or run `terraform untaint`, and start again."
    if instance is None or change.is_import or not (change.action in ("update", "no-op") or _follows_an_update(change)):
        verb = "imports" if change.is_import else _VERBS.get(change.action, "changes")
        return f"The plan {verb} it. Apply that change before the upgrade or after it, and plan again without it."
    if plan.schema_versions.get((change.address, None)) != SCHEMA_OF_HELM_3:
        return "The plan was not made with helm 3.1 or a later 3. Run `terraform init -upgrade`, and plan again."
    return None


def _follows_an_update(change: Change) -> bool:
    """Whether another release's update may be all that replaces it. If it is not, the next plan replaces it still."""
    if change.action != "replace":
        return False
    is_unknown = bool(change.replaced_for) and all(change.after.get(name) is UNKNOWN for name in change.replaced_for)
    return change.reason == "replace_by_triggers" or (change.reason == "replace_because_cannot_update" and is_unknown)


def _migrate(instance: Instance, release: PlannedRelease, migration: Migration) -> None:
    address, attributes = release.change.address, dict(release.attributes)
    if not _was_read_from(instance, release):
        migration.refusals.append((address, f"The plan was made from another state of this release. {PLAN_AGAIN}"))
        return
    for verdict in release.real_changes():
        if verdict.attributes == (_PASSWORD,) and release.before.get(_PASSWORD) and attributes[_PASSWORD]:
            attributes[_PASSWORD] = release.before[_PASSWORD]
            migration.notes.append((address, f"`{_PASSWORD}` keeps its old value, so its update stays pending."))
        else:
            names = "".join(f"`{name}`: " for name in verdict.attributes)
            migration.refusals.append((address, f"{names}{verdict.cause} {verdict.cure}"))
    if release.unknown_arguments:
        note = "An argument that the plan does not know keeps its old value. If its update remains, migrate again."
        migration.notes.append((address, note))
    if release.change.action == "replace":
        migration.notes.append((address, _REMAINS))
    if release.was_upgraded_elsewhere:
        migration.notes.append((address, "Something else has upgraded it. Its next update will undo that."))
    elif release.is_from_helm_2:
        # The upgrade sets `set_wo_revision`, which makes the refresh blank these.
        attributes["metadata"] = {**attributes["metadata"], "values": release.stored["metadata"]["values"]}
    if release.is_from_helm_2:
        # `ignore_changes = all` would keep the upgrade's value for good.
        attributes["set_wo_revision"] = None
    if release.change.action != "no-op" or instance.schema_version != SCHEMA_OF_HELM_3:
        marks = list(_sensitive_attributes(release))
        record = {"schema_version": SCHEMA_OF_HELM_3, "attributes": attributes, "sensitive_attributes": marks}
        migration.changed[instance] = replace(instance, record={**instance.record, **record})


def _was_read_from(instance: Instance, release: PlannedRelease) -> bool:
    """Whether the plan started from these attributes, once the provider had upgraded them."""
    expected = dict(instance.attributes)
    if instance.schema_version < SCHEMA_OF_HELM_3:
        expected["metadata"] = next(iter(expected.get("metadata") or ()), None)
        expected["postrender"] = next(iter(expected.get("postrender") or ()), {"binary_path": "", "args": []})
    return not any(differences(expected, {name: release.stored.get(name) for name in expected}))


def _sensitive_attributes(release: PlannedRelease) -> Iterator[Json]:
    """Other marks than the configuration's would plan an update. A release has no map that can be marked."""
    change = release.change
    for name in release.attributes:
        is_old = release.after.get(name) is UNKNOWN or release.keeps_old_list(name)
        old, new = ((mask or {}).get(name) for mask in (change.before_sensitive, change.after_sensitive))
        for path in marked_paths(old if is_old and new is not True else new, (name,)):
            yield [
                {"type": "get_attr", "value": step}
                if isinstance(step, str)
                else {"type": "index", "value": {"value": step, "type": "number"}}
                for step in path
            ]
