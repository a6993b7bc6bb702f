"""The phrases that every format of a batch's report shares. They are plain text, still to be escaped."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from typing import Any

from tfrewrite.aws.arguments import NEEDS_THE_CLI
from tfrewrite.batch.report.results import (
    STATES,
    WHOLE_REPOSITORY,
    BatchReport,
    PullRequest,
    RepositoryResult,
    State,
    Total,
    state_of,
)
from tfrewrite.engine.results import Error, Note, ReportedFinding
from tfrewrite.report import wording

STATE_HEADINGS = tuple(words.capitalize() for words in STATES.values())
_SHORT_ID = 12


def repositories(count: int) -> str:
    return f"{count} {'repository' if count == 1 else 'repositories'}"


def title(report: BatchReport) -> str:
    return f"tfrewrite report of {report.date}" if report.date else "tfrewrite report"


def summary(report: BatchReport) -> str:
    counts = ", ".join(f"{count} {status}" for status, count in report.by_status().items() if count)
    noun = "shards" if len(report.shards) > 1 else "shard"
    shards = f" in {noun} {', '.join(map(str, report.shards))}" if report.shards else ""
    text = f"{repositories(len(report.repositories))}{shards}{': ' if counts else ''}{counts}."
    if unfinished := sum(result.status == "fixed" and bool(left(result)) for result in report.repositories):
        text += f" Findings are left in {unfinished} of the fixed."
    if conflicting := sum(result.conflicts for result in report.repositories):
        text += f" The branch has conflicts in {conflicting}."
    return text


def tables_of_totals(report: BatchReport) -> list[tuple[str, list[Total], tuple[str, ...]]]:
    """Each table's title, its rows, and the headings of the counts that it shows."""
    headings = ("Repositories", "Findings")
    return [
        ("Rule", report.by_rule(), (*headings, *STATE_HEADINGS)),
        ("One flag would fix", report.by_allow(), headings),
        ("Needs a person", report.by_hand(), headings),
    ]


def run_lines(report: BatchReport) -> list[str]:
    """Each version and set of options that made the report."""
    runs = [result.run for result in report.repositories]
    lines = [(f"tfrewrite {run.version} batch {_flags(run.options)}", runs.count(run)) for run in report.runs]
    if None in runs:
        lines.append(("a release that did not record its options", runs.count(None)))
    return [f"{line} (for {repositories(count)})" if len(lines) > 1 else line for line, count in lines]


def _flags(options: dict[str, Any]) -> str:
    words = list[str]()
    for name, value in options.items():
        flag = name.replace("_", "-")
        if name == "step":
            words.append(f"--{value}")
        elif isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            for each in value if isinstance(value, list) else [value]:
                words += [f"--{flag}", str(each)]
    return shlex.join(words)


def short_id(commit_id: str) -> str:
    return commit_id[:_SHORT_ID]


def commit(result: RepositoryResult) -> str:
    short = short_id(result.commit or "")
    return f"{short} with uncommitted changes" if result.uncommitted_changes else short


def left(result: RepositoryResult) -> str:
    """What this run's options do not fix."""
    needs = [f"needs {' and '.join(result.allow_flags)}"] if result.allow_flags else []
    if result.rules_by_hand:
        needs.append(f"needs a person for {', '.join(result.rules_by_hand)}")
    return "; ".join(needs)


def pull_request_noun(pull: PullRequest) -> str:
    return "merge request" if "/merge_requests/" in pull.url else "pull request"


def assumptions(findings: Iterable[ReportedFinding]) -> tuple[str, ...]:
    """What the fixes of these findings rest on, if they run the AWS CLI."""
    return wording.ASSUMPTIONS if any(it.fixable and it.assumes == NEEDS_THE_CLI for it in findings) else ()


def cautions(findings: Iterable[ReportedFinding]) -> list[str]:
    """What any other rule says of its fixes, such as what to run next."""
    return sorted({it.assumes for it in findings if it.fixable} - {"", NEEDS_THE_CLI})


def state_counts(counts: Counter[State]) -> str:
    return ", ".join(f"{counts[state]} {STATES[state]}" for state in STATES if counts[state])


def progress(result: RepositoryResult) -> str:
    """What was done with the fixes, short of a pull request."""
    if result.branch is None:
        return ""
    done = " and ".join(action for action in result.actions if action in ("committed", "pushed"))
    return f"{done} on {result.branch}" if done else f"already on {result.branch}"


def label(finding: ReportedFinding) -> str:
    return wording.label(finding, state_of(finding) if finding.applied or finding.fixable else None)


def place(item: ReportedFinding | Error | Note) -> str:
    line = None if isinstance(item, Note) else item.line
    return "" if item.path == WHOLE_REPOSITORY else wording.place(item.path, line)


def sentence(item: Error | Note) -> str:
    return ": ".join(filter(None, [place(item), item.message]))


def is_web_address(url: str) -> bool:
    """Whether it may become a link."""
    return bool(re.fullmatch(r"https?://[\w.:/~%-]+", url, re.ASCII))
