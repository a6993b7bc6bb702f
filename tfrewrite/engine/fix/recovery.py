"""Finds what an interrupted run left, and reports or repairs it."""

import os
from collections.abc import Iterable

from tfrewrite.engine.fix.journal import CHANGED, Journal, id_of, journal_paths, unusable
from tfrewrite.engine.fix.temp_files import TEMPORARY_SUFFIX, discard, locked
from tfrewrite.terraform.files import InputError, list_directory
from tfrewrite.terraform.tree import Tree, is_within

_INTERRUPTED = "an earlier run was interrupted while writing here"
_LISTED_FILES = 10


class Recovery:
    """Looks into the directories when it is made. Only with `repair` does it change anything."""

    def __init__(self, tree: Tree, directories: Iterable[str], boundary: str | None, repair: bool) -> None:
        self.errors = list[InputError]()
        self.notes = list[tuple[str, str]]()
        self.stale_temp_files = list[str]()
        """Those that no journal needs, and that are still there."""
        self._repair = repair
        self._is_open: dict[str, bool] = {}
        for directory in directories:
            if any(name.endswith(TEMPORARY_SUFFIX) for name in tree.listing(directory).hidden):
                try:
                    self._look_into(directory, boundary or tree.repository_of(directory))
                except InputError as error:
                    self.errors.append(error)

    def _look_into(self, directory: str, limit: str | None) -> None:
        # The lock waits for a run that is still writing.
        with locked([directory]):
            names = [name for name in list_directory(directory).hidden if name.endswith(TEMPORARY_SUFFIX)]
            journals = journal_paths(directory, names)
        for path in journals:
            if path not in self._is_open:
                # It stays open if an error is raised, and is reported only once.
                self._is_open[path] = True
                self._is_open[path] = self._handle(path, directory, limit)
        needed = {id_of(path) for path in journals if self._is_open[path]}
        paths = [os.path.join(directory, name) for name in sorted(names) if id_of(name) not in needed]
        if stale := list(filter(os.path.lexists, paths)):
            self._handle_stale(directory, stale)

    def _handle(self, path: str, directory: str, limit: str | None) -> bool:
        """Whether the journal is still there afterwards."""
        if limit and not is_within(path, limit):
            pointer = os.path.join(directory, os.path.basename(path).replace("journal", "pointer"))
            raise unusable(pointer, "it leads out of the repository")
        with locked([os.path.dirname(path)]):
            if not os.path.lexists(path):
                return False
            journal = Journal.load(path)
        if limit and not all(is_within(each, limit) for each in journal.directories):
            raise unusable(path, "it leads out of the repository")
        with locked(journal.directories):
            if os.path.lexists(path):
                (self._repair_write if self._repair else self._report_write)(journal, directory)
            return os.path.lexists(path)

    def _report_write(self, journal: Journal, directory: str) -> None:
        if journal.is_half_written():
            advice = "`tfrewrite fix` repairs it; do not apply this configuration before that"
            raise InputError(directory, f"{_INTERRUPTED}, and {_progress(journal, directory)}. {advice}")
        self.notes.append(
            (directory, f"{_INTERRUPTED}. No fix is half written; `tfrewrite fix` removes its temporary files")
        )

    def _repair_write(self, journal: Journal, directory: str) -> None:
        result = _undo_or_finish(journal, directory) if journal.is_half_written() else "no fix was half written"
        journal.remove()
        self.notes.append((directory, f"{_INTERRUPTED}; {result}"))

    def _handle_stale(self, directory: str, paths: list[str]) -> None:
        names = _listed(paths, directory)
        self.notes.append((directory, f"{_INTERRUPTED}. `tfrewrite fix` removes its temporary files: {names}"))
        if self._repair:
            discard(paths)
        else:
            self.stale_temp_files += paths


def _undo_or_finish(journal: Journal, directory: str) -> str:
    """Undoing comes first, so that this run's options decide what is fixed."""
    obstacles = []
    for action, result in ((journal.undo, "undone"), (journal.finish, "finished")):
        try:
            action()
        except InputError as error:
            why = "was edited since" if error.message == CHANGED else error.message
            obstacles.append(f"it cannot be {result}, as {_listed([error.path], directory)} {why}")
        else:
            return "; ".join([*obstacles, f"its half-written fix is now {result}"])
    advice = f"Finish or undo it by hand, and then delete {_listed([journal.path], directory)}"
    raise InputError(
        directory, f"{_INTERRUPTED}, and {_progress(journal, directory)}: {'; '.join(obstacles)}. {advice}"
    )


def _progress(journal: Journal, directory: str) -> str:
    states = {True: "changed", False: "not changed", None: "edited since, with or without the fix"}
    paths = {words: [it.path for it in journal.files if it.is_written() is state] for state, words in states.items()}
    listed = "; ".join(f"{words}: {_listed(its, directory)}" for words, its in paths.items() if its)
    return f"its fix {'may be' if paths[states[None]] else 'is'} half written ({listed})"


def _listed(paths: list[str], directory: str) -> str:
    names = ", ".join(os.path.relpath(path, directory).replace(os.sep, "/") for path in paths[:_LISTED_FILES])
    return names if len(paths) <= _LISTED_FILES else f"{names} and {len(paths) - _LISTED_FILES} more"
