"""The commit message, and the body of the pull request."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from textwrap import TextWrapper, fill

from tfrewrite.batch.report import wording
from tfrewrite.batch.report.markdown import assumption_blocks, finding_item, finding_items
from tfrewrite.engine.results import Error, ReportedFinding
from tfrewrite.lint.rule import Rules
from tfrewrite.report.markup import code, prose
from tfrewrite.report.terminal import on_one_line
from tfrewrite.report.wording import plural
from tfrewrite.version import __version__

_COMMIT_WIDTH = 72
# GitHub takes 65,536 characters, and the body has three lists.
_LIST_BUDGET = 20_000


def title_for(findings: Sequence[ReportedFinding], known: Rules) -> str:
    """Says what each rule changed, as far as one line holds it: an upgrade first, and then the most frequent."""
    fixed = [finding for finding in findings if finding.fixable]
    counts, upgrades = Counter(it.rule for it in fixed), {it.rule for it in fixed if it.unit}
    rules = sorted(counts, key=lambda rule: (rule not in upgrades, -counts[rule], rule))
    first, *others = (known[rule].explanation.title or f"Fix {rule}" for rule in rules)
    endings = (
        "".join(f"; {title[0].lower()}{title[1:]}" for title in others),
        f"; fix {', '.join(rules[1:])}",
        f", and {plural(len(fixed) - counts[rules[0]], 'other change')}",
    )
    return first + next((it for it in endings if not others or len(first + it) <= _COMMIT_WIDTH), endings[-1])


def commit_message(title: str, findings: Sequence[ReportedFinding]) -> str:
    """With `--push` alone it is all that a reviewer sees."""
    fixed = [finding for finding in findings if finding.fixable]
    why = {it.rule: it.rule_summary if it.unit else it.message for it in reversed(fixed)}
    risks = {reason: finding for finding in reversed(fixed) for reason in finding.reasons}
    paragraphs = [
        title,
        _bullets("", [f"{rule}: {why[rule]}" for rule in sorted(why)]),
        _bullets("The fixes assume that:", wording.assumptions(fixed)),
        *map(_wrapped, wording.cautions(fixed)),
        _bullets("Risks that were accepted:", [f"{name}, in {wording.place(risks[name])}" for name in sorted(risks)]),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _wrapped(caution: str) -> str:
    """An indented step stays on one line, so that its command can be copied."""
    lines = caution.split("\n")
    return "\n".join(it if it.startswith(" ") else fill(it, _COMMIT_WIDTH, break_on_hyphens=False) for it in lines)


def _bullets(heading: str, items: Sequence[str]) -> str:
    wrapper = TextWrapper(_COMMIT_WIDTH, "- ", "  ", break_long_words=False, break_on_hyphens=False)
    return "\n".join([heading, *(wrapper.fill(on_one_line(item)) for item in items)]).strip() if items else ""


def pull_request_body(findings: Sequence[ReportedFinding], errors: Sequence[Error], noun: str) -> str:
    fixed = [finding for finding in findings if finding.applied]
    left = [
        *(f"- {code(wording.place(error) or '.')} was left as it was: {prose(error.message)}" for error in errors),
        *finding_items(finding for finding in findings if not finding.applied),
    ]
    risks = _list(finding_item(finding, with_help=True) for finding in fixed if finding.reasons)
    to_check = assumption_blocks(fixed)
    if risks:
        to_check += ["These fixes carry a risk, which was accepted for this run:", risks]
    blocks = [
        "## What changed, and why",
        _list(map(_change_item, fixed)),
        *(["## Before you merge", *to_check] if to_check else []),
        "## Left for a person",
        _list(left) or "Nothing.",
        "---",
        f"Made by tfrewrite {__version__}; line numbers are those of the base branch. You may push to this branch: "
        f"tfrewrite never overwrites your commits. If you close this {noun}, it is not opened again.",
    ]
    return "\n\n".join(blocks) + "\n"


def _change_item(finding: ReportedFinding) -> str:
    remedy = finding.help.partition("\n")[0]
    head = f"- {code(wording.place(finding))} **{finding.rule}**: {prose(remedy)}"
    return f"{head}\n  - Why: {prose(finding.message)}."


def _list(items: Iterable[str]) -> str:
    lines = list(items)
    fitting = sum(size <= _LIST_BUDGET for size in accumulate(len(line) + 1 for line in lines))
    rest = [f"- and {len(lines) - fitting} more, which `tfrewrite check` lists"] if lines[fitting:] else []
    return "\n".join([*lines[:fitting], *rest])
