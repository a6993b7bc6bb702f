"""Does one job, and puts what came of it in words and places."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from tfrewrite.engine import results
from tfrewrite.engine.fix.comment_notes import notes_on_comments
from tfrewrite.engine.fix.finding_key import FindingKey
from tfrewrite.engine.fix.inventory import inventories_of
from tfrewrite.engine.fix.journal import fingerprint
from tfrewrite.engine.fix.planning import Planner, Tracked
from tfrewrite.engine.fix.reference_checks import verify_references
from tfrewrite.engine.fix.suggestions import suggested_rules
from tfrewrite.engine.fix.verification import VerificationError, hcl2_reads, verify
from tfrewrite.engine.fix.writing import Transaction
from tfrewrite.engine.jobs import Job
from tfrewrite.engine.masking.code import mask_help, masked_line, secrets_in
from tfrewrite.engine.masking.patterns import mask_prose
from tfrewrite.engine.own_rules.faults import RuleError
from tfrewrite.engine.paths_and_errors import describe_error, relative
from tfrewrite.engine.results import Blocker, Error, FileChange, Mode, Note, Outcome, Replacement, Report
from tfrewrite.hcl.errors import EditError, LineIndex
from tfrewrite.hcl.parser import parse
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.reasons import Risk
from tfrewrite.lint.rule import Rule
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.source import Origin, Source
from tfrewrite.terraform.workspace import Workspace

_OUR_BUG = "this is a bug in tfrewrite, and nothing in this module was changed; please report it"
_lines_of = lru_cache(maxsize=16)(LineIndex)


def warm_up(mode: Mode) -> None:
    """Load the parsers' tables. python-hcl2 also compiles a scanner for each state that it first comes to."""
    parse("")
    if mode is not Mode.CHECK:
        hcl2_reads('a "b" {\n  c = d(e.f[0].g)\n  h {\n    i = ["j", k.l]\n  }\n  m = { n = "${o}" }\n}')


class _Attempt(NamedTuple):
    outcome: Outcome
    fault: Exception | None = None
    """What a rule or the engine did wrong. Bad input is not a fault."""


def do_job(job: Job, draft: Workspace, mode: Mode, base: str, with_replacements: bool, suggested: set[str]) -> Outcome:
    """`suggested` are the rules that earlier jobs have suggested, and gains those of this one."""

    def attempt(left_out: Iterable[str]) -> _Attempt:
        return _attempt(replace(job, left_out=frozenset(left_out)), draft, mode, base, with_replacements, suggested)

    own, errors = [rule for rule in job.to_run if rule.origin], list[Error]()
    result = attempt(())
    if result.fault and own:
        # Users' rules are put back one at a time, to find those that are at fault.
        left_out = {rule.name for rule in own}
        result = attempt(left_out)
        for rule in () if result.fault else own:
            with_it = attempt(left_out - {rule.name})
            if with_it.fault:
                errors.append(_error_of_rule(rule, with_it.fault, job.directories[0], base))
            else:
                result, left_out = with_it, left_out - {rule.name}
    is_crash = not isinstance(result.fault, VerificationError | RecursionError)
    if result.fault and is_crash and os.environ.get("TFREWRITE_DEBUG"):
        raise result.fault
    report = result.outcome.report
    suggested.update(report.suggested_rules)
    return result.outcome._replace(report=report._replace(errors=(*report.errors, *errors)))


def _error_of_rule(rule: Rule, fault: Exception, directory: str, base: str) -> Error:
    if isinstance(fault, VerificationError):
        error = describe_error(InputError(fault.path or directory, f"made a bad edit: {fault}"), base)
    else:
        cause = fault if isinstance(fault, RuleError | EditError) else type(fault).__name__
        error = Error(relative(directory, base), mask_prose(f"failed: {cause}"))
    outcome = "It was left out of this module, and the other rules ran"
    return error._replace(message=f"the rule {rule.name} of {rule.origin} {error.message}. {outcome}")


