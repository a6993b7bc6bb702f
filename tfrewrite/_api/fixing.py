"""Planning fixes, and applying them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from tfrewrite.engine.options import Options
from tfrewrite.engine.own_rules.loading import with_own_rules
from tfrewrite.engine.results import Mode, Outcome, Report
from tfrewrite.engine.run import Run, preview, settle
from tfrewrite.lint.rule import Rule
from tfrewrite.report.patch import patch_of
from tfrewrite.rules.registry import RULES

_Path = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """As in `--format json`."""

    rule: str
    path: str
    line: int
    column: int
    message: str
    help: str
    fix: Literal["safe", "unsafe", "none"]
    reasons: tuple[str, ...]
    fixable: bool
    """The options of this plan let its fix be made."""
    applied: bool


@dataclass(frozen=True, kw_only=True)
class Problem:
    """An error or a note, about a file or a directory."""

    path: str
    line: int | None
    message: str


@dataclass(frozen=True, kw_only=True)
class _PlanOrResult:
    findings: tuple[Finding, ...]
    errors: tuple[Problem, ...]
    """What could not be read or written. Those modules are left as they were."""
    notes: tuple[Problem, ...]
    files: tuple[str, ...]
    """The files that change."""
    # Its context lines may hold secrets, and a repr ends up in logs.
    patch: str = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Plan(_PlanOrResult):
    """What `apply` would do."""

    _base: str = field(repr=False)
    _outcomes: tuple[Outcome, ...] = field(repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Result(_PlanOrResult):
    """What `apply` did."""


def plan(
    paths: _Path | Iterable[_Path] = ".",
    *,
    rules: _Path | Rule | Iterable[_Path | Rule] = (),
    select: Iterable[str] | None = None,
    extend_select: Iterable[str] | None = None,
    ignore: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    allow: Iterable[str] | None = None,
    unsafe_fixes: bool | None = None,
    kubernetes_version: str | None = None,
    config: _Path | None = None,
    isolated: bool = False,
    state: _Path | Iterable[_Path] = (),
) -> Plan:
    """Find the faults, and work out and verify their fixes, as `tfrewrite diff` does.

    The keywords are the command line's options; None leaves one to tfrewrite.toml. Raises UsageError.
    """
    options = Options(
        select=_names(select),
        extend_select=_names(extend_select),
        ignore=_names(ignore),
        exclude=_names(exclude),
        allow=_names(allow),
        unsafe_fixes=unsafe_fixes,
        kubernetes_version=kubernetes_version,
        config=None if config is None else os.fspath(config),
        isolated=isolated,
        state=_paths(state),
    )
    base = os.path.realpath(".")
    sources = [rules] if isinstance(rules, str | os.PathLike | Rule) else rules
    known = with_own_rules(RULES, [os.path.abspath(it) if isinstance(it, os.PathLike) else it for it in sources])
    outcomes = tuple(Run(_paths(paths), options, Mode.FIX, known, base=base, repairs=False).outcomes())
    return Plan(**_fields_of(preview(outcomes, base)), _base=base, _outcomes=outcomes)


def apply(plan: Plan) -> Result:
    """Write each module whole or not at all. One whose files changed since the plan is an error, and stays as it is."""
    return Result(**_fields_of(Report.join(settle(outcome, plan._base) for outcome in plan._outcomes)))


def _paths(paths: _Path | Iterable[_Path]) -> tuple[str, ...]:
    return tuple(os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))


def _names(names: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if names is None else (names,) if isinstance(names, str) else tuple(names)


def _fields_of(report: Report) -> dict[str, Any]:
    return {
        "findings": tuple(
            Finding(**{name: getattr(finding, name) for name in Finding.__dataclass_fields__})
            for finding in report.findings
        ),
        "errors": tuple(Problem(path=error.path, line=error.line, message=error.message) for error in report.errors),
        "notes": tuple(Problem(path=note.path, line=None, message=note.message) for note in report.notes),
        "files": tuple(change.path for change in report.changes),
        "patch": patch_of(report.changes),
    }
