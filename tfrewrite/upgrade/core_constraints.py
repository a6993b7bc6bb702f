"""`required_version`, where an upgrade writes what only later releases of Terraform and OpenTofu accept."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.lint.reasons import OLD_VERSION, OPEN_VERSION, Risk
from tfrewrite.terraform.core_versions import cores_by_use
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.uses.model import is_outermost, name_from
from tfrewrite.terraform.versions import Versions

_LOWER_BOUND = re.compile(r"(~>|>=|>)(\s*)v?(\d+(?:\.\d+){0,2})(?:-[\w.-]*)?")


class CoreRelease(NamedTuple):
    """The first minor release of each program that suits."""

    terraform: str
    tofu: str


def raised_to(release: str, constraint: str) -> str:
    """Only its lower bound changes. One that excludes the release stays: to leave it is the user's decision."""
    allowed, needed = Versions.of_module(constraint), f">= {release}"
    if allowed.within(needed) or not allowed & Versions.parse(needed):
        return constraint

    def raised(bound: re.Match[str]) -> str:
        operator = ">=" if bound[1] == ">" else bound[1]
        return f"{operator}{bound[2]}{release}{'.0' if bound[3].count('.') == 2 else ''}"

    text, count = _LOWER_BOUND.subn(raised, constraint)
    return text if count else ", ".join(filter(None, [needed, constraint.strip()]))


def risks_of_core(module: Module, release: CoreRelease) -> Iterator[Risk]:
    for core in cores_by_use(module) if is_outermost(module) or module.blocks("terraform") else ():
        name, first = ("OpenTofu", release.tofu) if core.is_tofu else ("Terraform", release.terraform)
        if core.versions.within(f"< {first}"):
            yield OLD_VERSION.at(f"it needs {name} {first}, which `required_version` excludes")
            continue
        for pin in core.pins if is_outermost(module) else ():
            name, first = ("OpenTofu", release.tofu) if pin.is_tofu else ("Terraform", release.terraform)
            if pin.versions.within(f"< {first}"):
                yield OPEN_VERSION.at(f"it needs {name} {first}, and {name_from(module, pin.path)} pins an earlier one")
