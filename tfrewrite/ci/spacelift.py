"""Spacelift's runtime configuration."""

from collections.abc import Iterator

from tfrewrite.ci.documents import Pipeline, table, text
from tfrewrite.ci.job import Job


def spacelift_jobs(pipeline: Pipeline) -> Iterator[Job]:
    config = pipeline.load()
    stacks = {f"the stack `{slug}`": table(stack) for slug, stack in table(config.get("stacks")).items()}
    # The defaults apply to the stacks that the file does not list, too.
    stacks["`stack_defaults`"] = {}
    for label, own in stacks.items():
        stack = table(config.get("stack_defaults")) | own
        # Plan and apply may each get a new container, so an install counts only in a hook of both.
        before_plan = pipeline.flatten(stack.get("before_init"), stack.get("before_plan")).splitlines()
        setup = set(before_plan).intersection(pipeline.flatten(stack.get("before_apply")).splitlines())
        yield Job(
            f"{label} in {pipeline.name}",
            pipeline.start,
            pipeline.flatten(stack | {"runner_image": ""}),
            text(stack.get("runner_image")),
            setup="\n".join(setup),
            runs_terraform=True,
        )
