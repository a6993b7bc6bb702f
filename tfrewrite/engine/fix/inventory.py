"""What a file holds, by a full parse: its top-level items, and the comments between them.

It is parsed one item at a time, so that what an edit leaves alone is not parsed again.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from tfrewrite.engine.fix.documents import documents_of, sources_of
from tfrewrite.hcl.document import find_comments
from tfrewrite.hcl.errors import HclSyntaxError
from tfrewrite.hcl.lexer import COMMENT, REPEATED
from tfrewrite.hcl.nodes import Block
from tfrewrite.hcl.outline import Header
from tfrewrite.hcl.parser import parse
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import CACHED_FILE_BYTES, InputError
from tfrewrite.terraform.source import Source

_COMMENT = re.compile(COMMENT)
_ENDS_ITS_LINE = re.compile(rf"(?:[ \t]|{COMMENT}{REPEATED}(?:\r?\n|\Z)")

Words = tuple[str, ...]
"""A block's type and labels; or an attribute's name and "="."""


class Item(NamedTuple):
    """A top-level block or attribute."""

    words: Words
    code: str
    raw: str
    """How the file spells `code`, offset for offset."""
    locals: tuple[str, ...]

    @property
    def is_block(self) -> bool:
        return self.words[-1] != "="


class Inventory(NamedTuple):
    items: list[Item]
    gaps: list[str]
    """What lies between the items."""

    def without(self, shared: Counter[Item]) -> "Inventory":
        left, items = shared.copy(), []
        for item in self.items:
            left[item] -= 1
            items += [item] if left[item] < 0 else []
        return Inventory(items, self.gaps)

    def comments(self) -> Counter[str]:
        comments = Counter(comment.rstrip() for gap in self.gaps for comment in _COMMENT.findall(gap))
        comments.update(it.raw[start:end] for it in self.items for start, end in find_comments(it.code + "\n"))
        return comments

    def declared(self) -> set[Address]:
        return {Address.of(*it.words) for it in self.items} | {
            Address.of("local", name) for it in self.items for name in it.locals
        }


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
    items, gaps, attributes = list[Item](), list[str](), set[Words]()
    text, raw, at = source.text, source.raw, source.start
    for header in source.headers:
        words, start, end = header
        if not _ENDS_ITS_LINE.match(text, end, source.end) or words in attributes:
            raise HclSyntaxError("expected each item once, on lines of its own", text, start)
        code = text[start:end]
        items.append(Item(words, code, code if raw is text else raw[start:end], _locals_of(source, header, code)))
        attributes.update([] if items[-1].is_block else [words])
        gaps.append(raw[at:start])
        at = end
    return Inventory(items, [*gaps, raw[at : source.end]])


def _locals_of(source: Source, header: Header, code: str) -> tuple[str, ...]:
    """Parses the item, unless the rules have."""
    if source.has_parsed(header):
        return _local_names([source.item(header)])
    return (_read_small if len(code) < CACHED_FILE_BYTES else _read_large)(code)


def _read(code: str) -> tuple[str, ...]:
    return _local_names(parse(code + "\n").items)


def _local_names(items: Iterable[object]) -> tuple[str, ...]:
    blocks = [item for item in items if isinstance(item, Block) and item.type == "locals"]
    return tuple(str(attribute.name) for block in blocks for attribute in block.body.attributes())


_take_small, _take_large = lru_cache(maxsize=128)(_take), lru_cache(maxsize=2)(_take)
_read_small, _read_large = lru_cache(maxsize=4096)(_read), lru_cache(maxsize=2)(_read)
