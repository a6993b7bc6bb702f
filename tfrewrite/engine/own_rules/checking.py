"""Checks what a user's rule gives, before the engine relies on it."""

from collections import Counter
from collections.abc import Hashable, Mapping

from tfrewrite.engine.fix.finding_key import FindingKey
from tfrewrite.engine.options import UsageError
from tfrewrite.engine.own_rules.faults import RuleError, running_users_code
from tfrewrite.lint import Change, Context, Expression, Finding, Fix, Reason, Risk, Rule, Section
from tfrewrite.terraform.workspace import Workspace

_FIELDS = {"block": Section, "place": Expression, "message": str, "remedy": str, "fix": Fix, "subject": str}


def guarded(rule: Rule, built_in_reasons: Mapping[str, Reason]) -> Rule:
    """Its `check` raises nothing but RuleError and InputError."""
    reasons = {*built_in_reasons.values(), *rule.explanation.reasons}

    def check(context: Context) -> list[Finding]:
        with running_users_code():
            findings = list(rule.check(context) or ())
            for finding in findings:
                _require_valid(finding, reasons)
            return _numbered(rule, findings)

    def modules_together(workspace: Workspace, directory: str) -> list[str]:
        try:
            with running_users_code():
                return list(rule.modules_together(workspace, directory)) if rule.modules_together else []
        except RuleError as error:
            raise UsageError(f"the rule {rule.name} of {rule.origin} failed: {error}") from None

    return rule._replace(check=check, modules_together=modules_together if rule.modules_together else None)


def _require_valid(finding: object, reasons: set[Reason]) -> None:
    if not isinstance(finding, Finding):
        raise RuleError(f"it gave a {type(finding).__name__}, and not a Finding")
    for name, kind in _FIELDS.items():
        if not isinstance(value := getattr(finding, name), kind):
            raise RuleError(f"a Finding's `{name}` must be of type {kind.__name__}, not {type(value).__name__}")
    if not all(isinstance(it, Change) for it in (*finding.fix.changes, *finding.fix.if_shared)):
        raise RuleError("a Fix takes one flat list of edits; join the lists with `+`")
    for risk in finding.fix.risks:
        if not isinstance(risk, Risk):
            raise RuleError("a Fix takes `REASON.at()`, and not the reason itself")
        if risk.reason not in reasons:
            raise RuleError(f"it gave the reason {risk.reason.name}, which `Explanation(reasons=...)` must list")


def _numbered(rule: Rule, findings: list[Finding]) -> list[Finding]:
    """The engine keeps one finding for each key. Those that are fixed first get the last numbers, so none shifts."""
    counts, numbered = Counter[Hashable](), []
    findings.sort(key=lambda it: ("safe", "unsafe", "none").index(it.fix.level))
    for finding in reversed(findings):
        key = FindingKey.of(rule, finding), finding.subject
        numbered.append(finding._replace(part=(finding.part, finding.subject, counts[key])))
        counts[key] += 1
    return numbered[::-1]
