"""`--format gitlab`: a Code Quality report, which GitLab shows on merge requests."""

import hashlib
import json
import posixpath
from collections import Counter
from typing import Any

from tfrewrite.engine.results import Mode, Report
from tfrewrite.report.terminal import printable
from tfrewrite.report.wording import label

_SEVERITIES = {"error": "major", "warning": "minor"}


def render(report: Report, _mode: Mode) -> str:
    seen = Counter[tuple[str, ...]]()

    def fingerprint(*identity: str) -> str:
        """GitLab compares branches by it, and merges entries that share one. It must not hold a line number."""
        seen[identity] += 1
        return hashlib.sha256(json.dumps([*identity, seen[identity]]).encode()).hexdigest()

    # Without its error, a module that cannot be read would look as if its findings had been fixed.
    entries = [
        _entry("tfrewrite-error", it.message, "blocker", fingerprint(it.path), it.path, it.line or 1)
        for it in report.errors
    ]
    for it in report.findings:
        if not it.applied:
            identity = fingerprint(posixpath.dirname(it.path), it.rule, it.address, *filter(None, [it.subject]))
            description = f"{it.rule}: {it.message} [{label(it)}]"
            entries.append(_entry(it.rule, description, _SEVERITIES[it.severity], identity, it.path, it.line))
    return json.dumps(entries, indent=2) + "\n"


def _entry(check: str, description: str, severity: str, fingerprint: str, path: str, line: int) -> dict[str, Any]:
    return {
        "check_name": check,
        "description": printable(description),
        "severity": severity,
        "fingerprint": fingerprint,
        "location": {"path": printable(path), "lines": {"begin": line}},
    }
