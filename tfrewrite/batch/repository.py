"""One repository, from its name to its result. Nothing that goes wrong here reaches the others."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from tfrewrite.batch.delivery import Delivery
from tfrewrite.batch.failure import Failure
from tfrewrite.batch.git import remote
from tfrewrite.batch.git.command import Git
from tfrewrite.batch.git.temporary_checkout import temporary_checkout
from tfrewrite.batch.git.urls import GitUrl, is_url, parse_url
from tfrewrite.batch.git.work_tree import WorkTree
from tfrewrite.batch.git.workdir import up_to_date_clone
from tfrewrite.batch.parent_client import OutOfTime, ParentClient, time_limit
from tfrewrite.batch.pushed_branch import mention_pushed_branch
from tfrewrite.batch.report.results import RepositoryResult
from tfrewrite.batch.settings import BatchSettings, Step
from tfrewrite.batch.sources import Repository
from tfrewrite.batch.task import Task
from tfrewrite.engine.results import Mode, Report
from tfrewrite.engine.run import settle
from tfrewrite.terraform.tree import Tree, ancestors

_OUR_BUG = "this is a bug in tfrewrite; please report it (TFREWRITE_DEBUG=1 shows the traceback)"


class Finished(NamedTuple):
    result: RepositoryResult
    counts_for_limit: bool


def do_repository(source: Repository, settings: BatchSettings, parent: ParentClient) -> Finished:
    task = Task(source.name, settings, parent)
    for name in source.other_work_trees:
        task.note(f"{name} is another work tree of this repository, which gets one commit")
    try:
        with time_limit(settings.timeout):
            if source.address:
                _do_url(task, source.address)
            elif source.path:
                _do_path(task, source.path)
            else:
                raise Failure(source.problem)
    except OutOfTime:
        task.fail(f"timed out after {settings.timeout:g} s while {task.stage} (--timeout)")
        # A push that was cut off may still have arrived.
        return Finished(task.result, task.is_in_wave)
    except Failure as failure:
        task.fail(str(failure))
    except OSError as error:
        task.fail(f"failed while {task.stage}: {error.strerror}")
    except Exception as error:
        if os.environ.get("TFREWRITE_DEBUG"):
            raise
        # Only the type is shown, since a message could quote a secret.
        task.fail(f"{type(error).__name__} while {task.stage}; {_OUR_BUG}")
    # With --push, a commit that was not pushed does not count.
    counted = set(task.result.actions) - ({"committed"} if settings.last_step >= Step.PUSH else set())
    return Finished(task.result, task.is_in_wave and bool(counted))


def _do_url(task: Task, address: GitUrl) -> None:
    settings, task.stage = task.settings, "fetching"
    with up_to_date_clone(settings.workdir, address, settings.branch) as (git, heads, tree):
        task.update(commit=heads.base)
        if tree is None:
            _report_clone_in_use(task, git)
        if settings.last_step >= Step.COMMIT:
            with temporary_checkout(git) as checkout:
                modules = task.analyse(checkout, heads.base)
                if heads.ours or any(module.changes for module in modules):
                    heads = _with_history(task, git, heads)
                Delivery(task, git, heads, checkout).run(modules)
            return
        if tree:
            _do_in_place(task, git.directory, git.directory, tree)
        else:
            with temporary_checkout(git) as checkout:
                task.record(Report.join(task.analyse(checkout, heads.base)))
        if heads.ours:
            mention_pushed_branch(task, git, _with_history(task, git, heads))


def _report_clone_in_use(task: Task, git: Git) -> None:
    in_use = f"someone is working in its clone, {os.path.basename(git.directory)} in the work directory"
    if task.settings.last_step is Step.FIX:
        raise Failure(f"{in_use}, so nothing is written there; add --commit, or pass the clone as a path")
    task.note(f"{in_use}; those files were left alone, and not read")


def _with_history(task: Task, git: Git, heads: remote.Heads) -> remote.Heads:
    task.stage = "fetching"
    return remote.fetch_history(git, heads, task.settings.branch)


def _do_path(task: Task, path: str) -> None:
    root = Tree().repository_of(path)
    if task.settings.last_step >= Step.COMMIT:
        if not os.path.lexists(os.path.join(path, ".git")):
            raise Failure(f"--commit needs {'the top of ' if root else ''}a git repository, and this folder is not one")
        _commit_in_checkout(task, Git(path))
        return
    git = Git(next((it for it in ancestors(path) if os.path.lexists(os.path.join(it, ".git"))), path))
    # A folder can be read without git.
    with suppress(Failure):
        if root:
            _record_state(task, git, path)
    _do_in_place(task, path, root or path)
    if task.result.commit and task.result.findings and remote.last_seen(git, task.settings.branch):
        mention_pushed_branch(task, git, remote.last_fetched(git, task.settings.branch))


def _record_state(task: Task, git: Git, path: str) -> None:
    lines = git("status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-unormal", "--", path).split("\n")
    if match := re.fullmatch(r"# branch\.oid ([0-9a-f]+)", lines[0]):
        task.update(commit=match[1], uncommitted_changes=not lines[-1].startswith("#"))


def _commit_in_checkout(task: Task, git: Git) -> None:
    settings, task.stage = task.settings, "fetching"
    with temporary_checkout(git) as checkout:
        if settings.last_step >= Step.PUSH:
            url = git.maybe("config", "remote.origin.url")
            if url is None:
                raise Failure("--push needs a remote named origin, and the repository has none")
            heads = remote.fetch_both(git, remote.list_heads(git, settings.branch), settings.branch)
            git = git._replace(address=_address_of(url)) if settings.last_step is Step.PULL_REQUEST else git
        else:
            heads = remote.last_fetched(git, settings.branch)
        task.update(commit=heads.base)
        Delivery(task, git, heads, checkout).run(task.analyse(checkout, heads.base))


def _address_of(origin: str) -> GitUrl:
    """git finds the credentials of a checkout's own remote by itself."""
    if not is_url(origin):
        return GitUrl(origin, origin, "file")
    return parse_url(origin)._replace(username="", password="")


def _do_in_place(task: Task, directory: str, root: str, tree: WorkTree | None = None) -> None:
    outcomes = task.plan(directory, root, Mode.FIX if task.settings.last_step is Step.FIX else Mode.DIFF)
    texts = [step for outcome in outcomes if outcome.transaction for step in outcome.transaction.steps]
    # A clone loses our fixes when it is brought up to date. Putting them back is no new change.
    if not texts or not ((tree and tree.was_fixed) or task.may_change()):
        task.record(Report.join(settle(outcome._replace(transaction=None), directory) for outcome in outcomes))
        return
    task.stage = "writing"
    if tree:
        tree.expect(texts)
    report = Report.join(settle(outcome, directory) for outcome in outcomes)
    task.record(report)
    if report.changes:
        task.did("wrote")
