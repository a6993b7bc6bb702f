"""From the files that were asked for to jobs: only the modules that a rule could have anything to say about."""

import os
from collections.abc import Callable, Iterable, Iterator

from tfrewrite.eks.provider_kinds import BY_NAME, BY_SOURCE
from tfrewrite.eks.removed_apis import BODY_OF, RESOURCE_TYPES
from tfrewrite.engine.jobs import Job
from tfrewrite.engine.links import Links
from tfrewrite.engine.options import Settings
from tfrewrite.engine.parallel import all_at_once
from tfrewrite.engine.scope import Scope
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.survey import Survey, survey
from tfrewrite.terraform.tree import Tree, is_within

_DIRECTORIES_PER_WORKER = 100


class Discovery:
    """`meanwhile` is something useful to do while workers look at the files."""

    def __init__(
        self, tree: Tree, scope: Scope, workers: int, boundary: str | None, meanwhile: Callable[[], object]
    ) -> None:
        self.errors, self.notes = list[InputError](), list[tuple[str, str]]()
        self.groups = list[tuple[str, ...]]()
        """The directories of each job."""
        self.contents: dict[str, int] = {}
        """For each directory with work in it, a hash of its source files."""
        self._tree, self._scope, self._workers, self._meanwhile = tree, scope, workers, meanwhile
        wanted, broken, left_out = self.contents, set(), []
        for directory, declared, _, errors, contents in self._survey(list(scope.asked), sources_only=False):
            reported = scope.reported(directory) if declared or errors else set()
            left_out += [directory] if declared and not reported else []
            if declared and reported:
                wanted[directory] = contents
            broken.update([directory] if errors else [])
            # A file that is left out is still evidence, if there is anything to decide.
            self.errors += [it for it in errors if (declared and reported) or os.path.realpath(it.path) in reported]
        if left_out and not wanted:
            self.notes.append((left_out[0], "nothing was checked: `exclude` or .gitignore leaves out all that matters"))
        if wanted:
            self._survey_the_rest(wanted, boundary)
            self._links = Links(tree)
            groups = dict.fromkeys(map(self._links.group_of, wanted))
            self.groups = [tuple(sorted(group)) for group in groups if broken.isdisjoint(group)]

    def job(self, group: tuple[str, ...]) -> Job:
        asked = [directory for directory in group if directory in self._scope.asked]
        reported = frozenset[str]().union(*map(self._scope.reported, asked))
        editable = frozenset[str]().union(*map(self._scope.editable, asked)) - self._links.read_only
        settings: dict[str, list[Settings]] = {}
        for directory in group:
            listing = self._tree.listing(directory)
            own = self._scope.settings_for(directory)
            for path in listing.real_paths(directory, listing.sources) if directory in asked or listing.links else ():
                settings.setdefault(path, []).append(own)
        return Job(group, reported, editable, settings)

    def _survey(self, directories: list[str], sources_only: bool) -> Iterator[Survey]:
        def look(directory: str) -> Survey:
            found = survey(directory, self._tree.listing(directory), sources_only)
            return found._replace(declared=frozenset(filter(_is_ours, found.declared)))

        workers = min(self._workers, len(directories) // _DIRECTORIES_PER_WORKER)
        for found in all_at_once(look, directories, workers, self._meanwhile):
            self._tree.note_calls(found)
            yield found

    def _survey_the_rest(self, wanted: Iterable[str], boundary: str | None) -> None:
        """Callers and Terragrunt files are sought in the whole repository, whatever was asked for."""
        repositories = set(filter(None, map(self._tree.repository_of, wanted)))
        roots = {root if boundary is None or is_within(root, boundary) else boundary for root in repositories}
        roots.update(self._scope.roots)
        rest = {directory for root in roots for directory in self._tree.walk(root)} - self._scope.asked.keys()
        list(self._survey(sorted(it for it in rest if self._tree.listing(it).files), sources_only=True))


def _is_ours(declared: tuple[str, str]) -> bool:
    kind, name = declared
    if kind == "source":
        return "/".join(name.lower().split("/")[-2:]) in BY_SOURCE or name.lower() in BY_NAME
    if kind == "provider":
        return name in BY_NAME
    return kind == "generate" or name in BODY_OF or name in RESOURCE_TYPES
