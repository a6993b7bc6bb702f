"""Provider blocks: their source address, their version, and which one a resource uses."""

from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.files import LOCK_FILE
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.values import Section, Value
from tfrewrite.terraform.versions import Versions


class ProviderName(NamedTuple):
    """As in `provider = aws.west`."""

    label: str
    alias: str | None = None

    def __str__(self) -> str:
        return ".".join(filter(None, self))


class Requirement(NamedTuple):
    source: str | None
    """`namespace/type`, in lower case and without a host. None if the module does not say."""
    versions: Versions


_NO_REQUIREMENT = Requirement(None, Versions())


def provider_blocks(module: Module, label: str) -> dict[ProviderName, list[Section]]:
    """The configurations with this label, overrides merged. A name has several only in an invalid module."""

    def merge() -> dict[ProviderName, list[Section]]:
        found: dict[ProviderName, list[Section]] = {}
        for block in module.blocks("provider", label):
            same = found.setdefault(ProviderName(label, block.literal("alias")), [])
            if same and block.layers[0].source.is_override:
                same[-1] = Section(module, same[-1].layers + block.layers, block.labels)
            else:
                same.append(block)
        return found

    return module.remember(("providers", label), merge)


def provider_labels(module: Module) -> list[str]:
    return list(dict.fromkeys(address[1] for address in module.addresses("provider") if len(address) == 2))


def is_configured(block: Section) -> bool:
    """A block with no settings is a placeholder for one that a caller passes."""
    return not {"alias", "version"}.issuperset(block.names())


def provider_name(value: Value) -> ProviderName:
    node = value.node
    if isinstance(node, nodes.Traversal) and isinstance(node.base, nodes.Name):
        return ProviderName(node.base.name, str(node.steps[0].key))
    return ProviderName(*value.text.strip('"').split(".")[:2])


def provider_of(block: Section) -> ProviderName:
    """The configuration that a resource or a data source uses."""
    value = block.value("provider")
    return provider_name(value) if value else ProviderName(block.labels[0].partition("_")[0])


def passed_by(call: Section, name: ProviderName) -> ProviderName | None:
    """Which of the caller's configurations a child knows by this name."""
    mapping = call.value("providers")
    for entry in mapping.node.attributes() if mapping and isinstance(mapping.node, nodes.Object) else ():
        if mapping and provider_name(mapping.at(entry.key)) == name:
            return provider_name(mapping.at(entry.value))
    return None if name.alias else name


def requirement(module: Module, label: str) -> Requirement:
    def find() -> dict[str, Requirement]:
        blocks = [part.node for part in module.places_of(("terraform",))]
        return {label: required for block in blocks for label, required in _requirements(block).items()}

    return module.remember("requirements", find).get(label, _NO_REQUIREMENT)


@lru_cache(maxsize=256)
def _requirements(terraform: nodes.Node) -> dict[str, Requirement]:
    """Only constants are allowed here, so nothing needs to be followed."""
    found = {}
    for node in terraform.walk():
        if isinstance(node, nodes.Block) and node.type == "required_providers":
            entries = node.body.attributes()
        elif isinstance(node, nodes.Attribute) and node.name == "required_providers":
            entries = [entry for holder in _objects(node.value) for entry in holder.attributes()]
        else:
            continue
        for entry in entries:
            fields = {field.name: field.value for holder in _objects(entry.value) for field in holder.attributes()}
            source, constraints = _string(fields.get("source")), _string(fields.get("version", entry.value))
            found[str(entry.name)] = Requirement(_without_host(source) if source else None, Versions.parse(constraints))
    return found


def _objects(node: nodes.Node) -> list[nodes.Object]:
    """JSON may put a block's object in a list."""
    return [
        each for each in (node.items if isinstance(node, nodes.Tuple) else [node]) if isinstance(each, nodes.Object)
    ]


def _string(node: nodes.Node | None) -> str:
    return node.value if isinstance(node, nodes.Literal) and isinstance(node.value, str) else ""


def _without_host(source: str) -> str:
    return "/".join(["hashicorp", *source.lower().split("/")][-2:])


def versions_of(module: Module, label: str) -> Versions:
    """The releases that this provider can be, by the lock file, the constraints and the callers."""
    return module.remember(("versions", label), lambda: _versions(module, label, set()))


def _versions(module: Module, label: str, seen: set[str]) -> Versions:
    source, allowed = requirement(module, label)
    for blocks in provider_blocks(module, label).values():
        for block in blocks:
            allowed &= Versions.parse(block.literal("version") or "")
    # A lock file that contradicts the constraints is stale.
    if locked := _locked(module, source, label) & allowed:
        return locked
    if module.directory in seen or not module.callers:
        return allowed
    seen.add(module.directory)
    callers = dict.fromkeys(call.module for call in module.callers)
    return allowed & reduce(or_, (_versions(caller, label, seen) for caller in callers)) or allowed


def _locked(module: Module, source: str | None, label: str) -> Versions:
    workspace = module.workspace
    directory = module.surroundings.unit.directory if module.surroundings else module.directory
    listing = workspace.tree.listing(directory)
    if LOCK_FILE in listing.files:
        lock = workspace.source(listing.real_path(directory, LOCK_FILE), LOCK_FILE)
        for header in lock.headers:
            address = _without_host(header.words[-1])
            if address == source or (source is None and address.endswith(f"/{label}")):
                block = lock.item(header)
                version = block.body.attribute("version") if isinstance(block, nodes.Block) else None
                return Versions.parse(_string(version.value if version else None))
    return Versions(high=(0, 0, 0))
