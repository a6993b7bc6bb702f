"""Checks a result before it is shown or written. A failure is our bug, never the user's."""

import re
from collections import Counter, defaultdict
from functools import lru_cache

from tfrewrite.engine.documents import comments_in, documents_of
from tfrewrite.hcl.document import Document
from tfrewrite.hcl.errors import BOM
from tfrewrite.hcl.nodes import Block
from tfrewrite.terraform.files import MAX_FILE_BYTES, InputError
from tfrewrite.terraform.module import Address, Module
from tfrewrite.terraform.references import readers, spell

_HUGE_BLOCK = 64 << 10


class VerificationError(Exception):
    def __init__(self, message: str, path: str | None = None) -> None:
        super().__init__(message)
        self.path = path


def verify(path: str, before: str, after: str, views: list[Module]) -> None:
    """`views` are the modules as they will be."""
    old = documents_of(path, before)
    if len(after.encode()) > MAX_FILE_BYTES:
        raise InputError(path, f"would grow past the limit of {MAX_FILE_BYTES >> 20} MiB")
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


def _blocks(document: Document) -> dict[tuple[Address, str], Block]:
    blocks = [item for item in document.body.items if isinstance(item, Block)]
    return {((block.type, *block.labels), document.text[block.start : block.end]): block for block in blocks}


def _declared(document: Document) -> set[Address]:
    declared = {address for address, _ in _blocks(document) if len(address) > 1}
    return declared | {
        ("local", str(it.name)) for block in document.body.blocks("locals") for it in block.body.attributes()
    }


def _second_opinion(old: Document, new: Document) -> str | None:
    """python-hcl2 must read each changed block, unless it could not read what the block was before."""
    was, now = _blocks(old), _blocks(new)
    unchanged = was.keys() & now.keys()
    earlier, later = defaultdict[Address, list[str]](list), defaultdict[Address, list[str]](list)
    for changed, blocks in ((earlier, was), (later, now)):
        for address, text in (key for key in blocks if key not in unchanged):
            changed[address].append(text)
    for address, texts in later.items():
        for ordinal, text in enumerate(texts):
            # Blocks keep their order, but one that was removed leaves it open which of its namesakes this was.
            origins = earlier[address][ordinal : ordinal + 1 + max(len(earlier[address]) - len(texts), 0)]
            if not hcl2_reads(_abridged(new, now[address, text], origins)) and all(map(hcl2_reads, origins)):
                return f"python-hcl2 cannot read the new `{' '.join(address)}` block"
    return None


def _abridged(document: Document, block: Block, origins: list[str]) -> str:
    """python-hcl2 takes seconds over a huge block, so it is spared the items of one that did not change."""
    text = document.text[block.start : block.end]
    if len(text) < _HUGE_BLOCK:
        return text
    same = {line.strip() for origin in origins for line in origin.split("\n")}
    items = [document.text[item.start : item.end] for item in block.body.items]
    changed = [item for item in items if not same.issuperset(map(str.strip, item.split("\n")))]
    return "\n".join([document.text[block.start : block.body.start + 1], *changed, "}"])


@lru_cache(maxsize=512)
def hcl2_reads(block: str) -> bool:
    import hcl2
    from lark import LarkError

    try:
        # It refuses names that are not ASCII, and a fix may copy one into a block that had none.
        hcl2.parses_to_tree(re.sub(r"[^\0-\x7f]", "x", block).replace("\r\n", "\n") + "\n")
    except (LarkError, RecursionError):
        return False
    return True
