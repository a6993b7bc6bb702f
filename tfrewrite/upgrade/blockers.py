"""What shares a unit's provider and cannot be edited: remote modules, templates and unseen callers."""

import os
import re
from collections.abc import Collection, Iterator

from tfrewrite.lint.reasons import UNREADABLE_TEMPLATE, UNRESOLVED_USE, Risk
from tfrewrite.lint.text_search import without_comment_lines
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module, UnreadFile
from tfrewrite.terraform.module_sources import local_source
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.uses.model import Answer, Use, UseKind, ask_uses, local_calls, name_from
from tfrewrite.terraform.versions import Versions
from tfrewrite.upgrade.constraints import constraints_of, versions_in
from tfrewrite.upgrade.definition import ProviderUpgrade
from tfrewrite.upgrade.public_modules import PublicModule, look_up
from tfrewrite.upgrade.tested_modules import sources_in_tests

_PINS_A_REVISION = re.compile(r"[?&]ref=(?:[\w/-]*?v?\d+\.\d+[\w.+-]*|[0-9a-f]{7,40})(?:&|\Z)")
_COMPUTED_ENTRY = re.compile(r"""\A(?:[^\n]|\n(?!\}))*?(?:\n[ \t]*|\A\W*?)(?:[$%]\{|\{[{%]|<%)""")
"""A line that starts with an interpolation or a directive, before the `terraform` block ends."""
_MAX_INSTANCES = 50


def old_templates(upgrade: ProviderUpgrade, module: Module) -> Iterator[UnreadFile]:
    """The Terragrunt templates that cannot be parsed, and whose text seems to need the old version."""
    for template in module.unread_files:
        code = without_comment_lines(template.text or "")
        if not all(it & upgrade.new_versions for it in _constraints_in(upgrade, code)) or upgrade.shows_old_code(code):
            yield template


def risks_of_the_module(upgrade: ProviderUpgrade, module: Module) -> Iterator[Risk]:
    """The risks that have no block of their own to be reported at."""
    for problem, path in ask_uses(module, _is_unresolved, upgrade.name).items():
        yield UNRESOLVED_USE.at(f"{name_from(module, path)} {problem}")
    for template in old_templates(upgrade, module):
        yield UNREADABLE_TEMPLATE.at(f"{template.name} is written for {upgrade.name} {upgrade.major - 1}")
    for template in (each for each in module.unread_files if each.text is None):
        yield UNRESOLVED_USE.at(f"the text of the template {template.name} was not found")
    if module.remote_source is not None:
        detail = f"the one that runs in {os.path.basename(module.directories[-1])}"
        yield from _risks_of_unread(upgrade, module.remote_source, "", detail)


def risks_of_requirements_in_templates(upgrade: ProviderUpgrade, module: Module) -> Iterator[Risk]:
    """A template that can only be searched may constrain the provider, unless it plainly admits the new release."""
    for template in (it for it in module.unread_files if it not in old_templates(upgrade, module)):
        required = without_comment_lines(template.text or "").partition("required_providers")[2]
        may_constrain = re.search(rf"\b{upgrade.name}\s*=", required) or _COMPUTED_ENTRY.search(required)
        if may_constrain and not any(it & upgrade.from_release for it in _constraints_in(upgrade, required)):
            yield UNRESOLVED_USE.at(f"check that {template.name} admits {upgrade.name} {upgrade.release}")


def _constraints_in(upgrade: ProviderUpgrade, code: str) -> list[Versions]:
    """Those that are written out after the provider's source."""
    found = re.findall(rf'{re.escape(upgrade.provider)}"[^}}]*?version\s*=\s*"([^"{{]+)"', code)
    return list(map(Versions.parse, found))


def _is_unresolved(use: Use, provider: str) -> Iterator[Answer]:
    """Only its direct uses are asked: the callers that can be read are in the unit, and are checked there."""
    is_by_url = use.call is not None and not local_calls([use.call])
    if use.kind is UseKind.COPY:
        if use.module is None or use.source or any(source.mentions(provider) for source in use.module.sources):
            yield f"{use.sign}, and the two would not move together", use.path
    elif not use.is_fully_read:
        yield "cannot be read in full", use.path
    elif (is_by_url or not use.is_certain) and not _PINS_A_REVISION.search(use.source):
        yield "may use this module, and would not move with it", use.path


