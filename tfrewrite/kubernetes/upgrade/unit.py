"""The kubernetes upgrade as `upgrade` sees it, and the blocks of a module that it is about."""

import re
from collections.abc import Collection, Iterator

from tfrewrite.kubernetes.upgrade import reasons
from tfrewrite.kubernetes.versioned_types import DIFFERING_SUCCESSORS, REMOVED_TYPES, SUCCESSORS
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import TESTS
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import label_for, provider_blocks, provider_of
from tfrewrite.terraform.sections import Section
from tfrewrite.upgrade.definition import ProviderUpgrade
from tfrewrite.upgrade.unit import UpgradeUnit

KUBERNETES = "hashicorp/kubernetes"
RENAMED_TYPES = SUCCESSORS["resource"]
"""Those of the data sources are among them."""
OLD_TYPE = rf"(?<![\w-])(?:{'|'.join(RENAMED_TYPES)})"

_ANY_OLD_TYPE = "|".join([*RENAMED_TYPES, *REMOVED_TYPES])
_SHOWS_AN_OLD_TYPE = re.compile(rf'(?<![\w-])(?:{_ANY_OLD_TYPE})(?:"[ \t]+"|\.[\w$])')


def blocks_of(module: Module, types: Collection[str]) -> list[Section]:
    """Its resources and data sources of these types, those in a `check` too. An override is a block of its own."""
    kinds = {address.type: None for kind in ("resource", "data") for address in module.addresses(kind)}
    found = [
        it
        for name in kinds
        if name in types
        for kind in ("resource", "data")
        for it in module.written_blocks(kind, name)
    ]
    scoped = [it for check in module.blocks("check") for it in check.blocks("data") if it.labels[1:]]
    label = label_for(module, KUBERNETES)
    return [
        block
        for block in [*found, *(it for it in scoped if it.labels[0] in types)]
        if block.labels[1:] and provider_of(module.declaration(address_of(block)) or block).label == label
    ]


def address_of(block: Section) -> Address:
    return Address.of(block.address.partition(".")[0], *block.labels)


def renames_in(module: Module) -> dict[Address, Address]:
    """The new address of each resource and data source that gets one."""

    def find() -> Iterator[tuple[Address, Address]]:
        for old in map(address_of, blocks_of(module, RENAMED_TYPES)):
            if successor := SUCCESSORS[old.kind].get(old.type):
                yield old, Address(old.kind, successor, old.name)

    return module.remember("renames", lambda: dict(find()))


def has_renames(module: Module) -> bool:
    return bool(renames_in(module))


def has_moves(module: Module) -> bool:
    return any(address.kind == "resource" for address in renames_in(module))


def needs_upgrade(unit: UpgradeUnit) -> bool:
    if unit.any_view(has_renames) or unit.rules_out_the_release:
        return True
    return not unit.is_upgraded and unit.can_raise_a_constraint


def _is_used_in(module: Module) -> bool:
    label = label_for(module, KUBERNETES)
    types = (address.type for kind in ("resource", "data", "ephemeral") for address in module.addresses(kind))
    if label and (provider_blocks(module, label) or any(it.startswith("kubernetes_") for it in types)):
        return True
    if any(_SHOWS_AN_OLD_TYPE.search(test.text) for test in module.side_files(TESTS)):
        return True
    return bool(blocks_of(module, [*RENAMED_TYPES, *DIFFERING_SUCCESSORS]))


KUBERNETES_UPGRADE = ProviderUpgrade(
    KUBERNETES,
    "3.1.0",
    is_used_in=_is_used_in,
    has_old_code=lambda module: bool(blocks_of(module, REMOVED_TYPES)),
    shows_old_code=lambda text: bool(_SHOWS_AN_OLD_TYPE.search(text)),
    unread_module=reasons.REMOTE_MODULE,
    unsuited_module=reasons.MODULE_NEEDS_2,
    public_modules={"terraform-aws-modules/": ""},
)
