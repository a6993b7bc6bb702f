"""Which resources use which of a module's provider configurations, in it and in the modules that it calls."""

from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.terraform.module import Module
from tfrewrite.terraform.nesting import nested
from tfrewrite.terraform.providers import ProviderName, is_configured, passed_by, provider_blocks, provider_of
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.following import resolve

CONDITIONS = ("count", "for_each", "enabled")


class ProviderUser(NamedTuple):
    provider: ProviderName
    block: Section
    """The resource, or the call that leads to it."""
    address: str
    """As a plan shows it."""


def configures(module: Module, name: ProviderName) -> bool:
    return any(map(is_configured, provider_blocks(module, name.label).get(name, [])))


def users_of(module: Module, type_prefix: str) -> list[ProviderUser]:
    """The resources whose type starts like this. A child's are left out if it configures their provider itself."""
    return module.remember(("users", type_prefix), lambda: list(_users(module, type_prefix)))


def _users(module: Module, type_prefix: str) -> Iterator[ProviderUser]:
    for address in module.addresses("resource"):
        block = module.declaration(address) if address.type.startswith(type_prefix) else None
        if block and not is_switched_off(block):
            yield ProviderUser(provider_of(block), block, str(address))
    if not _may_be_below(module, type_prefix):
        return
    for address in module.addresses("module"):
        call, child = module.declaration(address), module.child(address.name)
        if call is None or child is None or is_switched_off(call):
            continue
        # One user for each configuration is enough, and keeps a deep tree of calls from multiplying them.
        for user in {it.provider: it for it in reversed(users_of(child, type_prefix))}.values():
            passed = None if configures(child, user.provider) else passed_by(call, user.provider)
            if passed:
                yield ProviderUser(passed, call, f"module.{address.name}.{user.address}")


def _may_be_below(module: Module, word: str) -> bool:
    """Searching the text is much quicker than reading each child."""
    workspace = module.workspace
    may_have_downloads = module.call is not None or ".terraform" in workspace.tree.listing(module.directory).hidden
    return may_have_downloads or workspace.mentions_below(module.directory, word)


def is_switched_off(block: Section) -> bool:
    count = block.value("count")
    return count is not None and resolve(count).literal == 0


def is_counted(block: Section) -> bool:
    """OpenTofu's `lifecycle { enabled }` is a condition, as `count` is."""
    return any(condition_of(block, meta) for meta in CONDITIONS)


def condition_of(block: Section, meta: str) -> Expression | None:
    if meta != "enabled":
        return block.value(meta)
    return next(filter(None, (lifecycle.value(meta) for lifecycle in nested(block, "lifecycle").sections)), None)
