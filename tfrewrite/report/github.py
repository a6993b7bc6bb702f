"""`--format github`: workflow commands, which GitHub Actions shows as annotations."""

import secrets
from collections import Counter
from typing import NamedTuple

from tfrewrite.engine.results import Mode, Report, ReportedFinding
from tfrewrite.report.patch import readable_patch
from tfrewrite.report.summary import summary_lines
from tfrewrite.report.terminal import on_one_line, printable
from tfrewrite.report.wording import place, plural

# The runner drops what is over these limits without a word (actions/runner, ExecutionContext.cs).
_MOST_OF_A_LEVEL = 10
_LONGEST_MESSAGE = 4096
"""In UTF-16 code units."""

_IN_MESSAGES = {"%": "%25", "\n": "%0A"}
_MESSAGE_ESCAPES = str.maketrans(_IN_MESSAGES)
_PROPERTY_ESCAPES = str.maketrans(_IN_MESSAGES | {":": "%3A", ",": "%2C"})


class _Annotation(NamedTuple):
    level: str
    text: str
    properties: dict[str, str | int | None]


def render(report: Report, mode: Mode) -> str:
    shown, left_out = _within_limit(
        [
            *(_annotation("error", "tfrewrite", it.path, it.message, it.line, it.column) for it in report.errors),
            *(_finding(finding) for finding in _to_annotate(report)),
            *(_annotation("notice", "tfrewrite", note.path, note.message) for note in report.notes),
        ]
    )
    lines = list(map(_command, shown))
    if left_out:
        lines += _collapsed_group("Not annotated", "\n".join(f"{it.level}: {it.text}" for it in left_out))
    if mode is Mode.DIFF and report.changes:
        lines += _collapsed_group("Patch", "\n".join(map(readable_patch, report.changes)))
    return "\n".join([*lines, *summary_lines(report, mode)]) + "\n"


def _to_annotate(report: Report) -> list[ReportedFinding]:
    """Blocks that only wait for another would use up the few annotations that GitHub shows."""
    left = [finding for finding in report.findings if not finding.applied]
    holding = {finding for finding in left if any(not blocker.inherited for blocker in finding.blockers)}
    units = {(finding.rule, finding.unit) for finding in holding if finding.unit}
    return [it for it in left if it in holding or not it.blockers or (it.rule, it.unit) not in units]


def _within_limit(annotations: list[_Annotation]) -> tuple[list[_Annotation], list[_Annotation]]:
    """Those to show, and those left out. If any is left out, one of the notices says how many."""
    if max(Counter(it.level for it in annotations).values(), default=0) <= _MOST_OF_A_LEVEL:
        return annotations, []
    shown, left_out, counts = list[_Annotation](), list[_Annotation](), Counter(["notice"])
    for annotation in annotations:
        counts[annotation.level] += 1
        (shown if counts[annotation.level] <= _MOST_OF_A_LEVEL else left_out).append(annotation)
    amounts = ", ".join(plural(count, f"more {level}") for level, count in Counter(it.level for it in left_out).items())
    text = f"GitHub shows {_MOST_OF_A_LEVEL} annotations of each level for a step. Only in this step's log: {amounts}."
    return [*shown, _Annotation("notice", text, {"title": "tfrewrite"})], left_out


def _finding(finding: ReportedFinding) -> _Annotation:
    # GitHub takes columns only within one line.
    is_one_line = finding.end_line == finding.line
    how = "\n`tfrewrite fix` makes this change." if finding.fix == "safe" else ""
    return _annotation(
        finding.severity,
        f"tfrewrite ({finding.rule})",
        finding.path,
        f"{finding.message}\n{finding.help}{how}",
        finding.line,
        finding.column if is_one_line else None,
        endLine=finding.end_line,
        endColumn=finding.end_column if is_one_line else None,
    )


def _annotation(
    level: str, title: str, path: str, message: str, line: int | None = None, col: int | None = None, **end: int | None
) -> _Annotation:
    # The log shows the message alone, so that has the place too.
    text = printable(f"{on_one_line(place(path, line, col))}: {message}")
    return _Annotation(level, text, {"title": title, "file": path, "line": line, "col": col, **end})


def _command(annotation: _Annotation) -> str:
    listed = ",".join(
        f"{name}={printable(str(value)).translate(_PROPERTY_ESCAPES)}"
        for name, value in annotation.properties.items()
        if value is not None
    )
    return f"::{annotation.level} {listed}::{_shortened(annotation.text).translate(_MESSAGE_ESCAPES)}"


def _shortened(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _LONGEST_MESSAGE:
        return text
    kept = units[: 2 * (_LONGEST_MESSAGE - 100)].decode("utf-16-le", errors="ignore")
    return f"{kept}\n({len(text) - len(kept)} more characters; `tfrewrite check` shows them.)"


def _collapsed_group(title: str, text: str) -> list[str]:
    """The runner would obey a line of the text that looks like a command, so commands are paused."""
    token = secrets.token_hex(16)
    return [f"::group::{title}", f"::stop-commands::{token}", text, f"::{token}::", "::endgroup::"]
