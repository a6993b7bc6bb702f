"""The one answer to "where may this root be planned or applied?"."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from tfrewrite.ci.checkout import Checkout, checkout_at
from tfrewrite.ci.job import Job
from tfrewrite.ci.scripts import TOOL, Script, with_unknowns
from tfrewrite.ci.searched_files import pipeline_jobs, script_jobs
from tfrewrite.ci.stack_resources import stack_jobs
from tfrewrite.terraform import wrappers
from tfrewrite.terraform.files import InputError, ancestors
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.runner_files import PIPELINE
from tfrewrite.terraform.workspace import Workspace

Key = TypeVar("Key")

_SUGGESTS_TERRAFORM = re.compile(
    rf"{TOOL}|\b(tf|plan|apply|deploy|destroy|refresh|make|include|import|runner_image)\b|\.sh\b|[.$]/\.github/", re.I
)
_DEPLOYING_SCRIPT = re.compile(rf"(?!.*(?:install|docs|lint|fmt|validate)).*(?:{TOOL}|\btf\b|plan|apply|deploy).*\.sh")
_HCP_TERRAFORM = re.compile(r"tfc-workflows-|hashicorp/tfci\b|TF_CLOUD_ORGANIZATION|\bcloud\s*\{|backend \W*remote\b")


class Run(NamedTuple):
    """A job that may run Terraform, with its own text first among the scripts that it names."""

    job: Job
    scripts: list[Script]

    def containers(self) -> dict[str, list[str]]:
        """Each image that Terraform may run in, with what always runs there first. The runner itself is ""."""
        job, (own, *named) = self.job, self.scripts
        setup = own.setup if job.setup is None else job.setup
        # A shell script or an action runs from its start; which target of a Makefile runs is not read.
        runs_whole = [it for it in named if it.name.endswith((".sh", "action.yml", "action.yaml"))]
        setups = [setup, *(it.setup for it in runs_whole if _short_name(it) in setup)]
        started: dict[str, list[str]] = {image: [] for script in self.scripts for image in script.images}
        return started | {with_unknowns(job.image): setups}


class _Place(NamedTuple):
    folder: str
    with_those_below: bool


_RUNS = WeakKeyDictionary[Checkout, dict[_Place, list[Run]]]()


def ask_runs(root: Module, question: Callable[[Run], Iterable[tuple[Key, str]]]) -> dict[Key, str]:
    """Asks each run that may plan or apply a root, and gives the first value for each key."""
    workspace, answers = root.workspace.on_disk, dict[Key, str]()
    directories = list(dict.fromkeys([root.directory, wrappers.run_directory(root)]))
    for directory in directories:
        checkout = checkout_at(workspace.tree, workspace.tree.top_of(directory))
        if checkout not in _RUNS:
            _RUNS[checkout] = _runs_by_place(checkout, workspace)
        for place in [_Place(directory, False), *(_Place(folder, True) for folder in ancestors(directory))]:
            if runs := _RUNS[checkout].get(place):
                answers = _ask(workspace, place, runs, question) | answers
    return answers


def _ask(
    workspace: Workspace, place: _Place, runs: list[Run], question: Callable[[Run], Iterable[tuple[Key, str]]]
) -> dict[Key, str]:
    return workspace.remember((question, place), lambda: dict(reversed([it for run in runs for it in question(run)])))


def _runs_by_place(checkout: Checkout, workspace: Workspace) -> dict[_Place, list[Run]]:
    found = defaultdict[_Place, list[Run]](list)
    # A file with several images gives a job for each, all with one text.
    script_of = lru_cache(maxsize=1)(Script)
    pipelines = (job for path in checkout.pipelines for job in _jobs_in(checkout, path))
    for job in (*pipelines, *script_jobs(checkout), *stack_jobs(checkout, workspace)):
        own = script_of(job.name, job.text)
        if (scripts := checkout.with_named_files(own)) is None:
            job, scripts = job._replace(runs_terraform=True), [own]
        if _HCP_TERRAFORM.search(own.text):
            job = job._replace(service="HCP Terraform", runs_terraform=True)
        if job.runs_terraform or _may_plan(checkout, job, scripts):
            for place in _places_of(checkout, job, scripts):
                found[place].append(Run(job, scripts))
    # direnv and mise set their variables for whatever is started in their folder or below it.
    for path in checkout.environment_files:
        own = Script(checkout.name_of(path), checkout.text_to_search(path))
        job = Job(own.name, os.path.dirname(path))
        found[_Place(job.start, True)].append(Run(job, checkout.with_named_files(own) or [own]))
    return found


def _jobs_in(checkout: Checkout, path: str) -> list[Job]:
    name, content = checkout.name_of(path), None
    match = PIPELINE.search("/" + name)
    assert match and match.lastgroup
    # These may lie anywhere, and start at the top. The others lie at a fixed place in their project.
    is_anywhere = match.lastgroup in ("other", "action")
    start = checkout.top if is_anywhere else path[: -len(match[0])]
    try:
        content = checkout.text(path)
        return list(_read(checkout, path, match.lastgroup, start, content))
    except InputError as error:
        name, problem = checkout.name_of(error.path), f"{error.message},"
    except RecursionError:
        problem = "is too deep or too large to follow,"
    return [Job.unreadable(name, start, problem)] if content is None or _SUGGESTS_TERRAFORM.search(content) else []


def _read(checkout: Checkout, path: str, system: str, start: str, content: str) -> Iterator[Job]:
    if system == "other":
        return pipeline_jobs(checkout.name_of(path), start, content)
    if system == "env0":
        return iter([Job(checkout.name_of(path), start, service="env0", runs_terraform=True)])
    # The YAML parser is slow to import, and most runs do not need it.
    from tfrewrite.ci import bitbucket, circleci, documents, github, gitlab, spacelift

    readers = {
        "github": github.workflow_jobs,
        "action": github.workflow_jobs,
        "gitlab": gitlab.gitlab_jobs,
        "circleci": circleci.circleci_jobs,
        "bitbucket": bitbucket.bitbucket_jobs,
        "spacelift": spacelift.spacelift_jobs,
    }
    return readers[system](documents.Pipeline(checkout, path, start))


def _may_plan(checkout: Checkout, job: Job, scripts: list[Script]) -> bool:
    has_a_tool = re.search(TOOL, job.image) or any(script.names_a_tool for script in scripts)
    if any(script.plans or (has_a_tool and script.names_a_plan) for script in scripts):
        return True
    names = (os.path.basename(word) for word in scripts[0].words if word.endswith(".sh"))
    return any(_DEPLOYING_SCRIPT.fullmatch(name) and not checkout.has(name) for name in names)


def _places_of(checkout: Checkout, job: Job, scripts: list[Script]) -> set[_Place]:
    """A job counts for every folder, unless each one that it changes to is written out and holds Terraform."""

    def path(name: str) -> str:
        return os.path.normpath(os.path.join(job.start, name))

    named = {name and path(name) for script in scripts for name in script.folders}
    if not {job.start, *named} <= checkout.terraform_folders:
        return {_Place(checkout.top, True)}
    if not named or any(script.chooses_folders for script in scripts):
        return {_Place(job.start, True)}
    named |= {path(word) for word in scripts[0].words if word.strip("./")} & checkout.terraform_folders
    return {_Place(job.start, False), *(_Place(folder, True) for folder in named)}


def _short_name(script: Script) -> str:
    return os.path.basename(script.name.rpartition("/action.y")[0] or script.name)
