"""GitHub Actions. A reusable workflow or a local action is read by itself, with inputs that may be anything."""

import os
import re
from collections.abc import Iterator

from tfrewrite.ci.documents import Pipeline, Table, items, named, table, text
from tfrewrite.ci.job import Job, may_run_terraform
from tfrewrite.ci.scripts import Script

_PINNED = re.compile(r"@[0-9a-f]{40}(['\"]?) +# *(v\d[\w.]*)")
_LEAVES_THE_RUNNER = re.compile(
    r"container|docker|image|dflook/|terragrunt-action|-github|/workflows/|uses: *['\"]?[.$]/"
)
_LOCAL = ("./", "$/")

_IN_ITS_OWN_CONTAINER = re.compile(
    # dflook/terraform-github-actions, image/entrypoints/. The name is the command.
    r"(?P<plans>dflook/(terraform-github-actions/)?(terraform|tofu)-(plan|apply|check|destroy|refresh|test)[\w-]*@.*)"
    # From v3 it runs on the runner.
    r"|gruntwork-io/terragrunt-action@(v[12]\b.*|[0-9a-f]{7,40})"
    r"|hashicorp/terraform-github-actions@.*",
    re.IGNORECASE,
)
_RUNS_FIRST = re.compile(r"TERRAFORM_PRE_RUN|INPUT_PRE_EXEC_\d+")
"""The variables that hold a script for such a container."""


def workflow_jobs(pipeline: Pipeline) -> Iterator[Job]:
    content = pipeline.checkout.text(pipeline.path)
    if not _LEAVES_THE_RUNNER.search(content):
        # Only its variables and the files that it names can matter, and most workflows are spared the parser.
        yield Job(pipeline.name, pipeline.start, content)
        return
    # An action that is pinned to a commit is taken for the version in its comment.
    workflow = pipeline.load(content=_PINNED.sub(r"@\2\1", content))
    for name, job in table(workflow.get("jobs")).items():
        label, uses = f"the job `{name}` in {pipeline.name}", text(table(job).get("uses"))
        if not uses:
            yield from _jobs_of(pipeline, label, workflow, table(job))
        elif not uses.startswith(_LOCAL) and may_run_terraform(uses, pipeline.flatten(job.get("with"))):
            yield Job.unreadable(label, pipeline.start, f"calls {uses}, which cannot be read")
    if runs := table(workflow.get("runs")):
        yield from _jobs_of(pipeline, pipeline.name, workflow, runs)


def _jobs_of(pipeline: Pipeline, label: str, workflow: Table, job: Table) -> Iterator[Job]:
    """The job itself, and one for each step that brings a container."""
    image, own_steps = named(job.get("container"), "image"), []
    for step in map(table, items(job.get("steps"))):
        pipeline.count()
        uses = text(step.get("uses"))
        if action := _IN_ITS_OWN_CONTAINER.fullmatch(uses):
            env = table(workflow.get("env")) | table(job.get("env")) | table(step.get("env"))
            setup = Script(label, pipeline.flatten(*(env[name] for name in env if _RUNS_FIRST.fullmatch(name)))).setup
            settings = pipeline.flatten(env, step)
            plans = bool(action["plans"] or re.search(r"command: .*(\$|import|test)", settings))
            yield Job(label, pipeline.start, settings, action=uses, setup=setup, runs_terraform=plans)
            continue
        own_steps.append(step)
        if uses.startswith(_LOCAL) and not pipeline.checkout.has(os.path.basename(uses.rstrip("/"))):
            if may_run_terraform(uses, pipeline.flatten(step.get("with"))):
                yield Job.unreadable(label, pipeline.start, f"uses {uses}, which is not there")
        elif inner := text(table(step.get("with")).get("image")) or uses.partition("docker://")[2]:
            yield Job(label, pipeline.start, pipeline.flatten(step), inner)
    shared = [workflow.get("env"), workflow.get("defaults"), workflow.get("inputs")]
    settings = pipeline.flatten(*shared, job | {"steps": own_steps, "container": _without_image(job), "services": ""})
    # An action's inputs may be run in a container of its own.
    always = pipeline.flatten([step | {"with": ""} for step in own_steps], conditional=False)
    yield Job(label, pipeline.start, settings, image, setup=Script(label, always).setup)


def _without_image(job: Table) -> Table:
    return table(job.get("container")) | {"image": ""}
