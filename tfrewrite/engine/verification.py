"""Checks a result before it is shown or written. A failure is our bug, never the user's."""

from collections import Counter, defaultdict
from difflib import get_close_matches
from functools import lru_cache

from tfrewrite.engine.documents import comments_in, documents_of
from tfrewrite.hcl.document import Document
from tfrewrite.hcl.errors import BOM
from tfrewrite.hcl.nodes import Block
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module import Address, Module
from tfrewrite.terraform.references import readers, spell
from tfrewrite.terraform.templates import HOLE


class VerificationError(Exception):
    def __init__(self, message: str, path: str | None = None) -> None:
        super().__init__(message)
        self.path = path


def verify(path: str, before: str, after: str, views: list[Module]) -> None:
    """`views` are the modules as they will be."""
    old = documents_of(path, before)
    try:
        new = documents_of(path, after)
    except InputError as error:
        raise VerificationError(f"the result does not parse: {error.message}", path) from None
    if len(old) != len(new):
        raise VerificationError("a template no longer parses", path)
    if before.startswith(BOM) != after.startswith(BOM):
        raise VerificationError("the byte order mark changed", path)
    for was, now in zip(old, new, strict=True):
        fault, removed = _compare(was, now, before, after)
        if fault:
            raise VerificationError(fault, path)
        for address in removed:
            for view in views:
                is_affected = any(source.path == path for source in view.sources) and not view.is_declared(address)
                if is_affected and readers(view, address):
                    raise VerificationError(f"{spell(address)} would be gone but still read", path)


@lru_cache(maxsize=32)
def _compare(old: Document, new: Document, old_raw: str, new_raw: str) -> tuple[str | None, set[Address]]:
    """What is wrong with the new text, and what it no longer declares."""
    fault = "a comment would be lost" if _comments(old, old_raw) - _comments(new, new_raw) else None
    return fault or _second_opinion(old, new), _declared(old) - _declared(new)


def _comments(document: Document, raw: str) -> Counter[str]:
    return Counter(raw[start:end] for start, end in comments_in(document))


def _blocks(document: Document) -> list[tuple[Address, str]]:
    blocks = [item for item in document.body.items if isinstance(item, Block)]
    return [((block.type, *block.labels), document.text[block.start : block.end]) for block in blocks]


def _declared(document: Document) -> set[Address]:
    declared = {address for address, _ in _blocks(document) if len(address) > 1}
    return declared | {
        ("local", str(it.name)) for block in document.body.blocks("locals") for it in block.body.attributes()
    }


def _second_opinion(old: Document, new: Document) -> str | None:
    """python-hcl2 must read each changed block, unless it could not read what the block was before."""
    was, now = _blocks(old), _blocks(new)
    unchanged = set(was) & set(now)
    earlier = defaultdict[Address, list[str]](list)
    for address, text in (block for block in was if block not in unchanged):
        earlier[address].append(text)
    for address, text in (block for block in now if block not in unchanged):
        if not hcl2_reads(text) and all(map(hcl2_reads, get_close_matches(text, earlier[address], 1, 0))):
            return f"python-hcl2 cannot read the new `{' '.join(address)}` block"
    return None


@lru_cache(maxsize=512)
def hcl2_reads(block: str) -> bool:
    import hcl2
    from lark import LarkError

    try:
        hcl2.parses_to_tree(block.replace("\r\n", "\n").replace(HOLE, "x") + "\n")
    except (LarkError, RecursionError):
        return False
    return True
