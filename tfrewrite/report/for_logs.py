"""The summary and the patch as they appear in CI logs and on pull requests."""

import io

from tfrewrite.engine.describing import mask_secrets
from tfrewrite.engine.results import Mode, Report
from tfrewrite.report.patch import patch_of
from tfrewrite.report.terminal import Style, printable
from tfrewrite.report.text import Summary


def summary_lines(report: Report, mode: Mode) -> list[str]:
    summary = Summary(mode)
    summary.add(report)
    return summary.render(Style(io.StringIO())).splitlines()


def patch_to_read(report: Report) -> str:
    """Not for `git apply`: secrets in its context lines are masked, and control characters spelt out."""
    lines = patch_of(report.changes).split("\n")
    return "\n".join(printable(mask_secrets(line.removesuffix("\r"))) for line in lines)


def place(path: str, line: int | None = None, column: int | None = None) -> str:
    return ":".join(str(part) for part in (path, line, column) if part is not None)
