"""The work on one repository so far, which is its result wherever it stops."""

from typing import Any

from tfrewrite.batch.failure import Failure
from tfrewrite.batch.git.temporary_checkout import TemporaryCheckout
from tfrewrite.batch.parent_client import ParentClient
from tfrewrite.batch.report.results import WHOLE_REPOSITORY, Action, RepositoryResult
from tfrewrite.batch.settings import BatchSettings
from tfrewrite.engine.options import UsageError
from tfrewrite.engine.results import Error, Mode, Note, Outcome, Report
from tfrewrite.engine.run import Run, preview
from tfrewrite.engine.select.exclusion import Original
from tfrewrite.report.patch import patch_of, readable_patch


class Task:
    def __init__(self, name: str, settings: BatchSettings, parent: ParentClient) -> None:
        self.settings, self.parent = settings, parent
        self.result = RepositoryResult(name, run=settings.record)
        self.stage = "starting"
        """What it is doing, for the message if that fails."""
        self.is_in_wave = False

    def plan(
        self, directory: str, root: str, mode: Mode = Mode.DIFF, original: Original | None = None
    ) -> list[Outcome]:
        """Writes nothing yet. The engine reads all of `root`, which may be a copy of `original`."""
        self.stage, options, rules = "reading the Terraform", self.settings.options, self.settings.rules
        try:
            run = Run(["."], options, mode, rules, base=directory, boundary=root, original=original, repairs=False)
            return list(run.outcomes())
        except UsageError as error:
            raise Failure(str(error).removeprefix(f"{root}/")) from None

    def analyse(self, checkout: TemporaryCheckout, commit: str) -> list[Report]:
        """A report for each module of the commit."""
        copy = checkout.export(commit)
        outcomes = self.plan(copy.directory, copy.root, original=copy.original)
        modules = []
        for module in (preview([outcome], copy.directory) for outcome in outcomes):
            if submodule := _submodule_of(module, copy.submodules):
                self.note("is a submodule with findings of its own; list it as a repository", submodule)
            else:
                modules.append(module)
        return modules

    def record(self, report: Report) -> None:
        self.update(
            findings=report.findings,
            errors=report.errors,
            suggested_rules=report.suggested_rules,
            notes=(*self.result.notes, *report.notes),
            patch=patch_of(report.changes),
            masked_patch="\n".join(map(readable_patch, report.changes)),
        )

    def may_change(self) -> bool:
        self.is_in_wave = self.parent.may_change()
        if not self.is_in_wave:
            self.note("left for a later run by --limit")
        return self.is_in_wave

    def did(self, action: Action) -> None:
        self.update(actions=(*self.result.actions, action))

    def note(self, message: str, path: str = WHOLE_REPOSITORY) -> None:
        if (note := Note(path, message)) not in self.result.notes:
            self.update(notes=(*self.result.notes, note))

    def fail(self, message: str) -> None:
        self.update(errors=(Error(WHOLE_REPOSITORY, message), *self.result.errors))

    def update(self, **fields: Any) -> None:
        self.result = self.result._replace(**fields)


def _submodule_of(module: Report, submodules: list[str]) -> str | None:
    """The submodule that all of these findings are in."""
    paths = {finding.path for finding in module.findings}
    return next((it for it in submodules if paths and all(path.startswith(f"{it}/") for path in paths)), None)
