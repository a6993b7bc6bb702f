"""One pass of the rules over every view of a job, and what the place of an edit adds to its risks."""

import os
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

from tfrewrite.engine.fix.finding_key import FindingKey
from tfrewrite.engine.fix.groups import with_risks_of_group
from tfrewrite.engine.fix.shared_values import risk_of_reach
from tfrewrite.engine.fix.suppressions import Suppressions
from tfrewrite.engine.jobs import Job
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.errors import EditError
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.reasons import (
    GENERATED_FILE,
    JSON_FILE,
    OPTED_OUT,
    PROTECTED_FILE,
    SHARED_FILE,
    SHARED_LOCAL,
    Reason,
    Risk,
)
from tfrewrite.lint.rule import Context, Rule
from tfrewrite.lint.text_search import findings_in_unread_templates
from tfrewrite.terraform.files import CONFIGURATION
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Change
from tfrewrite.terraform.source import Origin, Source
from tfrewrite.terraform.workspace import Workspace

_ByBlock = dict[tuple[str, int], Finding]
"""Findings by the file and offset of their block."""


def views_of(job: Job, workspace: Workspace) -> list[Module]:
    listings = {directory: workspace.tree.listing(directory) for directory in job.directories}
    linked = {target for listing in listings.values() for target in listing.links.values()}
    views = []
    for directory, listing in listings.items():
        # A folder that only holds files which other folders link to is not a module.
        is_all_linked = linked.issuperset(os.path.join(directory, name) for name in listing.named(CONFIGURATION))
        if not is_all_linked or workspace.shows_a_use(directory):
            views += workspace.views(directory)
        views += workspace.template_views(directory)
    return views


