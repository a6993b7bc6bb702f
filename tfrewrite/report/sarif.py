"""`--format sarif`: SARIF 2.1.0, for code scanning and editors."""

import json
import os
import re
from collections import defaultdict
from typing import Any
from urllib.parse import quote

from tfrewrite.engine.results import Mode, Replacement, Report, ReportedFinding
from tfrewrite.lint.rule import Rule, Rules
from tfrewrite.report.explain.doc_blocks import as_markdown, as_text
from tfrewrite.report.explain.explanations import about_rule
from tfrewrite.report.terminal import printable
from tfrewrite.version import __version__

Json = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BASE = "%SRCROOT%"


def render(report: Report, _mode: Mode, rules: Rules) -> str:
    notifications = [
        *(_notification("error", it.path, it.message, it.line, it.column) for it in report.errors),
        *(_notification("note", note.path, note.message) for note in report.notes),
    ]
    run = {
        "tool": {"driver": {"name": "tfrewrite", "version": __version__, "rules": list(map(_rule, rules.values()))}},
        # The other modules were done, and GitHub would reject all their results if this were false.
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_BASE: {"description": {"text": "The directory in which tfrewrite ran."}}},
        "columnKind": "unicodeCodePoints",
        # Code scanning opens an alert for every result, whatever its kind, so what was fixed is left out.
        "results": [_result(finding, rules) for finding in report.findings if not finding.applied],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> Json:
    passages = about_rule(rule)
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation.cause or rule.summary},
        "help": {"text": as_text(passages), "markdown": as_markdown(passages, level=2)},
        "defaultConfiguration": {"enabled": rule.on_by_default, "level": "error"},
        "properties": {"tags": ["terraform"] if rule.origin else ["terraform", "kubernetes"]},
    }


def _result(finding: ReportedFinding, rules: Rules) -> Json:
    result = {
        "ruleId": finding.rule,
        "ruleIndex": list(rules).index(finding.rule),
        "level": finding.severity,
        "message": _message(f"{finding.message}.\n{finding.help}"),
        "locations": [_location(finding.path, _region(finding))],
        "properties": {"fix": finding.fix, "reasons": finding.reasons},
    }
    return result | {"fixes": [_fix(finding)]} if finding.replacements else result


def _fix(finding: ReportedFinding) -> Json:
    by_path = defaultdict[str, list[Json]](list)
    for edit in sorted(dict.fromkeys(finding.replacements), key=lambda edit: edit._replace(text="")):
        by_path[edit.path].append({"deletedRegion": _region(edit), "insertedContent": {"text": edit.text}})
    return {
        "description": _message(finding.help.partition("\n")[0]),
        "artifactChanges": [
            {"artifactLocation": _artifact(path), "replacements": edits} for path, edits in by_path.items()
        ],
    }


def _notification(level: str, path: str, message: str, line: int | None = None, column: int | None = None) -> Json:
    region = {"startLine": line} | ({"startColumn": column} if column else {}) if line else {}
    return {"level": level, "message": _message(message), "locations": [_location(path, region)]}


def _location(path: str, region: Json) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(path)} | ({"region": region} if region else {})}


def _artifact(path: str) -> Json:
    return {"uri": quote(os.fsencode(path)), "uriBaseId": _BASE}


def _region(span: ReportedFinding | Replacement) -> Json:
    return {"startLine": span.line, "startColumn": span.column, "endLine": span.end_line, "endColumn": span.end_column}


def _message(text: str) -> Json:
    """In a SARIF message, `{0}` is a placeholder and `[text](target)` a link."""
    return {"text": re.sub("[{}]", r"\g<0>\g<0>", printable(text)).replace("](", "] (")}
