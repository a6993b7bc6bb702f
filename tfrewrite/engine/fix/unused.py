"""Removes the data sources and locals whose last reader this run removed."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from tfrewrite.hcl.nodes import Node
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.rule import Rules
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.mentions import is_named_elsewhere
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.nesting import nested
from tfrewrite.terraform.references import addresses_reached, readers
from tfrewrite.terraform.sections import Change, Expression, changes
from tfrewrite.terraform.source import Origin, Source

Candidate = tuple[str, Address]
"""With its module's directory, since a run may fix several modules that use one name."""


def deletable(findings: list[Finding], views: list[Module], rules: Rules) -> set[Candidate]:
    """The locals and data sources that the blocks to be fixed read, directly or through each other."""
    types = {name for rule in rules.values() for name in rule.deletes_unused}

    def may_delete(address: Address) -> bool:
        return address.kind == "local" or (address.kind in ("data", "ephemeral") and address.type in types)

    parts = defaultdict[str, list[Expression]](list)
    for finding in findings:
        parts[finding.block.whole.source.path] += finding.block.parts
    found = set[Candidate]()
    for view in views:
        own = [part for source in view.sources for part in parts.get(source.path, ())]
        found |= {(view.directory, each) for each in addresses_reached(view, own, may_delete) if may_delete(each)}
    return found


def unread(
    candidates: set[Candidate], views: list[Module], may_edit: Callable[[Expression], bool]
) -> dict[Expression, Address]:
    """One round of removals. Each leaves valid Terraform alone, and may leave more to remove."""
    free: dict[tuple[str, int], tuple[Expression, Address]] = {}
    kept = set[tuple[str, int]]()
    for view in views:
        declared = {address: places for _, address in candidates if (places := view.places_of(address))}
        for address, places in declared.items():
            is_free = (view.directory, address) in candidates and len(places) == 1 and may_edit(places[0])
            is_free = is_free and not _is_needed(view, address, places[0].source)
            for place in places:
                if is_free:
                    free[place.source.path, place.node.start] = place, address
                else:
                    kept.add((place.source.path, place.node.start))
    return dict(declaration for key, declaration in free.items() if key not in kept)


def start_of_comments(place: Expression) -> int:
    """The line above a declaration, if a comment is there; otherwise the declaration, where its own will be."""
    text = place.source.text
    line_start = text.rfind("\n", 0, place.node.start) + 1
    above = text.rfind("\n", 0, max(line_start - 1, 0)) + 1
    return above if text[above:line_start].lstrip("\ufeff \t").startswith(("#", "//", "/*", "*")) else line_start


def remove(declarations: Iterable[Expression]) -> list[Change]:
    by_source = defaultdict[tuple[str, int], list[Expression]](list)
    for place in declarations:
        by_source[place.source.path, place.source.start].append(place)
    return [change for places in by_source.values() for change in _remove(places)]


def _is_needed(view: Module, address: Address, source: Source) -> bool:
    if source.origin not in (Origin.NATIVE, Origin.TEMPLATE) or source.is_override or readers(view, address):
        return True
    block = view.declaration(address) if address.kind != "local" else None
    if block and any(lifecycle.names() for lifecycle in nested(block, "lifecycle").sections):
        return True
    return is_named_elsewhere(view, address, source)


def _remove(places: list[Expression]) -> list[Change]:
    source, items = places[0].source, dict.fromkeys(place.node for place in places)
    starts = {item.start for item in items}
    removed: list[Node] = list(items)
    for block in source.blocks("locals"):
        if block.body.items and starts.issuperset(item.start for item in block.body.items):
            removed = [item for item in removed if not block.contains(item)] + [block]
    return changes(source, source.writer.remove(removed))
