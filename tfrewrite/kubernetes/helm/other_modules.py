"""What shares a configuration's version of helm and cannot be edited: remote modules, templates and unseen callers."""

import os
import re
from collections.abc import Collection, Iterable, Iterator

from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.constraints import HELM_3, constraints_of, versions_in
from tfrewrite.kubernetes.helm.release_reads import release_reads
from tfrewrite.kubernetes.helm.run_modules import sources_in_tests
from tfrewrite.kubernetes.helm.schema import OLD_BLOCK, OLD_INDEX, calls_in, helm_blocks, old_parts
from tfrewrite.lint.reasons import UNREADABLE_TEMPLATE, UNRESOLVED_USE, Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import folder_in_git, local_source
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.uses.model import Answer, Use, UseKind, ask_uses, known_uses, name_from

_NEVER_USES_HELM = re.compile(
    r"(?:git::|tfr:/+|https://|ssh://|git@|github\.com[:/]|registry\.(?:terraform\.io|opentofu\.org)/)*"
    r"terraform-aws-modules/"
)
_COMMENT_LINE = re.compile(r"^\s*(?:#|//).*", re.MULTILINE)
_NAMES_HELM = re.compile(r'provider\s+"?helm|helm_(?:release|template)')
_PINS_HELM_2 = re.compile(r'hashicorp/helm"[^}]*?version\s*=\s*"(?:[~= ]|~>)*2\.')
_PINS_A_REVISION = re.compile(r"[?&]ref=(?:[\w/-]*?v?\d+\.\d+[\w.+-]*|[0-9a-f]{7,40})(?:&|\Z)")
_MAX_INSTANCES = 50


def local_calls(calls: Iterable[Section]) -> list[Section]:
    """A git URL may name this repository, but at a revision of its own."""
    return [call for call in calls if folder_in_git(call.literal("source") or "") is None]


def is_outermost(module: Module) -> bool:
    """Whether its directory is run, or used from other repositories, in any of its views."""
    uses = _uses_of_directory(module)
    return any(use.kind in (UseKind.ROOT, UseKind.UNIT) for use in uses) or not local_calls(module.callers)


def is_published(module: Module) -> bool:
    return any(use.kind is UseKind.ELSEWHERE for use in _uses_of_directory(module))


def _uses_of_directory(module: Module) -> list[Use]:
    def find() -> list[Use]:
        return [use for view in module.workspace.views(module.directory) for use in known_uses(view)]

    return module.workspace.remember(("uses of a directory", module.directory), find)


def _is_unresolved(use: Use, _: None) -> Iterator[Answer]:
    """Only its direct uses are asked: the callers that can be read are in the unit, and answer for their own."""
    unit = use.module.terragrunt.unit if use.module and use.module.terragrunt else None
    source = (use.call.literal("source") or "") if use.call else unit.source if unit else ""
    is_by_url = use.call is not None and not local_calls([use.call])
    if use.kind is UseKind.COPY:
        if use.module is None or unit or any(source.mentions("helm") for source in use.module.sources):
            yield f"{use.sign}, and the two would not move together", use.path
    elif use.kind is UseKind.UNREADABLE or (unit and not unit.fully_read):
        yield "cannot be read in full", use.path
    elif (is_by_url or not use.is_certain) and not _PINS_A_REVISION.search(source):
        yield "may use this module, and would not move with it", use.path


def unread_texts(module: Module) -> list[str | None]:
    return [*(each.text for each in module.unread_templates), *module.pipeline_templates.values()]


def shows_helm_2(text: str | None) -> bool:
    """For a template that can only be searched."""
    code = _COMMENT_LINE.sub("", text or "")
    return bool(
        _PINS_HELM_2.search(code) or (_NAMES_HELM.search(code) and (OLD_BLOCK.search(code) or OLD_INDEX.search(code)))
    )


