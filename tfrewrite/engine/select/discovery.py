"""From the files that were asked for to jobs: only the modules that trigger a selected rule."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain

from tfrewrite.engine.jobs import Job
from tfrewrite.engine.options import Settings
from tfrewrite.engine.pool import in_order
from tfrewrite.engine.select.evidence import (
    evidence_not_checked_out,
    git_ignored_evidence,
    hidden_folders_in,
    uninitialised_submodules,
)
from tfrewrite.engine.select.links import Links
from tfrewrite.engine.select.scope import Scope
from tfrewrite.engine.select.triggers import is_triggered
from tfrewrite.lint.rule import Rule, Rules, Trigger
from tfrewrite.terraform import wrappers
from tfrewrite.terraform.files import CONFIGURATION, InputError
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.prefilter import IGNORE_COMMENT, RUNNER_RESOURCE, BlockKind, Declared, declared_in
from tfrewrite.terraform.tree import Tree, is_within
from tfrewrite.terraform.uses.computed_sources import index_calls, index_calls_in_templates
from tfrewrite.terraform.uses.other_programs import index_calls_of_other_programs
from tfrewrite.terraform.workspace import Workspace

_DIRECTORIES_PER_TASK = 40


class Discovery:
    def __init__(self, tree: Tree, scope: Scope, rules: Rules, workers: int, boundary: str | None) -> None:
        self.errors, self.notes = list[InputError](), list[tuple[str, str]]()
        self.groups = list[tuple[str, ...]]()
        """The directories of each job."""
        self._tree, self._scope, self._rules, self._workers = tree, scope, rules, workers
        self._triggers: dict[int, frozenset[Trigger]] = {}
        self._broken, self._spanned = set[str](), set[str]()
        self._module_sources: dict[str, list[str]] = {}
        tree.roots = list(scope.roots)
        self._joined = set[tuple[str, str]]()
        self._wanted = wanted = dict[str, frozenset[BlockKind]]()
        left_out = list[str]()
        for directory, (kinds, errors) in self._read(list(scope.asked), only_calls=False):
            triggered = is_triggered(self._triggers_of(scope.settings_for(directory)), kinds)
            is_wanted = (triggered or IGNORE_COMMENT in kinds) and scope.reports_any(directory)
            if is_wanted:
                wanted[directory] = kinds
            elif triggered:
                left_out.append(directory)
            if errors:
                self._broken.add(directory)
                reported = scope.reported(directory)
                # A file that is left out is still evidence, if there is anything to decide.
                self.errors += [it for it in errors if is_wanted or os.path.realpath(it.path) in reported]
        if left_out and not wanted:
            self.notes.append((left_out[0], "nothing was checked: `exclude` or .gitignore leaves out all the code"))
        # A state is checked against its root even if no rule has anything to look at.
        if wanted or scope.has_states:
            self._read_the_rest(wanted or scope.asked, boundary)
            self._links = Links(tree, rules.values())
            self.workspace = Workspace(tree)
            for directory, sources in self._module_sources.items():
                index_calls(self.workspace, directory, sources)
            index_calls_in_templates(self.workspace)
            index_calls_of_other_programs(tree)
            self.groups = self._group(wanted)

    def _group(self, wanted: dict[str, frozenset[BlockKind]]) -> list[tuple[str, ...]]:
        spanning = [rule for rule in self._rules.values() if rule.modules_together]
        for directory, kinds in wanted.items():
            for rule in spanning:
                if self._scope.settings_for(directory).runs(rule) and is_triggered(rule.triggers, kinds):
                    self._span(rule, directory)
        groups = dict.fromkeys(self._links.group_of(directory) for directory in wanted if directory not in self._broken)
        return [tuple(sorted(group)) for group in groups]

    def _span(self, rule: Rule, directory: str) -> None:
        """Join the modules that a rule fixes together, and all that share a file with them."""
        pending = [directory]
        while pending and rule.modules_together:
            directory = pending.pop()
            if (rule.name, directory) in self._joined:
                continue
            with suppress(InputError, RecursionError):
                if together := {*rule.modules_together(self.workspace, directory)}:
                    together.add(directory)
                    self._joined.update((rule.name, each) for each in together)
                    self._spanned |= together
                    pending += self._links.join_with_all_links(together)

    def job(self, group: tuple[str, ...]) -> Job:
        reported, editable, settings = set[str](), set[str](), dict[str, list[Settings]]()
        broken = tuple(directory for directory in group if directory in self._broken)
        group = tuple(directory for directory in group if directory not in self._broken)
        for directory in group:
            listing, own = self._tree.listing(directory), self._scope.settings_for(directory)
            if directory in self._scope.asked:
                wanted = self._scope.reported(directory)
                reported |= wanted
                editable |= self._scope.editable(directory, wanted)
                for path in self._scope.tests_of(directory) if directory in self._spanned else ():
                    reported.add(path)
                    editable.add(path)
                    settings.setdefault(path, []).append(own)
            elif not listing.links:
                continue
            for path in listing.real_paths(directory, listing.sources):
                settings.setdefault(path, []).append(own)
        if self._spanned.isdisjoint(group):
            editable -= self._links.read_only
        for directory in broken:
            listing = self._tree.listing(directory)
            editable.difference_update(listing.real_paths(directory, listing.sources))
        return Job(
            self._rules,
            group,
            frozenset(reported),
            frozenset(editable),
            settings,
            broken,
            opt_outs=self._scope.opt_outs.of(group) if self._scope.opt_outs else frozenset(),
            untriggered=self._untriggered(group),
            git_ignored=git_ignored_evidence(self.workspace, self._scope.exclusion, group),
        )

    def _untriggered(self, group: tuple[str, ...]) -> frozenset[str]:
        # Terragrunt adds files from other folders.
        if len(group) != 1 or group[0] not in self._wanted or wrappers.is_run_by_a_wrapper(self.workspace, group[0]):
            return frozenset()
        kinds = self._wanted[group[0]]
        return frozenset(name for name, rule in self._rules.items() if not is_triggered(rule.triggers, kinds))

    def _triggers_of(self, settings: Settings) -> frozenset[Trigger]:
        if id(settings) not in self._triggers:
            selected = [rule for rule in self._rules.values() if settings.runs(rule) or settings.suggests(rule)]
            self._triggers[id(settings)] = frozenset(trigger for rule in selected for trigger in rule.triggers)
        return self._triggers[id(settings)]

    def _read(self, directories: list[str], only_calls: bool) -> Iterator[tuple[str, Declared]]:
        def read(task: list[str]) -> list[Declared]:
            return [
                declared_in(self._tree.files, directory, self._tree.listing(directory), only_calls)
                for directory in task
            ]

        size = _DIRECTORIES_PER_TASK
        tasks = [directories[start : start + size] for start in range(0, len(directories), size)]
        results = in_order(read, tasks, min(self._workers, len(tasks) // 2), read)
        for directory, declared in zip(directories, chain.from_iterable(results), strict=True):
            self._module_sources[directory] = declared.module_sources
            self._tree.note_calls(directory, self._module_sources[directory])
            if errors := [error for error in declared.errors if error.path.endswith(CONFIGURATION)]:
                self._tree.broken[directory] = errors
            elif not only_calls and RUNNER_RESOURCE not in declared.kinds:
                self._tree.without_runner_resources.add(directory)
            yield directory, declared

    def _read_the_rest(self, wanted: Collection[str], boundary: str | None) -> None:
        """Uses are sought in the whole repository, or else the working directory, whatever was asked for."""
        # A container starts at the root of its file system, which holds no project.
        is_a_project = os.path.dirname(self._scope.base) != self._scope.base
        if is_a_project and boundary is None and not all(map(self._tree.repository_of, wanted)):
            self._tree.roots.append(self._scope.base)
        repositories = set(filter(None, map(self._tree.repository_of, wanted)))
        roots = {root if boundary is None or is_within(root, boundary) else boundary for root in repositories}
        roots.update(self._tree.roots)
        found = [directory for root in roots for directory in self._tree.walk(root)]
        for directory in found:
            found += [
                each
                for hidden in hidden_folders_in(self._tree, self._scope.exclusion, directory)
                for each in self._tree.walk(hidden)
            ]
        rest = set(found) - self._scope.asked.keys()
        for directory, error in self._tree.unreadable.items():
            self._tree.possible_uses.add(error, UNKNOWN, self._tree.top_of(directory))
        for repository in sorted(repositories):
            if missing := evidence_not_checked_out(repository):
                self.notes.append((repository, "is a sparse checkout; what it leaves out may hold fixes back"))
                self._tree.possible_uses.add(InputError(missing[0], "is not checked out"), UNKNOWN, repository)
        for top in sorted({it for it in found if ".gitmodules" in self._tree.listing(it).hidden}):
            for path in uninitialised_submodules(top):
                error = InputError(path, "is a submodule that is not checked out")
                self.notes.append((path, f"{error.message}, so it may hold fixes back"))
                self._tree.possible_uses.add(error, UNKNOWN, self._tree.top_of(top))
        list(self._read(sorted(it for it in rest if self._tree.listing(it).files), only_calls=True))
