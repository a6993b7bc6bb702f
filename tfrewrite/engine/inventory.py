"""What a file holds, by a full parse: its blocks, comments and declarations.

It is parsed one top-level item at a time, so that what an edit leaves alone is not parsed again.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from tfrewrite.engine.documents import comments_in, documents_of, sources_of
from tfrewrite.hcl.document import parse_document
from tfrewrite.hcl.errors import HclSyntaxError
from tfrewrite.hcl.lexer import COMMENT, REPEATED
from tfrewrite.hcl.outline import Header
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module import Address
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.survey import CACHED_FILE_BYTES

_COMMENT = re.compile(COMMENT)
_ENDS_ITS_LINE = re.compile(rf"(?:[ \t]|{COMMENT}{REPEATED}(?:\r?\n|\Z)")


class Inventory(NamedTuple):
    blocks: list[tuple[Address, str]]
    comments: Counter[str]
    declared: set[Address]


class _Item(NamedTuple):
    comments: list[tuple[int, int]]
    locals: list[Address]


def inventories_of(path: str, text: str) -> list[Inventory]:
    """One for the file, and one for each Terragrunt template in it. Raises InputError unless all of it parses."""
    try:
        return (_take_small if len(text) < CACHED_FILE_BYTES else _take_large)(text, path.endswith(".hcl"))
    except (HclSyntaxError, InputError) as error:
        # Only a parse of the whole can say where the error is.
        documents_of(path, text)
        raise InputError(path, f"syntax error: {error.message}") from None


def _take(text: str, has_templates: bool) -> list[Inventory]:
    return [_take_one(source) for source in sources_of(text, has_templates)]


def _take_one(source: Source) -> Inventory:
    blocks, spans, declared = [], list[tuple[int, int]](), set[Address]()
    text, at = source.text, source.start
    for header in source.headers:
        words, start, end = header
        if not _ENDS_ITS_LINE.match(text, end, source.end) or (words[-1] == "=" and words in declared):
            raise HclSyntaxError("expected each item once, on lines of its own", text, start)
        code = text[start:end]
        item = _known(source, header, code) or (_read_small if len(code) < CACHED_FILE_BYTES else _read_large)(code)
        spans += [comment.span() for comment in _COMMENT.finditer(text, at, start)]
        spans += [(start + begin, start + stop) for begin, stop in item.comments]
        declared.update([words], item.locals)
        blocks += [] if words[-1] == "=" else [(words, code)]
        at = end
    spans += [comment.span() for comment in _COMMENT.finditer(text, at, source.end)]
    return Inventory(blocks, Counter(source.raw[start:end].rstrip() for start, end in spans), declared)


def _known(source: Source, header: Header, code: str) -> _Item | None:
    """A block that the rules have parsed, and that has nothing to list, is not parsed again."""
    is_plain = header.words != ("locals",) and not _COMMENT.search(code)
    return _Item([], []) if is_plain and source.has_parsed(header) else None


def _read(code: str) -> _Item:
    document = parse_document(code + "\n")
    names = [attribute.name for block in document.body.blocks("locals") for attribute in block.body.attributes()]
    return _Item(comments_in(document), [("local", str(name)) for name in names])


_take_small, _take_large = lru_cache(maxsize=128)(_take), lru_cache(maxsize=2)(_take)
_read_small, _read_large = lru_cache(maxsize=4096)(_read), lru_cache(maxsize=2)(_read)
