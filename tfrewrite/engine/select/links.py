"""Modules that share a file through symbolic links have to be fixed together."""

import os
from collections.abc import Iterable
from contextlib import suppress

from tfrewrite.engine.select.triggers import is_triggered
from tfrewrite.lint.rule import Rule, Trigger
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.prefilter import kinds_in
from tfrewrite.terraform.tree import Tree

_SHARED_VALUES = (Trigger("locals"), Trigger("variable"))


class Links:
    def __init__(self, tree: Tree, rules: Iterable[Rule]) -> None:
        edited = {*_SHARED_VALUES}
        for rule in rules:
            edited.update(
                rule.triggers, (Trigger(kind, name) for name in rule.deletes_unused for kind in ("data", "ephemeral"))
            )
        self.read_only = set[str]()
        """Shared files, such as a versions.tf, that no fix edits, and so do not tie modules together."""
        self._groups: dict[str, frozenset[str]] = {}
        self._tree = tree
        for target, directories in tree.linked_from.items():
            if _may_need_an_edit(tree, target, edited):
                self._join({*directories, os.path.dirname(target)})
            else:
                self.read_only.add(target)

    def join_with_all_links(self, directories: set[str]) -> list[str]:
        """Also joins the modules that share any file with these, and gives them."""
        linked = set[str]()
        for directory in directories:
            listing = self._tree.listing(directory)
            for path in listing.real_paths(directory, listing.sources):
                if path in self._tree.linked_from:
                    linked.update(self._tree.linked_from[path], [os.path.dirname(path)])
        self._join(directories | linked)
        return sorted(linked - directories)

    def _join(self, directories: set[str]) -> None:
        members = frozenset(directories).union(*set(map(self.group_of, directories)))
        self._groups.update(dict.fromkeys(members, members))

    def group_of(self, directory: str) -> frozenset[str]:
        return self._groups.get(directory) or frozenset([directory])


def _may_need_an_edit(tree: Tree, path: str, edited: set[Trigger]) -> bool:
    with suppress(InputError):
        return is_triggered(frozenset(edited), kinds_in(tree.files, path))
    return False
