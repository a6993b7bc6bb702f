"""What a batch is asked to do."""

import os
import shutil
from enum import IntEnum
from typing import NamedTuple

from tfrewrite.batch.forges.github import LONGEST_TITLE
from tfrewrite.batch.forges.hosts import FORGES
from tfrewrite.batch.git.command import Git
from tfrewrite.batch.report.results import RunRecord
from tfrewrite.engine.options import Options, UsageError
from tfrewrite.engine.select.configuration import load
from tfrewrite.lint.rule import Rules
from tfrewrite.version import __version__


class Step(IntEnum):
    """Each includes those before it."""

    DRY_RUN = 0
    FIX = 1
    COMMIT = 2
    PUSH = 3
    PULL_REQUEST = 4


STEP_FLAGS = dict(zip(Step, (None, "fix", "commit", "push", "pr"), strict=True))


class BatchSettings(NamedTuple):
    options: Options
    rules: Rules
    last_step: Step
    workdir: str
    branch: str
    title: str | None
    draft: bool
    refresh: bool
    limit: int | None
    timeout: float
    jobs: int

    @property
    def record(self) -> RunRecord:
        """What decides the results. The number of jobs and the like do not, so shards may differ in those."""
        options = self.options._replace(keep_opt_outs=False)._asdict()
        options["rules"] = sorted({rule.origin for rule in self.rules.values() if rule.origin}) or None
        options |= {"step": STEP_FLAGS[self.last_step], "branch": self.branch, "limit": self.limit}
        options |= {"title": self.title, "draft": self.draft, "refresh": self.refresh}
        # Only `unsafe_fixes` has a flag that makes it false.
        options = {name: it for name, it in options.items() if it is not False or name == "unsafe_fixes"}
        given = {name: list(it) if isinstance(it, tuple) else it for name, it in options.items() if it is not None}
        return RunRecord(__version__, given)

    def validate(self, has_urls: bool) -> None:
        """Raises UsageError for what would fail in every repository."""
        if not hasattr(os, "fork"):
            raise UsageError("batch runs on Linux and macOS; on Windows, use WSL")
        self.options.validate(self.rules)
        if self.options.config:
            load(self.options.config, self.rules)
        if (has_urls or self.last_step >= Step.COMMIT) and not shutil.which("git"):
            raise UsageError("git is not installed, or not on PATH")
        if self.last_step is Step.PULL_REQUEST and not any(shutil.which(forge.program) for forge in FORGES):
            raise UsageError("--pr needs gh for GitHub or glab for GitLab, and neither is on PATH")
        if shutil.which("git") and not _is_branch_name(self.branch):
            raise UsageError(f"{self.branch!r} is not a valid branch name")
        if self.title is not None:
            self._validate_title(self.title)

    def _validate_title(self, title: str) -> None:
        if not title.strip() or not title.isprintable():
            raise UsageError("--title must be one line of text")
        if self.last_step is Step.PULL_REQUEST and len(title) > LONGEST_TITLE:
            raise UsageError(f"--title has {len(title)} characters, and no host takes more than {LONGEST_TITLE}")


def _is_branch_name(name: str) -> bool:
    if name in ("HEAD", "@") or name.startswith(("-", "refs/")):
        return False
    return Git(os.sep).succeeds("check-ref-format", f"refs/heads/{name}")
