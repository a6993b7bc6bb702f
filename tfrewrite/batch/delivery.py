"""Commit, push and pull request. Each step looks at what is there, so a second run only does what is missing."""

from typing import NamedTuple

from tfrewrite.batch.fixes_on_branch import is_made, with_applied
from tfrewrite.batch.forges.forge import Proposal
from tfrewrite.batch.forges.hosts import Forges, PullRequestStatus
from tfrewrite.batch.git import remote
from tfrewrite.batch.git.branch import Branch
from tfrewrite.batch.git.command import Git
from tfrewrite.batch.git.commits import try_merge
from tfrewrite.batch.git.reverts import Revert, find_revert
from tfrewrite.batch.git.temporary_checkout import TemporaryCheckout
from tfrewrite.batch.pushed_branch import check_branch, mention_pushed_branch
from tfrewrite.batch.report.proposal import commit_message, pull_request_body, title_for
from tfrewrite.batch.reverted import describe, hold_back_reverted
from tfrewrite.batch.settings import Step
from tfrewrite.batch.task import Task
from tfrewrite.engine.results import FileChange, Report


class _BranchUpdate(NamedTuple):
    additions: Report
    tree: str
    """What the branch holds with the additions."""
    missing: list[FileChange]
    """The default branch's fixes that it then still lacks."""


class Delivery:
    def __init__(self, task: Task, git: Git, heads: remote.Heads, checkout: TemporaryCheckout) -> None:
        self._task, self._git, self._heads, self._checkout = task, git, heads, checkout
        self._settings, self._name = task.settings, task.settings.branch
        self._reverts: dict[str, Revert] = {}
        self._report = Report()
        """The findings and fixes of the default branch."""

    def run(self, modules: list[Report]) -> None:
        """`modules` has a report for each module of the default branch."""
        task, name, heads = self._task, self._name, self._heads
        self._find_reverts(modules)
        self._report = self._without_reverted(modules)
        task.record(self._report)
        if not self._report.changes:
            if not self._reverts:
                mention_pushed_branch(task, self._git, heads)
            return
        status = self._look_up()
        pull = status.pull_request if status else None
        if status and pull and pull.state == "closed":
            task.update(pull_request=pull)
            task.note(f"its {status.forge.noun} was closed, so nothing is proposed; another --branch asks again")
            return
        branch = Branch(self._git, name, heads)
        if self._settings.refresh:
            self._restart_if_stale(branch)
        if status and pull and pull.state == "merged" and status.head == branch.start != heads.base:
            task.update(pull_request=pull)
            task.note(f"{name} is merged, yet there are findings; delete that branch, or pass --refresh")
            return
        task.update(pull_request=pull if pull and pull.state == "open" else None)
        must_open = status is not None and task.result.pull_request is None
        commit = self._update_branch(branch, must_open)
        check_branch(task, self._git, heads, commit or branch.replaces or branch.start, self._report.changes)
        if commit and status and must_open:
            self._open(status)

    def _find_reverts(self, modules: list[Report]) -> None:
        self._task.stage = "reading its history"
        for change in Report.join(modules).changes:
            if revert := find_revert(self._git, self._heads.base, change):
                self._reverts[change.path] = revert
                self._task.note(f"a fix {describe(revert)}", change.path)

    def _without_reverted(self, modules: list[Report]) -> Report:
        return hold_back_reverted(modules, self._reverts, self._settings.options.allow or ())

    def _title(self, report: Report) -> str:
        return self._settings.title or title_for(report.findings, self._settings.rules)

    def _look_up(self) -> PullRequestStatus | None:
        settings = self._settings
        if settings.last_step < Step.PULL_REQUEST:
            return None
        return self._task.parent.forges(
            Forges.look_up, self._git.address, self._name, self._title(self._report), settings.draft
        )

    def _restart_if_stale(self, branch: Branch) -> None:
        """A branch that would merge to what we would make now is left alone, since a push resets its reviews."""
        git, base = self._git, self._heads.base
        if branch.start == base:
            return
        if try_merge(git, base, branch.start).tree == self._checkout.tree_with(base, self._report.changes):
            return
        if not branch.restart():
            self._task.note(f"{self._name} is not refreshed, as not every commit on it is tfrewrite's own, unchanged")

    def _update_branch(self, branch: Branch, must_open: bool) -> str | None:
        """The branch's commit, if it now has fixes to propose."""
        task, (additions, tree, missing) = self._task, self._plan(branch)
        if missing:
            self._note_missing(branch, missing)
        if len(missing) == len(self._report.changes):
            return None
        commit = branch.commit_with(tree) if additions.changes else branch.start
        must_push = self._settings.last_step >= Step.PUSH and (commit is None or commit != self._heads.ours)
        if commit is None:
            branch.require_movable()
        if (commit is None or must_push or must_open) and not task.may_change():
            return None
        commit = commit or self._commit(branch, tree, additions)
        if must_push:
            self._push(branch, commit)
        task.update(branch=self._name, findings=with_applied(self._report.findings, missing))
        return commit

    def _note_missing(self, branch: Branch, missing: list[FileChange]) -> None:
        why, advice = f"is older than {self._heads.base_name}", "pass --refresh"
        if branch.is_taken_over:
            why, advice = "has someone else's commits", "pass another --branch"
        self._task.note(
            f"{self._name} {why}, and lacks the fixes for {', '.join(change.path for change in missing)}; "
            f"run again once it is merged and deleted, or {advice}"
        )

    def _push(self, branch: Branch, commit: str) -> None:
        self._task.stage = "pushing"
        remote.push(self._git, commit, self._name, branch.replaces)
        self._task.did("pushed")
        if branch.replaces:
            self._task.note(f"{self._name} was made again from {self._heads.base_name}, in place of {branch.replaces}")

    def _plan(self, branch: Branch) -> _BranchUpdate:
        checkout, changes, is_taken_over = self._checkout, self._report.changes, branch.is_taken_over
        if branch.start == self._heads.base:
            return _BranchUpdate(self._report, checkout.tree_with(branch.start, changes), [])

        def missing_from(tree: str) -> list[FileChange]:
            return [each for each in changes if not is_made(each, checkout.text_at(tree, each.path), is_taken_over)]

        missing = missing_from(branch.start)
        if is_taken_over or not missing:
            return _BranchUpdate(Report(), branch.start, missing)
        # The branch has an older tfrewrite.toml and older evidence, so the default branch decides what is wanted.
        wanted = _fixes_in(self._report)
        modules = [each for each in self._task.analyse(checkout, branch.start) if _fixes_in(each) <= wanted]
        additions = self._without_reverted(modules)
        tree = checkout.tree_with(branch.start, additions.changes)
        return _BranchUpdate(additions, tree, missing_from(tree))

    def _commit(self, branch: Branch, tree: str, additions: Report) -> str:
        self._task.stage = "committing"
        commit = self._checkout.commit(tree, branch.start, commit_message(self._title(additions), additions.findings))
        branch.move_to(commit)
        self._task.did("committed")
        self._task.update(branch=self._name)
        return commit

    def _open(self, status: PullRequestStatus) -> None:
        task, settings = self._task, self._settings
        body = pull_request_body(task.result.findings, self._report.errors, status.forge.noun)
        proposal = Proposal(self._title(self._report), body, self._name, self._heads.base_name, settings.draft)
        task.update(pull_request=task.parent.forges(Forges.open, status, proposal))
        task.did("opened")


def _fixes_in(report: Report) -> set[tuple[str, str, str]]:
    return {(finding.rule, finding.path, finding.address) for finding in report.findings if finding.fixable}
