"""`--format markdown`: for a comment on a pull request, or wherever Markdown is shown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.engine.masking.code import BLOCK_IN_HELP
from tfrewrite.engine.results import Mode, Report, ReportedFinding
from tfrewrite.report.markup import code, code_block, prose
from tfrewrite.report.patch import readable_patch
from tfrewrite.report.summary import summary_lines
from tfrewrite.report.units import Line, Unit, by_unit
from tfrewrite.report.wording import label, place, plural

_COMMENT_BYTES = 65_536 - 1_000
"""GitHub refuses a comment over 65,536 characters. Some room is left for a workflow's own text."""
_SECTION_BYTES = 250
"""Enough for a section's heading, a code fence, and the lines that say what was cut."""


class _Part(NamedTuple):
    title: str
    noun: str
    items: list[str]
    footnote: str = ""

    @property
    def size(self) -> int:
        return _SECTION_BYTES + sum(map(_size, self.items))


def render(report: Report, mode: Mode, most_bytes: int = _COMMENT_BYTES) -> str:
    """What does not fit is cut: first the findings' help, then whole items."""
    head = ["## tfrewrite", prose(" ".join(map(str.strip, summary_lines(report, mode))))]
    room = most_bytes - sum(map(_size, head))
    parts = _parts(report, mode, with_help=True)
    if sum(part.size for part in parts) > room:
        parts = _parts(report, mode, with_help=False)
    fitted = {}
    # Each part gets an equal share of the room, and the smaller ones pass on what they do not need.
    for index, part in enumerate(sorted(parts, key=lambda part: part.size)):
        fitted[part.title] = _fitted(part, room // (len(parts) - index))
        room -= _size(fitted[part.title])
    return "\n\n".join([*head, *(fitted[part.title] for part in parts)]) + "\n"


def _parts(report: Report, mode: Mode, with_help: bool) -> list[_Part]:
    left = sorted((it for it in report.findings if not it.applied), key=lambda it: it.severity != "error")
    findings = [_entry(it, with_help) for it in by_unit(left)]
    errors = [_item(f"{code(place(it.path, it.line, it.column))} {prose(it.message)}") for it in report.errors]
    parts = [
        _Part("Errors", "error", errors),
        _Part("Findings", "finding", findings, "" if with_help else "Each finding's help is left out, to fit."),
        _Part(
            "Fixed", "fixed finding", [_entry(it, False) for it in by_unit(it for it in report.findings if it.applied)]
        ),
        _Part("Notes", "note", [_item(f"{code(note.path)} {prose(note.message)}") for note in report.notes]),
        _Part("Patch", "file", list(map(readable_patch, report.changes)) if mode is Mode.DIFF else []),
    ]
    return [part for part in parts if part.items]


def _fitted(part: _Part, room: int) -> str:
    kept, room = list[str](), room - _SECTION_BYTES
    for item in part.items:
        if _size(item) <= room:
            kept.append(item)
            room -= _size(item)
    body = "\n".join(kept)
    if kept and part.title == "Patch":
        body = code_block(body, "diff")
    cut = ""
    if len(kept) < len(part.items):
        cut = f"Left out, to fit GitHub's limit: {len(part.items) - len(kept)} of {plural(len(part.items), part.noun)}."
    return "\n\n".join(filter(None, [f"### {part.title}", body, cut, part.footnote]))


def _size(text: str) -> int:
    """With the line breaks after it, and with what its backticks can add to the fences around a patch."""
    return len(text.encode()) + 2 + 2 * sum(map(len, re.findall("`{3,}", text)))


def _entry(entry: ReportedFinding | Unit, with_help: bool) -> str:
    if isinstance(entry, Unit):
        return unit_item(entry, with_help)
    return _item(_headline(entry), *_help(entry.help if with_help else ""))


def unit_item(unit: Unit, with_help: bool) -> str:
    head = f"- {code(unit.first.unit)} **{prose(unit.first.rule)}** ({prose(unit.label)}): {prose(unit.headline)}"
    lines = [head, *_listed(unit.changes(), "  ")]
    for blocker, blocks, listed in unit.obstacles():
        advice = f": {prose(f'{blocker.why} {blocker.cure}')}" if with_help else ""
        lines += [f"  - **{prose(blocker.reason)}** in {plural(blocks, 'block')}{advice}", *_listed(listed, "    ")]
    if with_help and unit.way_to_accept:
        lines.append(f"  - {prose(unit.way_to_accept)}")
    return "\n".join(lines)


def _listed(lines: list[Line], indent: str) -> list[str]:
    return [f"{indent}- {code(where) + ' ' if where else ''}{prose(text)}" for where, text in lines]


def _headline(finding: ReportedFinding) -> str:
    where = code(place(finding.path, finding.line, finding.column))
    return f"{where} **{finding.rule}** ({label(finding)}): {prose(finding.message)}"


def _help(text: str) -> Iterator[str]:
    for index, part in enumerate(BLOCK_IN_HELP.split(text)):
        yield from [code_block(part, "hcl")] if index % 2 else map(prose, filter(str.strip, part.split("\n")))


def _item(*paragraphs: str) -> str:
    return "- " + re.sub(r"\n(?=.)", "\n  ", "\n\n".join(paragraphs))
