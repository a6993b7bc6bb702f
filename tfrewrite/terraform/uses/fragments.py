"""Folders that look like a root, and are only a part of one."""

from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import addresses_in
from tfrewrite.terraform.uses.model import UseKind, is_copied, known_uses

_DECLARED = ("local", "variable", "data", "ephemeral", "module")


def is_part_of_another(module: Module) -> bool:
    """Whether its files are copied into a root, or its providers read what only such a root could declare."""
    if any(is_copied(source, module) for source in module.sources):
        return True
    is_added_to = module.pipeline_templates or any(use.kind is UseKind.COPY for use in known_uses(module))
    if module.terragrunt or is_added_to:
        return False
    read = (address for block in module.blocks("provider") for address in addresses_in(block.whole))
    return any(address.kind in _DECLARED and not module.is_declared(address) for address in read)
