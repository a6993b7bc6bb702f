"""The one answer to "how is this module used?". A fix is safe only if it is right in every use.

Terragrunt units and folders that link to a module's files give it views of their own; see `workspace`.
"""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import folder_in_git
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.terragrunt.units import Unit
from tfrewrite.terraform.uses.computed_sources import PossibleCall
from tfrewrite.terraform.uses.copies import Copy, Files, copies_of
from tfrewrite.terraform.uses.index import Candidates
from tfrewrite.terraform.uses.root_or_child import has_backend, has_root_files, is_example_of, sign_of_publishing
from tfrewrite.terraform.workspace import Workspace

State = TypeVar("State", bound=Hashable)


class UseKind(Enum):
    ROOT = auto()
    CALLER = auto()
    UNIT = auto()
    UNREADABLE = auto()
    """A file that may hold a caller or a unit."""
    ELSEWHERE = auto()
    """The module is published, so its callers are in other repositories."""
    COPY = auto()
    """Another program copies files between this folder and another, so they are run together."""


class Use(NamedTuple):
    kind: UseKind
    path: str
    """The file or folder that shows it."""
    module: Module | None = None
    """The root itself, the caller, what the unit runs, or the files on the other side of a copy."""
    call: Section | None = None
    is_certain: bool = True
    sign: str = ""
    """What shows that the module is published, or what is copied."""

    @property
    def source(self) -> str:
        """The `source` by which a caller or a unit names the module, as far as it is plain."""
        if self.call:
            return self.call.literal("source") or ""
        return self.module.terragrunt.unit.source if self.module and self.module.terragrunt else ""

    @property
    def is_fully_read(self) -> bool:
        around = self.module.terragrunt if self.module else None
        return self.kind is not UseKind.UNREADABLE and (around is None or around.unit.fully_read)


class AskFurther(NamedTuple):
    """In place of an answer: it depends on how this module is used."""

    module: Module
    state: Hashable


Answer = tuple[Any, Any]
Question = Callable[[Use, State], Iterable[Answer | AskFurther]]
"""Gives keys with values. Answers are cached by the question and the state, so it must read nothing else."""


def ask_uses(module: Module, question: Question[State], state: State) -> dict[Any, Any]:
    """Asks each use of a module, and gives the first value for each key."""
    return module.remember((question, state), lambda: _ask([(module, state, True)], question, set()))


def known_uses(module: Module) -> list[Use]:
    """All but those whose source cannot be followed, which only `ask_uses` reaches."""
    return module.remember("uses", lambda: _known_uses(module))


def is_only_a_root(module: Module) -> bool:
    uses = known_uses(module)
    return bool(uses) and all(use.kind in (UseKind.ROOT, UseKind.UNIT) for use in uses)


def is_copied(source: Source, module: Module) -> bool:
    """Whether another program copies this file of the module into another."""
    directory, name = os.path.split(source.path)
    return any(copy.is_outgoing and name in copy.names for copy in copies_of(module.workspace, directory))


def local_calls(calls: Iterable[Section]) -> list[Section]:
    """A git URL may name this repository, but at a revision of its own."""
    return [call for call in calls if folder_in_git(call.literal("source") or "") is None]


def is_outermost(module: Module) -> bool:
    """Whether its directory is run, or used from other repositories, in any of its views."""
    uses = _uses_of_directory(module)
    return any(use.kind in (UseKind.ROOT, UseKind.UNIT) for use in uses) or not local_calls(module.callers)


def is_published(module: Module) -> bool:
    return any(use.kind is UseKind.ELSEWHERE for use in _uses_of_directory(module))


def _uses_of_directory(module: Module) -> list[Use]:
    def find() -> list[Use]:
        return [use for view in module.workspace.views(module.directory) for use in known_uses(view)]

    return module.workspace.remember(("uses of a directory", module.directory), find)


def name_from(module: Module, path: str) -> str:
    """A path for a message about this module: from the top of its repository."""
    return os.path.relpath(path, module.workspace.tree.top_of(module.directory)).replace(os.sep, "/")


def _known_uses(module: Module) -> list[Use]:
    if module.call:
        return [_caller(module.call)]
    if module.terragrunt:
        return [Use(UseKind.UNIT, module.terragrunt.unit.path, module), *_copies(module)]
    tree, directory = module.workspace.tree, module.directory
    calls, errors = module.workspace.calls_to(directory)
    uses = [*map(_caller, calls), *(Use(UseKind.UNREADABLE, error.path) for error in errors)]
    is_deployed = has_backend(module.sources)
    if sign := None if is_deployed else _sign_of_publishing(module, uses):
        uses.append(Use(UseKind.ELSEWHERE, directory, sign=sign))
    if is_deployed or has_root_files(tree, directory) or not (calls or module.workspace.terragrunt.running(directory)):
        uses.insert(0, Use(UseKind.ROOT, directory, module))
    return [*uses, *_copies(module)]


def _copies(module: Module) -> list[Use]:
    workspace, directory = module.workspace.on_disk, module.directory

    def find() -> list[Use]:
        return [use for copy in copies_of(workspace, directory) for use in _uses_by(copy, workspace)]

    return module.workspace.remember((UseKind.COPY, directory), find)


