"""GitLab CI: a pipeline with its includes merged, and each job with what it extends and inherits.

An input may be anything, since whoever starts or includes a pipeline chooses it.
"""

import glob
import os
import re
from collections.abc import Iterator
from functools import reduce

from tfrewrite.ci.documents import GitLabReference, Pipeline, Table, items, named, table, text
from tfrewrite.ci.gitlab_templates import component, template
from tfrewrite.ci.job import Job, may_run_terraform
from tfrewrite.ci.scripts import UNKNOWN, Script

_INHERITED = ("image", "tags", "before_script", "after_script")
_NOT_JOBS = (*_INHERITED, "default", "include", "stages", "variables", "workflow", "services", "cache")
_COMMANDS = ("before_script", "script", "run")
_HOSTED_DEFAULT_IMAGE = "ruby"
_INSTALLS_TERRAFORM = re.compile(r"releases\.hashicorp|get\.opentofu|(?:install|add)\b.*(?:terraform|tofu)|tfenv")


def gitlab_jobs(pipeline: Pipeline) -> Iterator[Job]:
    """With those of its child pipelines."""
    pending, seen = [{"local": os.path.basename(pipeline.path)}], set[str]()
    for includes in pending:
        if (key := pipeline.flatten(includes)) not in seen:
            seen.add(key)
            merged = _MergedPipeline(pipeline, includes)
            yield from merged.jobs()
            pending += merged.children


class _MergedPipeline:
    def __init__(self, pipeline: Pipeline, includes: object) -> None:
        self.children = list[Table]()
        self._pipeline = pipeline
        self._files: dict[str, str] = {}
        """Where each job is last defined."""
        self._seen, self._unread = set[str](), list[tuple[str, str]]()
        self._whole: Table = {}
        for entry in items(includes):
            self._include(entry)

    def jobs(self) -> Iterator[Job]:
        pipeline = self._pipeline
        for name, job in self._whole.items():
            if isinstance(job, dict) and name not in _NOT_JOBS and not name.startswith("."):
                yield self._job(name, table(self._resolved(self._with_defaults(self._extended(job)))))
        variables = " ".join(table(self._whole.get("variables")))
        for address, inputs in self._unread:
            if may_run_terraform(address, f"{inputs} {variables}"):
                yield Job.unreadable(pipeline.name, pipeline.start, f"includes {address}, which cannot be read")

    def _include(self, entry: object) -> None:
        if isinstance(entry, str):
            entry = {"remote" if "://" in entry else "local": entry}
        entry, start = table(entry), self._pipeline.start
        inputs = table(entry.get("inputs") or entry.get("with"))
        pattern = text(entry.get("local")).lstrip("/").replace("**.", "**/*.")
        paths = sorted(glob.glob(pattern, root_dir=start, recursive=True, include_hidden=True))
        known = template(text(entry.get("template")))
        if known := known or component(text(entry.get("component")), {key: text(inputs[key]) for key in inputs}):
            self._add(known)
        elif paths:
            for path in paths:
                self._read(os.path.normpath(os.path.join(start, path)))
        elif "template" not in entry:
            parts = [text(part) for key, value in entry.items() if key != "ref" for part in items(value)]
            # An address may carry a password or a token.
            address = re.sub(r"//[^/]*@|\?.*", "", " ".join(filter(None, parts)))
            self._unread.append((address, self._pipeline.flatten(inputs)))

    def _read(self, path: str) -> None:
        if path not in self._seen:
            self._seen.add(path)
            document = self._pipeline.load(path)
            for entry in items(document.get("include")):
                self._include(entry)
            self._files.update(dict.fromkeys(document, self._pipeline.checkout.name_of(path)))
            self._add(document)

    def _add(self, document: Table) -> None:
        self._whole.update(self._merge({key: self._whole.get(key) for key in document}, document))

    def _merge(self, base: Table, over: Table) -> Table:
        self._pipeline.count(1 + len(over))
        both = [key for key in over if isinstance(base.get(key), dict) and isinstance(over[key], dict)]
        return base | over | {key: self._merge(base[key], over[key]) for key in both}

    def _extended(self, job: Table) -> Table:
        # A job from a file that cannot be read may set any image.
        unread = {"image": UNKNOWN} if self._unread else {}
        parents = [self._extended(table(self._whole.get(text(name), unread))) for name in items(job.get("extends"))]
        return reduce(self._merge, [*parents, job], {})

    def _with_defaults(self, job: Table) -> Table:
        inherits = table(job.get("inherit")).get("default", "true")
        keys = [key for key in _INHERITED if inherits == "true" or key in items(inherits)]
        holders = (self._whole, table(self._whole.get("default")))
        defaults = {key: holder[key] for holder in holders for key in keys if key in holder}
        return defaults | self._merge({"variables": self._whole.get("variables")}, job)

    def _resolved(self, value: object) -> object:
        """With each `!reference` replaced."""
        self._pipeline.count()
        if isinstance(value, GitLabReference) and value:
            found = self._whole.get(value[0])
            found = self._extended(found) if isinstance(found, dict) else found
            for key in value[1:]:
                found = table(self._resolved(found) if isinstance(found, GitLabReference) else found).get(key)
            return UNKNOWN if found is None else self._resolved(found)
        if isinstance(value, dict):
            return {key: self._resolved(each) for key, each in value.items()}
        return list(map(self._resolved, value)) if isinstance(value, list) else value

    def _job(self, name: str, job: Table) -> Job:
        pipeline = self._pipeline
        label = f"the job `{name}` in {self._files.get(name, pipeline.name)}"
        commands = pipeline.flatten(*map(job.get, _COMMANDS))
        others = {key: value for key, value in job.items() if key not in (*_COMMANDS, "image", "extends", "services")}
        settings = f"{commands}\n{pipeline.flatten(others, self._whole.get('workflow'))}"
        if children := table(job.get("trigger")).get("include"):
            self.children += items(children)
            # Its variables reach the child's jobs.
            return Job(label, pipeline.start, pipeline.flatten(job.get("variables")), runs_terraform=True)
        image = self._image(job, commands)
        return Job(label, pipeline.start, settings, image, setup=Script(label, commands).setup)

    def _image(self, job: Table, commands: str) -> str:
        if "image" in job:
            # A rule or a matrix may give a variable another value.
            changed = self._pipeline.flatten(job.get("rules"), job.get("parallel"), self._whole.get("workflow"))
            variables = {"CI_REGISTRY_IMAGE": "registry/project"} | table(job.get("variables"))

            def value(match: re.Match[str]) -> str:
                return (match[1] not in changed and text(variables.get(match[1]))) or UNKNOWN

            return re.sub(r"\$\{?(\w+)\}?", value, named(job["image"], "name"))
        if self._unread:
            return UNKNOWN
        # GitLab's own runners take a job with no tags too. One that finds Terraform installed is not on them.
        tags = self._pipeline.flatten(job.get("tags")).strip()
        is_hosted = re.search("saas-linux|gitlab-org", tags) if tags else _INSTALLS_TERRAFORM.search(commands)
        return _HOSTED_DEFAULT_IMAGE if is_hosted else ""
