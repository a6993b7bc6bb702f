"""Writes the reports of `diff`, `fix` and `check` to stdout and stderr. Each function returns the exit status."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tfrewrite.engine.results import Mode, Note, Report, ReportedFinding
from tfrewrite.report.formats import FORMATS, Format
from tfrewrite.report.terminal import Style

if TYPE_CHECKING:
    from tfrewrite.lint.rule import Rules


def show_text(reports: Iterable[Report], mode: Mode, is_concise: bool, with_statistics: bool) -> int:
    """Each module is shown as soon as it is done. Statistics take the place of the findings."""
    from tfrewrite.report.statistics import render_table
    from tfrewrite.report.summary import Summary
    from tfrewrite.report.text import render_finding, render_findings

    # In a dry run, only the patch goes to stdout.
    stream = sys.stderr if mode is Mode.DIFF else sys.stdout
    style, summary, counted, status = Style(stream), Summary(mode), list[ReportedFinding](), 0
    explained = set[str]()
    for report in reports:
        if with_statistics:
            counted += report.findings
        elif is_concise:
            stream.write("".join(render_finding(it, style, headline_only=True) for it in report.findings))
        else:
            stream.write(render_findings(report.findings, style, explained))
        if report.errors or report.notes:
            stream.flush()
            _show_errors_and_notes(report, is_concise)
        if mode is Mode.DIFF and report.changes:
            _show_patch(report)
        summary.add(report)
        status = max(status, report.exit_status)
    stream.write(render_table(counted) + summary.render(style))
    return status


def show_document(
    reports: Iterable[Report], mode: Mode, document: Format, with_statistics: bool, rules: "Rules"
) -> int:
    """JSON has a key for statistics. The other formats have no place for them, so they go to stderr."""
    from tfrewrite.report.statistics import render_table

    report = Report.join(reports)
    shown, is_json = document.within_limit(report), document is FORMATS["json"]
    options = {"with_statistics": with_statistics} if is_json else {"rules": rules} if document.needs_rules else {}
    text = document.render(shown, mode, **options)
    # Whatever reads these formats expects UTF-8, whichever locale is set.
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
    if document.repeats_errors and not sys.stdout.isatty():
        _show_errors_and_notes(shown)
    if with_statistics and not is_json:
        sys.stderr.write(render_table(report.findings))
    return report.exit_status


def _show_errors_and_notes(report: Report, is_concise: bool = False) -> None:
    from tfrewrite.report.text import render_error, render_note

    style = Style(sys.stderr)
    sys.stderr.writelines(render_error(error, style, is_concise) for error in report.errors)
    sys.stderr.writelines(render_note(note, style) for note in report.notes)


def _show_patch(report: Report) -> None:
    from tfrewrite.report.patch import for_terminal, patch_of

    message = "is outside the working directory; apply the patch with `git apply --unsafe-paths`"
    outside = tuple(Note(change.path, message) for change in report.changes if change.path.startswith("../"))
    _show_errors_and_notes(Report(notes=outside))
    patch = patch_of(report.changes)
    if sys.stdout.isatty():
        sys.stdout.write(for_terminal(patch, Style(sys.stdout)))
    else:
        sys.stdout.buffer.write(patch.encode())
    sys.stdout.flush()
