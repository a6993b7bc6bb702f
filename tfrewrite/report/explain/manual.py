"""The pages of the manual that are made from the rules' and the reasons' own texts, and from the table of errors."""

import re
from collections import Counter
from itertools import groupby
from operator import attrgetter

from tfrewrite.report.explain import explanations
from tfrewrite.report.explain.doc_blocks import Code, DocBlock, Heading, NumberedList, as_markdown
from tfrewrite.report.explain.known_errors import Cause, KnownError, known_errors
from tfrewrite.report.markup import prose
from tfrewrite.rules.registry import REASONS, RULES

_NOTICE = "<!-- Made by scripts/generate-docs. Edit the texts in {}, not this page. -->\n\n"


def generated_pages() -> dict[str, str]:
    return {
        explanations.RULES_PAGE: _rules_page(),
        explanations.REASONS_PAGE: _reasons_page(),
        "errors.md": _errors_page(),
    }


def _rules_page() -> str:
    rules = explanations.rules_by_name(RULES)
    opening: list[DocBlock] = [
        Heading("Rules"),
        "`tfrewrite explain RULE` prints any of these. `tfrewrite explain 'Error: ...'` finds an error's causes.",
        explanations.list_of_rules(rules),
    ]
    sections = [as_markdown(explanations.about_rule(rule), level=2, with_links=True) for rule in rules]
    return _NOTICE.format("tfrewrite/rules") + "\n".join([as_markdown(opening, with_links=True), *sections])


def _reasons_page() -> str:
    opening: list[DocBlock] = [
        Heading("Reasons"),
        "A finding whose fix is not safe names its reasons. `tfrewrite explain REASON` prints any of these.",
    ]
    sections = [as_markdown(opening)]
    for level, title, lead in (
        ("unsafe", "Unsafe fixes", "A fix is made once all of its reasons are accepted. `--unsafe-fixes` accepts all."),
        ("none", "No automatic fix", "These need a person."),
    ):
        reasons = [REASONS[name] for name in sorted(REASONS) if REASONS[name].level == level]
        sections.append(as_markdown([Heading(title), lead], level=2))
        sections += [as_markdown(explanations.about_reason(reason, RULES), level=3) for reason in reasons]
    return _NOTICE.format("the rules and each reasons.py") + "\n".join(sections)


def _errors_page() -> str:
    """An index. A cause that several errors have is said once, under a number."""
    counts = Counter(cause for error in known_errors() for cause in error.causes)
    numbers = {cause: number for number, cause in enumerate((it for it in counts if counts[it] > 1), 1)}
    opening: list[DocBlock] = [
        Heading("Errors"),
        "`tfrewrite explain` gives an error's causes, how to tell them apart, and the next step. With a path, the "
        "causes that those files show come first.",
        Code("tfrewrite explain 'Error: Unauthorized' infra/\ntfrewrite explain - infra/ < apply.log", "sh"),
        "This page lists the errors that it knows. The order of the causes is a model's judgement of reports in issue "
        "trackers, not a count.",
        Heading("Common causes", 1),
        NumberedList([(_in_brief(cause), {}) for cause in numbers]),
    ]
    sections = [as_markdown(opening)]
    for topic, errors in groupby(known_errors(), attrgetter("topic")):
        rows = "".join(f"- **{prose(it.title)}.** {_causes_in_brief(it, numbers)}\n" for it in errors)
        sections.append(f"## {topic}\n\n{rows}")
    return _NOTICE.format("tfrewrite/report/explain/errors") + "\n".join(sections)


def _causes_in_brief(error: KnownError, numbers: dict[Cause, int]) -> str:
    return prose(" ".join(f"Cause {numbers[it]}." if it in numbers else _in_brief(it) for it in error.causes))


def _in_brief(cause: Cause) -> str:
    """Its first clause, and the rule that finds it."""
    clause = re.split(r"\.(?: |$)|[:;] |, (?:and|so|as|because|such as|often|which|where|after) ", cause.what)[0]
    return f"{clause} (`{cause.rules[0]}`)." if cause.rules else f"{clause}."
