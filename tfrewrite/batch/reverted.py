"""A fix that the default branch had and lost is proposed again only with `--allow reverted`, and then says so."""

from collections.abc import Iterable, Mapping

from tfrewrite.batch.git.reverts import Revert
from tfrewrite.batch.report.wording import short_id
from tfrewrite.engine.results import Blocker, Report, ReportedFinding
from tfrewrite.lint.reasons import REVERTED


def hold_back_reverted(modules: Iterable[Report], reverts: Mapping[str, Revert], allowed: Iterable[str]) -> Report:
    """`reverts` is by path. A module is changed whole or not at all, so one revert holds back all of its fixes."""
    is_allowed, reports = REVERTED.name in allowed, []
    for module in modules:
        if path := next((change.path for change in module.changes if change.path in reverts), None):
            findings = (_marked(it, path, reverts[path], is_allowed) if it.fixable else it for it in module.findings)
            module = module._replace(findings=tuple(findings), changes=module.changes if is_allowed else ())
        reports.append(module)
    return Report.join(reports)


def describe(revert: Revert) -> str:
    return f"was merged in {short_id(revert.made_in)} and reverted in {short_id(revert.reverted_in)}"


def _marked(finding: ReportedFinding, path: str, revert: Revert, is_allowed: bool) -> ReportedFinding:
    lines = [line for line in finding.help.split("\n") if not line.startswith("To accept the risk")]
    reasons = (REVERTED.name, *finding.reasons)
    detail = f"a fix to {path} {describe(revert)}"
    lines.append(f"{REVERTED.name}: {detail}. {REVERTED.advice}")
    lines += [] if is_allowed else [f"To accept the risk, pass `--allow {','.join(reasons)}`."]
    blockers = () if is_allowed else (Blocker.of(REVERTED.at(detail)),)
    return finding._replace(fix="unsafe", reasons=reasons, fixable=is_allowed, help="\n".join(lines), blockers=blockers)
