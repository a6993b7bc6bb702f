"""The unit of an upgrade: every root and local module that must share one version of a provider."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from operator import and_, or_

from tfrewrite.terraform import wrappers
from tfrewrite.terraform.core_versions import cores_by_use
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import released_versions_by_use
from tfrewrite.terraform.requirements import string_of
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.uses.model import is_outermost, local_calls
from tfrewrite.terraform.versions import Versions
from tfrewrite.terraform.workspace import Workspace
from tfrewrite.upgrade.blockers import downloaded_constraints, old_templates
from tfrewrite.upgrade.constraints import (
    Target,
    constraints_of,
    edits_to_add_constraint,
    exclusions_in,
    generated_constraints_of,
    generated_versions,
    requirements_of,
    versions_in,
)
from tfrewrite.upgrade.core_constraints import CoreRelease
from tfrewrite.upgrade.definition import ProviderUpgrade
from tfrewrite.upgrade.tested_modules import tested_together


class UpgradeUnit:
    def __init__(
        self, upgrade: ProviderUpgrade, directories: set[str], views: list[Module], is_upgrading: bool
    ) -> None:
        self.upgrade, self.directories, self.views = upgrade, frozenset(directories), views
        self._answers: dict[Callable[[Module], bool], bool] = {}
        allowed = (reduce(or_, released_versions_by_use(view, upgrade.provider)) for view in views)
        upgraded = list(filter(upgrade.is_new, allowed))
        self.is_partly_upgraded, self.is_upgraded = bool(upgraded), len(upgraded) == len(views)
        self._constraints = [it for view in views for it in constraints_of(view, upgrade.provider)]
        downloaded = [versions_in(it) for view in views for it in downloaded_constraints(upgrade, view, directories)]
        staying = list(filter(upgrade.is_new, [*upgraded, *map(versions_in, self._constraints), *downloaded]))
        self.early_constraints = set[tuple[str, int]]()
        """The file and offset of each one that holds the new major version at a release before the tested one."""
        if is_upgrading and all(each & upgrade.from_release for each in downloaded):
            is_locked = any(not each & upgrade.from_release for each in upgraded)
            self.early_constraints = {_place_of(it) for it in self._constraints if _is_early(upgrade, it, is_locked)}
            staying = [each for each in staying if each & upgrade.from_release]
        excluded = (Versions.parse(it[2:]) for each in self._constraints for it in exclusions_in(string_of(each.node)))
        pinned = reduce(and_, staying, upgrade.new_versions)
        self.target = Target(upgrade, pinned, Versions.parse(upgrade.release) in excluded)

    def any_view(self, test: Callable[[Module], bool]) -> bool:
        if test not in self._answers:
            self._answers[test] = any(map(test, self.views))
        return self._answers[test]

    def core_release(self, release: CoreRelease) -> str:
        """One constraint is read by both programs, so OpenTofu's release is asked for only where it alone runs."""
        return release.terraform if self.any_view(_may_run_on_terraform) else release.tofu

    def must_raise(self, constraint: Expression) -> bool:
        return not self.upgrade.is_new(versions_in(constraint)) or _place_of(constraint) in self.early_constraints

    @cached_property
    def rules_out_the_release(self) -> bool:
        generated = (it for view in self.views for it in generated_constraints_of(view, self.upgrade.provider))
        allowed = [*map(versions_in, self._constraints), *filter(None, map(generated_versions, generated))]
        is_old = any(not versions & self.upgrade.new_versions for versions in allowed)
        return is_old or bool(self.early_constraints)

    @cached_property
    def can_raise_a_constraint(self) -> bool:
        """Whether one admits the old major version, or an outermost module has none and can be given one."""
        upgrade = self.upgrade
        added = (
            edits_to_add_constraint(it, upgrade.provider, upgrade.release) for it in self.views if is_outermost(it)
        )
        old = Versions.parse(f"~> {upgrade.major - 1}.0")
        return any(versions_in(it) & old for it in self._constraints) or any(added)


def _may_run_on_terraform(module: Module) -> bool:
    return not all(core.is_tofu for core in cores_by_use(module))


def _place_of(constraint: Expression) -> tuple[str, int]:
    return constraint.source.path, constraint.node.start


def _is_early(upgrade: ProviderUpgrade, constraint: Expression, is_locked_early: bool) -> bool:
    """Whether it rules out the tested release, or lets a lock file stay on an earlier minor release."""
    allowed = versions_in(constraint)
    is_too_low = upgrade.is_new(allowed) and not allowed & upgrade.from_release
    return is_too_low or (is_locked_early and not allowed.within(f">= {upgrade.minor_release}"))


def directories_with(
    upgrade: ProviderUpgrade, workspace: Workspace, directory: str, with_tests: bool = True
) -> set[str]:
    """For `Rule.modules_together`. Empty if the upgrade does not concern the directory."""
    return _members(upgrade, workspace, _views_in(upgrade, workspace, directory), with_tests)[0]


def unit_of(upgrade: ProviderUpgrade, module: Module, is_upgrading: bool = True) -> UpgradeUnit | None:
    """The modules that tests run, and early releases, matter only where the version is to change."""
    if not _is_concerned(upgrade, module):
        return None
    known: dict[str, UpgradeUnit] = module.workspace.remember((upgrade, is_upgrading), dict)
    if module.directory not in known:
        unit = UpgradeUnit(upgrade, *_members(upgrade, module.workspace, [module], is_upgrading), is_upgrading)
        known.update(dict.fromkeys(unit.directories, unit))
    return known[module.directory]


def _views_in(upgrade: ProviderUpgrade, workspace: Workspace, directory: str) -> list[Module]:
    views = [*workspace.views(directory), *workspace.template_views(directory)]
    return [view for view in views if _is_concerned(upgrade, view)]


def _is_concerned(upgrade: ProviderUpgrade, module: Module) -> bool:
    def find() -> bool:
        if (
            any(requirements_of(module, upgrade.provider))
            or upgrade.is_used_in(module)
            or any(old_templates(upgrade, module))
        ):
            return True
        return any(_is_concerned(upgrade, child) for child in _children(module))

    return module.remember(upgrade, find)


def _children(module: Module) -> Iterator[Module]:
    """One instance for each directory, or modules that call each other twice would double with each level."""
    calls = (call for calls in module.calls.values() for call in local_calls(calls)[:1])
    return filter(None, (module.child(call.labels[0]) for call in calls))


def _members(
    upgrade: ProviderUpgrade, workspace: Workspace, first: list[Module], with_tests: bool
) -> tuple[set[str], list[Module]]:
    directories, views = set[str](), list(first)
    for view in views:
        tested = tested_together(workspace, view.directory) - directories if with_tests else ()
        joined = {*_joined_to(upgrade, view), *(it for it in tested if _views_in(upgrade, workspace, it))}
        for directory in sorted(joined - directories):
            directories.add(directory)
            views += _views_in(upgrade, workspace, directory)
    return directories, views


def _joined_to(upgrade: ProviderUpgrade, view: Module) -> Iterator[str]:
    """A child that the upgrade does not concern does not join its callers to each other."""
    yield view.directory
    if view.remote_source and (file := wrappers.source_file(view)):
        yield os.path.dirname(file.path)
    for source in view.sources:
        if source.mentions(upgrade.name):
            yield os.path.dirname(source.path)
            yield from view.workspace.tree.linked_from.get(source.path, ())
    yield from (os.path.dirname(template.path) for template in old_templates(upgrade, view))
    yield from (call.module.directory for call in local_calls(view.callers))
    yield from (child.directory for child in _children(view) if _is_concerned(upgrade, child))