def _attempt(job: Job, draft: Workspace, mode: Mode, base: str, with_replacements: bool, known: set[str]) -> _Attempt:
    try:
        plan = Planner(job, draft)
        describer = _Describer(plan, base, with_replacements)
        suggestions = suggested_rules(job, plan.views, known)
        try:
            plan.run(findings_only=mode is Mode.CHECK)
            if mode is Mode.FIX and plan.before:
                _require_all_valid(plan)
            if mode is not Mode.CHECK:
                for path, before in plan.before.items():
                    verify(path, before, plan.workspace.texts[path], plan.views)
                verify_references(plan.original_views, plan.views, plan.before)
        except InputError as error:
            return _Attempt(_unwritten(describer, describe_error(error, base)))
        except VerificationError as fault:
            bug = Error(relative(fault.path or job.directories[0], base), f"{fault}; {_OUR_BUG}")
            return _Attempt(_unwritten(describer, bug), fault)
        outcome = _outcome(plan, describer, mode, base)
        return _Attempt(outcome._replace(report=outcome.report._replace(suggested_rules=suggestions)))
    except InputError as error:
        return _Attempt(Outcome(Report(errors=(describe_error(error, base),))))
    except RecursionError as fault:
        message = "its expressions or module calls are nested too deeply to follow"
        return _Attempt(failed(job.directories[0], base, message), fault)
    except Exception as fault:
        # One module must not stop the others. Only the type is shown, since a message could quote a secret.
        message = f"{type(fault).__name__}; {_OUR_BUG} (TFREWRITE_DEBUG=1 shows the traceback)"
        return _Attempt(failed(job.directories[0], base, message), fault)


def _unwritten(describer: "_Describer", error: Error) -> Outcome:
    return Outcome(Report(describer.findings(is_written=False), (error,)).without_next_steps())


def _require_all_valid(plan: Planner) -> None:
    """Nothing is written in a module that has a syntax error anywhere."""
    for view in plan.views:
        for source in view.sources:
            if source.origin is Origin.NATIVE and source.path not in plan.before:
                inventories_of(source.path, source.raw)


def _comments_left_behind(plan: Planner) -> Iterator[tuple[str, str]]:
    """A deleted block's comments stay, and may now describe nothing."""
    for path, offset, name in sorted(plan.deleted_with_comments):
        text = plan.workspace.texts[path]
        line = LineIndex(text).position(len(text) - len(text[offset:].lstrip())).line
        yield path, f"the comments of the deleted {name} are left at line {line}; remove them if they no longer apply"


def failed(directory: str, base: str, message: str) -> Outcome:
    return Outcome(Report(errors=(Error(relative(directory, base), message),)))


def _outcome(plan: Planner, describer: "_Describer", mode: Mode, base: str) -> Outcome:
    texts = plan.workspace.texts
    changes = [FileChange(relative(path, base), before, texts[path]) for path, before in sorted(plan.before.items())]
    notes = [Note(relative(path, base), text) for path, text in notes_on_comments(plan, is_written=mode is Mode.FIX)]
    report = Report(describer.findings(is_written=False), notes=tuple(notes), ignored=plan.first.ignored)
    if mode is Mode.CHECK or not changes:
        return Outcome(report)
    left = tuple(Note(relative(path, base), text) for path, text in _comments_left_behind(plan))
    outcome = Outcome(report._replace(changes=tuple(changes)), notes_on_changes=left)
    if mode is Mode.DIFF:
        return outcome
    own = {path: text for path, text in plan.original.texts.items() if os.path.dirname(path) in plan.job.directories}
    evidence = {path: fingerprint(text.encode()) for path, text in (own | plan.before).items()}
    listed = {directory: plan.workspace.tree.listing(directory).files for directory in plan.job.directories}
    transaction = Transaction(plan.steps, plan.before, evidence, listed)
    return outcome._replace(transaction=transaction, once_written=describer.findings(is_written=True))


