"""Terraform's dependency graph, across modules: what an expression waits for, and whether it would close a cycle."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.addresses import OBJECTS, Address
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import (
    ProviderName,
    is_configured,
    passed_by,
    provider_blocks,
    provider_labels,
    provider_name,
    provider_of,
)
from tfrewrite.terraform.references import Reference, references_in
from tfrewrite.terraform.sections import Expression, Section

_OF_THE_CALL = ("depends_on", "count", "for_each", "lifecycle")


class Vertex(NamedTuple):
    """Besides what a module declares, an address can be of two kinds that are named after a child:

    - "call": what decides when it starts, and how many instances it has;
    - "inputs": all that it may depend on, if it cannot be read.
    """

    module: Module
    address: Address
    output: str | None = None
    """For a child, the one output that is meant."""

    @property
    def is_whole_child(self) -> bool:
        return self.address.kind == "module" and self.output is None

    @property
    def key(self) -> Hashable:
        """The same in a later version of the module."""
        return self.module.directory, path_to(self.module), self.address, self.output


def path_to(module: Module) -> tuple[str, ...]:
    return (*path_to(module.call.module), f"module.{module.call.labels[0]}") if module.call else ()


def vertices_read(values: Iterable[Expression], without: Sequence[Expression] = ()) -> list[Vertex]:
    """What these expressions refer to, once the parts in `without` are gone."""
    references = (reference for value in values for reference in references_in(value))
    kept = (reference for reference in references if not any(part.holds(reference.value) for part in without))
    return [_vertex_of(reference) for reference in kept]


def vertex_of_block(block: Section, block_type: str) -> Vertex:
    alias = block.literal("alias") if block_type == "provider" else None
    return Vertex(block.module, Address.of(block_type, *block.labels, *filter(None, [alias])))


def dependencies_of(vertex: Vertex, without: Sequence[Expression] = ()) -> list[Vertex]:
    """Those that the files prove."""
    try:
        return _dependencies_of(vertex, without)
    except InputError:
        # A broken caller is a use that cannot be read, and must not hide the findings of the module that it calls.
        if vertex.module.workspace is vertex.module.workspace.on_disk:
            return []
        raise


def _dependencies_of(vertex: Vertex, without: Sequence[Expression]) -> list[Vertex]:
    module, kind, name = vertex.module, vertex.address.kind, vertex.address.name
    if kind == "local":
        return vertices_read(filter(None, [module.local(name)]), without)
    if kind == "variable":
        passed = module.call.value(name) if module.call else None
        return vertices_read(filter(None, [passed]), without)
    if kind in ("module", "call"):
        return _of_child(vertex, without)
    if kind == "provider":
        return _of_provider(module, ProviderName(vertex.address.type, name or None))
    block = module.declaration(vertex.address) if kind in (*OBJECTS, "output") else None
    if block is None:
        return []
    found = vertices_read((value for value in block.expressions() if value != block.value("provider")), without)
    return found if kind == "output" else [*found, provider_vertex(module, provider_of(block))]


def closes_a_cycle(before: Vertex, after: Vertex, added: Iterable[Vertex]) -> bool:
    """Whether an object would come to depend on itself, if it also read `added`.

    The configuration works now, so nothing that it already depends on can lead back to it. That leaves out the
    cycles which a child that cannot be read only seems to have.
    """
    added = list(added)
    # Most of what a fix adds is a few steps from what it removes, and the whole graph takes long to read.
    for goes_on in (_is_no_resource, lambda _: True):
        known = {vertex.key for vertex in _reach(_possible_dependencies_of(before), goes_on)}
        reached = _reach(added, lambda vertex: vertex.key not in known)  # noqa: B023
        if not any(
            each.address == after.address and each.module.directory == after.module.directory for each in reached
        ):
            return False
    return True


def possibly_awaited(starts: Iterable[Vertex]) -> Iterator[Vertex]:
    """These, and all that they may depend on, however indirectly."""
    return _reach(starts, lambda _: True)


def _vertex_of(reference: Reference) -> Vertex:
    module, address, instance = reference.value.module, reference.address, reference.instance
    # Terraform narrows a reference to one output only through a constant index.
    if address.kind == "module" and reference.keys and not (instance and instance.constant is None):
        return Vertex(module, address, str(reference.path[0]))
    return Vertex(module, address)


def _of_child(vertex: Vertex, without: Sequence[Expression]) -> list[Vertex]:
    module, kind, name, output = vertex.module, vertex.address.kind, vertex.address.name, vertex.output
    call = module.declaration(Address.of("module", name))
    if call is None:
        return []
    if kind == "call":
        parts = [call.value(meta) for meta in _OF_THE_CALL] + [block.whole for block in call.blocks("lifecycle")]
        return vertices_read(filter(None, parts), without)
    if not output:
        return vertices_read(_arguments(call), without)
    child = module.child(name)
    return [Vertex(module, Address.of("call", name)), *([Vertex(child, Address.of("output", output))] if child else [])]


def _arguments(call: Section) -> list[Expression]:
    return [value for value in call.expressions() if value != call.value("providers")]


def _possible_dependencies_of(vertex: Vertex) -> list[Vertex]:
    """Also what callers pass, and whatever a child that cannot be read may use."""
    module, kind, name = vertex.module, vertex.address.kind, vertex.address.name
    found = dependencies_of(vertex)
    if kind == "variable" and not module.call:
        found += vertices_read(filter(None, (call.value(name) for call in module.callers)))
    elif kind in ("module", "inputs"):
        found += _inside_child(vertex)
    if module.call:
        found.append(Vertex(module.call.module, Address.of("call", module.call.labels[0])))
    return found


def provider_vertex(module: Module, name: ProviderName) -> Vertex:
    return Vertex(module, Address.of("provider", *filter(None, name)))


def _of_provider(module: Module, name: ProviderName) -> list[Vertex]:
    blocks = list(filter(is_configured, provider_blocks(module, name.label).get(name, [])))
    if blocks:
        return vertices_read(value for block in blocks for value in block.expressions())
    found = []
    for call in module.callers:
        with suppress(InputError):
            if passed := passed_by(call, name):
                found.append(provider_vertex(call.module, passed))
    return found


def _inside_child(vertex: Vertex) -> list[Vertex]:
    module, kind, name, output = vertex.module, vertex.address.kind, vertex.address.name, vertex.output
    call, child = module.declaration(Address.of("module", name)), module.child(name)
    if call is None:
        return []
    if kind == "inputs":
        return vertices_read(_arguments(call)) + _providers_given_to(call)
    if child is None:
        return [Vertex(module, Address.of("inputs", name))]
    kinds = () if output else (*OBJECTS, "module", "output")
    return [Vertex(child, address) for each in kinds for address in child.addresses(each)]


def _providers_given_to(call: Section) -> list[Vertex]:
    """Those that it names, and each default one that its module or a caller configures."""
    mapping, module = call.value("providers"), call.module
    named = [provider_name(mapping.at(entry.value)) for entry in _entries(mapping)] if mapping else []
    labels, above = set(provider_labels(module)), module
    while above.call:
        above = above.call.module
        labels.update(provider_labels(above))
    return [provider_vertex(module, name) for name in (*named, *map(ProviderName, sorted(labels)))]


def _entries(mapping: Expression) -> list[nodes.Attribute]:
    return mapping.node.attributes() if isinstance(mapping.node, nodes.Object) else []


def _is_no_resource(vertex: Vertex) -> bool:
    return vertex.address.kind not in ("resource", "inputs", "variable") and not vertex.is_whole_child


def _reach(starts: Iterable[Vertex], goes_on: Callable[[Vertex], bool]) -> Iterator[Vertex]:
    pending, seen = list(starts), set[Hashable]()
    while pending:
        vertex = pending.pop()
        if (key := vertex.key) not in seen:
            seen.add(key)
            yield vertex
            if goes_on(vertex):
                pending += _possible_dependencies_of(vertex)
