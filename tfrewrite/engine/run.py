"""A whole run: paths in, one report for each module out."""

import os
from collections.abc import Iterator, Sequence

from tfrewrite.engine.describing import describe_error, relative
from tfrewrite.engine.discovery import Discovery, Job
from tfrewrite.engine.options import Options
from tfrewrite.engine.results import Mode, Note, Outcome, Report
from tfrewrite.engine.workers import in_parallel
from tfrewrite.engine.writing import commit, leftovers
from tfrewrite.hcl.errors import BOM
from tfrewrite.terraform.files import InputError

_JOBS_PER_WORKER = 10


class Run:
    """Finds the work when it is made, which raises UsageError for a wrong option, and does it when iterated.

    Paths, given and reported, are relative to `base`. With a `boundary`, nothing outside that
    directory is written, and no configuration file above it is read.
    """

    def __init__(
        self,
        paths: Sequence[str],
        options: Options,
        mode: Mode,
        *,
        base: str = ".",
        jobs: int = 1,
        boundary: str | None = None,
        with_replacements: bool = False,
    ) -> None:
        self._mode, self._jobs, self._with_replacements = mode, jobs, with_replacements
        self._base = os.path.realpath(base)
        self._found = Discovery(
            paths, options, self._base, jobs, boundary and os.path.realpath(boundary), self._load_rules
        )

    def __len__(self) -> int:
        """How many reports it will give."""
        return 1 + len(self._found.jobs)

    def __iter__(self) -> Iterator[Report]:
        return (settle(outcome, self._base) for outcome in self.outcomes())

    def outcomes(self) -> Iterator[Outcome]:
        """Planned and verified, but not yet written."""
        found, base = self._found, self._base
        notes = [Note(relative(path, base), message) for path, message in [*found.notes, *self._interruptions()]]
        yield Outcome(Report(errors=tuple(describe_error(error, base) for error in found.errors), notes=tuple(notes)))
        if found.jobs:
            yield from self._do_jobs()

    def report(self) -> Report:
        return Report.join(self)

    def _interruptions(self) -> Iterator[tuple[str, str]]:
        removes = self._mode is Mode.FIX
        for directory in dict.fromkeys(self._found.directories):
            if paths := leftovers(directory, self._found.tree.listing(directory).hidden, removes):
                names = ", ".join(sorted(map(os.path.basename, paths)))
                action = "now removed" if removes else "`tfrewrite fix` removes them"
                message = (
                    "an earlier run was interrupted while writing here. The module is valid, but may keep a data "
                    f"source or a local that nothing reads. It left temporary files ({action}): {names}"
                )
                yield directory, message

    def _load_rules(self) -> None:
        """Before forking, so that it is done once and not by every worker."""
        from tfrewrite.engine.outcome import warm_up

        warm_up(self._mode)

    def _do_jobs(self) -> Iterator[Outcome]:
        # The parser and the rules take longer to load than a run with no work takes in all.
        from tfrewrite.engine.copies import Copies, signature_of
        from tfrewrite.engine.outcome import do_job, failed
        from tfrewrite.terraform.terragrunt import Terragrunt
        from tfrewrite.terraform.workspace import Workspace

        tree, jobs, base = self._found.tree, self._found.jobs, self._base
        workspace = Workspace(tree, Terragrunt(tree, tree.other_hcl_files()))
        workers = min(self._jobs, len(jobs) // _JOBS_PER_WORKER)
        if workers > 1:
            self._load_rules()
        copies = Copies(base)

        def work(job: Job) -> Outcome:
            draft = workspace.draft()
            signature = signature_of(job, draft)
            if (outcome := copies.recall(signature, job)) is None:
                outcome = do_job(job, draft, self._mode, base, self._with_replacements)
                copies.keep(signature, outcome, draft)
            return outcome

        def died(job: Job) -> Outcome:
            return failed(job, base, "the worker process died, so this module was not done")

        return in_parallel(work, jobs, workers, died)


def settle(outcome: Outcome, base: str) -> Report:
    """Write what an outcome has to write, and give its report as things then stand."""
    report, transaction, once_written = outcome
    try:
        if transaction:
            commit(transaction)
            report = report._replace(findings=once_written)
    except InputError as error:
        report = report._replace(errors=(describe_error(error, base),), changes=())
    emptied = [change.path for change in report.changes if not change.after.removeprefix(BOM).strip()]
    message = "is left empty; tfrewrite never deletes a file, but you may"
    return report._replace(notes=(*report.notes, *(Note(path, message) for path in emptied)))
