"""Runs the rules over one job until nothing more changes. All of it happens in memory."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from tfrewrite.engine.fix.documents import rewrite
from tfrewrite.engine.fix.finding_key import FindingKey
from tfrewrite.engine.fix.groups import with_risks_of_group
from tfrewrite.engine.fix.ignored_files import held_back_by
from tfrewrite.engine.fix.inspection import Inspection, views_of
from tfrewrite.engine.fix.inventory import inventories_of
from tfrewrite.engine.fix.suppressions import Suppressions
from tfrewrite.engine.fix.unused import Candidate, deletable, remove, start_of_comments, unread
from tfrewrite.engine.fix.verification import VerificationError
from tfrewrite.engine.jobs import Job
from tfrewrite.hcl.edit.edits import Edit, Shift, overlap
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.rule import LAST
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.sections import Change, Expression
from tfrewrite.terraform.workspace import Workspace

_MAX_PASSES = 250
_MAX_REPEATS = 3


class Tracked(NamedTuple):
    finding: Finding
    """As it was last seen."""
    span: tuple[int, int]
    """In the file as it was read."""
    is_fixed: bool


class Planner:
    """With `findings_only`, it stops as soon as no finding's level can depend on another's fix."""

    def __init__(self, job: Job, draft: Workspace) -> None:
        self.job, self.suppressions = job, Suppressions()
        self.original = self.workspace = draft
        self.original_views = self.views = views_of(job, self.workspace)
        self.first = self._inspect()
        self._took_a_risk, self._made = False, Counter[Hashable]()
        self.tracked: dict[FindingKey, Tracked] = {}
        self.before: dict[str, str] = {}
        """The text that was read, of each file that changes."""
        self.steps: list[tuple[str, str]] = []
        """Each new text of a file."""
        self.deleted_with_comments = list[tuple[str, int, str]]()
        """The file, offset in its latest text, and name of each deleted block that left comments."""
        self._shifts = defaultdict[str, list[Shift]](list)

    def run(self, findings_only: bool) -> None:
        try:
            self._reach_fixed_point(findings_only)
        except InputError as error:
            # A file is parsed in full before it is changed, so an error in it now is one that we made.
            if error.path in self.before:
                raise VerificationError(f"the result does not parse: {error.message}", error.path) from None
            raise

    def _reach_fixed_point(self, findings_only: bool) -> None:
        findings, candidates = self.first.findings, set[Candidate]()
        for _ in range(_MAX_PASSES):
            chosen = self._choose(findings)
            self._track(findings, chosen)
            self._require_progress(findings, chosen)
            self._took_a_risk |= any(findings[key].fix.risks for key in chosen)
            # What is left in a block that is being edited may yet need a data source that now looks unread.
            blocks = {key.block for key in chosen}
            is_settled = all(
                key in chosen or not (key.block in blocks or self.accepts(it)) for key, it in findings.items()
            )
            if findings_only and len(chosen) == len(findings) and not self._took_a_risk:
                self._require_valid([change for key in chosen for change in findings[key].fix.changes])
                return
            edits = [change for key in chosen for change in findings[key].fix.changes]
            if edits:
                candidates |= deletable([findings[key] for key in chosen], self.views, self.job.rules)
                self._apply(edits, tidy=not findings_only)
            was_pruned = False
            while is_settled and candidates and (removals := self._unread(candidates)):
                self._note_comments(removals)
                self._apply(remove(removals), tidy=True)
                was_pruned = True
            if not edits and not was_pruned:
                self._require_nothing_new(findings)
                return
            findings = self._inspect().findings
        raise VerificationError(f"the rules still made changes after {_MAX_PASSES} passes")

    def _inspect(self) -> Inspection:
        inspection, ignored = Inspection(self.job, self.views, self.suppressions), self.job.git_ignored
        if ignored and any(finding.fix.level != "none" for finding in inspection.findings.values()):
            without = Inspection(self.job, views_of(self.job, self.workspace.without(ignored)), self.suppressions)
            held = held_back_by(ignored, inspection.findings, without.findings)
            inspection.findings = with_risks_of_group(
                {key: self.suppressions.with_allowed(it) for key, it in held.items()}
            )
        return inspection

    def _require_progress(self, findings: dict[FindingKey, Finding], chosen: set[FindingKey]) -> None:
        """A user's rule that adds a block on every pass could double the file each time."""
        for key in (key for key in chosen if self.job.rules[key.rule].origin):
            written = tuple(edit.text for _, edit in findings[key].fix.changes)
            self._made[key, written] += any(written)
            if self._made[key, written] > _MAX_REPEATS:
                cure = "`check` must pass over code that is already fixed"
                raise VerificationError(f"it offers its fix of {key.address} again after it was made; {cure}", key.path)

    def _require_nothing_new(self, findings: dict[FindingKey, Finding]) -> None:
        """A fix that carries a risk may bring a fault to light. A safe one must leave none that was not there."""
        if key := next((key for key in findings if key not in self.tracked), None):
            raise VerificationError(f"the result has a finding of {key.rule} that the input did not", key.path)

    def accepts(self, finding: Finding) -> bool:
        return all(self.job.accepts_risk(risk, finding.place.source.path) for risk in finding.fix.risks)

    def _choose(self, findings: dict[FindingKey, Finding]) -> set[FindingKey]:
        """At most one fix for each block, and none that overlaps another; the rest wait for the next pass."""
        together = defaultdict[Hashable, list[FindingKey]](list)
        runs_last = {key for key in findings if self.job.rules[key.rule].order >= LAST}
        must_wait = runs_last and any(self.accepts(findings[key]) for key in findings.keys() - runs_last)
        for key, finding in findings.items():
            if must_wait and key in runs_last:
                continue
            together[key if finding.group is None else (key.rule, finding.group)].append(key)
        chosen, blocks, taken = set(), set[Hashable](), defaultdict[str, list[Edit]](list)
        for keys in together.values():
            if any(key.block in blocks or not self.accepts(findings[key]) for key in keys):
                continue
            changes = [change for key in keys for change in findings[key].fix.changes]
            if not any(_collides(edit, taken[source.path]) for source, edit in changes):
                chosen.update(keys)
                blocks.update(key.block for key in keys)
                for source, edit in changes:
                    insort(taken[source.path], edit)
        return chosen

    def _track(self, findings: dict[FindingKey, Finding], chosen: set[FindingKey]) -> None:
        for key in self.tracked.keys() - findings.keys():
            # Another fix cured it, as when two providers share a local.
            if self.accepts(self.tracked[key].finding):
                self.tracked[key] = self.tracked[key]._replace(is_fixed=True)
            else:
                del self.tracked[key]
        for key, finding in findings.items():
            known = self.tracked.get(key)
            if not (known or key in self.first.findings or self._took_a_risk or self._has_moved(key, finding)):
                continue
            span = known.span if known else self._original_span(finding.place)
            self.tracked[key] = Tracked(finding, span, key in chosen)

    def _has_moved(self, key: FindingKey, finding: Finding) -> bool:
        """A group that is held back may name other blocks, as when another upgrade has added the `terraform` block."""
        return (key.rule, finding.group) in self._held_back_groups and not self.accepts(finding)

    @cached_property
    def _held_back_groups(self) -> set[tuple[str, Hashable]]:
        grouped = ((key, it) for key, it in self.first.findings.items() if it.group is not None)
        return {(key.rule, finding.group) for key, finding in grouped if not self.accepts(finding)}

    def _original_span(self, place: Expression) -> tuple[int, int]:
        start, end = place.node.start, place.node.end
        for shift in reversed(self._shifts[place.source.path]):
            start, end = shift.to_old(start), shift.to_old(end)
        return start, end

    def _unread(self, candidates: set[Candidate]) -> dict[Expression, Address]:
        def may_edit(place: Expression) -> bool:
            is_editable = place.source.path in self.job.editable and not self.job.keeps_out(None, place.source.path)
            return is_editable and not self.suppressions.covers(place.source, place.node.start, None)

        return unread(candidates, self.views, may_edit)

    def _note_comments(self, removals: dict[Expression, Address]) -> None:
        for place, address in removals.items():
            if place.source.writer.has_comments(place.node):
                self.deleted_with_comments.append((place.source.path, start_of_comments(place), str(address)))

    def _require_valid(self, changes: list[Change]) -> None:
        """A file is parsed in full before it is changed."""
        for source in dict.fromkeys(change.source for change in changes):
            if source.path not in self.before:
                inventories_of(source.path, source.raw)

    def _apply(self, changes: list[Change], tidy: bool) -> None:
        self._require_valid(changes)
        edits, texts = defaultdict[str, list[Edit]](list), {}
        for source, edit in changes:
            edits[source.path].append(edit)
            texts[source.path] = source.raw
        for path, text in texts.items():
            self.before.setdefault(path, text)
            try:
                texts[path], shifts = rewrite(path, text, edits[path], tidy)
            except (InputError, ValueError) as error:
                raise VerificationError(
                    f"the result does not parse: {getattr(error, 'message', error)}", path
                ) from None
            self._shifts[path] += shifts
            for shift in shifts:
                self.deleted_with_comments = [
                    (file, shift.to_new(offset) if file == path else offset, name)
                    for file, offset, name in self.deleted_with_comments
                ]
        self.steps += texts.items()
        self.workspace = self.workspace.draft(texts)
        self.views = views_of(self.job, self.workspace)


def _collides(edit: Edit, taken: list[Edit]) -> bool:
    at = bisect_left(taken, edit)
    return any(overlap(edit, other) for other in taken[max(at - 1, 0) : at + 1])
