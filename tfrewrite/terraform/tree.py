"""The directories under the roots of a run, and what is known of them without parsing."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from tfrewrite.terraform.files import (
    ATLANTIS,
    CONFIGURATION,
    TERRAGRUNT_JSON,
    TOFU,
    InputError,
    Listing,
    ancestors,
    is_other_hcl,
    is_within,
    list_directory,
    prefix_of,
)
from tfrewrite.terraform.module_sources import folder_in_git, local_source
from tfrewrite.terraform.store import FileStore
from tfrewrite.terraform.uses.index import SourceIndex

if TYPE_CHECKING:
    from tfrewrite.terraform.state.states import State

__all__ = ["Tree", "ancestors", "is_within"]

_EMPTY = Listing((), (), {}, (), ())


class Tree:
    """All paths are absolute and real."""

    def __init__(self) -> None:
        self.files = FileStore()
        self.listings: dict[str, Listing] = {}
        self.unreadable: dict[str, InputError] = {}
        self.callers = defaultdict[str, list[str]](list)
        """For a directory, the directories that seem to call it as a module."""
        self.calls = defaultdict[str, list[str]](list)
        self.linked_from = defaultdict[str, list[str]](list)
        """For a source file, the directories that have a symbolic link to it."""
        self.broken: dict[str, list[InputError]] = {}
        """For a directory, its Terraform files that cannot be read."""
        self.without_runner_resources = set[str]()
        """The directories whose files are known to have no `prefilter.RUNNER_RESOURCE`."""
        self.possible_uses = SourceIndex()
        self.roots = list[str]()
        """The directories that were given; outside a repository, the working directory too."""
        self.states: dict[str, list[State]] = {}
        """Those that were given, by the directory of their root or Terragrunt unit."""
        self._repositories: dict[str, str | None] = {}
        self._atlantis: list[str] = []

    def listing(self, directory: str) -> Listing:
        listing = self.listings.get(directory)
        if listing is None:
            try:
                listing = list_directory(directory)
            except InputError as error:
                listing, self.unreadable[directory] = _EMPTY, error
            self.listings[directory] = listing
            for name in sorted(listing.links.keys() & listing.sources):
                self.linked_from[listing.links[name]].append(directory)
            self._atlantis += [os.path.join(directory, name) for name in ATLANTIS if name in listing.files]
        return listing

    def has_tofu(self, directory: str) -> bool:
        return bool(self.listing(directory).named(TOFU))

    def walk(self, root: str) -> Iterator[str]:
        """Hidden directories and links to directories are not entered."""
        pending = [root]
        while pending:
            directory = pending.pop()
            yield directory
            if names := self.listing(directory).directories:
                prefix = prefix_of(directory)
                pending += [prefix + name for name in reversed(names)]

    def note_calls(self, caller: str, sources: Iterable[str]) -> None:
        for called in dict.fromkeys(filter(None, [self.may_name(caller, source) for source in sources])):
            if called not in self.calls[caller]:
                self.callers[called].append(caller)
                self.calls[caller].append(called)

    def below(self, directory: str) -> list[str]:
        """The directories that one seems to call, directly or not."""
        if directory not in self.calls:
            return []
        found, seen = [directory], {directory}
        for each in found:
            new = [called for called in self.calls.get(each, ()) if called not in seen]
            seen.update(new)
            found += new
        return found[1:]

    def calls_itself(self, directory: str) -> bool:
        callers = self.callers.get(directory)
        return bool(callers) and not {directory, *self.below(directory)}.isdisjoint(callers or ())

    def may_name(self, directory: str, source: str) -> str | None:
        """The directory that a module source names. A git URL may well point back at this repository."""
        if (folder := folder_in_git(source)) and (repository := self.repository_of(directory)):
            return os.path.join(repository, folder)
        return local_source(directory, source)

    def repository_of(self, directory: str) -> str | None:
        """The root of the git work tree; for a submodule, of the one that holds it."""
        if directory not in self._repositories:
            listing, marker = self.listings.get(directory), os.path.join(directory, ".git")
            has_git = ".git" in listing.hidden if listing else os.path.exists(marker)
            if has_git and not _is_submodule(marker):
                self._repositories[directory] = directory
            else:
                parent = os.path.dirname(directory)
                above = self.repository_of(parent) if parent != directory else None
                self._repositories[directory] = above or (directory if has_git else None)
        return self._repositories[directory]

    def top_of(self, directory: str) -> str:
        """How far up a module's uses are sought: its repository, or else the highest given directory that holds it."""
        given = (root for root in self.roots if is_within(directory, root))
        return self.repository_of(directory) or min(given, key=len, default=directory)

    def other_hcl_files(self) -> list[str]:
        return sorted(
            os.path.join(directory, name)
            for directory, listing in self.listings.items()
            for name in listing.named((".hcl", TERRAGRUNT_JSON))
            if is_other_hcl(name) or name == TERRAGRUNT_JSON
        )

    def other_hcl_in(self, directory: str) -> list[str]:
        return [os.path.join(directory, name) for name in self.listing(directory).sources if is_other_hcl(name)]

    def atlantis_file(self, directory: str) -> str | None:
        repository = self.repository_of(directory)
        found = (
            path
            for path in self._atlantis
            if is_within(directory, os.path.dirname(path)) or (repository and is_within(path, repository))
        )
        return next(found, None)

    def side_files(self, directory: str, suffixes: tuple[str, ...]) -> list[str]:
        """A module's files of one kind: its own, those in tests/, and those in folders that are no modules."""
        found, pending = [], [directory]
        while pending:
            folder = pending.pop()
            listing = self.listing(folder)
            found += [os.path.join(folder, name) for name in listing.named(suffixes)]
            for name in listing.directories:
                below = os.path.join(folder, name)
                if name == "tests" or not self.listing(below).named(CONFIGURATION):
                    pending.append(below)
        return found


def _is_submodule(marker: str) -> bool:
    with suppress(OSError), open(marker, "rb") as file:
        return b"/modules/" in file.read(4096).partition(b".git")[2]
    return False
