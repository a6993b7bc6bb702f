"""Which files are left out by `exclude` and .gitignore. They still count as evidence."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile

from tfrewrite.engine.options import Settings
from tfrewrite.hcl.errors import BOM
from tfrewrite.terraform.files import InputError, read_bytes
from tfrewrite.terraform.tree import Tree, ancestors, is_within

Verdict = Callable[[str], bool | None]
"""For a relative path: True if it is left out, False if it is taken back in, None if no pattern matches."""


class Exclusion:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._gitignores: dict[str, Verdict | None] = {}

    def kept(self, directory: str, files: dict[str, str], settings: Settings) -> list[str]:
        """`files` has, for each name, the path that the user gave. That overrules .gitignore, but not `exclude`."""
        names = list(files)
        for root in settings.exclude_roots if (patterns := settings.options.exclude) else ():
            if patterns and is_within(directory, root):
                verdict = _compile(tuple(_relative_to(root, pattern) for pattern in patterns))
                names = [name for name in names if not verdict(_relative(os.path.join(directory, name), root))]
        top = self._tree.repository_of(directory) or min(files.values(), key=len, default=directory)
        above = (at for at in ancestors(directory) if is_within(at, top))
        gitignores = [(at, found) for at in above if (found := self._gitignore(at))]
        if not gitignores:
            return names
        return [name for name in names if not _is_gitignored(os.path.join(directory, name), files[name], gitignores)]

    def _gitignore(self, directory: str) -> Verdict | None:
        if directory not in self._gitignores:
            lines, hidden = list[str](), self._tree.listing(directory).hidden
            for marker, name in ((".git", ".git/info/exclude"), (".gitignore", ".gitignore")):
                with suppress(InputError):
                    data = read_bytes(os.path.join(directory, name)) if marker in hidden else b""
                    lines += data.decode(errors="surrogateescape").removeprefix(BOM).splitlines()
            patterns = tuple(line for line in lines if line.strip() and not line.startswith("#"))
            self._gitignores[directory] = _compile(patterns, exactly=True) if patterns else None
        return self._gitignores[directory]


def _is_gitignored(path: str, named: str, gitignores: list[tuple[str, Verdict]]) -> bool:
    """For the file and each folder between it and `named`, the deepest .gitignore with a match decides."""
    for step in takewhile(lambda step: not is_within(named, step), ancestors(path)):
        above = ((at, verdict) for at, verdict in gitignores if at != step and is_within(step, at))
        verdicts = (verdict(_relative(step, at) + "/" * (step != path)) for at, verdict in above)
        if next((ignored for ignored in verdicts if ignored is not None), False):
            return True
    return False


def _relative(path: str, root: str) -> str:
    return path[len(root) :].lstrip(os.sep).replace(os.sep, "/")


def _relative_to(root: str, pattern: str) -> str:
    """People write `./old` and absolute paths too."""
    if pattern.startswith("./"):
        return pattern[1:]
    return "/" + _relative(pattern, root) if is_within(pattern, root) else pattern


@lru_cache(maxsize=256)
def _compile(patterns: tuple[str, ...], exactly: bool = False) -> Verdict:
    """With `exactly`, a pattern that matches only a directory above the path says nothing of it."""
    from pathspec import GitIgnoreSpec

    valid = []
    for pattern in patterns:
        # git skips a pattern that it cannot read.
        with suppress(ValueError, re.error):
            GitIgnoreSpec.from_lines([pattern])
            valid.append(pattern)
    spec = GitIgnoreSpec.from_lines(valid)

    @lru_cache(maxsize=256)
    def verdict(path: str) -> bool | None:
        result, parent = spec.check_file(path), path.rstrip("/").rpartition("/")[0]
        inherited = exactly and parent and spec.check_file(parent + "/").index == result.index
        return None if inherited and result.include and "*" not in valid[result.index or 0] else result.include

    return verdict
