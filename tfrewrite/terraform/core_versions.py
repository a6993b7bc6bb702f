"""Which program runs a module, Terraform or OpenTofu, and which of its releases."""

from collections.abc import Iterator
from functools import reduce
from operator import and_
from typing import NamedTuple

from tfrewrite.terraform.core_pins import Pin, pins_of
from tfrewrite.terraform.files import LOCK_FILE, read_text
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import is_git_url
from tfrewrite.terraform.uses.model import Answer, AskFurther, Use, ask_uses
from tfrewrite.terraform.versions import Versions

_TOFU_PIN = ".opentofu-version"


class Core(NamedTuple):
    versions: Versions
    """The releases that `required_version` allows."""
    is_tofu: bool = False
    may_be_tofu: bool = False
    pins: tuple[Pin, ...] = ()
    """Without those that `required_version` refuses, which cannot be what runs it."""


def cores_by_use(module: Module) -> list[Core]:
    own = _narrowed(Core(Versions()), module)
    return list(ask_uses(module, _core_of, own)) or [own]


def _core_of(use: Use, core: Core) -> Iterator[Answer | AskFurther]:
    if use.module is None:
        yield core, None
    elif use.call is None:
        core = _narrowed(core, use.module)
        yield core._replace(pins=tuple(pin for pin in pins_of(use.module) if pin.versions & core.versions)), None
    else:
        yield AskFurther(use.module, _narrowed(core, use.module))
        if is_git_url(use.module.workspace.source_of(use.call) or ""):
            # It may name another repository, so it proves nothing.
            yield core, None


def _narrowed(core: Core, module: Module) -> Core:
    lock_file = _lock_file(module)
    is_tofu = core.is_tofu or module.is_tofu or _pins_tofu(module) or "registry.opentofu.org/" in lock_file
    # Terragrunt takes OpenTofu where it is installed.
    by_terragrunt = module.terragrunt is not None and "registry.terraform.io/" not in lock_file
    versions = core.versions & required_versions(module) or core.versions
    return Core(versions, is_tofu, is_tofu or by_terragrunt or core.may_be_tofu)


def required_versions(module: Module) -> Versions:
    """Constraints add up, but an override file's replace all that came before."""
    allowed, blocks = Versions(), [block for block in module.blocks("terraform") if block.value("required_version")]
    for source in module.sources:
        given = [Versions.of_module(it.literal("required_version") or "") for it in blocks if it.whole.source is source]
        if given:
            allowed = reduce(and_, given, Versions() if source.is_override else allowed)
    return allowed


def _pins_tofu(module: Module) -> bool:
    tree = module.workspace.tree
    return any(_TOFU_PIN in tree.listing(each).hidden for each in (module.directory, tree.top_of(module.directory)))


def _lock_file(module: Module) -> str:
    directory = module.terragrunt.unit.directory if module.terragrunt else module.directory
    listing = module.workspace.tree.listing(directory)
    return read_text(listing.real_paths(directory, [LOCK_FILE])[0]) if LOCK_FILE in listing.files else ""