class _Describer:
    def __init__(self, plan: Planner, base: str, with_replacements: bool) -> None:
        self._plan, self._base, self._with_replacements = plan, base, with_replacements

    def findings(self, is_written: bool) -> tuple[results.ReportedFinding, ...]:
        described = [self._describe(key, tracked, is_written) for key, tracked in self._plan.tracked.items()]
        return tuple(sorted(described, key=lambda finding: (finding.path, finding.line, finding.column)))

    def _describe(self, key: FindingKey, tracked: Tracked, is_written: bool) -> results.ReportedFinding:
        finding, span, is_fixed = tracked
        source = finding.place.source
        if is_written and not is_fixed and source.origin is not Origin.JSON:
            # What is left to do is shown where it now is.
            text, span = source.raw, (finding.place.node.start, finding.place.node.end)
        else:
            text = self._as_read(source)
        start, end = (_lines_of(text).position(source.file_offset(offset)) for offset in span)
        accepts, rule = partial(self._plan.job.accepts_risk, path=key.path), self._plan.job.rules[key.rule]
        decisive = [risk for risk in finding.fix.risks if risk.reason.level == finding.fix.level]
        # What a comment has accepted is not asked for again.
        risks = sorted([risk for risk in decisive if is_fixed or not risk.is_allowed] or decisive, key=accepts)
        return results.ReportedFinding(
            key.rule,
            relative(key.path, self._base),
            *start[:2],
            *end[:2],
            message=mask_prose(finding.message),
            fix=finding.fix.level,
            reasons=tuple(dict.fromkeys(risk.reason.name for risk in risks)),
            help=mask_help(_help(finding, risks, is_fixed)),
            source_line=masked_line(text, source.file_offset(span[0])),
            fixable=is_fixed,
            applied=is_fixed and is_written,
            replacements=self._replacements(key) if self._with_replacements and is_fixed else (),
            address=key.address,
            subject=finding.subject,
            assumes=rule.explanation.assumes if finding.assumes is None else finding.assumes,
            blockers=tuple(Blocker.of(risk) for risk in finding.fix.risks if not accepts(risk)),
            unit=self._unit_of(finding),
            rule_summary=rule.summary,
        )

    def _unit_of(self, finding: Finding) -> str:
        if finding.group is None:
            return ""
        directories = self._plan.job.directories
        return relative(str(finding.group) if finding.group in directories else min(directories), self._base)

    def _as_read(self, source: Source) -> str:
        if source.origin is Origin.JSON:
            return self._plan.original.texts[source.path]
        return self._plan.before.get(source.path, source.raw)

    def _replacements(self, key: FindingKey) -> tuple[Replacement, ...]:
        """Nothing if they would hold a secret: masked, they could not be applied."""
        finding = self._plan.first.findings.get(key)
        changes = finding.fix.changes if finding and self._plan.accepts(finding) else ()
        written = "\n".join(edit.text for _, edit in changes)
        moved = (secret for source, edit in changes for secret in secrets_in(source.raw, edit.start, edit.end))
        if mask_prose(written) != written or any(secret in written for secret in moved):
            return ()
        return tuple(
            Replacement(
                relative(source.path, self._base),
                *_lines_of(source.raw).position(edit.start)[:2],
                *_lines_of(source.raw).position(edit.end)[:2],
                edit.text,
            )
            for source, edit in changes
        )


def _help(finding: Finding, risks: list[Risk], is_accepted: bool) -> str:
    """The remedy, then a line for each reason that stands in its way."""
    lines: dict[str, str] = {}
    for reason, detail, is_inherited, _ in risks:
        if is_inherited:
            lines.setdefault(reason.name, f"{reason.name}: it is fixed only together with {detail}.")
        shown = f" ({detail})" if detail else ""
        lines.setdefault(reason.name, f"{reason.name}{shown}: {reason.why} {reason.advice}")
    is_open = finding.fix.level == "unsafe" and not is_accepted
    accept = f"To accept the risk, pass `--allow {','.join(lines)}`." if is_open else ""
    return "\n".join(filter(None, [finding.remedy, *lines.values(), accept]))