def risks_of_calls(
    upgrade: ProviderUpgrade, module: Module, members: frozenset[str]
) -> Iterator[tuple[Expression, Risk]]:
    """The risks of calls to modules outside the unit. Each root downloads its own copy of a remote module."""
    for call in filter(None, map(module.declaration, module.addresses("module"))):
        name = call.labels[0]
        child = module.child(name)
        if child is None or child.directory not in members:
            risks = (
                it for each in _instances(module, frozenset()) for it in _risks_inside(upgrade, each, name, "", set())
            )
            yield from ((call.whole, risk) for risk in dict.fromkeys(risks))


def risks_of_tests(upgrade: ProviderUpgrade, module: Module, members: frozenset[str]) -> Iterator[Risk]:
    """The remote modules that its tests run, directly or through a local module outside the unit."""
    for source, path in sources_in_tests(module.workspace.tree, module.directory):
        folder, detail = local_source(module.directory, source), f"one that {name_from(module, path)} runs"
        if folder is None:
            yield from _risks_of_unread(upgrade, source, None, detail)
        elif folder not in members:
            for view in module.workspace.views(folder):
                for address in view.addresses("module"):
                    yield from _risks_inside(upgrade, view, address.name, detail, set())


def downloaded_constraints(upgrade: ProviderUpgrade, module: Module, members: Collection[str]) -> Iterator[Expression]:
    """The provider constraints in child modules outside the unit, which cannot be edited."""
    return (it for child in children_outside(module, members) for it in constraints_of(child, upgrade.provider))


def children_outside(module: Module, members: Collection[str]) -> Iterator[Module]:
    pending, seen = [module], set(members)
    for each in pending:
        for child in filter(None, (each.child(address.name) for address in each.addresses("module"))):
            if child.directory not in seen:
                seen.add(child.directory)
                pending.append(child)
                yield child


def _instances(module: Module, below: frozenset[str]) -> list[Module]:
    """The module as each outermost caller sees it."""

    def find() -> list[Module]:
        calls = [call for call in local_calls(module.callers) if call.module.directory not in below]
        found = list[Module]()
        for call in calls:
            if len(found) < _MAX_INSTANCES:
                callers = _instances(call.module, below | {module.directory})[:_MAX_INSTANCES]
                found += filter(None, (caller.child(call.labels[0]) for caller in callers))
        return found or [module]

    return module.remember("instances", find)


def _risks_inside(upgrade: ProviderUpgrade, module: Module, name: str, detail: str, seen: set[str]) -> Iterator[Risk]:
    call, child = module.declaration(Address.of("module", name)), module.child(name)
    source = (call and call.literal("source")) or ""
    constraint = call.literal("version") if call and call.value("version") else ""
    public = look_up(upgrade.public_modules, source, constraint)
    if child is None or (public and public.suitable_versions == ""):
        # `terraform get` is no help with a path.
        if (folder := local_source(module.directory, source)) and not os.path.isdir(folder):
            detail = ": ".join(filter(None, [detail, f"there is no folder {source}"]))
        yield from _risks_of_unread(upgrade, source, constraint, detail)
    elif child.directory not in seen:
        seen.add(child.directory)
        is_held = any(not versions_in(it) & upgrade.new_versions for it in constraints_of(child, upgrade.provider))
        if is_held or upgrade.has_old_code(child):
            yield upgrade.unsuited_module.at(_with_versions(upgrade, public, detail))
            return
        yield from upgrade.risks_of_suited_module(child)
        for address in child.addresses("module"):
            yield from _risks_inside(upgrade, child, address.name, f"{address}, inside this one", seen)


def _risks_of_unread(upgrade: ProviderUpgrade, source: str, constraint: str | None, detail: str) -> Iterator[Risk]:
    """`constraint` is None if it was not read."""
    public = look_up(upgrade.public_modules, source, constraint)
    if public and public.suits:
        yield from upgrade.risks_of_suited_module(None) if public.suitable_versions else ()
    elif reason := upgrade.unsuited_module if public and public.suits is False else upgrade.unread_module:
        yield reason.at(_with_versions(upgrade, public, detail))


def _with_versions(upgrade: ProviderUpgrade, public: PublicModule | None, detail: str) -> str:
    if public is None:
        return detail
    return "; ".join(filter(None, [detail, f"{public.summary} {upgrade.name} {upgrade.major}"]))
