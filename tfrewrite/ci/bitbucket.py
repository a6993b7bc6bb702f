"""Bitbucket Pipelines: each step, wherever it stands in a pipeline, a stage or a parallel group."""

from collections.abc import Iterator

from tfrewrite.ci.documents import Pipeline, Table, items, named, table, text
from tfrewrite.ci.job import Job, may_run_terraform

_DEFAULT_IMAGE = "atlassian/default-image"
_WITHOUT_CONTAINERS = ("linux.shell", "windows", "macos")


def bitbucket_jobs(pipeline: Pipeline) -> Iterator[Job]:
    config = pipeline.load()
    for holder in _tables_in(pipeline, config.get("pipelines")):
        for key, verb in (("import", "imports"), ("pipe", "runs the pipe")):
            if (address := text(holder.get(key))) and may_run_terraform(address):
                yield Job.unreadable(pipeline.name, pipeline.start, f"{verb} {address}, which cannot be read")
        if step := table(holder.get("step") or holder.get("final")):
            image = named(step.get("image") or config.get("image"), "name") or _DEFAULT_IMAGE
            on_the_runner = any(label in _WITHOUT_CONTAINERS for label in items(step.get("runs-on")))
            label = f"the step `{step['name']}`" if text(step.get("name")) else "a step"
            script = pipeline.flatten(step.get("script"), step.get("after-script"))
            yield Job(f"{label} in {pipeline.name}", pipeline.start, script, "" if on_the_runner else image)


def _tables_in(pipeline: Pipeline, value: object) -> Iterator[Table]:
    pipeline.count()
    if isinstance(value, dict):
        yield value
    for child in value if isinstance(value, list) else table(value).values():
        yield from _tables_in(pipeline, child)
