"""A baseline: the findings that a team has accepted for now, and which of a run's findings are among them."""

import os
from collections import Counter, defaultdict
from typing import NamedTuple

from tfrewrite.engine import baseline_file
from tfrewrite.engine.baseline_file import BaselineEntry
from tfrewrite.engine.paths_and_errors import relative


class Comparison(NamedTuple):
    new: set[BaselineEntry]
    used: Counter[BaselineEntry]


class Baseline:
    """Raises UsageError if the file is missing or damaged."""

    def __init__(self, path: str, may_be_new: bool) -> None:
        self.path, self._directory = path, os.path.dirname(path)
        self._text, entries = baseline_file.read(path, may_be_new)
        self.entries = Counter(entries)
        """A block can have several findings of one rule, and so the same entry several times."""
        self._by_module = defaultdict[tuple[str, str, str], list[BaselineEntry]](list)
        for entry in self.entries:
            self._by_module[entry.in_module].append(entry)

    def entry_for(self, file: str, rule: str, address: str, subject: str) -> BaselineEntry:
        # A file's name need not be UTF-8.
        path = relative(file, self._directory).encode(errors="backslashreplace").decode()
        return BaselineEntry(path, rule, address, subject.encode(errors="backslashreplace").decode())

    def file_of(self, entry: BaselineEntry) -> str:
        return os.path.normpath(os.path.join(self._directory, entry.path))

    def compare(self, found: list[BaselineEntry]) -> Comparison:
        """Each entry accounts for one finding: in its own file, or else in another file of its module.

        An entry with no subject, as releases before 0.3.0 wrote, accounts for any finding in its block.
        Where more findings are alike than there are entries, nothing tells which is new, so all of them are.
        """
        counted = Counter(found)
        used = counted & self.entries
        alike = defaultdict[BaselineEntry, list[BaselineEntry]](list)
        for entry in sorted((counted - used).elements()):
            if not self._use(entry, used):
                alike[entry._replace(subject="")].append(entry)
        new = set[BaselineEntry]()
        for general, entries in alike.items():
            if sum(self._use(general, used) for _ in entries) < len(entries):
                new.update(entries)
        return Comparison(new, used)

    def _use(self, entry: BaselineEntry, used: Counter[BaselineEntry]) -> bool:
        """Counts as used an entry that is like this one but for its file, if one is left."""
        candidates = sorted(self._by_module.get(entry.in_module, ()), key=lambda it: it.path != entry.path)
        left = [it for it in candidates if it.subject == entry.subject and used[it] < self.entries[it]]
        used.update(left[:1])
        return bool(left)

    def replace(self, entries: Counter[BaselineEntry]) -> None:
        """Raises OSError. A file that has these entries already is left as it is."""
        if not entries or entries != self.entries:
            baseline_file.write(self.path, self._text, entries)
