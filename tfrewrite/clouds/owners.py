"""Which resource creates the cluster that a data source reads, and how to read it there."""

from collections.abc import Iterator

from tfrewrite.clouds.aks import AKS
from tfrewrite.clouds.gke import GKE
from tfrewrite.kubernetes.reasons import CONDITIONAL_CLUSTER, MISSING_OUTPUT, UNREADABLE_MODULE
from tfrewrite.lint.reasons import UNFOLLOWABLE, Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.dependency_graph import possibly_awaited, vertices_read
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.provider_users import configures, is_counted, is_switched_off
from tfrewrite.terraform.providers import ProviderName, passed_by, provider_of
from tfrewrite.terraform.references import Reference, references_in
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.equality import same_value
from tfrewrite.terraform.values.following import resolve, text_of

CLUSTER_TYPES = {each.name: each for each in (AKS, GKE)}


def is_lookup(address: Address) -> bool:
    return address.is_a("data", *CLUSTER_TYPES)


def awaited_cluster(lookup: Section) -> Section | Risk | None:
    """The resource, perhaps in a child. None if the data source does not wait for its own cluster."""
    cluster_type = CLUSTER_TYPES[lookup.labels[0]]
    for vertex in possibly_awaited(vertices_read(lookup.expressions())):
        is_candidate = vertex.address.is_a("resource", cluster_type.name) and _is_in(vertex.module, lookup.module)
        cluster = vertex.module.declaration(vertex.address) if is_candidate else None
        if cluster and not is_switched_off(cluster) and _has_same(lookup, cluster, "name"):
            if any(_has_another(lookup, cluster, name) for name in cluster_type.scope):
                continue
            return _doubt(lookup, cluster) or cluster
    for call in _unreadable_calls(lookup):
        if any(word in (call.literal("source") or "").lower() for word in cluster_type.module_words):
            return UNREADABLE_MODULE.at(f"{lookup.address} waits for {call.address}")
    return None


def direct_code(read: Reference, cluster: Section) -> str | Risk:
    """What gives the same value as a reference to the data source."""
    if not read.path or read.path[0] not in CLUSTER_TYPES[read.address.type].connection:
        return UNFOLLOWABLE.at(f"`{read.value.text}` is not a part of the cluster's address or credentials")
    own = Address.of("resource", *cluster.labels)
    if cluster.module is read.value.module and read.value.text.startswith(str(read.address)):
        return str(own) + read.value.text.removeprefix(str(read.address))
    for call in _calls_to(cluster, read.value.module)[-1:] if None not in read.path else ():
        child = read.value.module.child(call.labels[0])
        for address in child.addresses("output") if child else ():
            output = read.value.module.output_of(call.labels[0], address.name)
            given = resolve(output, into_modules=True).reference if output else None
            if given and given.declaration is cluster and given.path == read.path[: len(given.path)]:
                rest = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in read.path[len(given.path) :])
                return f"{call.address}.{address.name}{''.join(rest)}"
    return MISSING_OUTPUT.at(f"no output holds `{read.path[0]}` of {own}")


def _doubt(lookup: Section, cluster: Section) -> Risk | None:
    calls = _calls_to(cluster, lookup.module)
    if counted := next(filter(is_counted, [lookup, cluster, *calls]), None):
        return CONDITIONAL_CLUSTER.at(f"{counted.address} is conditional")
    for name in CLUSTER_TYPES[lookup.labels[0]].scope:
        if not _has_same(lookup, cluster, name):
            return UNFOLLOWABLE.at(f"the `{name}` of {lookup.address} may not be the cluster's")
    provider: ProviderName | None = provider_of(cluster)
    for inner, call in zip([cluster, *calls], calls, strict=False):
        provider = passed_by(call, provider) if provider and not configures(inner.module, provider) else None
    if provider != provider_of(lookup):
        return UNFOLLOWABLE.at(f"{lookup.address} and the cluster use different provider configurations")
    return None


def _has_same(lookup: Section, cluster: Section, name: str) -> bool:
    value = lookup.value(name)
    read = resolve(value, into_modules=True).reference if value else None
    if read and read.address.kind == "resource" and read.declaration is cluster and read.path == (name,):
        return True
    return same_value(value, cluster.value(name), _identifying_argument)


def _has_another(lookup: Section, cluster: Section, name: str) -> bool:
    ours, theirs = text_of(lookup.value(name)), text_of(cluster.value(name))
    return None not in (ours, theirs) and ours != theirs


def _identifying_argument(reference: Reference) -> Expression | None:
    """A resource's `name` and the like are the arguments that it was given."""
    block = reference.declaration if reference.address.kind == "resource" and len(reference.path) == 1 else None
    name = str(reference.path[0]) if block else ""
    is_identifying = name == "name" or any(name in each.scope for each in CLUSTER_TYPES.values())
    return block.value(name) if block and is_identifying and not is_counted(block) else None


def _is_in(inner: Module, module: Module) -> bool:
    return inner is module or (inner.call is not None and _is_in(inner.call.module, module))


def _calls_to(block: Section, module: Module) -> list[Section]:
    """The `module` blocks that lead from a module to a block below it, the innermost first."""
    call = block.module.call
    return [] if block.module is module or call is None else [call, *_calls_to(call, module)]


def _unreadable_calls(lookup: Section) -> Iterator[Section]:
    for reference in (it for value in lookup.expressions() for it in references_in(value)):
        call = reference.declaration if reference.address.kind == "module" else None
        if call and lookup.module.child(reference.address.name) is None:
            yield call
