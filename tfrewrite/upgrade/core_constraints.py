"""`required_version`, where an upgrade writes what only later releases of Terraform and OpenTofu accept."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from tfrewrite.lint.reasons import OLD_VERSION, OPEN_VERSION, Risk
from tfrewrite.terraform.core_versions import cores_by_use, required_versions
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.requirements import string_of
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.uses.model import is_outermost, name_from
from tfrewrite.terraform.versions import Versions
from tfrewrite.upgrade.blockers import children_outside

_LOWER_BOUND = re.compile(r"(~>|>=|>|(?<![!<])=|\A)(\s*)v?(\d+(?:\.\d+){0,2})(?:-[\w.-]*)?")


class CoreRelease(NamedTuple):
    """The first minor release of each program that suits."""

    terraform: str
    tofu: str

    def name_and_release(self, is_tofu: bool) -> tuple[str, str]:
        return ("OpenTofu", self.tofu) if is_tofu else ("Terraform", self.terraform)


def raised_to(release: str, constraint: str) -> str:
    """Its lower bound or exact version changes. An upper bound that excludes the release is left to the user.

    So is a pin below 1.0, from where the state may need the releases in between.
    """
    needed = f">= {release}"
    if Versions.of_module(constraint).within(needed, "< 1"):
        return constraint

    def raised(bound: re.Match[str]) -> str:
        operator = ">=" if bound[1] == ">" else bound[1]
        return f"{operator}{bound[2]}{release}{'.0' if bound[3].count('.') == 2 else ''}"

    text, count = _LOWER_BOUND.subn(raised, constraint)
    text = text if count else ", ".join(filter(None, [needed, constraint.strip()]))
    return text if Versions.of_module(text) & Versions.parse(needed) else constraint


def required_versions_in(module: Module) -> list[Expression]:
    return [it for block in module.blocks("terraform") if (it := block.value("required_version"))]


def risks_of_core(
    module: Module, release: CoreRelease, members: Collection[str], raised: Mapping[Expression, str]
) -> Iterator[Risk]:
    """Checks this module's constraints, as they are once `raised`, and those of its children outside the unit."""
    after = [Versions.of_module(raised.get(it, string_of(it.node))) for it in required_versions_in(module)]
    others = {it.directory: required_versions(it) for it in children_outside(module, members)}
    for core in cores_by_use(module) if is_outermost(module) or module.blocks("terraform") else ():
        name, first = release.name_and_release(core.is_tofu)
        if required_versions(module).within(f"< {first}") and any(it.within(f"< {first}") for it in after):
            yield OLD_VERSION.at(f"it needs {name} {first}, which `required_version` excludes")
            continue
        for directory in (it for it, versions in others.items() if versions.within(f"< {first}")):
            yield OLD_VERSION.at(
                f"it needs {name} {first}, which the module in {name_from(module, directory)} excludes"
            )
        for pin in core.pins if is_outermost(module) else ():
            name, first = release.name_and_release(pin.is_tofu)
            if pin.versions.within(f"< {first}"):
                yield OPEN_VERSION.at(f"it needs {name} {first}, and {name_from(module, pin.path)} pins an earlier one")