class Inspection:
    def __init__(self, job: Job, views: list[Module], suppressions: Suppressions) -> None:
        self._job, self._views, self._suppressions = job, views, suppressions
        self.ignored = 0
        self.findings: dict[FindingKey, Finding] = {}
        version = job.all_settings[0].kubernetes_version if job.all_settings else None
        for rule in job.to_run:
            by_view: dict[FindingKey, dict[Module, Finding]] = {}
            for view in views:
                context = Context(rule, view, self._is_ignored, version, job.selected)
                for finding in chain(rule.check(context), findings_in_unread_templates(rule, view)):
                    if finding.group is None and finding.fix.level != "none" and not finding.fix.changes:
                        raise EditError(f"{rule.name} gave a fix with no edits, outside any group")
                    by_view.setdefault(FindingKey.of(rule, finding), {}).setdefault(view, finding)
            if by_view:
                self._keep(rule, {key: self._with_opt_out(key, self._agree(found)) for key, found in by_view.items()})

    @cached_property
    def _views_with(self) -> Counter[tuple[str, int]]:
        return Counter((source.path, source.start) for view in self._views for source in view.sources)

    def _is_ignored(self, rule: str, finding: Finding) -> bool:
        job, path = self._job, finding.place.source.path
        return job.ignores(rule, path) or job.keeps_out(rule, path) or self._is_silenced(rule, finding)

    def _is_silenced(self, rule: str, finding: Finding) -> bool:
        source = finding.place.source
        if self._suppressions.covers(source, finding.place.node.start, rule):
            return True
        left_alone = self._job.left_alone
        return bool(left_alone) and (source.path, rule, finding.block.address, finding.subject) in left_alone

    def _agree(self, found: dict[Module, Finding]) -> Finding:
        """One finding for all the views that hold its file: the strictest, and only with edits that suit them all."""
        finding, *others = found.values()
        if len(self._views) == 1:
            return finding
        finding = finding.with_risks(*(risk for each in others for risk in each.fix.risks))
        source = finding.place.source
        differs = self._views_with[source.path, source.start] > len(found)
        differs = differs or any(edits_of(each) != edits_of(finding) for each in others)
        has_edits = finding.fix.level != "none" and any(each.fix.changes for each in found.values())
        return finding.with_risks(SHARED_FILE.at()) if differs and has_edits else finding

    def _with_opt_out(self, key: FindingKey, finding: Finding) -> Finding:
        paths = {key.path, *(change.source.path for change in finding.fix.changes)}
        is_refused = any(self._job.is_opted_out(key.rule, path) for path in paths)
        return finding.with_risks(OPTED_OUT.at()) if is_refused else finding

    def _keep(self, rule: Rule, findings: dict[FindingKey, Finding]) -> None:
        selected = {key: finding for key, finding in findings.items() if self._job.runs(rule, key.path)}
        with_allowed = self._suppressions.with_allowed
        active = {key: with_allowed(it) for key, it in selected.items() if not self._is_silenced(key.rule, it)}
        self.ignored += sum(key.path in self._job.reported for key in selected.keys() - active.keys())
        wanting = defaultdict[tuple[str, Edit], _ByBlock](dict)
        for key, finding in active.items():
            if key.path in self._job.editable:
                for source, edit in finding.fix.changes:
                    wanting[source.path, edit].update(dict.fromkeys(_blocks(finding), finding))
        kept = {
            key: with_allowed(self._with_risks_of_place(key.rule, finding, wanting))
            for key, finding in active.items()
            if key.path in self._job.reported
        }
        if any(finding.group is not None for finding in findings.values()):
            left_out = {key: it.with_risks(PROTECTED_FILE.at()) for key, it in findings.items() if key not in kept}
            kept = {key: it for key, it in with_risks_of_group(kept | left_out).items() if key in kept}
        self.findings |= kept

    def _with_risks_of_place(self, rule: str, finding: Finding, wanting: dict[tuple[str, Edit], _ByBlock]) -> Finding:
        risks, fix = self._risks_of_place(rule, finding, wanting), finding.fix
        if fix.if_shared and any(risk.reason is SHARED_LOCAL for risk in risks):
            finding = finding._replace(fix=replace(fix, changes=fix.if_shared))
            risks = self._risks_of_place(rule, finding, wanting)
        return finding.with_risks(*risks)

    def _risks_of_place(self, rule: str, finding: Finding, wanting: dict[tuple[str, Edit], _ByBlock]) -> list[Risk]:
        if finding.group is not None and self._job.broken:
            return [
                PROTECTED_FILE.at(
                    f"{os.path.relpath(self._job.broken[0], finding.block.module.directory)} cannot be read"
                )
            ]
        changes = finding.fix.changes
        files = dict.fromkeys([finding.place.source, *(change.source for change in changes)])
        if (risks := list(filter(None, map(self._risk_of_file, files)))) or finding.fix.level == "none":
            return risks
        found = (self._risk_of_change(rule, finding, it, wanting[it.source.path, it.edit]) for it in changes)
        return list(filter(None, found))

    def _risk_of_file(self, source: Source) -> Risk | None:
        if source.origin is Origin.JSON:
            return JSON_FILE.at()
        if source.origin is Origin.GENERATED:
            return GENERATED_FILE.at(self._template_of(source))
        return None

    def _risk_of_change(self, rule: str, finding: Finding, change: Change, wanting: _ByBlock) -> Risk | None:
        source, edit = change
        if source.path not in self._job.editable or self._job.ignores(rule, source.path):
            return PROTECTED_FILE.at(os.path.basename(source.path))
        if (source.path, source.header_at(edit.start).start) in _blocks(finding):
            return None
        if self._suppressions.covers(source, edit.start, rule):
            return PROTECTED_FILE.at("a comment says to ignore that line")
        if finding.fix.updates_readers:
            return None
        wants_it = partial(_wants, wanting, _open_reasons(finding))
        return next(filter(None, (risk_of_reach(change, view, wants_it) for view in self._views)), None)

    def _template_of(self, generated: Source) -> str:
        for view in self._views:
            for source in view.sources:
                if source.origin is Origin.TEMPLATE and source.name == generated.name:
                    return f"its template is in {os.path.relpath(source.path, os.path.dirname(generated.path))}"
        return ""


def _wants(wanting: _ByBlock, accepted: set[Reason], source: Source, offset: int) -> bool:
    """Whether the block at an offset needs the same edit, at no greater risk."""
    finding = wanting.get((source.path, source.header_at(offset).start))
    return finding is not None and accepted >= _open_reasons(finding)


def _open_reasons(finding: Finding) -> set[Reason]:
    return {risk.reason for risk in finding.fix.risks if not risk.is_allowed}


def _blocks(finding: Finding) -> list[tuple[str, int]]:
    return [(layer.source.path, layer.node.start) for layer in finding.block.layers]


def edits_of(finding: Finding) -> list[tuple[str, Edit]]:
    return [(change.source.path, change.edit) for change in finding.fix.changes]
