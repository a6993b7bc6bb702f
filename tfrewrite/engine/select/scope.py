"""What the user asked for: the files under the given paths, less those that are left out."""

import os
from collections.abc import Sequence

from tfrewrite.engine.options import Options
from tfrewrite.engine.select.configuration import Configuration
from tfrewrite.engine.select.exclusion import Exclusion, Original
from tfrewrite.engine.select.opt_outs import OptOuts
from tfrewrite.lint.rule import Rules
from tfrewrite.terraform.files import TESTS, InputError
from tfrewrite.terraform.tree import Tree, is_within


class Scope:
    """With a `boundary`, nothing outside that directory is edited, or read as configuration."""

    def __init__(
        self,
        tree: Tree,
        paths: Sequence[str],
        options: Options,
        rules: Rules,
        base: str,
        boundary: str | None,
        original: Original | None,
    ) -> None:
        self.base, self.errors = base, list[InputError]()
        self._notes = list[tuple[str, str]]()
        self.roots: dict[str, None] = {}
        self.directories: dict[str, None] = {}
        """All that were entered, with or without Terraform in them."""
        self.asked: dict[str, list[str]] = {}
        """For each directory with Terraform in it, the given paths that cover it, or that name a file of it."""
        self.exclusion = Exclusion(tree, boundary or base, original)
        self.has_states = bool(options.state)
        self._tree, self._boundary = tree, boundary
        self._whole: dict[str, bool] = {}
        for path in paths:
            # An unset shell variable must not mean the working directory.
            if path and os.path.lexists(os.path.join(base, path)):
                self._add(os.path.join(base, path))
            else:
                message = "no such file or directory" if path else "an empty path was given"
                self.errors.append(InputError(os.path.abspath(os.path.join(base, path)), message))
        self._configuration = Configuration(options, rules, tree, (base, *self.roots), boundary)
        self.settings_for = self._configuration.settings_for
        for directory in (*self.roots, *self.asked):
            self.settings_for(directory)
        keeps_opt_outs = options.keep_opt_outs and not options.isolated
        self.opt_outs = OptOuts(rules, tree, self.exclusion, boundary) if keeps_opt_outs else None

    @property
    def notes(self) -> list[tuple[str, str]]:
        return self._notes + self._configuration.notes + self.exclusion.notes()

    def reported(self, directory: str) -> set[str]:
        """The real paths of the files whose findings are wanted."""
        listing = self._tree.listing(directory)
        if self._takes_all(directory):
            return set(listing.real_paths(directory, listing.sources))
        return self._included(directory, self._named_files(directory))

    def is_reported(self, path: str) -> bool:
        directory = os.path.dirname(path)
        return directory in self.asked and path in self.reported(directory)

    def reports_any(self, directory: str) -> bool:
        return self._takes_all(directory) or bool(self.reported(directory))

    def covers(self, path: str) -> bool:
        """Whether a file's whole module was asked for, and the file is not left out. It need not exist any more."""
        directory = os.path.dirname(path)
        if not os.path.isdir(directory):
            return any(is_within(directory, root) for root in self.roots)
        if directory not in self.asked:
            return directory in self.directories and not self._tree.listing(directory).sources
        is_whole = self._named_files(directory).keys() >= set(self._tree.listing(directory).sources)
        return is_whole and (path in self.reported(directory) or not os.path.exists(path))

    def editable(self, directory: str, reported: set[str]) -> set[str]:
        """A fix for a named file may edit the other files of its module, but never leaves its repository."""
        if self._takes_all(directory) and not self._tree.listing(directory).links:
            return reported
        others = dict.fromkeys(self._tree.listing(directory).sources, min(self.asked[directory], key=len))
        limit = self._boundary or self._tree.repository_of(directory)
        paths = self._included(directory, others | self._named_files(directory))
        links = set(self._tree.listing(directory).links.values())
        return {path for path in paths if path not in links or self._may_follow_to(path, directory, limit)}

    def tests_of(self, directory: str) -> list[str]:
        """The test files of a module that was asked for whole, less links and those that are left out."""
        is_whole = any(is_within(directory, named) for named in self.asked[directory])
        paths = self._tree.side_files(directory, TESTS) if is_whole else []
        return [it for it in paths if not os.path.islink(it) and self._may_follow_to(it, directory, self._boundary)]

    def _add(self, path: str) -> None:
        is_directory = os.path.isdir(path)
        root = os.path.realpath(path if is_directory else os.path.dirname(path))
        named = root if is_directory else os.path.join(root, os.path.basename(path))
        self.roots[root] = None
        found = False
        for directory in self._tree.walk(root) if is_directory else [root]:
            names = self._tree.listing(directory).sources
            self.directories[directory] = None
            if error := self._tree.unreadable.get(directory):
                self.errors.append(error)
                found = True
            elif names and (is_directory or os.path.basename(named) in names):
                self.asked.setdefault(directory, []).append(named)
                found = True
        if not found:
            self._notes.append((named, "no Terraform files found" if is_directory else "not a Terraform file"))

    def _takes_all(self, directory: str) -> bool:
        if directory not in self._whole:
            top, settings = self._top(directory), self.settings_for(directory)
            is_whole = any(is_within(directory, named) for named in self.asked[directory])
            self._whole[directory] = is_whole and self.exclusion.has_no_patterns(directory, top, settings)
        return self._whole[directory]

    def _named_files(self, directory: str) -> dict[str, str]:
        """Each file that was asked for, with the nearest of the given paths that covers it."""
        files: dict[str, str] = {}
        for named in sorted(self.asked[directory], key=len):
            is_file = not is_within(directory, named)
            names = [os.path.basename(named)] if is_file else self._tree.listing(directory).sources
            files.update(dict.fromkeys(names, named))
        return files

    def _included(self, directory: str, files: dict[str, str]) -> set[str]:
        listing = self._tree.listing(directory)
        kept = self.exclusion.kept(directory, files, self._top(directory), self.settings_for(directory))
        return set(listing.real_paths(directory, kept))

    def _may_follow_to(self, target: str, directory: str, limit: str | None) -> bool:
        if limit is not None and not is_within(target, limit):
            return False
        folder, name = os.path.split(target)
        top = self._top(directory)
        named = {name: os.path.commonpath([folder, top])}
        return bool(self.exclusion.kept(folder, named, top, self.settings_for(directory)))

    def _top(self, directory: str) -> str:
        return min(directory, *self.asked[directory], key=len)
