"""Checks a result before it is shown or written. A failure is a rule's bug, never that of the files."""

import re
from collections import Counter, defaultdict
from functools import lru_cache

from tfrewrite.engine.fix.inventory import Inventory, Words, inventories_of
from tfrewrite.hcl.errors import BOM
from tfrewrite.hcl.outline import outline_inside
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import MAX_FILE_BYTES, InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import readers
from tfrewrite.terraform.renaming import mentions_in
from tfrewrite.terraform.sections import Section

_HUGE_BLOCK = 64 << 10


class VerificationError(Exception):
    def __init__(self, message: str, path: str | None = None) -> None:
        super().__init__(message)
        self.path = path


def verify(path: str, before: str, after: str, views: list[Module]) -> None:
    """`views` are the modules as they will be."""
    old = inventories_of(path, before)
    if len(after.encode()) > MAX_FILE_BYTES:
        raise InputError(path, f"would grow past the limit of {MAX_FILE_BYTES >> 20} MiB")
    try:
        new = inventories_of(path, after)
    except InputError as error:
        raise VerificationError(f"the result does not parse: {error.message}", path) from None
    if len(new) < len(old):
        raise VerificationError("a template no longer parses", path)
    if before.startswith(BOM) != after.startswith(BOM):
        raise VerificationError("the byte order mark changed", path)
    affected = [view for view in views if any(source.path == path for source in view.sources)]
    for was, now in zip(old, new[: len(old)], strict=True):
        unchanged = Counter(was.items) & Counter(now.items)
        was, now = was.without(unchanged), now.without(unchanged)
        if not was.comments() <= now.comments():
            raise VerificationError("a comment would be lost", path)
        if refused := _refused_by_hcl2(was, now):
            raise VerificationError(f"python-hcl2 cannot read the new `{' '.join(refused)}` block", path)
        for address in (address for address in was.declared() - now.declared() if address.labels):
            if any(not view.is_declared(address) and _is_read(view, address) for view in affected):
                raise VerificationError(f"{address} would be gone but still read", path)


def _is_read(module: Module, address: Address) -> bool:
    """A `moved` or `removed` block names what is gone. A test must not."""
    if not address.type:
        return any(Section.of(it.value).address not in ("moved", "removed") for it in readers(module, address))
    mentions = mentions_in(module, lambda text: address.type in text)
    return any(it.address == address and it.module is module and not it.is_history for it in mentions)


def _refused_by_hcl2(old: Inventory, new: Inventory) -> Words | None:
    """python-hcl2 must read each changed block, unless it could not read what the block was before."""
    earlier, later = defaultdict[Words, list[str]](list), defaultdict[Words, list[str]](list)
    for changed, inventory in ((earlier, old), (later, new)):
        for block in (item for item in inventory.items if item.is_block):
            changed[block.words].append(block.code)
    for address, texts in later.items():
        for ordinal, text in enumerate(texts):
            # Blocks keep their order, but one that was removed leaves it open which of its namesakes this was.
            origins = earlier[address][ordinal : ordinal + 1 + max(len(earlier[address]) - len(texts), 0)]
            if not hcl2_reads(_abridged(text, origins)) and all(map(hcl2_reads, origins)):
                return address
    return None


def _abridged(block: str, origins: list[str]) -> str:
    """python-hcl2 takes seconds over a huge block, so it is spared the items of one that did not change."""
    if len(block) < _HUGE_BLOCK:
        return block
    same = {item for origin in origins for item in _items(origin)}
    return "\n".join(["block {", *(item for item in _items(block) if item not in same), "}"])


def _items(block: str) -> list[str]:
    return [block[start:end] for _, start, end in outline_inside(block)]


@lru_cache(maxsize=512)
def hcl2_reads(block: str) -> bool:
    from hcl2.parser import parser
    from lark import LarkError

    # It refuses names that are not ASCII, and a fix may copy one into a block that had none.
    reading = parser().parse_interactive(re.sub(r"[^\0-\x7f]", "x", block).replace("\r\n", "\n") + "\n")
    # Only its verdict is wanted, and building its tree would take as long again.
    reading.parser_state.parse_conf.callbacks = {}
    try:
        reading.resume_parse()  # type: ignore[no-untyped-call]
    except (LarkError, RecursionError):
        return False
    return True
