"""Decides which findings fail a run: not those in a baseline, and not those of the rules in `warn`."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache

from tfrewrite.engine.baseline import Baseline
from tfrewrite.engine.baseline_file import BaselineEntry
from tfrewrite.engine.jobs import Job
from tfrewrite.engine.options import Settings, UsageError
from tfrewrite.engine.paths_and_errors import relative
from tfrewrite.engine.results import Error, Mode, Note, Outcome, Report, ReportedFinding
from tfrewrite.engine.select.git_repository import GitRepository
from tfrewrite.engine.select.scope import Scope
from tfrewrite.lint.rule import Rules
from tfrewrite.terraform.tree import ancestors

_MOST_NOTES = 10

_Identity = tuple[str, str, str, str]
_Findings = tuple[ReportedFinding, ...]


class Gate:
    """Reads every baseline when it is made, so that a bad one raises UsageError before any work is done."""

    def __init__(self, scope: Scope, rules: Rules, base: str, updates: bool) -> None:
        self._scope, self._rules, self._base, self._updates = scope, rules, base, updates
        self._repository_at = cache(GitRepository)
        paths = {scope.settings_for(directory).options.baseline for directory in (*scope.roots, *scope.asked)}
        self.baselines = {path: Baseline(path, may_be_new=updates) for path in sorted(filter(None, paths))}
        if updates and scope.roots and not self.baselines:
            raise UsageError("--update-baseline needs --baseline FILE, or the key `baseline` in tfrewrite.toml")

    def run_job(self, job: Job, mode: Mode, do_job: Callable[[Job, Mode], Outcome]) -> Outcome:
        """May run in a worker, so it changes nothing in the gate."""
        outcome = self._without_known(job, mode, do_job) if self.baselines else do_job(job, mode)
        has_warnings = any(settings.options.warn for settings in job.all_settings)
        return _with_findings(outcome, self._with_severity) if has_warnings else outcome

    def then_baseline_report(
        self, outcomes: Iterable[Outcome], groups: list[tuple[str, ...]], errors: list[Error]
    ) -> Iterator[Outcome]:
        """Passes on each job's outcome. Then updates each baseline, or notes the entries that no longer apply."""
        seen, done = list[ReportedFinding](), set[str]()
        failed = {os.path.dirname(self._absolute(error.path)) for error in errors}
        for outcome, directories in zip(outcomes, groups, strict=True):
            seen += outcome.before_baseline
            (failed if outcome.report.errors else done).update(directories)
            yield outcome

        def is_done(directory: str) -> bool:
            # A directory may have had no job because a file of it, or one that it links to, could not be read.
            return directory not in failed and (directory in done or not errors)

        found = self._by_baseline(seen)
        yield Outcome(Report.join(self._finish(it, found.get(it, []), is_done) for it in self.baselines.values()))

    def _without_known(self, job: Job, mode: Mode, do_job: Callable[[Job, Mode], Outcome]) -> Outcome:
        """A known finding is neither reported nor fixed. The new ones are planned as if a comment ignored it."""
        first = do_job(job, Mode.CHECK).report
        known = self._known(first.findings)
        new = set(map(self._identity, first.findings)) - known
        outcome = Outcome(first)
        if new and (mode is not Mode.CHECK or known):
            outcome = do_job(replace(job, left_alone=frozenset(known)), mode)
            # A fix that only the second plan makes is reported too.
            new.update(self._identity(finding) for finding in outcome.report.findings if finding.fixable)
        outcome = _with_findings(outcome, lambda findings: tuple(it for it in findings if self._identity(it) in new))
        baselined = sum(self._identity(finding) in known for finding in first.findings)
        report = outcome.report._replace(
            ignored=first.ignored, suggested_rules=first.suggested_rules, baselined=baselined
        )
        return outcome._replace(report=report, before_baseline=first.findings)

    def _known(self, findings: _Findings) -> set[_Identity]:
        known = set()
        for baseline, its_findings in self._by_baseline(findings).items():
            entries = self._entries(baseline, its_findings)
            new = set() if self._updates else baseline.compare(entries).new
            known |= {self._identity(it) for it, entry in zip(its_findings, entries, strict=True) if entry not in new}
        return known

    def _finish(self, baseline: Baseline, findings: list[ReportedFinding], is_done: Callable[[str], bool]) -> Report:
        found, name = self._entries(baseline, findings), relative(baseline.path, self._base)
        unused = baseline.entries - baseline.compare(found).used
        stale = Counter({it: count for it, count in unused.items() if self._was_checked(baseline, it, is_done)})
        if not self._updates:
            return Report(notes=tuple(Note(name, message) for message in _stale_messages(sorted(stale.elements()))))
        entries = Counter(found) + unused - stale
        added, removed = (entries - baseline.entries).total(), (baseline.entries - entries).total()
        try:
            baseline.replace(entries)
        except OSError as error:
            return Report(errors=(Error(name, f"the baseline cannot be written: {error.strerror}"),))
        return Report(notes=(Note(name, f"recorded: {added} added, {removed} removed, {entries.total()} in all"),))

    def _was_checked(self, baseline: Baseline, entry: BaselineEntry, is_done: Callable[[str], bool]) -> bool:
        """Whether this run would have seen the finding, in whichever file of its module it now is."""
        path = baseline.file_of(entry)
        directory, rule = os.path.dirname(path), self._rules.get(entry.rule)
        if not self._scope.covers(path) or (os.path.isdir(directory) and not is_done(directory)):
            return False
        # An entry for an unknown rule may be from a later version of tfrewrite.
        if rule is None or not self._scope.settings_for(directory).runs(rule):
            return False
        root = next((it for it in ancestors(directory) if os.path.lexists(os.path.join(it, ".git"))), None)
        return root is None or self._repository_at(root).has_checked_out(directory)

    def _by_baseline(self, findings: Iterable[ReportedFinding]) -> dict[Baseline, list[ReportedFinding]]:
        grouped: dict[Baseline, list[ReportedFinding]] = {}
        for finding in findings:
            if baseline := self.baselines.get(self._settings_of(finding).options.baseline or ""):
                grouped.setdefault(baseline, []).append(finding)
        return grouped

    def _entries(self, baseline: Baseline, findings: list[ReportedFinding]) -> list[BaselineEntry]:
        return [baseline.entry_for(*self._identity(finding)) for finding in findings]

    def _with_severity(self, findings: _Findings) -> _Findings:
        return tuple(
            it._replace(severity="warning") if it.rule in (self._settings_of(it).options.warn or ()) else it
            for it in findings
        )

    def _identity(self, finding: ReportedFinding) -> _Identity:
        return self._absolute(finding.path), finding.rule, finding.address, finding.subject

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._base, path))

    def _settings_of(self, finding: ReportedFinding) -> Settings:
        return self._scope.settings_for(os.path.dirname(self._absolute(finding.path)))


def _with_findings(outcome: Outcome, change: Callable[[_Findings], _Findings]) -> Outcome:
    report = outcome.report._replace(findings=change(outcome.report.findings))
    return outcome._replace(report=report, once_written=change(outcome.once_written))


def _stale_messages(stale: list[BaselineEntry]) -> Iterator[str]:
    advice = "`tfrewrite check --update-baseline` removes"
    for entry in stale[:_MOST_NOTES]:
        at = f"{entry.address} ({entry.subject})" if entry.subject else entry.address
        yield f"the entry for {entry.rule} at {at} in {entry.path} no longer applies; {advice} it"
    if len(stale) > _MOST_NOTES:
        yield f"{len(stale)} entries in all no longer apply; {advice} them"
