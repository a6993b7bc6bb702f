"""A state, as `terraform state pull` prints it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.state.files import Json, StateError, read_document

KINDS = {"managed": "resource", "data": "data", "ephemeral": "ephemeral"}
"""The kind of address for each `mode`."""


@dataclass(frozen=True, eq=False)
class Instance:
    """One object of a resource or a data source."""

    address: Address
    deposed: str | None
    provider: str
    """The provider's source address, with its host."""
    schema_version: int
    attributes: dict[str, Json] = field(repr=False)
    marked: list[Json] = field(repr=False)
    """The first step of each sensitive path."""
    record: dict[str, Json] = field(repr=False)
    """Its entry in `instances`."""
    resource: dict[str, Json] = field(repr=False)
    """The entry in `resources` that holds it."""

    def is_sensitive(self, attribute: str) -> bool:
        return attribute in self.marked


@dataclass(eq=False)
class State:
    path: str
    lineage: str
    serial: int
    instances: list[Instance] = field(repr=False)
    document: dict[str, Json] = field(repr=False)

    @property
    def managed(self) -> list[Instance]:
        return [instance for instance in self.instances if instance.address.kind == "resource"]

    @cached_property
    def is_opentofu(self) -> bool:
        return any(instance.provider.startswith("registry.opentofu.org/") for instance in self.instances)

    def next_document(self, changed: Mapping[Instance, Instance]) -> Json:
        """The state to push, with the address and the record of each new instance in place of the old one's."""
        resources = dict[Address, Json]()
        for old in self.instances:
            new = changed.get(old, old)
            address, record = new.address, new.record
            whole = Address(address.kind, address.type, address.name, module=address.module)
            if whole not in resources:
                module = ".".join(map(str, address.module))
                resources[whole] = {**old.resource, "type": address.type, "name": address.name, "instances": []}
                if address.module != old.address.module:
                    resources[whole] = _with(resources[whole], "module", module or None)
            resources[whole]["instances"].append(
                record if address.key == old.address.key else _with(record, "index_key", address.key)
            )
        # `state push` refuses the next serial once anything else has written the state; it would take a later one.
        return {**self.document, "serial": self.serial + 1, "resources": list(resources.values())}


def read_state(path: str) -> State:
    """Raises StateError."""
    return read_document(path, "state", lambda document: _state(path, document))


def address_in(record: Json, module: str | None, key: Json) -> Address:
    """The address of a record with `mode`, `type` and `name`, as states and plans have them."""
    if not (isinstance(record["type"], str) and isinstance(record["name"], str) and isinstance(key, int | str | None)):
        raise TypeError
    calls = Address.parse(f"{module}.type.name").module if module else ()
    return Address(KINDS[record["mode"]], record["type"], record["name"], key, calls)


def _state(path: str, document: Json) -> State:
    if document["version"] != 4:
        raise StateError("is not in state format 4, which Terraform 0.12 and later write")
    if not (isinstance(document["serial"], int) and isinstance(document["lineage"], str)):
        raise TypeError
    instances = dict[tuple[Address, str | None], Instance]()
    for resource in document.get("resources") or ():
        for record in resource["instances"]:
            instance = _instance(resource, record)
            if instances.setdefault((instance.address, instance.deposed), instance) is not instance:
                raise StateError(f"holds {instance.address} twice")
    return State(path, document["lineage"], document["serial"], list(instances.values()), document)


def _instance(resource: Json, record: Json) -> Instance:
    marked = [path[0]["value"] for path in record.get("sensitive_attributes") or () if path]
    dependencies = record.get("dependencies") or []
    names = [record.get("deposed") or "", *dependencies]
    if not (isinstance(dependencies, list) and all(isinstance(name, str) for name in names)):
        raise TypeError
    # OpenTofu may name the provider on each instance.
    provider = record.get("provider") or resource["provider"]
    return Instance(
        address_in(resource, resource.get("module"), record.get("index_key")),
        record.get("deposed") or None,
        provider.rpartition('provider["')[2].partition('"')[0],
        int(record.get("schema_version", 0)),
        {**(record.get("attributes") or {})},
        marked,
        record,
        resource,
    )


def _with(record: Json, key: str, value: Json) -> Json:
    """A state leaves out a key that has no value."""
    return {name: item for name, item in {**record, key: value}.items() if name != key or value is not None}
