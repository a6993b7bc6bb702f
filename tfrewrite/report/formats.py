"""The formats that are printed once, when the run has ended. Each has a module here with `render(report, mode)`."""

from importlib import import_module
from typing import NamedTuple

from tfrewrite.engine.results import Mode, Note, Report


class Format(NamedTuple):
    module: str
    """Imported only when it is used."""
    needs_replacements: bool = False
    needs_rules: bool = False
    repeats_errors: bool = False
    """Errors and notes also go to stderr: the output usually goes to a file, and a job's log must say why it failed."""
    most_findings: int | None = None
    """Its host refuses the whole document if it has more."""

    def render(self, report: Report, mode: Mode, **options: object) -> str:
        return str(import_module(f"{__package__}.{self.module}").render(report, mode, **options))

    def within_limit(self, report: Report) -> Report:
        """Errors are kept before warnings, and a note says how many findings were left out."""
        left = [finding for finding in report.findings if not finding.applied]
        if self.most_findings is None or len(left) <= self.most_findings:
            return report
        kept = sorted(left, key=lambda finding: finding.severity != "error")[: self.most_findings]
        message = (
            f"{len(left) - len(kept):,} of {len(left):,} findings are left out: GitHub takes {len(kept):,} at most"
        )
        return report._replace(findings=tuple(kept), notes=(*report.notes, Note(".", message)))


FORMATS = {
    "json": Format("json_format"),
    "sarif": Format("sarif", needs_replacements=True, needs_rules=True, repeats_errors=True, most_findings=25_000),
    "github": Format("github"),
    "github-summary": Format("github_summary", repeats_errors=True),
    "gitlab": Format("gitlab", repeats_errors=True),
    "markdown": Format("markdown", repeats_errors=True),
}
