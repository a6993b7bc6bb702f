"""What a provider block waits for, and whether an edit would lose any of it.

Terraform configures a provider only when everything that its block refers to is done. A data source
with `depends_on` is often all that holds it back until the cluster admits anyone.
"""

from collections.abc import Iterable, Sequence

from tfrewrite.aws.cluster_modules import known_module, name_outputs
from tfrewrite.aws.cluster_names import is_connection_data_source
from tfrewrite.terraform.addresses import OBJECTS, Address
from tfrewrite.terraform.dependency_graph import (
    Vertex,
    closes_a_cycle,
    dependencies_of,
    path_to,
    provider_vertex,
    vertex_of_block,
    vertices_read,
)
from tfrewrite.terraform.providers import ProviderName, passed_by, provider_of
from tfrewrite.terraform.references import expression, references_in
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Source

_AWS = ProviderName("aws")

Wait = tuple[str, ...]
"""A path such as ("module.eks", "aws_iam_role.nodes"). Waiting for a path is waiting for all below it."""


def waits_of(
    values: Iterable[Expression], without: Sequence[Expression] = (), *, transitively: bool = False
) -> set[Wait]:
    """What these expressions wait for once the parts in `without` are gone.

    Locals, outputs and the EKS data sources are seen through; `transitively`, so is everything else.
    """
    return _waits_from(vertices_read(values, without), without, transitively)


def waits_for_its_provider(data_source: Section) -> bool:
    """A data source is not read until its aws provider is configured, and that may refer to a resource."""
    return bool(_waits_of_provider(provider_vertex(data_source.module, provider_of(data_source))))


def _waits_of_provider(vertex: Vertex) -> set[Wait]:
    """The data sources that it takes its settings from are no wait, but the resources that they read are."""

    def find() -> set[Wait]:
        waits = _waits_from([vertex], (), transitively=True)
        return {wait for wait in waits if not wait[-1].startswith(("data.", "ephemeral."))}

    return vertex.module.remember(("waits", vertex.address), find)


def _waits_from(pending: list[Vertex], without: Sequence[Expression], transitively: bool) -> set[Wait]:
    waits, seen = set[Wait](), set[Vertex]()
    while pending:
        vertex = pending.pop()
        if vertex in seen:
            continue
        seen.add(vertex)
        if vertex.address.kind == "provider" and not transitively:
            waits |= _waits_of_provider(vertex)
            continue
        if known := _of_cluster_module(vertex, without):
            own, dependencies = known
        else:
            own = _own_waits(vertex)
            is_seen_through = transitively or not _stands_for_itself(vertex)
            dependencies = dependencies_of(vertex, without) if is_seen_through else []
        waits.update((*path_to(vertex.module), *wait) for wait in own)
        pending += dependencies
    return waits


def lost_waits(provider: Section, removed: Sequence[Expression], added: Iterable[str]) -> list[str]:
    """What a provider block would stop waiting for, if `removed` went and the code in `added` came."""
    at_stake, kept = waits_of(removed), provider.expressions()
    lost = _uncovered(at_stake, waits_of(kept, removed)) if at_stake else at_stake
    if lost:
        target = removed[0].source
        after = kept + [value for code in added if (value := expression(provider.module, code, target))]
        lost = _uncovered(lost, waits_of(after, removed))
        lost = lost and _uncovered(lost, waits_of(after, removed, transitively=True))
    return sorted({".".join(part for part in wait if not part.startswith("#")) for wait in lost})


def _uncovered(waits: set[Wait], cover: set[Wait]) -> set[Wait]:
    return {wait for wait in waits if not any(wait[:size] in cover for size in range(1, len(wait) + 1))}


def _stands_for_itself(vertex: Vertex) -> bool:
    address = vertex.address
    return vertex.is_whole_child or (address.kind in OBJECTS and not is_connection_data_source(address))


def _own_waits(vertex: Vertex) -> list[Wait]:
    module, address, output = vertex
    if address.kind == "variable":
        passed = [value for call in module.callers if (value := call.value(address.name))]
        return [(str(address),)] if not module.call and any(map(references_in, passed)) else []
    if address.kind == "module":
        child = module.child(address.name) if output else None
        is_readable = child and output and child.is_declared(Address.of("output", output))
        return [] if is_readable else [(str(address), *filter(None, [output]))]
    if address.kind not in OBJECTS or not module.is_declared(address):
        return []
    if _stands_for_itself(vertex):
        return [(str(address),)]
    block = module.declaration(address)
    awaited = references_in(depends_on) if block and (depends_on := block.value("depends_on")) else []
    # Naming a variable there has one purpose, whoever the caller is.
    return [(str(each.address),) for each in awaited if each.address.kind == "variable"]


def _of_cluster_module(vertex: Vertex, without: Sequence[Expression]) -> tuple[list[Wait], list[Vertex]] | None:
    """What an output of a public cluster module itself waits for, and what else it depends on."""
    module, address, output = vertex
    call = module.declaration(address) if output else None
    known = known_module(call)
    if call is None or known is None or output is None:
        return None
    name, start = str(address), Vertex(module, Address.of("call", address.name))
    if output not in (known.endpoint, known.ca, *name_outputs(known)):
        return [(name, output)], [start]
    # The version may be open, so each possible generation has a wait of its own.
    waits = [(name, "#" + each.versions) for each in known.generations if output in each.waiting_outputs]
    inputs = filter(None, (call.value(each.name_input or "") for each in known.generations))
    aws = provider_vertex(module, passed_by(call, _AWS) or _AWS)
    return [(name, "#cluster"), *waits], [start, aws, *vertices_read(inputs, without)]


def would_close_a_cycle(provider: Section, code: str, target: Source) -> bool:
    """Whether what this code reads waits for something that uses the provider."""
    vertex, value = vertex_of_block(provider, "provider"), expression(provider.module, code, target)
    return value is not None and closes_a_cycle(vertex, vertex, vertices_read([value]))
