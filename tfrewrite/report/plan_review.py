"""The result of `verify`, in each format."""

import json
from typing import Any

from tfrewrite.report.markup import code, prose
from tfrewrite.report.terminal import as_lines
from tfrewrite.report.wording import plural
from tfrewrite.upgrade.plan_review import Review, Verdict

_LISTED = 10
"""How many harmless changes with one cause are listed. JSON has all."""


def as_text(review: Review) -> str:
    lines = [f"error: {problem}" for problem in review.problems]
    for (cause, cure), verdicts in _by_cause(review.unexpected).items():
        lines += [f"{_action(it)} {it.change.address}{_attributes(it)}" for it in verdicts]
        lines += [*(f"  {text}" for text in (cause, cure and f"help: {cure}") if text), ""]
    for (cause, _), verdicts in _by_cause(review.harmless).items():
        lines += [f"harmless: {_action(it)} {it.change.address}" for it in verdicts[:_LISTED]]
        lines += [*_more(verdicts), f"  {cause}", ""]
    return as_lines([*lines, _summary(review)])


def as_markdown(review: Review) -> str:
    lines = [f"**{_summary(review)}**", "", *(f"- {prose(problem)}" for problem in review.problems)]
    for title, listed, limit in (("Not expected", review.unexpected, None), ("Harmless", review.harmless, _LISTED)):
        lines += ["", f"### {title}", ""] if listed else []
        for (cause, cure), verdicts in _by_cause(listed).items():
            lines.append(f"- {prose(f'{cause} {cure}')}")
            for it in verdicts[:limit]:
                names = f": {', '.join(map(code, it.attributes))}" if it.attributes else ""
                lines.append(f"  - {prose(_action(it))} {code(str(it.change.address))}{names}")
            lines += [f"  - {more}" for more in _more(verdicts) if limit]
    return "\n".join(lines).replace("\n\n\n", "\n\n").rstrip() + "\n"


def as_json(review: Review) -> str:
    def entry(verdict: Verdict) -> dict[str, Any]:
        return {
            "address": str(verdict.change.address),
            "action": _action(verdict),
            "harmless": verdict.is_harmless,
            "attributes": verdict.attributes,
            "cause": verdict.cause or None,
            "help": verdict.cure or None,
        }

    changes = [entry(verdict) for verdict in (*review.unexpected, *review.harmless)]
    document = {"schema": 1, "passed": review.passes, "problems": review.problems, "changes": changes}
    return json.dumps(document, indent=2) + "\n"


FORMATS = {"text": as_text, "json": as_json, "markdown": as_markdown}


def _by_cause(verdicts: list[Verdict]) -> dict[tuple[str, str], list[Verdict]]:
    groups = dict[tuple[str, str], list[Verdict]]()
    for verdict in verdicts:
        groups.setdefault((verdict.cause or "No upgrade is known to cause this.", verdict.cure), []).append(verdict)
    return groups


def _action(verdict: Verdict) -> str:
    change = verdict.change
    return "import" if change.is_import else "move" if change.action == "no-op" else change.action


def _attributes(verdict: Verdict) -> str:
    return f": {', '.join(verdict.attributes)}" if verdict.attributes else ""


def _more(verdicts: list[Verdict]) -> list[str]:
    return [f"and {len(verdicts) - _LISTED} more"] if len(verdicts) > _LISTED else []


def _summary(review: Review) -> str:
    if count := len({verdict.change for verdict in review.unexpected}):
        return f"Failed: the plan has {plural(count, 'change')} not known to be harmless."
    if review.problems:
        return "Failed: the plan does not show all that an apply would do."
    if review.harmless:
        return f"Passed: the plan has {plural(len(review.harmless), 'change')}, and none does harm."
    return "Passed: the plan has no change."
