"""The helm upgrade as `upgrade` sees it, and what a module's files show of its version of helm."""

import re
from functools import reduce
from operator import or_

from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.prefilter import may_be_broken_on_3, stands_alone
from tfrewrite.kubernetes.helm.release_reads import edits_to_ignore_changes, release_reads
from tfrewrite.kubernetes.helm.remote_modules import PUBLIC_MODULES, risks_of_remote_releases
from tfrewrite.kubernetes.helm.schema import (
    HELM,
    OLD_BLOCK,
    OLD_INDEX,
    RELEASE,
    has_new_syntax,
    helm_blocks,
    old_parts,
)
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import released_versions_by_use
from tfrewrite.terraform.versions import Versions
from tfrewrite.terraform.workspace import Workspace
from tfrewrite.upgrade.blockers import old_templates
from tfrewrite.upgrade.definition import ProviderUpgrade
from tfrewrite.upgrade.unit import UpgradeUnit, directories_with

_NAMES_HELM = re.compile(r'provider\s+"?helm|helm_(?:release|template)')


def has_old_syntax(module: Module) -> bool:
    if any(map(old_parts, helm_blocks(module))) or any(old_templates(HELM_UPGRADE, module)):
        return True
    if any(map(edits_to_ignore_changes, module.written_blocks(*RELEASE))):
        return True
    return any(read.is_certain and read.is_indexed for read in release_reads(module))


def is_written_for_3(module: Module) -> bool:
    is_new = any(map(has_new_syntax, helm_blocks(module))) or any(read.is_by_name for read in release_reads(module))
    return is_new and not has_old_syntax(module)


def helm_versions(module: Module) -> Versions:
    return reduce(or_, released_versions_by_use(module, HELM))


def is_held_below_3(module: Module) -> bool:
    """In some use."""
    return any(versions.within("< 3") for versions in released_versions_by_use(module, HELM))


def has_old_syntax_anywhere(unit: UpgradeUnit) -> bool:
    return unit.any_view(has_old_syntax)


def needs_upgrade(unit: UpgradeUnit) -> bool:
    if has_old_syntax_anywhere(unit) or unit.rules_out_the_release:
        return True
    # Its syntax suits both versions, so only a constraint can say that it has moved.
    return not unit.is_upgraded and not unit.any_view(is_written_for_3) and unit.can_raise_a_constraint


def _is_refused_by_3(module: Module) -> bool:
    """For a downloaded module, whose tests are never run."""
    blocks = [block for block in helm_blocks(module) if block.whole.source in module.sources]
    return any(map(old_parts, blocks)) or any(read.is_indexed for read in release_reads(module))


HELM_UPGRADE = ProviderUpgrade(
    HELM,
    "3.1.2",
    is_used_in=lambda module: any(helm_blocks(module)) or bool(release_reads(module)),
    has_old_code=_is_refused_by_3,
    shows_old_code=lambda text: bool(_NAMES_HELM.search(text) and (OLD_BLOCK.search(text) or OLD_INDEX.search(text))),
    unread_module=reasons.REMOTE_MODULE,
    unsuited_module=reasons.MODULE_NEEDS_2,
    public_modules=PUBLIC_MODULES,
    risks_of_suited_module=risks_of_remote_releases,
)


def directories_broken_on_3(workspace: Workspace, directory: str) -> set[str]:
    if stands_alone(workspace, directory) or not may_be_broken_on_3(workspace, directory):
        return set()
    return directories_with(HELM_UPGRADE, workspace, directory, with_tests=False)
