"""The summary and the patch as they appear in CI logs and on pull requests."""

import io

from tfrewrite.engine.results import Mode, Report
from tfrewrite.report.patch import patch_of
from tfrewrite.report.terminal import Style
from tfrewrite.report.text import Summary
from tfrewrite.report.wording import patch_lines


def summary_lines(report: Report, mode: Mode) -> list[str]:
    summary = Summary(mode)
    summary.add(report)
    return summary.render(Style(io.StringIO())).splitlines()


def patch_to_read(report: Report) -> str:
    return "\n".join([*patch_lines(patch_of(report.changes)), ""])