def _uses_by(copy: Copy, workspace: Workspace) -> list[Use]:
    others = copy.others
    sign = f"copies {copy.names[0]} into another module"
    try:
        if isinstance(others, Files):
            sources = [workspace.source(os.path.join(others.directory, name), name) for name in others.names]
            views: list[Module | None] = [Module(workspace, others.directory, sources)]
            sign = sign if copy.is_outgoing else f"copies {others.names[0]} into this module"
        else:
            views = [*workspace.run_by(others, False)] if others else [None]
    except InputError as error:
        return [Use(UseKind.UNREADABLE, error.path)]
    return [Use(UseKind.COPY, copy.shown_by, view, is_certain=False, sign=sign) for view in views]


def _caller(call: Section, is_certain: bool = True) -> Use:
    return Use(UseKind.CALLER, call.whole.source.path, call.module, call, is_certain)


def _sign_of_publishing(module: Module, callers: list[Use]) -> str | None:
    workspace, directory = module.workspace, module.directory
    paths = [use.path for use in callers] + [unit.path for unit in workspace.terragrunt.running(directory)]
    for candidates in workspace.tree.possible_uses.naming(directory):
        if candidates.names_a_folder:
            paths += [item.path for item in candidates.items if isinstance(item, Unit)]
    if not all(is_example_of(os.path.dirname(path), directory) for path in paths):
        return None
    if paths:
        return f"only examples or tests use it, such as {name_from(module, paths[0])}"
    return sign_of_publishing(workspace.tree, directory, module.sources)


def _ask(starts: list[tuple[Module, Hashable, bool]], question: Question[Any], open_: set[Hashable]) -> dict[Any, Any]:
    answers: dict[Any, Any] = {}
    pending, seen = list(starts), set[Hashable]()
    for module, state, is_certain in pending:
        # A view that has left the cache comes back as another object, so a plain one is known by its directory.
        view = module if module.call or module.terragrunt else (module.directory, module.is_tofu)
        if (view, state, is_certain) in seen:
            continue
        seen.add((view, state, is_certain))
        uses = [use._replace(is_certain=use.is_certain and is_certain) for use in known_uses(module)]
        pending += _collect(uses, question, state, answers)
        for candidates in _candidates_for(module):
            for name, value in _ask_candidates(candidates, module, question, state, open_).items():
                answers.setdefault(name, value)
    return answers


def _collect(
    uses: Iterable[Use], question: Question[Any], state: Hashable, answers: dict[Any, Any]
) -> list[tuple[Module, Hashable, bool]]:
    further = []
    for use in uses:
        try:
            given = list(question(use, state))
        except InputError as error:
            if use.kind is UseKind.ROOT or (use.kind is UseKind.UNIT and use.is_certain):
                raise
            given = list(question(Use(UseKind.UNREADABLE, error.path), state))
        for answer in given:
            if isinstance(answer, AskFurther):
                further.append((answer.module, answer.state, use.is_certain))
            else:
                answers.setdefault(*answer)
    return further


def _candidates_for(module: Module) -> list[Candidates]:
    return [] if module.call or module.terragrunt else module.workspace.tree.possible_uses.naming(module.directory)


def _ask_candidates(
    candidates: Candidates, module: Module, question: Question[Any], state: Hashable, open_: set[Hashable]
) -> dict[Any, Any]:
    """Many modules may have the same candidates, so each question is put to them once."""
    key = question, state, module.directory if candidates.names_a_folder else None
    if key in candidates.answers or candidates in open_:
        return dict(candidates.answers.get(key, {}))
    answers: dict[Any, Any] = {}
    uses = _possible_uses(candidates, module)
    further = _collect(uses, question, state, answers)
    answers = _ask(further, question, {*open_, candidates}) | answers
    # While other candidates are being asked, theirs are missing from these answers.
    if not open_:
        candidates.answers[key] = answers
    return answers


def _possible_uses(candidates: Candidates, module: Module) -> list[Use]:
    if "uses" not in candidates.answers:
        workspace = module.workspace.on_disk
        candidates.answers["uses"] = [use for item in candidates.items for use in _uses_in(item, workspace)]
    uses: list[Use] = candidates.answers["uses"]
    return [use for use in uses if not (candidates.names_a_folder and use.call and _cannot_call(use.call, module))]


def _cannot_call(call: Section, module: Module) -> bool:
    """Terraform refuses an argument that is no variable of the module."""
    given = set(call.names()) - {"source", "version", "providers", "count", "for_each", "depends_on", "lifecycle"}
    declared = {address.name for address in module.addresses("variable")}
    return call.module.directory == module.directory or bool(declared and given - declared)


def _uses_in(item: Unit | PossibleCall | InputError, workspace: Workspace) -> Iterator[Use]:
    if isinstance(item, InputError):
        yield Use(UseKind.UNREADABLE, item.path, is_certain=False)
        return
    try:
        if isinstance(item, Unit):
            yield from (Use(UseKind.UNIT, item.path, view, is_certain=False) for view in workspace.unit_alone(item))
            return
        for view in workspace.unit_alone(item.unit) if item.unit else workspace.views(item.directory):
            calls = filter(None, map(view.declaration, view.addresses("module")))
            for call in calls:
                if call.labels == (item.name,) or call.literal("source") == item.source:
                    yield _caller(call, is_certain=False)
    except InputError as error:
        yield Use(UseKind.UNREADABLE, error.path, is_certain=False)
