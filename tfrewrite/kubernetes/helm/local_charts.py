"""The charts that are folders of the repository."""

import os
from contextlib import suppress
from glob import escape, glob
from typing import Any, NamedTuple

from tfrewrite.terraform.files import ancestors, is_within, text_to_search
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.every_use import evaluate, possible_texts
from tfrewrite.terraform.values.paths import is_in_repository, paths_of


class Dependency(NamedTuple):
    name: str
    alias: str
    version: str
    repository: str


class LocalChart(NamedTuple):
    folder: str
    version: str
    dependencies: list[Dependency]

    @property
    def subcharts(self) -> set[str]:
        """The keys under which they take their values. An archive's name ends in its version."""
        files = (os.path.basename(path) for path in self._in_charts("*"))
        bundled = {name.rpartition("-")[0] if name.endswith(".tgz") else name for name in files}
        return bundled | {each.alias or each.name for each in self.dependencies}

    @property
    def is_locked(self) -> bool:
        return any(os.path.exists(os.path.join(self.folder, name)) for name in ("Chart.lock", "requirements.lock"))

    def bundles(self, dependency: Dependency, top: str) -> bool:
        """Whether a fresh checkout has it. A copy that git may ignore is the download of an earlier run."""
        folders = (each for each in ancestors(self.folder) if is_within(each, top))
        ignored = "\n".join(text_to_search(os.path.join(each, ".gitignore")) for each in folders)
        has_archive = self._in_charts(f"{escape(dependency.name)}-*.tgz") and "tgz" not in ignored
        return bool(self._in_charts(escape(dependency.name)) or (has_archive and "charts" not in ignored))

    def _in_charts(self, pattern: str) -> list[str]:
        return glob(os.path.join(escape(self.folder), "charts", pattern))


def local_charts(release: Section) -> list[LocalChart]:
    """Each that it may install, if its Chart.yaml can be read."""
    chart, repository = release.value("chart"), release.value("repository")
    if chart is None:
        return []
    if repository and any(possible_texts(repository)):
        folders = [os.path.join(path, name or "") for path in files_at(repository) for name in possible_texts(chart)]
    else:
        folders = files_at(chart)
    return list(filter(None, (_read(os.path.normpath(folder)) for folder in folders if "\0" not in folder)))


def files_at(path: Expression) -> list[str]:
    """The files and folders of the repository that a path may name."""
    found = filter(os.path.exists, paths_of(evaluate(path), path.module))
    return [os.path.realpath(each) for each in found if is_in_repository(each, path.module)]


def _read(folder: str) -> LocalChart | None:
    chart = _mapping_in(os.path.join(folder, "Chart.yaml"))
    listed = chart.get("dependencies") or _mapping_in(os.path.join(folder, "requirements.yaml")).get("dependencies")
    entries = [entry for entry in listed or () if isinstance(entry, dict)]
    dependencies = [Dependency(*(str(entry.get(key, "")) for key in Dependency._fields)) for entry in entries]
    return LocalChart(folder, str(chart.get("version", "")), dependencies) if chart else None


def _mapping_in(path: str) -> dict[str, Any]:
    """Every scalar stays text, so that the version 1.10 is not the number 1.1."""
    # It is slow to import, and most runs do not need it.
    import yaml

    with suppress(yaml.YAMLError, RecursionError):
        if isinstance(content := yaml.load(text_to_search(path), yaml.BaseLoader), dict):
            return content
    return {}
