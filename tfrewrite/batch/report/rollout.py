"""Where a rollout stands: who is ready for which upgrade, what holds the others back, and what has changed."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from tfrewrite.batch.report.results import BatchReport, RepositoryResult
from tfrewrite.engine.results import Blocker, ReportedFinding
from tfrewrite.lint.reasons import is_allowed

Readiness = Literal["fixed", "ready", "partly ready", "held back", "not assessed"]

READINESS: dict[Readiness, str] = {
    "fixed": "the change is made",
    "ready": "nothing holds it back",
    "partly ready": "some modules are ready, and others are held back or cannot be read",
    "held back": "see the blockers",
    "not assessed": "it seems to apply, and was not selected",
}


class RankedBlocker(NamedTuple):
    reason: str
    upgrade: str | None
    """None for the fixes that are no upgrade."""
    frees: list[str]
    """The repositories in which nothing else holds that work back."""
    holds_back: list[str]
    why: str
    cure: str


class Progress(NamedTuple):
    """Of the repositories that both reports read without an error."""

    since: str | None
    compared: int
    not_compared: list[str]
    left: dict[str, tuple[int, int]]
    """For each rule, the findings that were and that are not fixed."""
    finished: list[str]
    """They had findings left, and now have none."""
    improved: list[str]
    worse: list[str]
    newly_ready: dict[str, list[str]]
    same_options: bool


def readiness(report: BatchReport) -> dict[str, dict[Readiness, list[str]]]:
    """For each upgrade, the names of the repositories that it concerns."""
    found = defaultdict[str, dict[Readiness, list[str]]](lambda: {state: [] for state in READINESS})
    for result in report.repositories:
        for upgrade, state in _readiness_of(result).items():
            found[upgrade][state].append(result.name)
    return dict(sorted(found.items()))


def _readiness_of(result: RepositoryResult) -> dict[str, Readiness]:
    states: dict[str, Readiness] = {it: "not assessed" for it in result.suggested_rules if it.endswith("-upgrade")}
    for upgrade in set(filter(None, map(_upgrade_of, result.findings))):
        findings = [it for it in result.findings if _upgrade_of(it) == upgrade]
        if all(it.fixable for it in findings) and not result.errors:
            states[upgrade] = "fixed" if all(it.applied for it in findings) else "ready"
        else:
            states[upgrade] = "partly ready" if any(it.fixable for it in findings) else "held back"
    return states


def ranked_blockers(report: BatchReport) -> list[RankedBlocker]:
    """Those that free the most repositories first. Each upgrade counts by itself, and all other fixes as one."""
    ranked: dict[tuple[str, str | None], RankedBlocker] = {}
    for result in report.repositories:
        by_upgrade = defaultdict[str | None, dict[str, Blocker]](dict)
        for finding in result.findings:
            # What an upgrade reports outside its units, such as a type that stays, holds nothing back.
            if (upgrade := _upgrade_of(finding)) or not finding.rule.endswith("-upgrade"):
                by_upgrade[upgrade].update((it.reason, it) for it in finding.blockers)
        for upgrade, blockers in by_upgrade.items():
            for reason, blocker in blockers.items():
                entry = ranked.setdefault(
                    (reason, upgrade), RankedBlocker(reason, upgrade, [], [], blocker.why, blocker.cure)
                )
                entry.holds_back.append(result.name)
                if not result.errors and all(is_allowed(other, [reason]) for other in blockers):
                    entry.frees.append(result.name)
    return sorted(ranked.values(), key=lambda it: (-len(it.frees), -len(it.holds_back), it.reason, it.upgrade or ""))


def _upgrade_of(finding: ReportedFinding) -> str | None:
    """A finding from before 0.3.0 has no address, and names no unit."""
    return finding.rule if finding.unit or (not finding.address and finding.rule.endswith("-upgrade")) else None


def progress(report: BatchReport) -> Progress | None:
    if report.earlier is None:
        return None
    earlier = {result.name: result for result in report.earlier.repositories if not result.errors}
    pairs = [(earlier[it.name], it) for it in report.repositories if it.name in earlier and not it.errors]
    names = {it.name for it in (*report.earlier.repositories, *report.repositories)}
    left = {now.name: (_left(then), _left(now)) for then, now in pairs}
    before, after = (sum((both[side] for both in left.values()), Counter[str]()) for side in (0, 1))
    newly_ready = defaultdict[str, list[str]](list)
    for then, now in pairs:
        was = _readiness_of(then)
        for upgrade, state in _readiness_of(now).items():
            if state == "ready" and was.get(upgrade) in ("held back", "partly ready"):
                newly_ready[upgrade].append(now.name)
    return Progress(
        report.earlier.date,
        len(pairs),
        sorted(names - left.keys()),
        {rule: (before[rule], after[rule]) for rule in sorted(before | after)},
        finished=[name for name, (then, now) in left.items() if then and not now],
        improved=[name for name, (then, now) in left.items() if 0 < now.total() < then.total()],
        worse=[name for name, (then, now) in left.items() if now.total() > then.total()],
        newly_ready=dict(sorted(newly_ready.items())),
        same_options=all(_selection_options(then) == _selection_options(now) for then, now in pairs),
    )


def _left(result: RepositoryResult) -> Counter[str]:
    return Counter(finding.rule for finding in result.findings if not finding.applied)


def _selection_options(result: RepositoryResult) -> object:
    """The options that decide which findings there are."""
    words = ("select", "ignore", "exclude", "config", "isolated", "kubernetes_version", "rules")
    return result.run and {name: value for name, value in result.run.options.items() if name.endswith(words)}
