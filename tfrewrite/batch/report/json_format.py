"""`batch --format json` and report.json, written and read back. Keys may be added, and are never removed or renamed."""

import json
from datetime import date
from typing import Any, get_args

from tfrewrite.batch.report import rollout
from tfrewrite.batch.report.results import (
    Action,
    BatchReport,
    PullRequest,
    RepositoryResult,
    RunRecord,
    Shard,
    Total,
)
from tfrewrite.engine.results import Blocker, Error, Note, ReportedFinding
from tfrewrite.report.json_format import error_object, finding_object

SCHEMA = 1


def render(report: BatchReport) -> str:
    runs, progress = report.runs, rollout.progress(report)
    document = {
        "schema": SCHEMA,
        "date": report.date,
        **({"shards": list(map(str, report.shards))} if report.shards else {}),
        "runs": [run._asdict() for run in runs],
        "totals": {
            "statuses": report.by_status(),
            "rules": {total.name: _counts(total) for total in report.by_rule()},
            "reasons": {total.name: _counts(total) for total in report.by_reason()},
            "allow": {
                total.name.removeprefix("--allow "): {"repositories": total.repositories, "findings": total.findings}
                for total in report.by_allow()
            },
        },
        "upgrades": rollout.readiness(report),
        "blockers": [blocker._asdict() for blocker in rollout.ranked_blockers(report)],
        "progress": progress and progress._asdict(),
        "repositories": [_repository_object(result, runs) for result in report.repositories],
    }
    return json.dumps(document, indent=2) + "\n"


def _counts(total: Total) -> dict[str, int]:
    """Since the first release, `manual` has included what `--allow` would fix."""
    return total.counts | {"manual": total.states["manual"] + total.states["allowable"]}


def _repository_object(result: RepositoryResult, runs: list[RunRecord]) -> dict[str, Any]:
    return {
        "name": result.name,
        "status": result.status,
        "commit": result.commit,
        "uncommitted_changes": result.uncommitted_changes,
        "run": runs.index(result.run) if result.run else None,
        "findings": [
            finding_object(it) | {"assumes": it.assumes, "rule_summary": it.rule_summary} for it in result.findings
        ],
        "suggested_rules": result.suggested_rules,
        "errors": list(map(error_object, result.errors)),
        "notes": [note._asdict() for note in result.notes],
        "actions": result.actions,
        "branch": result.branch,
        "conflicts": result.conflicts,
        "pull_request": result.pull_request and result.pull_request._asdict(),
        "patch": result.patch,
        "patch_file": result.patch_file,
        "masked_patch": result.masked_patch,
    }


def parse(data: bytes) -> BatchReport:
    """Raises ValueError."""
    try:
        document = json.loads(data)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if (schema := _get(document, "schema", int)) != SCHEMA:
        raise ValueError(f"its schema is {schema}, and this version of tfrewrite reads {SCHEMA}; upgrade it")
    shards = _strings(document, "shards") if "shards" in document else ()
    runs = [
        RunRecord(_get(it, "version", str), _get(it, "options", dict)) for it in _added(document, "runs", list) or ()
    ]
    results = [_repository(entry, runs) for entry in _get(document, "repositories", list)]
    day = _added(document, "date", str)
    return BatchReport.of(results, map(Shard.parse, shards), day and date.fromisoformat(day).isoformat())


def _repository(entry: Any, runs: list[RunRecord]) -> RepositoryResult:
    pull, actions = _get(entry, "pull_request", dict, None), _strings(entry, "actions")
    if unknown := set(actions) - set(get_args(Action)):
        raise ValueError(f"{min(unknown)!r} is not an action")
    if (run := _added(entry, "run", int)) is not None and run not in range(len(runs)):
        raise ValueError(f'"runs" has no entry {run}')
    return RepositoryResult(
        _get(entry, "name", str),
        tuple(map(_finding, _get(entry, "findings", list))),
        tuple(map(_error, _get(entry, "errors", list))),
        tuple(Note(_get(note, "path", str), _get(note, "message", str)) for note in _get(entry, "notes", list)),
        _get(entry, "patch", str),
        actions,
        _get(entry, "branch", str, None),
        None if pull is None else PullRequest(_get(pull, "url", str), _get(pull, "state", str)),
        conflicts=bool(_added(entry, "conflicts", bool)),
        commit=_added(entry, "commit", str),
        uncommitted_changes=bool(_added(entry, "uncommitted_changes", bool)),
        run=None if run is None else runs[run],
        masked_patch=_added(entry, "masked_patch", str) or "",
        suggested_rules=_strings(entry, "suggested_rules") if "suggested_rules" in entry else (),
    )


def _finding(entry: Any) -> ReportedFinding:
    added: dict[str, Any] = {
        key: _added(entry, key, str) or "" for key in ("assumes", "address", "unit", "rule_summary")
    }
    finding = ReportedFinding(
        **{key: _get(entry, key, str) for key in ("rule", "path", "message", "fix", "help")},
        **{key: _get(entry, key, int) for key in ("line", "column", "end_line", "end_column")},
        **{key: _get(entry, key, bool) for key in ("fixable", "applied")},
        reasons=_strings(entry, "reasons"),
        source_line="",
        **added,
    )
    if "blockers" in entry:
        return finding._replace(blockers=tuple(map(_blocker, _get(entry, "blockers", list))))
    # Before 0.3.0, only the reasons were recorded.
    reasons = () if finding.fixable else finding.reasons
    return finding._replace(blockers=tuple(Blocker(it, finding.fix, "", "", "", inherited=False) for it in reasons))


def _blocker(entry: object) -> Blocker:
    return Blocker(**{key: _get(entry, key, bool if key == "inherited" else str) for key in Blocker._fields})


def _error(entry: object) -> Error:
    line, column = (_get(entry, key, int, None) for key in ("line", "column"))
    return Error(_get(entry, "path", str), _get(entry, "message", str), line, column)


def _strings(entry: object, key: str) -> tuple[Any, ...]:
    values = _get(entry, key, list)
    if not all(isinstance(value, str) for value in values):
        raise ValueError(f'"{key}" is not a list of strings')
    return tuple(values)


def _added(entry: Any, key: str, kind: type) -> Any:
    """A key that an earlier release did not write."""
    return _get(entry, key, kind, None) if key in entry else None


def _get(entry: object, key: str, *kinds: type | None) -> Any:
    if not isinstance(entry, dict) or key not in entry:
        raise ValueError(f'"{key}" is missing')
    if (None if entry[key] is None else type(entry[key])) not in kinds:
        raise ValueError(f'"{key}" has a value of the wrong type')
    return entry[key]
