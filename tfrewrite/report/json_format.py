"""`--format json`. Keys may be added, and are never removed or renamed."""

import json
from typing import Any

from tfrewrite.engine.results import Error, Mode, Report, ReportedFinding
from tfrewrite.report.patch import patch_of
from tfrewrite.report.statistics import statistics_of

SCHEMA = 1

_FINDING_KEYS = (
    *("rule", "path", "line", "column", "end_line", "end_column", "message"),
    *("fix", "reason", "reasons", "fixable", "applied", "help"),
)
_STATISTIC_KEYS = ("rule", "severity", "fix", "reason", "reasons", "applied")


def finding_object(finding: ReportedFinding) -> dict[str, Any]:
    blockers = [blocker._asdict() for blocker in finding.blockers]
    added = {"address": finding.address, "unit": finding.unit or None, "blockers": blockers}
    return {key: getattr(finding, key) for key in _FINDING_KEYS} | added


def error_object(error: Error) -> dict[str, Any]:
    return {"path": error.path, "line": error.line, "column": error.column, "message": error.message}


def render(report: Report, mode: Mode, with_statistics: bool = False) -> str:
    document: dict[str, Any] = {
        "schema": SCHEMA,
        "findings": [finding_object(it) | {"severity": it.severity} for it in report.findings],
        "errors": [error_object(error) for error in report.errors],
        "notes": [note._asdict() for note in report.notes],
        "baselined": report.baselined,
    }
    if with_statistics:
        document["statistics"] = [
            {key: getattr(example, key) for key in _STATISTIC_KEYS} | {"count": count}
            for example, count in statistics_of(report.findings)
        ]
    if mode is Mode.DIFF:
        document["patch"] = patch_of(report.changes)
    return json.dumps(document, indent=2) + "\n"
