"""The risks of writing something that only later releases accept."""

from tfrewrite.lint.reasons import OLD_VERSION, OPEN_VERSION, Risk
from tfrewrite.terraform.core_versions import cores_by_use
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import label_for, versions_by_use
from tfrewrite.terraform.uses.model import name_from
from tfrewrite.terraform.versions import Versions


def needs_provider(module: Module, source: str, since: str) -> list[Risk]:
    by_use = versions_by_use(module, label_for(module, source) or source.partition("/")[2], source)
    detail, needed = f"it needs {source} {since}", f">= {since}"
    if not all(versions & Versions.parse(needed) for versions in by_use):
        return [OLD_VERSION.at(detail)]
    return [] if all(versions.within(needed) for versions in by_use) else [OPEN_VERSION.at(detail)]


def pinned_below(module: Module, since: str) -> list[Risk]:
    """For a release so old that only a sign of it holds a fix back, and an open `required_version` does not."""
    paths = [pin.path for core in cores_by_use(module) for pin in core.pins if pin.versions.within(f"< {since}")]
    return [OPEN_VERSION.at(f"{name_from(module, path)} pins a Terraform below {since}") for path in paths[:1]]


def needs_core(module: Module, *, terraform: str, tofu: str) -> list[Risk]:
    """`tofu` is taken to be no earlier than `terraform`."""
    cores, detail = cores_by_use(module), f"it needs Terraform {terraform} or OpenTofu {tofu}, in `required_version`"
    if not all(core.versions & Versions.parse(f">= {tofu if core.is_tofu else terraform}") for core in cores):
        return [OLD_VERSION.at(detail)]
    for core in cores:
        for pin in core.pins:
            if pin.is_tofu and not (pin.versions & core.versions).within(f">= {tofu}"):
                return [OPEN_VERSION.at(f"it needs OpenTofu {tofu}, and {name_from(module, pin.path)} allows less")]
    is_proved = all(core.versions.within(f">= {tofu if core.may_be_tofu else terraform}") for core in cores)
    return [] if is_proved else [OPEN_VERSION.at(detail)]
