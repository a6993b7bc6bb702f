"""A whole run: paths in, one report for each module out."""

import gc
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from tfrewrite.engine.fix.recovery import Recovery
from tfrewrite.engine.fix.temp_files import discard
from tfrewrite.engine.fix.writing import commit
from tfrewrite.engine.gate import Gate
from tfrewrite.engine.jobs import Job
from tfrewrite.engine.options import Options
from tfrewrite.engine.outcome import do_job, failed, warm_up
from tfrewrite.engine.paths_and_errors import describe_error, relative
from tfrewrite.engine.pool import in_order
from tfrewrite.engine.results import Error, Mode, Note, Outcome, Report
from tfrewrite.engine.select.discovery import Discovery
from tfrewrite.engine.select.exclusion import Original
from tfrewrite.engine.select.scope import Scope
from tfrewrite.lint.rule import Rules
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.tree import Tree

_JOBS_PER_WORKER = 10
_JOBS_PER_FULL_COLLECTION = 500


class Run:
    """Finds the work when it is made, which raises UsageError for a wrong option, and does it when iterated.

    Paths, given and reported, are relative to `base`. With a `boundary`, nothing outside that
    directory is written, and no configuration file above it is read. If that directory is a copy, `original` says
    of what. Only a `gated` run obeys the options `baseline` and `warn`.
    A fix first repairs what an interrupted one left, unless `repairs` is false.
    """

    def __init__(
        self,
        paths: Sequence[str],
        options: Options,
        mode: Mode,
        rules: Rules,
        *,
        base: str = ".",
        jobs: int = 1,
        boundary: str | None = None,
        original: Original | None = None,
        with_replacements: bool = False,
        gated: bool = False,
        repairs: bool = True,
    ) -> None:
        self._mode, self._jobs, self._with_replacements = mode, jobs, with_replacements
        self._base = os.path.realpath(base)
        boundary = boundary and os.path.realpath(boundary)
        self._tree = Tree()
        self._scope = Scope(self._tree, paths, options, rules, self._base, boundary, original)
        self._gate = Gate(self._scope, rules, self._base, options.update_baseline) if gated else None
        self._recovery = Recovery(self._tree, self._scope.directories, boundary, repairs and mode is Mode.FIX)
        self._found = Discovery(self._tree, self._scope, rules, jobs, boundary)
        if options.state:
            from tfrewrite.engine.select.given_states import read_states

            self._tree.states = read_states(options.state, self._found.workspace, self._scope.asked, self._base)

    def __len__(self) -> int:
        """How many reports it will give after the first, which is about the paths themselves."""
        return len(self._found.groups) + (1 if self._gate and self._gate.baselines else 0)

    def __iter__(self) -> Iterator[Report]:
        return (settle(outcome, self._base) for outcome in self.outcomes())

    def outcomes(self) -> Iterator[Outcome]:
        """Planned and verified, but not yet written."""
        sources = (self._scope, self._recovery, self._found)
        errors = [describe_error(error, self._base) for source in sources for error in source.errors]
        notes = [note for source in sources for note in source.notes]
        report = Report(
            errors=tuple(errors), notes=tuple(Note(relative(path, self._base), text) for path, text in notes)
        )
        yield Outcome(report, stale_temp_files=tuple(self._recovery.stale_temp_files) if self._mode is Mode.FIX else ())
        outcomes = _each_error_once(self._do_jobs(), errors) if self._found.groups else iter(())
        if self._gate and self._gate.baselines:
            outcomes = self._gate.then_baseline_report(outcomes, self._found.groups, errors)
        yield from outcomes

    def report(self) -> Report:
        return Report.join(self)

    def _do_jobs(self) -> Iterator[Outcome]:
        groups, base, suggested = self._found.groups, self._base, set[str]()
        workers = min(self._jobs, len(groups) // _JOBS_PER_WORKER)
        if workers > 1:
            # Before forking, so that it is done once and not by every worker.
            warm_up(self._mode)

        def plan(job: Job, mode: Mode) -> Outcome:
            workspace = self._found.workspace.open(job.directories)
            outcome = do_job(job, workspace, mode, base, self._with_replacements, suggested)
            found = [describe_error(it, base) for it in workspace.broken_callers if self._scope.is_reported(it.path)]
            return outcome._replace(report=outcome.report._replace(errors=(*outcome.report.errors, *found)))

        started = count(1)

        def work(group: tuple[str, ...]) -> Outcome:
            # The last job's modules refer to each other, so only the collector frees them. This keeps memory flat.
            gc.collect(0 if next(started) % _JOBS_PER_FULL_COLLECTION else 2)
            job = self._found.job(group)
            return self._gate.run_job(job, self._mode, plan) if self._gate else plan(job, self._mode)

        def died(group: tuple[str, ...]) -> Outcome:
            return failed(
                group[0],
                base,
                "the worker process died, so this module was not done; run again, with fewer --jobs if memory is short",
            )

        outcomes = in_order(work, groups, workers, died)
        # A module is evidence for its callers and children, so nothing is written until all are planned.
        yield from list(outcomes) if self._mode is Mode.FIX else outcomes


def _each_error_once(outcomes: Iterable[Outcome], earlier: Iterable[Error]) -> Iterator[Outcome]:
    """Several modules can come upon the same broken file."""
    seen = set(earlier)
    for outcome in outcomes:
        errors = tuple(error for error in dict.fromkeys(outcome.report.errors) if error not in seen)
        seen.update(errors)
        yield outcome._replace(report=outcome.report._replace(errors=errors))


def preview(outcomes: Iterable[Outcome], base: str) -> Report:
    """The report of outcomes that are not to be written."""
    return Report.join(settle(outcome._replace(transaction=None, stale_temp_files=()), base) for outcome in outcomes)


def settle(outcome: Outcome, base: str) -> Report:
    """Write what an outcome has to write, and give its report as things then stand."""
    report = outcome.report
    discard(outcome.stale_temp_files)
    if outcome.transaction:
        try:
            commit(outcome.transaction)
        except InputError as error:
            return report._replace(errors=(describe_error(error, base), *report.errors)).without_next_steps()
        report = report._replace(findings=outcome.once_written)
    emptied = [change.path for change in report.changes if change.empties_the_file]
    message = "is left empty; tfrewrite never deletes a file, but you may"
    return report._replace(notes=(*report.notes, *outcome.notes_on_changes, *(Note(path, message) for path in emptied)))
