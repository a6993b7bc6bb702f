"""Finds where a plan deletes an object under one type and creates it under the other."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from tfrewrite.kubernetes.versioned_types import DIFFERING_SUCCESSORS, RESOURCE_SUCCESSORS
from tfrewrite.terraform.state.plans import Change, Plan
from tfrewrite.upgrade.plan_review import Verdict

_SUCCESSORS = RESOURCE_SUCCESSORS | {old: new for old, (new, _) in DIFFERING_SUCCESSORS.items()}


def check_recreated_objects(plan: Plan) -> Iterator[Verdict]:
    created = defaultdict[Hashable, list[Change]](list)
    for change in plan.changes:
        for identity in _identities(change) if change.action == "create" else ():
            created[identity].append(change)
    for change in plan.changes:
        candidates = (
            [it for identity in _identities(change) for it in created[identity]] if change.action == "delete" else []
        )
        if new := next((it for it in candidates if it.address.type != change.address.type), None):
            cure = _cure(change)
            cause = f"The same object is created as {new.address}, in no set order. It is lost, with all that it holds."
            yield Verdict(change, False, cause, cure)
            yield Verdict(new, False, f"It is the object that is deleted as {change.address}.")


def _identities(change: Change) -> Iterator[Hashable]:
    """Its address, and its name in the cluster; both the same for a type and its successor."""
    address, attributes = change.address, change.before or change.after
    family = _SUCCESSORS.get(address.type, address.type)
    if address.kind == "resource" and family in _SUCCESSORS.values():
        yield family, address.module, address.name, address.key
        listed = attributes.get("metadata") if isinstance(attributes, dict) else None
        for metadata in listed if isinstance(listed, list) else ():
            if isinstance(metadata, dict) and isinstance(metadata.get("name"), str):
                yield family, metadata.get("namespace") or "default", metadata["name"]


def _cure(deleted: Change) -> str:
    if deleted.address.type in RESOURCE_SUCCESSORS:
        return "Do not apply. Add a `moved` block, and run `tfrewrite migrate-state`."
    if deleted.address.type in DIFFERING_SUCCESSORS:
        return "Do not apply. Keep the old type, or use a `removed` block with `destroy = false` and an `import` block."
    return "Do not apply: this code is older than the state. Plan the upgraded code, or push the old state back."
