"""The calls of the community EKS module and its submodules, and the version that each is written for."""

import re
from functools import cached_property
from typing import NamedTuple

from tfrewrite.aws.eks_module.input_values import Possible
from tfrewrite.aws.eks_module.interfaces import interfaces
from tfrewrite.aws.eks_module.operands import Operand
from tfrewrite.aws.eks_module.version_21 import ARGUMENTS, NEW, OLD
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import literal_source
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.state.deployed import Deployed, deployed
from tfrewrite.terraform.versions import Versions

SOURCE_PARTS = ("terraform-aws-modules/eks/aws", "terraform-aws-modules/terraform-aws-eks")
META_ARGUMENTS = ("source", "version", "providers", "count", "for_each", "depends_on", "lifecycle")

_SOURCE = re.compile(
    r"(?:(?P<registry>(?:tfr://)?(?:registry\.(?:terraform\.io|opentofu\.org))?/?terraform-aws-modules/eks/aws)"
    r"|(?:git::)?(?:\w+://)?(?:git@)?github\.com[:/]terraform-aws-modules/terraform-aws-eks(?:\.git)?)"
    r"(?://?(?:\./?)?)?(?:modules/(?P<submodule>[\w-]+)/?)?(?:\?(?P<query>.*))?",
    re.IGNORECASE,
)
RELEASE_IN_SOURCE = re.compile(r"(?<![\w-])(?:ref=(?:tags/)?v?|version=v?)(\d+\.\d+\.\d+)(?![\w.-])")


class Origin(NamedTuple):
    submodule: str
    is_from_registry: bool
    release: str
    """The release that the source itself names, if any."""


def origin_of(source: str) -> Origin | None:
    match = _SOURCE.fullmatch(source)
    release = RELEASE_IN_SOURCE.search(source)
    return match and Origin(match["submodule"] or "", bool(match["registry"]), release[1] if release else "")


class Call:
    is_unit = False
    """It is a Terragrunt unit, so the module is the root of its state."""

    def __init__(self, block: Section, origin: Origin) -> None:
        self.block, self.module, self.origin, self.submodule = block, block.module, origin, origin.submodule
        self.address = Address.of("module", *block.labels)

    @cached_property
    def arguments(self) -> Operand:
        layer = self.block.layers[0]
        place = Expression(layer.container, layer.source, self.module)
        is_counted = bool(self.block.value("count") or self.block.value("for_each"))
        follows_locals = not (is_counted and re.search(r"\b(?:each|count)\.", place.text))
        return Operand(Possible.of_arguments(self.block), "", place, follows_locals=follows_locals)

    @cached_property
    def names(self) -> list[str]:
        return [name for name in self.block.names() if name not in META_ARGUMENTS]

    @cached_property
    def allowed(self) -> Versions:
        """A module has no lock file, so `init` takes the newest of these."""
        if self.origin.release or not self.origin.is_from_registry:
            return Versions.parse(self.origin.release)
        version = self.arguments.possible["version"]
        return Versions.of_module(min(version.texts) if version.is_known and len(version.texts) == 1 else "")

    def refused_by(self, major: int) -> list[str]:
        interface = interfaces(major).get(self.submodule)
        return [name for name in self.names if interface is None or name not in interface.inputs]

    @property
    def is_on_new(self) -> bool:
        return self.submodule in ARGUMENTS and self.allowed.within(f">= {NEW}") and self.allowed.low < (NEW + 1,)

    @property
    def needs_upgrade(self) -> bool:
        """Where its version may be either, its arguments decide."""
        if self.submodule not in ARGUMENTS or self.allowed.within(f">= {NEW}"):
            return False
        if self.allowed.within(f"< {NEW}"):
            return True
        if self.refused_by(NEW):
            return not set(self.names) & _only_new(self.submodule)
        return self.allowed.low >= (OLD,) and not self.refused_by(OLD)

    def place(self, name: str) -> Expression:
        """Where to report on an argument."""
        return self.block.place(name)

    def deployed(self) -> Deployed:
        return deployed(self.module, self.address)

    def is_before(self, release: str) -> bool:
        return self.allowed.within(f"< {release}")


def _only_new(submodule: str) -> set[str]:
    return interfaces(NEW)[submodule].inputs.keys() - interfaces(OLD)[submodule].inputs.keys()


def calls_in(module: Module) -> list[Call]:
    """Calls are long, so those whose source plainly names another module are not parsed."""

    def find() -> list[Call]:
        found = dict[Address, Call]()
        for source, header in module.headers("module"):
            address, written = Address.of(*header.words), literal_source(source, header)
            block = module.declaration(address) if written is None or origin_of(written) else None
            if block and (origin := origin_of(module.workspace.source_of(block) or "")):
                found[address] = Call(block, origin)
        return list(found.values())

    return module.remember(calls_in, find)


def calls_around(block: Section) -> list[Section]:
    """A call, and the calls of the modules that hold it."""
    return [block, *dict.fromkeys(call for module in block.module.with_callers() for call in module.callers)]
