"""`batch --format text`: a line for each repository, then the totals."""

from collections.abc import Iterable

from tfrewrite.batch.report import wording
from tfrewrite.batch.report.results import BatchReport, RepositoryResult, Total
from tfrewrite.batch.report.rollout_tables import CAUSE_AND_CURE, Cell, Table, rollout_tables
from tfrewrite.report.terminal import Style, lines_of, on_one_line

_COLOURS = {"clean": "dim", "fixable": "cyan", "fixed": "green", "manual": "yellow", "error": "red"}
_STATUS_WIDTH = max(map(len, _COLOURS))
_MAX_NAME_WIDTH = 60
_MAX_ERRORS = 3
_MAX_NAMES = 3


def render_repository(result: RepositoryResult, name_width: int, style: Style) -> str:
    pull, errors = result.pull_request, result.errors
    parts = [
        wording.state_counts(result.states),
        wording.progress(result),
        f"{'opened' if 'opened' in result.actions else pull.state} {pull.url}" if pull else "",
        wording.left(result),
        *map(wording.sentence, errors[:_MAX_ERRORS]),
        f"{len(errors) - _MAX_ERRORS} more, which --out and --format json list" if errors[_MAX_ERRORS:] else "",
        *map(wording.sentence, result.notes),
    ]
    name = on_one_line(result.name).ljust(min(name_width, _MAX_NAME_WIDTH))
    details = on_one_line("; ".join(filter(None, parts)))
    return f"{style(result.status.ljust(_STATUS_WIDTH), _COLOURS[result.status])}  {name}  {details}".rstrip() + "\n"


def render_totals(report: BatchReport, style: Style) -> str:
    lines = ["", *(line for table in wording.tables_of_totals(report) for line in _table(*table, style))]
    lines += (line for table in rollout_tables(report) for line in _rollout_lines(table, style))
    lines.append(style(wording.summary(report), "bold"))
    lines += lines_of(sorted({it.assumes for it in report.findings if it.fixable and it.assumes}))
    return "\n".join(lines) + "\n"


def _rollout_lines(table: Table, style: Style) -> list[str]:
    rows = [table.headings, *(tuple(map(_cell, row)) for row in table.rows)]
    # Too long for a terminal's line; `tfrewrite explain` gives them.
    rows = [row[:-1] for row in rows] if table.headings[-1] == CAUSE_AND_CURE else rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    head, *body = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return [f"{style(table.title + '.', 'bold')} {table.remark}".rstrip(), style(head, "bold"), *body, ""]


def _cell(cell: Cell) -> str:
    if isinstance(cell, list):
        cell = ", ".join([*cell[:_MAX_NAMES], *["..."] * (len(cell) > _MAX_NAMES)])
    return on_one_line(str(cell))


def _table(title: str, totals: list[Total], headings: tuple[str, ...], style: Style) -> list[str]:
    width = max(map(len, [title, *(total.name for total in totals)]))

    def row(name: str, cells: Iterable[object]) -> str:
        padded = (str(cell).rjust(len(heading)) for cell, heading in zip(cells, headings, strict=False))
        return "  ".join([on_one_line(name).ljust(width), *padded])

    rows = [row(total.name, total.counts.values()) for total in totals]
    return [style(row(title, headings), "bold"), *rows, ""] if rows else []
