"""Findings that are fixed together, as one entry: what holds them back, or what they change. Plain text."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tfrewrite.engine.results import Blocker, ReportedFinding
from tfrewrite.report.wording import label, place, plural
from tfrewrite.terraform.source import FILLED_IN

_MOST_LINES = 10
"""Of one list. The rest are counted."""
_MOST_DETAILS = 3


class Line(NamedTuple):
    place: str
    """Empty in a line that counts what is left out."""
    text: str


class Obstacle(NamedTuple):
    """One reason, with the blocks that have it."""

    blocker: Blocker
    blocks: int
    lines: list[Line]


class Unit(NamedTuple):
    findings: list[ReportedFinding]

    @property
    def first(self) -> ReportedFinding:
        """All share its rule, level and state."""
        return self.findings[0]

    @property
    def label(self) -> str:
        reasons = tuple(dict.fromkeys(reason for finding in self.findings for reason in finding.reasons))
        return label(self.first._replace(reasons=reasons), "fixed" if self.first.applied else None)

    @property
    def headline(self) -> str:
        modules = {posixpath.dirname(finding.path) for finding in self.findings}
        within = f" in {len(modules)} modules" if len(modules) > 1 else ""
        holding = sum(any(not it.inherited for it in finding.blockers) for finding in self.findings)
        counts = plural(len(self.findings), "block") + within
        if 0 < holding < len(self.findings):
            counts += f", of which {holding} {'holds' if holding == 1 else 'hold'} it back"
        return f"{self.first.rule_summary} ({counts})".lstrip()

    def obstacles(self) -> list[Obstacle]:
        """Those that need a person first, and then the most frequent."""
        found = defaultdict[str, list[tuple[ReportedFinding, Blocker]]](list)
        for finding in self.findings:
            for blocker in finding.blockers:
                found[blocker.reason].append((finding, blocker))
        return sorted(map(_obstacle, found.values()), key=lambda it: (it.blocker.level != "none", -it.blocks))

    def changes(self) -> list[Line]:
        """Each different message once. A unit that is held back has none."""
        by_message = defaultdict[str, list[ReportedFinding]](list)
        for finding in () if any(it.blockers for it in self.findings) else self.findings:
            by_message[finding.message].append(finding)
        return _shortened(
            Line(place(first.path, first.line), f"{message} (and {len(rest)} more)" if rest else message)
            for message, (first, *rest) in by_message.items()
        )

    @property
    def way_to_accept(self) -> str:
        blockers = [obstacle.blocker for obstacle in self.obstacles()]
        if not blockers or any(it.level == "none" for it in blockers):
            return ""
        flag = f"--allow {','.join(it.reason for it in blockers)}"
        return f"To accept a risk for one block, write `# tfrewrite: allow[REASON]` above it; for all, pass `{flag}`."


def by_unit(findings: Iterable[ReportedFinding]) -> Iterator[ReportedFinding | Unit]:
    """A unit stands where its first finding did."""
    entries: dict[object, list[ReportedFinding]] = {}
    for index, it in enumerate(findings):
        entries.setdefault((it.rule, it.unit, it.fixable, it.applied) if it.unit else index, []).append(it)
    return (Unit(members) if members[0].unit else members[0] for members in entries.values())


def _obstacle(found: list[tuple[ReportedFinding, Blocker]]) -> Obstacle:
    details = defaultdict[ReportedFinding, list[str]](list)
    for finding, blocker in found:
        if not blocker.inherited:
            details[finding] += filter(None, [blocker.detail])
    lines = [
        Line(place(it.path, it.line), _as_written(it.address) + _in_brackets(shown)) for it, shown in details.items()
    ]
    finding, blocker = found[0]
    # The block that has it may be ignored or excluded, and so have no finding.
    lines = lines or [Line(place(finding.path, finding.line), f"waits for {blocker.detail}")]
    return Obstacle(blocker, len(lines), _shortened(lines))


def _as_written(address: str) -> str:
    return re.sub(f"{FILLED_IN}+", "${...}", address)


def _in_brackets(details: list[str]) -> str:
    rest = [f"and {len(details) - _MOST_DETAILS} more"] if details[_MOST_DETAILS:] else []
    return f" ({'; '.join([*details[:_MOST_DETAILS], *rest])})" if details else ""


def _shortened(lines: Iterable[Line]) -> list[Line]:
    listed = list(lines)
    if len(listed) <= _MOST_LINES + 1:
        return listed
    return [*listed[:_MOST_LINES], Line("", f"and {len(listed) - _MOST_LINES} more, which `--format json` lists")]