def risks_of_the_module(module: Module) -> Iterator[Risk]:
    """Those that have no block of their own to be reported at."""
    for problem, path in ask_uses(module, _is_unresolved, None).items():
        yield UNRESOLVED_USE.at(f"{name_from(module, path)} {problem}")
    for template, text, _ in module.unread_templates:
        if shows_helm_2(text):
            host = os.path.relpath(template.host.path, module.directory)
            yield UNREADABLE_TEMPLATE.at(f"`{template.label}` in {host} is written for helm 2")
        elif text is None:
            yield UNRESOLVED_USE.at(f"the text of Terragrunt's template `{template.label}` was not found")
    for name, text in module.pipeline_templates.items():
        if shows_helm_2(text):
            yield UNREADABLE_TEMPLATE.at(f"{name} is written for helm 2")
    unit = module.terragrunt.unit if module.terragrunt else None
    if unit and unit.module_directory is None and not _NEVER_USES_HELM.match(unit.source):
        yield reasons.REMOTE_MODULE.at(f"the one that Terragrunt runs in {os.path.basename(unit.directory)}")


def risks_of_calls(module: Module, members: frozenset[str]) -> Iterator[tuple[Expression, Risk]]:
    """A member of the unit answers for its own calls. Each root downloads its own copy of a remote module."""
    for call in calls_in(module):
        name = call.labels[0]
        child = module.child(name)
        if child is None or child.directory not in members:
            risks = (risk for instance in _instances(module, frozenset()) for risk in _risks_inside(instance, name))
            yield from ((call.whole, risk) for risk in dict.fromkeys(risks))


def risks_of_tests(module: Module, members: frozenset[str]) -> Iterator[Risk]:
    """The remote modules that its tests run, directly or through a local module outside the unit."""
    for source, path in sources_in_tests(module.workspace.tree, module.directory):
        folder, detail = local_source(module.directory, source), f"one that {name_from(module, path)} runs"
        if folder is None and not _NEVER_USES_HELM.match(source):
            yield reasons.REMOTE_MODULE.at(detail)
        elif folder and folder not in members:
            for view in module.workspace.views(folder):
                yield from (risk for call in calls_in(view) for risk in _risks_inside(view, call.labels[0], detail))


def downloaded_constraints(module: Module, members: Collection[str]) -> Iterator[Expression]:
    """Those of the children that are outside the unit, and so cannot be edited."""
    pending, seen = [module], set(members)
    for each in pending:
        for child in filter(None, (each.child(call.labels[0]) for call in calls_in(each))):
            if child.directory not in seen:
                seen.add(child.directory)
                pending.append(child)
                yield from constraints_of(child)


def _instances(module: Module, below: frozenset[str]) -> list[Module]:
    """The module as each outermost caller sees it."""
    calls = [call for call in local_calls(module.callers) if call.module.directory not in below]
    found = list[Module]()
    for call in calls:
        if len(found) < _MAX_INSTANCES:
            callers = _instances(call.module, below | {module.directory})
            found += filter(None, (caller.child(call.labels[0]) for caller in callers))
    return found or [module]


def _risks_inside(module: Module, name: str, detail: str = "") -> Iterator[Risk]:
    call, child = module.declaration(Address.of("module", name)), module.child(name)
    source = (call and call.literal("source")) or ""
    if _NEVER_USES_HELM.match(source):
        return
    if child is None:
        # `terraform get` is no help with a path.
        if (folder := local_source(module.directory, source)) and not os.path.isdir(folder):
            detail = ": ".join(filter(None, [detail, f"there is no folder {source}"]))
        yield reasons.REMOTE_MODULE.at(detail)
    elif _needs_helm_2(child):
        yield reasons.MODULE_NEEDS_2.at(detail)
    else:
        for address in child.addresses("module"):
            yield from _risks_inside(child, address.name, f"module.{address.name}, inside this one")


def _needs_helm_2(module: Module) -> bool:
    if any(not versions_in(constraint) & HELM_3 for constraint in constraints_of(module)):
        return True
    blocks = [block for block in helm_blocks(module) if block.whole.source in module.sources]
    return any(map(old_parts, blocks)) or any(read.is_indexed for read in release_reads(module))
