"""From paths to jobs: the modules that need the rules, and the files that each may report on and edit."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfrewrite.eks.provider_kinds import BY_NAME, BY_SOURCE
from tfrewrite.engine.configuration import Configuration
from tfrewrite.engine.exclusion import Exclusion
from tfrewrite.engine.options import Options, Settings
from tfrewrite.engine.workers import in_parallel
from tfrewrite.terraform.files import CONFIGURATION, InputError, is_other_hcl, read_bytes
from tfrewrite.terraform.survey import Survey, survey
from tfrewrite.terraform.tree import Tree, is_within

_DIRECTORIES_PER_WORKER = 100
_MAY_NEED_AN_EDIT = re.compile(
    rb"aws_eks_cluster|google_client_config|get-token|client\.authentication|apiVersion|load_config_file"
    rb"|cluster_ca_certificate|\btoken\b"
)


class Job(NamedTuple):
    """One module; or several, if they share a file through symbolic links."""

    directories: tuple[str, ...]
    settings: Settings
    reported: frozenset[str]
    editable: frozenset[str]


class Discovery:
    """With a `boundary`, nothing outside that directory is written, or read as configuration."""

    def __init__(
        self,
        paths: Sequence[str],
        options: Options,
        base: str,
        jobs: int,
        boundary: str | None,
        meanwhile: Callable[[], object],
    ) -> None:
        self.tree = Tree()
        self.errors = list[InputError]()
        self.notes = list[tuple[str, str]]()
        self.jobs = list[Job]()
        self._workers, self._boundary, self._meanwhile = jobs, boundary, meanwhile
        self._exclusion = Exclusion(self.tree)
        self._named: dict[str, dict[str, str]] = {}
        """For each directory that was asked for, its files that were, and the path that asked."""
        self._roots: dict[str, None] = {}
        self.directories = list[str]()
        for path in paths:
            self._add(os.path.join(base, path))
        self._configuration = Configuration(options, self.tree, (base, *self._roots), boundary)
        for directory in (*self._roots, *self._named):
            self._configuration.settings_for(directory)
        surveys = {each.directory: each for each in self._survey(list(self._named), sources_only=False)}
        self._plan_jobs(surveys)

    def _add(self, path: str) -> None:
        if not os.path.lexists(path):
            self.errors.append(InputError(os.path.abspath(path), "no such file or directory"))
            return
        is_directory = os.path.isdir(path)
        root = os.path.realpath(path if is_directory else os.path.dirname(path))
        named = root if is_directory else os.path.join(root, os.path.basename(path))
        self._roots[root] = None
        found = False
        for directory in self.tree.walk(root) if is_directory else [root]:
            names = [
                name for name in self._editable_names(directory) if is_directory or name == os.path.basename(named)
            ]
            self.directories.append(directory)
            if error := self.tree.unreadable.get(directory):
                self.errors.append(error)
            elif names:
                self._named.setdefault(directory, {}).update(dict.fromkeys(names, named))
            found = found or bool(names or error)
        if not found:
            self.notes.append((named, "no Terraform files found" if is_directory else "not a Terraform file"))

    def _editable_names(self, directory: str) -> list[str]:
        return [
            name for name in self.tree.listing(directory).files if name.endswith(CONFIGURATION) or is_other_hcl(name)
        ]

    def _survey(self, directories: list[str], sources_only: bool) -> list[Survey]:
        def look(directory: str) -> Survey:
            found = survey(directory, self.tree.listing(directory), sources_only)
            # Only this much is sent back and kept.
            return found._replace(declared=frozenset(filter(_is_ours, found.declared)))

        workers = min(self._workers, len(directories) // _DIRECTORIES_PER_WORKER)
        surveys = list(
            in_parallel(look, directories, workers, on_death=look, batch_limit=500, meanwhile=self._meanwhile)
        )
        for each in surveys:
            self.tree.note_calls(each)
        return surveys

    def _plan_jobs(self, surveys: dict[str, Survey]) -> None:
        wanted = [directory for directory, each in surveys.items() if each.declared or each.errors]
        wanted = [directory for directory in wanted if self._reported(directory)]
        self.errors += [
            error
            for directory in wanted
            for error in surveys[directory].errors
            if surveys[directory].declared or self._real(error.path) in self._reported(directory)
        ]
        wanted = [directory for directory in wanted if surveys[directory].declared and not surveys[directory].errors]
        if not wanted:
            return
        # Callers and Terragrunt files are sought in the whole repository, whatever was asked for.
        roots = {self.tree.repository_of(directory) for directory in wanted} | set(self._roots)
        seen = {directory for root in sorted(filter(None, roots)) for directory in self.tree.walk(self._clamp(root))}
        self._survey(sorted(seen - surveys.keys()), sources_only=True)
        groups, shared = self._link_groups()
        for group in dict.fromkeys(groups.get(directory, (directory,)) for directory in wanted):
            if not any(directory in surveys and surveys[directory].errors for directory in group):
                self.jobs.append(self._job(group, shared))

    def _clamp(self, root: str) -> str:
        return root if self._boundary is None or is_within(root, self._boundary) else self._boundary

    def _job(self, group: tuple[str, ...], read_only: set[str]) -> Job:
        asked = [directory for directory in group if directory in self._named]
        editable = set()
        for directory in asked:
            limit = self._boundary or self.tree.repository_of(directory)
            named = min(self._named[directory].values(), key=len)
            paths = self._included(
                directory, dict.fromkeys(self._editable_names(directory), named) | self._named[directory]
            )
            editable |= {path for path in paths if limit is None or is_within(path, limit)}
        reported = frozenset(path for directory in asked for path in self._reported(directory))
        return Job(group, self._configuration.settings_for(asked[0]), reported, frozenset(editable - read_only))

    def _reported(self, directory: str) -> set[str]:
        return self._included(directory, self._named[directory])

    def _included(self, directory: str, files: dict[str, str]) -> set[str]:
        settings, listing = self._configuration.settings_for(directory), self.tree.listing(directory)
        kept = self._exclusion.kept(directory, files, settings)
        return {listing.real_path(directory, name) for name in kept}

    def _real(self, path: str) -> str:
        directory, name = os.path.split(path)
        return self.tree.listing(directory).real_path(directory, name)

    def _link_groups(self) -> tuple[dict[str, tuple[str, ...]], set[str]]:
        """Directories that must be fixed together, and the linked files that are not worth tying them for."""
        users = defaultdict[str, set[str]](set)
        for directory, listing in list(self.tree.listings.items()):
            for name in listing.links.keys() & self._editable_names(directory) if listing.links else ():
                users[listing.links[name]].add(directory)
        groups: dict[str, set[str]] = {}
        read_only = set()
        for target, directories in users.items():
            if _may_need_an_edit(target):
                members = _merged(groups, {*directories, os.path.dirname(target)})
                groups.update(dict.fromkeys(members, members))
            else:
                read_only.add(target)
        return {directory: tuple(sorted(members)) for directory, members in groups.items()}, read_only


def _is_ours(declared: tuple[str, str]) -> bool:
    kind, name = declared
    if kind == "source":
        return "/".join(name.lower().split("/")[-2:]) in BY_SOURCE or name.lower() in BY_NAME
    return kind == "generate" or (name if kind == "provider" else name.partition("_")[0]) in BY_NAME


def _may_need_an_edit(path: str) -> bool:
    with suppress(InputError):
        return bool(_MAY_NEED_AN_EDIT.search(read_bytes(path)))
    return False


def _merged(groups: dict[str, set[str]], directories: Iterable[str]) -> set[str]:
    return {member for directory in directories for member in groups.get(directory, {directory})}
