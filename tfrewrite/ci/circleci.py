"""CircleCI: the jobs that its workflows run, with their executors, commands and orbs. A parameter may be anything."""

from collections.abc import Iterator

from tfrewrite.ci.documents import Pipeline, Table, items, named, table, text
from tfrewrite.ci.job import Job, may_run_terraform
from tfrewrite.ci.scripts import UNKNOWN, Script

# CircleCI-Public/terraform-orb, src/executors/default.yml and src/jobs/
_TERRAFORM_ORB = "circleci/terraform/"
_TERRAFORM_EXECUTOR: Table = {"docker": [{"image": "hashicorp/terraform"}]}


def circleci_jobs(pipeline: Pipeline) -> Iterator[Job]:
    config = _Config(pipeline, pipeline.load())
    workflows = table(config.whole.get("workflows")).values()
    entries = [entry for workflow in workflows for entry in items(table(workflow).get("jobs"))]
    for name, given in _calls(entries or list(table(config.whole.get("jobs")))):
        yield config.job(name, table(given))


class _Config:
    def __init__(self, pipeline: Pipeline, whole: Table) -> None:
        self._pipeline, self.whole = pipeline, whole

    def job(self, name: str, given: Table) -> Job:
        pipeline, job = self._pipeline, self._declared("jobs", name)
        label, orb = f"the job `{name}` in {pipeline.name}", self._orb_of(name)
        if orb.startswith(_TERRAFORM_ORB):
            job = _TERRAFORM_EXECUTOR | {"steps": [name]}
        elif orb and may_run_terraform(orb, pipeline.flatten(given)):
            return Job.unreadable(label, pipeline.start, f"comes from the orb {orb}, which cannot be read")
        job = self._executor(named(job.get("executor"), "name")) | job
        steps = self._expanded([*items(given.get("pre-steps")), *items(job.get("steps"))])
        passed = self._expanded([each for value in given.values() for each in items(value)])
        settings = pipeline.flatten(steps, job | {"steps": "", "docker": ""}, given, passed)
        container = table(next(iter(items(job.get("docker"))), None))
        settings += pipeline.flatten("", container.get("environment"))
        setup = Script(label, pipeline.flatten(steps, conditional=False)).setup
        return Job(label, pipeline.start, settings, named(container, "image"), setup=setup)

    def _declared(self, section: str, name: str) -> Table:
        """In the file itself, or in an orb that is written there."""
        alias, _, element = name.rpartition("/")
        holder = table(table(self.whole.get("orbs")).get(alias)) if alias else self.whole
        return table(table(holder.get(section)).get(element))

    def _orb_of(self, name: str) -> str:
        """As `namespace/orb/element`. Empty for what is declared in this file."""
        alias, _, element = name.partition("/")
        orb = text(table(self.whole.get("orbs")).get(alias)).partition("@")[0]
        return f"{orb}/{element}" if orb and element else ""

    def _executor(self, name: str) -> Table:
        if self._orb_of(name).startswith(_TERRAFORM_ORB):
            return _TERRAFORM_EXECUTOR
        return self._declared("executors", name) or ({"docker": [{"image": UNKNOWN}]} if name else {})

    def _expanded(self, steps: list[object]) -> list[object]:
        """Each command is followed by its own steps, and an orb's has the orb's full name."""
        found = list[object]()
        for name, given in _calls(steps):
            self._pipeline.count()
            if name in ("when", "unless"):
                found.append({"condition": "", "steps": self._expanded(items(table(given).get("steps")))})
                continue
            found.append({self._orb_of(name) or name: given or ""})
            if command := self._declared("commands", name):
                found += [command.get("parameters"), *self._expanded(items(command.get("steps")))]
        return found


def _calls(entries: list[object]) -> Iterator[tuple[str, object]]:
    """Each entry is a name, or a table of one name and its settings."""
    for entry in entries:
        yield from table(entry).items() or [(text(entry), None)]
