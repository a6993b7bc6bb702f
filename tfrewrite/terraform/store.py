"""The files of a run. Each is read once, and outlined once."""

from contextlib import suppress
from functools import lru_cache

from tfrewrite.hcl.errors import BOM
from tfrewrite.terraform.files import InputError, read_text, text_to_search
from tfrewrite.terraform.source import Source

_MAX_KEPT_CHARACTERS = 64 << 20
_MAX_SOURCES = 4096
"""A source keeps its parsed blocks, which take many times the room of its text."""


class FileStore:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._distinct: dict[str, str] = {}
        """Environments are mostly copies of each other."""
        self._size = 0
        self.source = lru_cache(maxsize=_MAX_SOURCES)(self._source)

    def text(self, path: str) -> str:
        text = self._texts.get(path)
        if text is None:
            text = read_text(path)
            if text in self._distinct or self._size < _MAX_KEPT_CHARACTERS:
                self._size += 0 if text in self._distinct else len(text)
                text = self._texts[path] = self._distinct.setdefault(text, text)
        return text

    def text_to_search(self, path: str) -> str:
        """For a file that is only evidence, and need not be UTF-8. Empty if it cannot be read."""
        with suppress(InputError):
            return self.text(path).removeprefix(BOM)
        return text_to_search(path)

    def _source(self, path: str, name: str) -> Source:
        return Source.of_file(path, name, self.text(path))
