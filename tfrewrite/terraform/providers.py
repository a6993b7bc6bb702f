"""Provider blocks: their source address, their version, and which one a resource uses."""

import os
from collections.abc import Iterator
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.files import LOCK_FILE
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import is_git_url
from tfrewrite.terraform.requirements import Requirement, requirements_in, source_address, string_of
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.uses.model import Answer, AskFurther, Use, ask_uses
from tfrewrite.terraform.versions import NO_VERSION, Versions


class ProviderName(NamedTuple):
    """As in `provider = aws.west`."""

    label: str
    alias: str | None = None

    def __str__(self) -> str:
        return ".".join(filter(None, self))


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
    return list(
        dict.fromkeys(address.type for address in module.addresses("provider") if address.type and not address.name)
    )


def is_configured(block: Section) -> bool:
    """A block with no settings is a placeholder for one that a caller passes."""
    return not {"alias", "version"}.issuperset(block.names())


def provider_name(value: Expression) -> ProviderName:
    node = value.node
    if isinstance(node, nodes.Traversal) and isinstance(node.base, nodes.Name):
        return ProviderName(node.base.name, str(node.steps[0].key))
    return ProviderName(*value.text.strip('"').split(".")[:2])


def provider_of(block: Section) -> ProviderName:
    """The configuration that a resource or a data source uses."""
    value = block.value("provider")
    return provider_name(value) if value else default_provider(block.module, block.labels[0].partition("_")[0])


def default_provider(module: Module, prefix: str) -> ProviderName:
    """The default configuration for a resource type's prefix, which the module may know by another label."""
    if prefix in _requirements_of(module) or provider_blocks(module, prefix):
        return ProviderName(prefix)
    return ProviderName(label_for(module, f"hashicorp/{prefix}") or prefix)


def passed_by(call: Section, name: ProviderName) -> ProviderName | None:
    """Which of the caller's configurations a child knows by this name."""
    mapping = call.value("providers")
    for entry in mapping.node.attributes() if mapping and isinstance(mapping.node, nodes.Object) else ():
        if mapping and provider_name(mapping.at(entry.key)) == name:
            return provider_name(mapping.at(entry.value))
    if name.alias:
        return None
    child = call.module.child(call.labels[0])
    source = requirement(child, name.label).source if child else None
    return default_provider(call.module, source.partition("/")[2] if source else name.label)


def requirement(module: Module, label: str) -> Requirement:
    return _requirements_of(module).get(label, _NO_REQUIREMENT)


def label_for(module: Module, source: str) -> str | None:
    """What a module calls a provider."""
    named = [label for label, required in _requirements_of(module).items() if required.source == source]
    default = source.partition("/")[2]
    return (
        default if default in named or not (named or requirement(module, default).source) else next(iter(named), None)
    )


def _requirements_of(module: Module) -> dict[str, Requirement]:
    files = (source for source in module.sources if "required_providers" in source.text)
    return module.remember("requirements", lambda: reduce(or_, map(requirements_in, files), {}))


def versions_of(module: Module, label: str, source: str) -> Versions:
    """The releases that a provider can be, in any use. One release serves a root module and all that it calls."""
    return reduce(or_, versions_by_use(module, label, source))


def versions_by_use(module: Module, label: str, source: str) -> list[Versions]:
    """One use on a bad release is enough to hold a fix back."""
    allowed = _allowed_in(module, label, source)
    return [each & allowed or allowed for each in ask_uses(module, _versions_in, (source, Versions()))] or [allowed]


def released_versions_by_use(module: Module, source: str) -> list[Versions]:
    label = label_for(module, source) or source.partition("/")[2]
    return [each.as_released() for each in versions_by_use(module, label, source)]


def _versions_in(use: Use, state: tuple[str, Versions]) -> Iterator[Answer | AskFurther]:
    source, allowed = state
    if use.module is None:
        yield allowed, None
        return
    label = label_for(use.module, source) or source.partition("/")[2]
    allowed = allowed & _allowed_in(use.module, label, source) or allowed
    if use.call is None:
        # A lock file that contradicts the constraints is stale.
        yield locked(use.module, source) & allowed or allowed, None
        return
    yield AskFurther(use.module, (source, allowed))
    if is_git_url(use.module.workspace.source_of(use.call) or ""):
        # It may name another repository, or an old release of this one, so it proves nothing.
        yield state[1], None


def _allowed_in(module: Module, label: str, source: str) -> Versions:
    def find() -> Versions:
        allowed = own_constraints(module, label)
        if not module.workspace.mentions_below(module.directory, source.partition("/")[2]):
            return allowed
        return allowed & _constraints_below(module, source, {module.directory}) or allowed

    return module.remember(("allowed", label, source), find)


def own_constraints(module: Module, label: str) -> Versions:
    def find() -> Versions:
        blocks = (block for blocks in provider_blocks(module, label).values() for block in blocks)
        legacy = (Versions.parse(block.literal("version") or "") for block in blocks)
        return reduce(and_, legacy, requirement(module, label).versions)

    return module.remember(("constraints", label), find)


def _constraints_below(module: Module, source: str, seen: set[str]) -> Versions:
    allowed = Versions()
    for directory, calls in module.calls.items():
        if directory not in seen and (child := module.child(calls[0].labels[0])):
            seen.add(directory)
            label = label_for(child, source)
            allowed &= (own_constraints(child, label) if label else Versions()) & _constraints_below(
                child, source, seen
            )
    return allowed


def locked(module: Module, source: str) -> Versions:
    """Empty if the lock file does not name this provider."""
    workspace = module.workspace
    directory = module.terragrunt.unit.directory if module.terragrunt else module.directory
    listing = workspace.tree.listing(directory)
    if LOCK_FILE in listing.files and os.path.join(directory, LOCK_FILE) not in workspace.left_out:
        lock = workspace.source(listing.real_paths(directory, [LOCK_FILE])[0], LOCK_FILE)
        for header in lock.headers:
            if source_address(header.words[-1]) == source:
                block = lock.item(header)
                version = block.body.attribute("version") if isinstance(block, nodes.Block) else None
                return Versions.parse(string_of(version.value if version else None))
    return NO_VERSION
