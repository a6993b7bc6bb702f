"""What a batch gives back. It holds no time of day and no path of the machine, so equal runs give equal reports."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from tfrewrite.engine.results import Error, Note, Report, ReportedFinding

Status = Literal["clean", "fixable", "fixed", "manual", "error"]
State = Literal["fixed", "fixable", "allowable", "manual"]
Action = Literal["wrote", "committed", "pushed", "opened"]

STATUSES: dict[Status, str] = {
    "error": "something could not be read or done",
    "fixable": "has fixes that are not made yet",
    "manual": "every finding needs --allow or a person",
    "fixed": "every fix that may be made is made",
    "clean": "no findings",
}
"""The most urgent first."""

STATES: dict[State, str] = {
    "fixed": "fixed",
    "fixable": "fixable",
    "allowable": "with --allow",
    "manual": "by hand",
}
"""Those of a finding, and the words for them."""

WHOLE_REPOSITORY = "."
"""The path of an error or a note that is about no file."""


class PullRequest(NamedTuple):
    url: str
    state: Literal["open", "closed", "merged"]


class RunRecord(NamedTuple):
    version: str
    options: dict[str, Any]
    """Those that were given, by the names of their flags with `_` for `-`."""


class RepositoryResult(NamedTuple):
    """Paths are relative to the repository."""

    name: str
    findings: tuple[ReportedFinding, ...] = ()
    errors: tuple[Error, ...] = ()
    notes: tuple[Note, ...] = ()
    patch: str = ""
    actions: tuple[Action, ...] = ()
    """What this run did, and not what an earlier one had done."""
    branch: str | None = None
    pull_request: PullRequest | None = None
    conflicts: bool = False
    """Whether our branch conflicts with the default branch."""
    commit: str | None = None
    """The one that was read."""
    uncommitted_changes: bool = False
    """Whether the files that were read differ from it."""
    run: RunRecord | None = None
    """None in a report of release 0.1.0."""
    masked_patch: str = ""
    """For reading. Only whole files show what is secret, so it cannot be made from `patch`."""
    suggested_rules: tuple[str, ...] = ()
    """Those that were not selected, and seem to apply."""

    @property
    def patch_file(self) -> str | None:
        return f"{file_name(self.name)}.patch" if self.patch else None

    @property
    def status(self) -> Status:
        if self.errors:
            return "error"
        states = self.states
        if "fixable" in states:
            return "fixable"
        if "fixed" in states:
            return "fixed"
        return "manual" if states else "clean"

    @property
    def states(self) -> Counter[State]:
        return Counter(map(state_of, self.findings))

    @property
    def allow_flags(self) -> list[str]:
        """The `--allow` flags that would each fix more findings."""
        return sorted({allow_flag(finding) for finding in self.findings if state_of(finding) == "allowable"})

    @property
    def rules_by_hand(self) -> list[str]:
        return sorted({finding.rule for finding in self.findings if state_of(finding) == "manual"})

    @property
    def rules(self) -> list[str]:
        return sorted({finding.rule for finding in self.findings})

    @property
    def reasons(self) -> list[str]:
        return sorted({reason for finding in self.findings for reason in finding.reasons})

    @property
    def exit_status(self) -> int:
        return Report(self.findings, self.errors).exit_status


class Shard(NamedTuple):
    number: int
    """From 1."""
    total: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text.strip())
        if match is None or not 1 <= int(match[1]) <= int(match[2]):
            raise ValueError(f"{text!r} is not a shard; expected I/N with I from 1 to N, such as 2/8")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"

    def holds(self, name: str) -> bool:
        """By name alone, so that a repository keeps its shard when the list is reordered or grows."""
        return int(_digest(name), 16) % self.total == self.number - 1


class BatchReport(NamedTuple):
    repositories: tuple[RepositoryResult, ...]
    shards: tuple[Shard, ...] = ()
    """The parts of the list that it covers; none if it covers the whole."""
    date: str | None = None
    """The day on which it was made, in UTC, as YYYY-MM-DD. Releases before 0.3.0 recorded none."""
    earlier: "BatchReport | None" = None
    """The report that it shows progress since."""

    @classmethod
    def of(cls, results: Iterable[RepositoryResult], shards: Iterable[Shard], date: str | None) -> "BatchReport":
        parts = tuple(sorted(set(shards)))
        is_whole = all(shard.total == len(parts) for shard in parts)
        return cls(tuple(sorted(results, key=lambda result: result.name)), () if is_whole else parts, date)

    @property
    def exit_status(self) -> int:
        return max((result.exit_status for result in self.repositories), default=0)

    @property
    def findings(self) -> list[ReportedFinding]:
        return [finding for result in self.repositories for finding in result.findings]

    def by_status(self) -> dict[Status, int]:
        counts = Counter(result.status for result in self.repositories)
        return {status: counts[status] for status in STATUSES}

    def by_rule(self) -> list["Total"]:
        return self._totals(lambda finding: [finding.rule])

    def by_reason(self) -> list["Total"]:
        return self._totals(lambda finding: finding.reasons)

    def by_allow(self) -> list["Total"]:
        """What each `--allow` would fix. A finding with two reasons needs both."""
        return self._totals(lambda finding: [allow_flag(finding)], only="allowable")

    def by_hand(self) -> list["Total"]:
        return self._totals(lambda it: [f"{it.rule}: {', '.join(it.reasons)}".removesuffix(": ")], only="manual")

    @property
    def runs(self) -> list[RunRecord]:
        """More than one only if the reports that were merged differ in their version or options."""
        runs = list[RunRecord]()
        for result in self.repositories:
            if result.run and result.run not in runs:
                runs.append(result.run)
        return runs

    def most_urgent_first(self) -> list[RepositoryResult]:
        return sorted(self.repositories, key=lambda result: list(STATUSES).index(result.status))

    def _totals(self, keys_of: Callable[[ReportedFinding], Iterable[str]], only: State | None = None) -> list["Total"]:
        states, names = defaultdict[str, Counter[State]](Counter), defaultdict[str, set[str]](set)
        for result in self.repositories:
            for finding in (each for each in result.findings if only in (None, state_of(each))):
                for key in keys_of(finding):
                    states[key][state_of(finding)] += 1
                    names[key].add(result.name)
        totals = [Total(key, len(names[key]), counts) for key, counts in states.items()]
        return sorted(totals, key=lambda total: (-total.findings, total.name))


class Total(NamedTuple):
    name: str
    repositories: int
    states: Counter[State]

    @property
    def findings(self) -> int:
        return self.states.total()

    @property
    def counts(self) -> dict[str, int]:
        return {"repositories": self.repositories, "findings": self.findings, **{it: self.states[it] for it in STATES}}


def state_of(finding: ReportedFinding) -> State:
    if finding.applied or finding.fixable:
        return "fixed" if finding.applied else "fixable"
    return "allowable" if finding.fix == "unsafe" else "manual"


def allow_flag(finding: ReportedFinding) -> str:
    return f"--allow {','.join(sorted(finding.reasons))}"


def file_name(name: str, identity: str | None = None) -> str:
    """Readable, legal on any file system, and different for each name even where case is ignored.

    Work directories and reports are stored under these names, so they must never change.
    """
    readable = re.sub(r"[^A-Za-z0-9_.]+", "-", name.removesuffix(".git"))[-80:].strip("-.") or "repository"
    return f"{readable}-{_digest(identity or name)[:12]}"


def _digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()
