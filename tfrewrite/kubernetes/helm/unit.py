"""The modules that must share one version of helm, and what their files show of that version."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

from tfrewrite.kubernetes.helm.constraints import (
    FROM_TESTED_RELEASE,
    HELM_2,
    HELM_3,
    TESTED_RELEASE,
    Target,
    constraints_of,
    edits_to_add_constraint,
    exclusions_in,
    requirements_of,
    versions_in,
)
from tfrewrite.kubernetes.helm.other_modules import (
    downloaded_constraints,
    is_outermost,
    local_calls,
    shows_helm_2,
    unread_texts,
)
from tfrewrite.kubernetes.helm.release_reads import edits_to_ignore_changes, release_reads
from tfrewrite.kubernetes.helm.run_modules import tested_together
from tfrewrite.kubernetes.helm.schema import HELM, RELEASE, has_new_syntax, helm_blocks, old_parts
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import label_for, versions_by_use
from tfrewrite.terraform.requirements import string_of
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.versions import Versions
from tfrewrite.terraform.workspace import Workspace


@dataclass(frozen=True)
class HelmUnit:
    directories: frozenset[str]
    has_old_syntax: bool
    is_partly_on_3: bool
    is_on_3: bool
    needs_upgrade: bool
    target: Target
    early_constraints: frozenset[tuple[str, int]]
    """The file and offset of each constraint that holds helm on a release of 3 before the tested one."""

    def must_raise(self, constraint: Expression) -> bool:
        return not versions_in(constraint).within(">= 3") or _place_of(constraint) in self.early_constraints


def _place_of(constraint: Expression) -> tuple[str, int]:
    return constraint.source.path, constraint.node.start


def directories_with(workspace: Workspace, directory: str, with_tests: bool = True) -> set[str]:
    """Empty if the directory has nothing to do with helm."""
    return _members(workspace, _views_in(workspace, directory), with_tests)[0]


def unit_of(module: Module, is_upgrading: bool = True) -> HelmUnit | None:
    """The modules that tests run, and early releases of 3, matter only where the version is to change."""
    known: dict[str, HelmUnit] = module.workspace.remember(("helm units", is_upgrading), dict)
    if module.directory not in known and _involves_helm(module):
        unit = _describe(*_members(module.workspace, [module], is_upgrading), is_upgrading)
        known.update(dict.fromkeys(unit.directories, unit))
    return known[module.directory] if _involves_helm(module) else None


def has_old_syntax(module: Module) -> bool:
    if any(map(old_parts, helm_blocks(module))) or any(map(shows_helm_2, unread_texts(module))):
        return True
    if any(map(edits_to_ignore_changes, module.blocks(*RELEASE))):
        return True
    return any(read.is_certain and read.is_indexed for read in release_reads(module))


def is_written_for_3(module: Module) -> bool:
    is_new = any(map(has_new_syntax, helm_blocks(module))) or any(read.is_by_name for read in release_reads(module))
    return is_new and not has_old_syntax(module)


def helm_versions(module: Module) -> Versions:
    return reduce(or_, helm_versions_by_use(module))


def helm_versions_by_use(module: Module) -> list[Versions]:
    return [each.as_released() for each in versions_by_use(module, label_for(module, HELM) or "helm", HELM)]


def _views_in(workspace: Workspace, directory: str) -> list[Module]:
    return list(filter(_involves_helm, [*workspace.views(directory), *workspace.template_views(directory)]))


def _involves_helm(module: Module) -> bool:
    def find() -> bool:
        if any(helm_blocks(module)) or any(requirements_of(module)) or any(map(shows_helm_2, unread_texts(module))):
            return True
        return bool(release_reads(module)) or any(map(_involves_helm, _children(module)))

    return module.remember("involves helm", find)


def _children(module: Module) -> Iterator[Module]:
    return filter(
        None, (module.child(call.labels[0]) for calls in module.calls.values() for call in local_calls(calls))
    )


def _members(workspace: Workspace, first: list[Module], with_tests: bool) -> tuple[set[str], list[Module]]:
    directories, views = set[str](), list(first)
    for view in views:
        tested = tested_together(workspace, view.directory) - directories if with_tests else ()
        for directory in {*_joined_to(view), *(it for it in tested if _views_in(workspace, it))} - directories:
            directories.add(directory)
            views += _views_in(workspace, directory)
    return directories, views


def _joined_to(view: Module) -> Iterator[str]:
    """A child that has nothing to do with helm does not join its callers to each other."""
    yield view.directory
    yield from (os.path.dirname(source.path) for source in view.sources if source.mentions("helm"))
    yield from (os.path.dirname(each.template.host.path) for each in view.unread_templates if shows_helm_2(each.text))
    yield from (call.module.directory for call in local_calls(view.callers))
    yield from (child.directory for child in _children(view) if _involves_helm(child))


def _describe(directories: set[str], views: list[Module], is_upgrading: bool) -> HelmUnit:
    on_3 = [versions for versions in map(helm_versions, views) if versions.within(">= 3")]
    constraints = [constraint for view in views for constraint in constraints_of(view)]
    written = list(map(versions_in, constraints))
    downloaded = [versions_in(each) for view in views for each in downloaded_constraints(view, directories)]
    staying = [each for each in [*on_3, *written, *downloaded] if each.within(">= 3")]
    early = list[Expression]()
    if is_upgrading and all(each & FROM_TESTED_RELEASE for each in downloaded):
        is_locked_early = any(not each & FROM_TESTED_RELEASE for each in on_3)
        early = [each for each in constraints if _is_early(versions_in(each), is_locked_early)]
        staying = [each for each in staying if each & FROM_TESTED_RELEASE]
    is_old, is_on_3 = any(map(has_old_syntax, views)), len(on_3) == len(views)
    needs_upgrade = is_old or bool(early) or any(not each & HELM_3 for each in written)
    if not needs_upgrade and not is_on_3 and not any(map(is_written_for_3, views)):
        # Its syntax suits both versions, so only a constraint can say that it has moved.
        can_be_pinned = (edits_to_add_constraint(view, TESTED_RELEASE) for view in views if is_outermost(view))
        needs_upgrade = any(each & HELM_2 for each in written) or any(can_be_pinned)
    excluded = (each[2:] for constraint in constraints for each in exclusions_in(string_of(constraint.node)))
    target = Target(reduce(and_, staying, HELM_3), Versions.parse(TESTED_RELEASE) in map(Versions.parse, excluded))
    places = frozenset(map(_place_of, early))
    return HelmUnit(frozenset(directories), is_old, bool(on_3), is_on_3, needs_upgrade, target, places)


def _is_early(allowed: Versions, is_locked_early: bool) -> bool:
    """Whether a constraint on 3 rules out the tested release, or any constraint lets a lock file stay on 3.0."""
    is_too_low = allowed.within(">= 3") and not allowed & FROM_TESTED_RELEASE
    return is_too_low or (is_locked_early and not allowed.within(">= 3.1"))
