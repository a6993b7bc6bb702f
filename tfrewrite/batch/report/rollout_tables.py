"""The rollout as the tables that every format shows. They are plain text, still to be escaped."""

from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.batch.report import rollout
from tfrewrite.batch.report.results import BatchReport
from tfrewrite.batch.report.wording import repositories

CAUSE_AND_CURE = "Cause and cure"

Cell = str | int | list[str]
"""A list holds the names of repositories."""


class Table(NamedTuple):
    title: str
    remark: str
    headings: tuple[str, ...]
    rows: list[tuple[Cell, ...]]


def rollout_tables(report: BatchReport) -> list[Table]:
    progress = rollout.progress(report)
    tables = [*(_progress(progress) if progress else ()), _upgrades(report), _blockers(report)]
    return [table for table in tables if table.rows]


def _progress(progress: rollout.Progress) -> Iterator[Table]:
    lists = {
        "No finding is left any more": progress.finished,
        "Fewer findings are left": progress.improved,
        "More findings are left": progress.worse,
        **{f"Now ready for {upgrade}": names for upgrade, names in progress.newly_ready.items()},
        "Not compared: an error, or in one report only": progress.not_compared,
    }
    rows: list[tuple[Cell, ...]] = [(words, len(names), names) for words, names in lists.items() if names]
    unchanged = progress.compared - len(progress.finished + progress.improved + progress.worse)
    rows.append(("As many findings are left", unchanged, []))
    before, after = (sum(counts[side] for counts in progress.left.values()) for side in (0, 1))
    remark = f"The findings left in {repositories(progress.compared)} went from {before} to {after}."
    if not progress.same_options:
        remark += " The two runs may have looked for different things: their options differ."
    yield Table(
        f"Progress since {progress.since or 'the earlier report'}", remark, ("Change", "Count", "Repositories"), rows
    )
    by_rule: list[tuple[Cell, ...]] = [(rule, *counts) for rule, counts in progress.left.items()]
    yield Table("Findings left, then and now", "", ("Rule", "Then", "Now"), by_rule)


def _upgrades(report: BatchReport) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (upgrade, state, len(names), names)
        for upgrade, states in rollout.readiness(report).items()
        for state, names in states.items()
        if names
    ]
    shown = [state for state in rollout.READINESS if any(row[1] == state for row in rows)]
    remark = " ".join(f"{state.capitalize()}: {rollout.READINESS[state]}." for state in shown)
    return Table("Upgrades", remark, ("Upgrade", "State", "Count", "Repositories"), rows)


def _blockers(report: BatchReport) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (it.reason, it.upgrade or "fixes", len(it.frees), len(it.holds_back), f"{it.why} {it.cure}".strip())
        for it in rollout.ranked_blockers(report)
    ]
    remark = "Counts are of repositories. Curing a blocker frees those in which nothing else holds the same work back."
    return Table("Blockers", remark, ("Blocker", "Of", "Frees", "Holds back", CAUSE_AND_CURE), rows)
