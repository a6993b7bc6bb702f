"""`--format text`: each finding with its line, what will go wrong and the next step."""

from collections.abc import Iterable

from tfrewrite.engine.results import Error, Note, ReportedFinding
from tfrewrite.report.terminal import Style, on_one_line, printable
from tfrewrite.report.units import Line, Unit, by_unit
from tfrewrite.report.wording import label, place, plural

_LINE_WIDTH = 160
_COLOURS = {"safe": "green", "unsafe": "yellow", "none": "red"}


def render_findings(findings: Iterable[ReportedFinding], style: Style, explained: set[str]) -> str:
    """`explained` is what earlier units have said, and gains what these say."""
    return "".join(
        _render_unit(it, style, explained) if isinstance(it, Unit) else render_finding(it, style, it.applied)
        for it in by_unit(findings)
    )


def _render_unit(unit: Unit, style: Style, explained: set[str]) -> str:
    obstacles, first = unit.obstacles(), unit.first
    if len(obstacles) == 1 and obstacles[0].blocks == 1 and obstacles[0].blocker.cure in explained:
        # A repository may have hundreds of these.
        where, block = obstacles[0].lines[0]
        return _headline(
            first, where, unit.label, f"{block}, in a unit of {plural(len(unit.findings), 'block')}", style
        )
    lines, advice = _listed(unit.changes(), "  "), style("= help:", "bold", "cyan")
    for blocker, blocks, listed in obstacles:
        name = style(blocker.reason, "bold", _COLOURS[blocker.level])
        if blocker.cure in explained:
            lines += [f"  {name} in {plural(blocks, 'block')}; see its help above", *_listed(listed, "    ")]
        else:
            lines += [f"  {name} in {plural(blocks, 'block')}: {on_one_line(blocker.why)}", *_listed(listed, "    ")]
            lines.append(f"    {advice} {on_one_line(blocker.cure)}")
            explained.add(blocker.cure)
    if (way := unit.way_to_accept) and way not in explained:
        lines.append(f"  {way}")
        explained.add(way)
    return _headline(first, first.unit, unit.label, unit.headline, style) + "\n".join(lines) + "\n\n"


def _listed(lines: list[Line], indent: str) -> list[str]:
    return [indent + on_one_line(": ".join(filter(None, line))) for line in lines]


def _headline(finding: ReportedFinding, where: str, level: str, message: str, style: Style) -> str:
    rule = style(finding.rule, "bold", "red" if finding.severity == "error" else "yellow")
    level = style(f"[{level}]", "green" if finding.applied else _COLOURS[finding.fix])
    return f"{style(on_one_line(where) + ':', 'bold')} {rule} {level} {on_one_line(message)}\n"


def render_finding(finding: ReportedFinding, style: Style, headline_only: bool = False) -> str:
    where, level = (
        place(finding.path, finding.line, finding.column),
        label(finding, "fixed" if finding.applied else None),
    )
    head = _headline(finding, where, level, finding.message, style)
    if headline_only:
        return head
    width = finding.end_column - finding.column if finding.end_line == finding.line else 0
    excerpt = _excerpt(finding.source_line, finding.line, finding.column, width, style)
    margin = " " * len(str(finding.line))
    advice = printable(finding.help).replace("\n", f"\n{margin}         ")
    return f"{head}{excerpt}{margin} {style('= help:', 'bold', 'cyan')} {advice}\n\n"


def render_error(error: Error, style: Style, headline_only: bool = False) -> str:
    where = on_one_line(place(error.path, error.line, error.column))
    head = f"{style('error:', 'bold', 'red')} {style(where + ':', 'bold')} {on_one_line(error.message)}\n"
    if error.line and error.column and not headline_only:
        return head + _excerpt(error.source_line, error.line, error.column, 1, style) + "\n"
    return head


def render_note(note: Note, style: Style) -> str:
    return f"{style('note:', 'bold', 'yellow')} {on_one_line(note.path)}: {on_one_line(note.message)}\n"


def _excerpt(line: str, number: int, column: int, width: int, style: Style) -> str:
    """A source line, with carets under `width` characters from `column`, or with 0 under the rest of it."""
    skipped = max(column - _LINE_WIDTH // 2, 0) if len(line) > _LINE_WIDTH else 0
    line, column = line[skipped : skipped + _LINE_WIDTH].rstrip(), column - skipped
    before, marked = (
        printable(part).expandtabs(4) for part in (line[: column - 1], line[column - 1 :][: width or None])
    )
    bar = style(" " * len(str(number)) + " |", "blue")
    shown = printable(line).expandtabs(4)
    carets = " " * len(before) + style("^" * max(len(marked), 1), "red")
    return f"{bar}\n{style(f'{number} |', 'blue')} {shown}\n{bar} {carets}\n"
