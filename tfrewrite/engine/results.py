"""What a run gives back. Paths are relative to the run's base directory, with `/`."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import TYPE_CHECKING, Literal, NamedTuple

from tfrewrite.engine.fix.writing import Transaction
from tfrewrite.engine.masking.patterns import mask_prose
from tfrewrite.hcl.errors import BOM

if TYPE_CHECKING:
    # `--version` and `--help` load this file, and should not wait for the parser.
    from tfrewrite.lint.reasons import Risk


class Mode(Enum):
    CHECK = auto()
    """Findings only."""
    DIFF = auto()
    """Findings and verified changes; nothing is written."""
    FIX = auto()


class Replacement(NamedTuple):
    """Lines and columns count from 1, in characters; the end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Blocker(NamedTuple):
    """A risk that holds a fix back, and is not accepted."""

    reason: str
    level: Literal["safe", "unsafe", "none"]
    detail: str
    why: str
    cure: str
    inherited: bool
    """It is that of another block in the same unit, which `detail` names."""

    @classmethod
    def of(cls, risk: "Risk") -> "Blocker":
        reason = risk.reason
        return cls(reason.name, reason.level, mask_prose(risk.detail), reason.why, reason.advice, risk.is_inherited)


class ReportedFinding(NamedTuple):
    rule: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    fix: Literal["safe", "unsafe", "none"]
    reasons: tuple[str, ...]
    """Those that give the fix its level. For an unsafe fix, `--allow` must name them all."""
    help: str
    source_line: str
    """With anything that looks like a secret masked."""
    fixable: bool
    """Its fix is, or would be, made with the options of this run."""
    applied: bool = False
    replacements: tuple[Replacement, ...] = ()
    """Its own fix, on the file as it was read. Only given on request."""
    address: str = ""
    """The block that it is about, such as `provider.kubernetes.west`. It stays the same when the text moves."""
    assumes: str = ""
    """A sentence about what its fix rests on, and the files cannot show."""
    severity: Literal["error", "warning"] = "error"
    """A warning does not fail the run."""
    subject: str = ""
    """What it is about within its block, where a block can have several findings of the rule."""
    blockers: tuple[Blocker, ...] = ()
    unit: str = ""
    """If it is fixed only together with other findings of its rule, the directory that they are known by."""
    rule_summary: str = ""

    @property
    def reason(self) -> str | None:
        return self.reasons[0] if self.reasons else None


class Error(NamedTuple):
    """Something that could not be read or written."""

    path: str
    message: str
    line: int | None = None
    column: int | None = None
    source_line: str = ""


class Note(NamedTuple):
    """Something that the user should know, and that does not change the exit status."""

    path: str
    message: str


class FileChange(NamedTuple):
    path: str
    before: str
    after: str

    @property
    def empties_the_file(self) -> bool:
        return not self.after.removeprefix(BOM).strip()


class Report(NamedTuple):
    """The result for one module, or for many."""

    findings: tuple[ReportedFinding, ...] = ()
    errors: tuple[Error, ...] = ()
    notes: tuple[Note, ...] = ()
    changes: tuple[FileChange, ...] = ()
    """In a fix, only those that were written."""
    ignored: int = 0
    """Findings that a comment silenced."""
    suggested_rules: tuple[str, ...] = ()
    """Rules that are not selected, and seem to apply."""
    baselined: int = 0
    """Findings that are in a baseline, and so not in `findings`."""

    @classmethod
    def join(cls, reports: Iterable["Report"]) -> "Report":
        parts = list(reports)
        return cls(
            tuple(finding for part in parts for finding in part.findings),
            tuple(error for part in parts for error in part.errors),
            tuple(note for part in parts for note in part.notes),
            tuple(change for part in parts for change in part.changes),
            sum(part.ignored for part in parts),
            tuple(sorted({rule for part in parts for rule in part.suggested_rules})),
            sum(part.baselined for part in parts),
        )

    def without_next_steps(self) -> "Report":
        """For fixes that failed: nothing rests on them, and nothing follows from them."""
        return self._replace(findings=tuple(it._replace(assumes="") for it in self.findings), changes=())

    @property
    def exit_status(self) -> int:
        return 2 if self.errors else int(any(it.severity == "error" and not it.applied for it in self.findings))


class Outcome(NamedTuple):
    """One job's result as plain data, which can cross from a worker to the process that writes."""

    report: Report
    """As things stand before any write."""
    transaction: Transaction | None = None
    once_written: tuple[ReportedFinding, ...] = ()
    stale_temp_files: tuple[str, ...] = ()
    """The temporary files of an interrupted run, to be removed."""
    before_baseline: tuple[ReportedFinding, ...] = ()
    """Under a baseline: every finding, known or new."""
    notes_on_changes: tuple[Note, ...] = ()
    """They join the report unless the write fails."""
