"""report.md"""

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from tfrewrite.batch.report import wording
from tfrewrite.batch.report.results import BatchReport, RepositoryResult, Total
from tfrewrite.batch.report.rollout_tables import Table, rollout_tables
from tfrewrite.engine.results import ReportedFinding
from tfrewrite.report.markdown import unit_item
from tfrewrite.report.markup import code, code_block, prose
from tfrewrite.report.units import Unit, by_unit


def render(report: BatchReport) -> str:
    results = report.most_urgent_first()
    blocks = [
        f"# {wording.title(report)}",
        wording.summary(report),
        "\n".join(f"- Made by {code(line)}" for line in wording.run_lines(report)),
        *(block for table in rollout_tables(report) for block in _rollout_blocks(table)),
        "## Findings" if report.findings else "",
        *(_totals(*table) for table in wording.tables_of_totals(report)),
        *assumption_blocks(report.findings),
        "## Repositories",
        _table(("Repository", "Status", "Findings", "Left", "Commit", "Branch", "Pull request"), map(_row, results)),
        *(block for result in results if result.status != "clean" or result.notes for block in _section(result)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def assumption_blocks(findings: Sequence[ReportedFinding]) -> list[str]:
    listed = "\n".join(f"- {each}" for each in wording.assumptions(findings))
    lines = (line for caution in wording.cautions(findings) for line in caution.split("\n"))
    return [*(["The fixes assume that:", listed] if listed else []), *map(_step_or_paragraph, lines)]


def _step_or_paragraph(line: str) -> str:
    step = re.fullmatch(r" +(\d+\.) (.*)", line)
    return f"{step[1]} {prose(step[2])}" if step else prose(line)


def finding_items(findings: Iterable[ReportedFinding]) -> Iterator[str]:
    for entry in by_unit(findings):
        yield unit_item(entry, with_help=True) if isinstance(entry, Unit) else finding_item(entry, not entry.fixable)


def finding_item(finding: ReportedFinding, with_help: bool) -> str:
    head = f"- {code(wording.place(finding))} **{prose(finding.rule)}** ({prose(wording.label(finding))})"
    return "\n".join([f"{head}: {prose(finding.message)}", *([indent(_help(finding.help), "  ")] if with_help else [])])


def _help(text: str) -> str:
    shows_a_block = "{\n" in text
    if shows_a_block:
        return code_block(text, "text")
    return "\n".join(f"- {prose(line)}" for line in text.split("\n") if line)


def _row(result: RepositoryResult) -> tuple[str, ...]:
    pull = result.pull_request
    link = f"<{pull.url}>" if pull and wording.is_web_address(pull.url) else prose(pull.url) if pull else ""
    state = f" ({prose(pull.state)})" if pull else ""
    branch = " ".join(filter(None, [result.branch, "(conflicts)" if result.conflicts else ""]))
    cells = (result.status, wording.state_counts(result.states), wording.left(result), wording.commit(result), branch)
    return code(result.name), *map(prose, cells), link + state


def _section(result: RepositoryResult) -> Iterator[str]:
    yield f"### {code(result.name)}"
    yield "\n".join(
        [
            *(f"- **Error:** {prose(wording.sentence(error))}" for error in result.errors),
            *finding_items(result.findings),
            *(f"- Note: {prose(wording.sentence(note))}" for note in result.notes),
        ]
    )
    if result.masked_patch:
        yield code_block(result.masked_patch, "diff")
    elif result.patch_file:
        yield f"The patch is in {code(result.patch_file)}."


def _rollout_blocks(table: Table) -> tuple[str, ...]:
    rows = (
        tuple(", ".join(map(code, it)) if isinstance(it, list) else prose(str(it)) for it in row) for row in table.rows
    )
    return f"## {table.title}", prose(table.remark), _table(table.headings, rows)


def _totals(title: str, totals: list[Total], headings: tuple[str, ...]) -> str:
    rows = ((prose(total.name), *map(str, total.counts.values()))[: len(headings) + 1] for total in totals)
    return _table((title, *headings), rows)


def _cell(text: str) -> str:
    """A bar ends a cell even inside code."""
    return re.sub(r"(?<!\\)\|", r"\\|", text)


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in (headings, ("---",) * len(headings), *rows)]
    return "\n".join(lines) if lines[2:] else ""
