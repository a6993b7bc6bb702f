"""The look-up pages of the manual. Each says a thing once, and leaves the rest to `tfrewrite explain`."""

from itertools import groupby
from operator import attrgetter

from tfrewrite.report.explain.doc_blocks import Code, DocBlock, Heading, Terms, as_markdown
from tfrewrite.report.explain.explanations import rules_by_name, summary_of
from tfrewrite.report.explain.known_errors import known_errors
from tfrewrite.report.markup import prose
from tfrewrite.rules.registry import REASONS, RULES

_NOTICE = "<!-- Made by scripts/generate-docs. Edit the texts in {}, not this page. -->\n\n"


def generated_pages() -> dict[str, str]:
    return {"rules.md": _rules_page(), "reasons.md": _reasons_page(), "errors.md": _errors_page()}


def _rules_page() -> str:
    blocks: list[DocBlock] = [
        Heading("Rules"),
        "`tfrewrite explain RULE` adds the code before and after, and the reasons that can hold its fix back.",
    ]
    for rule in rules_by_name(RULES):
        blocks += Heading(rule.name, 1), summary_of(rule), rule.explanation.symptom, rule.explanation.cause
    return _NOTICE.format("tfrewrite/rules") + as_markdown(blocks)


def _reasons_page() -> str:
    blocks: list[DocBlock] = [
        Heading("Reasons"),
        "Why a fix is held back. The finding says what to do, and so does `tfrewrite explain REASON`.",
    ]
    for level, title in (("unsafe", "Risks that `--allow` accepts"), ("none", "No automatic fix")):
        blocks += Heading(title, 1), Terms({name: it.why for name, it in sorted(REASONS.items()) if it.level == level})
    return _NOTICE.format("the rules and each reasons.py") + as_markdown(blocks)


def _errors_page() -> str:
    opening: list[DocBlock] = [
        Heading("Errors"),
        "For each error below, `explain` gives the causes, how to tell them apart, and the next step. With a path, "
        "the causes that those files show come first. Otherwise their order is a model's judgement of reports in "
        "issue trackers, not a count.",
        Code("tfrewrite explain 'Error: Unauthorized' infra/\ntfrewrite explain - infra/ < apply.log", "sh"),
    ]
    sections = [
        f"## {topic}\n\n" + "".join(f"{prose(it.title)}.\n" for it in errors)
        for topic, errors in groupby(known_errors(), attrgetter("topic"))
    ]
    return _NOTICE.format("tfrewrite/report/explain/errors") + "\n".join([as_markdown(opening), *sections])
