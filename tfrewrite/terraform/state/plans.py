"""A plan, as `terraform show -json PLAN` prints it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.state.attributes import Difference, differences, with_unknowns
from tfrewrite.terraform.state.files import Json, StateError, read_document
from tfrewrite.terraform.state.states import address_in

ObjectId = tuple[Address, str | None]
"""An instance's address, and the key of a deposed object."""


@dataclass(eq=False)
class Change:
    """What the plan does to one instance, or to one output."""

    address: Address
    action: str
    """"no-op", "create", "read", "update", "delete", "forget", "replace", or a word of a later Terraform."""
    before: Json = field(repr=False)
    after: Json = field(repr=False)
    """With UNKNOWN for what only the apply will show."""
    before_sensitive: Json = field(repr=False)
    after_sensitive: Json = field(repr=False)
    is_import: bool
    provider: str
    """The provider's source address, with its host."""
    deposed: str | None
    moved_from: Address | None
    reason: str | None
    """The plan's `action_reason`."""
    replaced_for: tuple[str, ...]
    """The attributes that force a replacement."""

    @property
    def stored_as(self) -> ObjectId:
        return self.moved_from or self.address, self.deposed

    @cached_property
    def differences(self) -> list[Difference]:
        return list(differences(self.before, self.after))

    @property
    def changed_attributes(self) -> tuple[str, ...]:
        """Names that may be shown. An output has none: its keys are a part of its value."""
        paths = (it.path for it in self.differences if it.path and self.address.kind != "output")
        return tuple(dict.fromkeys(str(path[0]) for path in paths))


@dataclass(eq=False, repr=False)
class Plan:
    path: str
    changes: list[Change]
    """Those of resources and data sources, "no-op" included; then those of outputs."""
    drift: dict[ObjectId, Change]
    """What the refresh found, by each object's address in the stored state."""
    schema_versions: dict[ObjectId, int]
    """Of each managed object, after the moves and the refresh."""
    arguments: dict[Address, frozenset[str]]
    """The arguments that each resource block sets, by its address without keys."""
    why_incomplete: str | None
    """Why this plan does not show all that an apply would do, as the end of a sentence about it."""
    invokes_actions: bool


def read_plan(path: str) -> Plan:
    """Raises StateError."""
    return read_document(path, "plan", lambda document: _plan(path, document))


def _plan(path: str, document: Json) -> Plan:
    if not document["format_version"].startswith(("0.", "1.")):
        raise StateError("is in a plan format that this release does not know; upgrade tfrewrite")
    changes = [_resource_change(record) for record in document.get("resource_changes", ())]
    outputs = [_change(Address.of("output", name), it, {}) for name, it in document.get("output_changes", {}).items()]
    drift = {change.stored_as: change for change in map(_resource_change, document.get("resource_drift", ()))}
    versions = dict(_schema_versions(document.get("prior_state", {}).get("values", {}).get("root_module", {})))
    arguments = dict(_arguments(document.get("configuration", {}).get("root_module", {}), ()))
    left_out = versions.keys() - {(change.address, change.deposed) for change in changes}
    why_incomplete = _why_incomplete(document, bool(left_out))
    return Plan(
        path, changes + outputs, drift, versions, arguments, why_incomplete, bool(document.get("action_invocations"))
    )


def _why_incomplete(document: Json, leaves_out_objects: bool) -> str | None:
    if document.get("errored"):
        return "failed"
    # OpenTofu has no `complete`, and Terraform calls a refresh-only plan complete.
    if document.get("complete") is False or document.get("deferred_changes") or leaves_out_objects:
        return "is partial, as with -target, -exclude, -refresh-only or a deferred change"
    return None


def _resource_change(record: Json) -> Change:
    return _change(address_in(record, record.get("module_address"), record.get("index")), record["change"], record)


def _change(address: Address, change: Json, record: Json) -> Change:
    first, *others = map(str, change["actions"])
    return Change(
        address,
        "replace" if others else first,
        change.get("before"),
        with_unknowns(change.get("after"), change.get("after_unknown")),
        change.get("before_sensitive"),
        change.get("after_sensitive"),
        "importing" in change,
        str(record.get("provider_name", "")),
        record.get("deposed") or None,
        Address.parse(record["previous_address"]) if "previous_address" in record else None,
        str(record["action_reason"]) if record.get("action_reason") else None,
        tuple(dict.fromkeys(str(path[0]) for path in change.get("replace_paths", ()) if path)),
    )


def _schema_versions(module: Json) -> Iterator[tuple[ObjectId, int]]:
    for record in module.get("resources", ()):
        if record["mode"] == "managed":
            address = address_in(record, module.get("address"), record.get("index"))
            yield (address, record.get("deposed_key") or None), record.get("schema_version", 0)
    for child in module.get("child_modules", ()):
        yield from _schema_versions(child)


def _arguments(module: Json, calls: tuple[Address, ...]) -> Iterator[tuple[Address, frozenset[str]]]:
    for record in module.get("resources", ()):
        if record["mode"] == "managed":
            yield (
                Address("resource", record["type"], record["name"], None, calls),
                frozenset(record.get("expressions", ())),
            )
    for name, call in module.get("module_calls", {}).items():
        yield from _arguments(call.get("module", {}), (*calls, Address.of("module", name)))
