"""Parsing and printing."""

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType

from tfrewrite.hcl import document as documents
from tfrewrite.hcl import nodes
from tfrewrite.hcl.errors import HclSyntaxError, LineIndex


class ParseError(ValueError):
    """The text is not HCL. `line` and `column` count from 1."""

    def __init__(self, message: str, line: int, column: int) -> None:
        super().__init__(message, line, column)
        self.message, self.line, self.column = message, line, column

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message}"


class _Body:
    def __init__(self, body: nodes.Body, text: str, lines: LineIndex) -> None:
        self._body, self._text, self._lines = body, text, lines

    @cached_property
    def attributes(self) -> Mapping[str, str]:
        """Each attribute's expression, as it is written."""
        written = {str(it.name): self._text[it.value.start : it.value.end] for it in self._body.attributes()}
        return MappingProxyType(written)

    @cached_property
    def blocks(self) -> tuple["Block", ...]:
        """The blocks directly inside, in order."""
        return tuple(Block(it, self._text, self._lines) for it in self._body.items if isinstance(it, nodes.Block))


class Block(_Body):
    """A read-only view of a block."""

    def __init__(self, block: nodes.Block, text: str, lines: LineIndex) -> None:
        super().__init__(block.body, text, lines)
        self._block = block

    @property
    def type(self) -> str:
        return self._block.type

    @property
    def labels(self) -> tuple[str, ...]:
        return self._block.labels

    @property
    def line(self) -> int:
        return self._lines.position(self._block.start).line

    def __repr__(self) -> str:
        return f"<Block {' '.join([self.type, *map(repr, self.labels)])} at line {self.line}>"


class Document(_Body):
    """A parsed file, which `parse` makes. It is read-only."""

    def __init__(self, document: documents.ParsedFile) -> None:
        super().__init__(document.body, document.text, LineIndex(document.text))
        self._document = document


def parse(text: str) -> Document:
    """Parse HCL's native syntax. Raises ParseError."""
    if not isinstance(text, str):
        raise TypeError(f"expected the text of a file as str, not {type(text).__name__}")
    try:
        return Document(documents.parse_document(text))
    except HclSyntaxError as error:
        raise ParseError(error.message, error.line, error.column) from None


def unparse(document: Document) -> str:
    """Rebuild the text from the tree, with its comments, spacing, line endings and byte order mark."""
    return documents.render(document._document)
