"""Checks what a result means: it reads nothing undeclared, and has no new dependency cycle."""

from collections.abc import Collection, Iterator

from tfrewrite.engine.fix.verification import VerificationError
from tfrewrite.hcl.nodes import Block
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.dependency_graph import Vertex, closes_a_cycle, vertex_of_block, vertices_read
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import readers
from tfrewrite.terraform.sections import Layer, Section

_DECLARED = ("local", "variable", "data", "ephemeral", "module")
"""A resource is not among them, since the name that a `for` or a `dynamic` block binds looks like one."""


def verify_references(before: list[Module], after: list[Module], changed: Collection[str]) -> None:
    """The two lists have the same views, in the same order."""
    if len(before) != len(after):
        raise VerificationError("the module would be part of other configurations than before")
    for old, new in zip(before, after, strict=True):
        for vertex, block in _changed_blocks(old, new, changed):
            path, earlier = block.whole.source.path, Vertex(old, vertex.address)
            # A `check` block may declare a data source of its own.
            own = {vertex.address, *(Address.of("data", *it.labels) for it in block.blocks("data"))}
            added = [each for each in vertices_read([block.whole]) if each.address not in own]
            if undeclared := next((each for each in added if _is_newly_undeclared(each.address, old, new)), None):
                raise VerificationError(f"{undeclared.address} would be read and not declared", path)
            if vertex.address.kind == "provider" and closes_a_cycle(earlier, vertex, added):
                raise VerificationError(f"{block.address} would be part of a dependency cycle", path)


def _changed_blocks(old: Module, new: Module, changed: Collection[str]) -> Iterator[tuple[Vertex, Section]]:
    texts = {it.text[start:end] for it in old.sources if it.path in changed for _, start, end in it.headers}
    for source in (source for source in new.sources if source.path in changed):
        for header in source.headers:
            item = None if source.text[header.start : header.end] in texts else source.item(header)
            # These name what is no longer declared.
            if isinstance(item, Block) and item.type not in ("moved", "removed"):
                block = Section(new, (Layer(source, item, item.body),), item.labels)
                yield vertex_of_block(block, item.type), block


def _is_newly_undeclared(address: Address, old: Module, new: Module) -> bool:
    """A pasted snippet reads much that it does not declare, and a fix may copy that."""
    return address.kind in _DECLARED and not new.is_declared(address) and not readers(old, address)
