"""Reports on disk: `--out` writes them, and `--merge` joins them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tfrewrite.batch.files import write_whole
from tfrewrite.batch.report import html_format, json_format, markdown
from tfrewrite.batch.report.results import BatchReport, RepositoryResult, Shard
from tfrewrite.engine.options import UsageError

_JSON = "report.json"


def prepare(folder: str) -> None:
    """Raises UsageError now, and not when the work is done."""
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise UsageError(f"--out {folder}: cannot be made: {error.strerror}") from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise UsageError(f"--out {folder}: cannot be written")


def write(report: BatchReport, folder: str) -> None:
    """Patches that the folder's previous report named, and this one does not, are removed."""
    root = Path(folder)
    patches = _patches(report)
    with suppress(UsageError):
        for stale in _patches(read(folder)).keys() - patches.keys():
            (root / stale).unlink(missing_ok=True)
    for name, patch in patches.items():
        write_whole(root / name, patch)
    for name, format_ in ((_JSON, json_format), ("report.md", markdown), ("report.html", html_format)):
        write_whole(root / name, format_.render(report))


def merge(paths: Sequence[str]) -> BatchReport:
    """Raises UsageError."""
    results: dict[str, tuple[RepositoryResult, str]] = {}
    shards, dates = list[Shard](), list[str]()
    for path in paths:
        report = read(path)
        dates += filter(None, [report.date])
        shards += report.shards
        if len({shard.total for shard in shards}) > 1:
            raise UsageError(f"{path}: is shard {shards[-1]}, and another report is {shards[0]}; they are of two runs")
        for result in report.repositories:
            first, origin = results.setdefault(result.name, (result, path))
            if _outcome_of(first) != _outcome_of(result):
                raise UsageError(f"{origin} and {path} have different results for {result.name}; they are of two runs")
            if first.run is None or (result.masked_patch and not first.masked_patch):
                results[result.name] = result, path
    return BatchReport.of((result for result, _ in results.values()), shards, max(dates, default=None))


def missing_shards(report: BatchReport) -> list[Shard]:
    total = report.shards[0].total if report.shards else 0
    return sorted({Shard(number, total) for number in range(1, total + 1)} - set(report.shards))


def _outcome_of(result: RepositoryResult) -> object:
    """The parts of a result that every release records, without the messages, whose wording may differ."""
    findings = [(it.rule, it.path, it.line, it.reasons, it.applied) for it in result.findings]
    return result.status, findings, result.patch, result.actions, result.branch, result.pull_request


def _patches(report: BatchReport) -> dict[str, str]:
    return {name: result.patch for result in report.repositories if (name := result.patch_file)}


def read(file_or_folder: str) -> BatchReport:
    """A report.json, or a folder that has one. Raises UsageError."""
    path = Path(file_or_folder, _JSON) if os.path.isdir(file_or_folder) else Path(file_or_folder)
    try:
        return json_format.parse(path.read_bytes())
    except OSError as error:
        raise UsageError(f"{path}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path}: is not a report of `tfrewrite batch`: {error}") from None
