"""Whether an expression comes from a cluster that the same configuration creates."""

from functools import partial

from tfrewrite.aws.cluster_attributes import cluster_attributes_of
from tfrewrite.aws.cluster_modules import known_module
from tfrewrite.aws.cluster_names import CLUSTER
from tfrewrite.clouds.owners import CLUSTER_TYPES
from tfrewrite.kubernetes.reasons import UNREADABLE_MODULE
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.provider_users import is_switched_off
from tfrewrite.terraform.references import Reference, references_in
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.dependencies import computed_from
from tfrewrite.terraform.values.following import resolve

_CLUSTERS = (CLUSTER, *CLUSTER_TYPES, "digitalocean_kubernetes_cluster")


def creator_of_host(host: Expression) -> str | Risk | None:
    """The address of what creates the cluster. A Risk if only a module that cannot be read could say."""
    starts, unreadable = [host], None
    for start in starts:
        references = [each for value in computed_from(start, into_modules=True) for each in references_in(value)]
        for reference in references:
            block = reference.declaration if reference.address.kind != "local" else None
            if block is None or _creates_nothing(block):
                continue
            if _creates_a_cluster(reference):
                return _target(reference)
            if reference.address.is_a("data", *_CLUSTERS):
                links = filter(None, (block.value("name"), block.value("depends_on")))
                starts += [link for link in links if link not in starts]
            elif start is host and _is_unreadable(reference):
                unreadable = UNREADABLE_MODULE.at(_target(reference))
    return unreadable


def creator_in(module: Module) -> str | None:
    """The address of a resource or a module call that creates a cluster."""
    for address in [
        *(it for name in _CLUSTERS for it in module.addresses("resource", name)),
        *module.addresses("module"),
    ]:
        block = module.declaration(address)
        if block is None or _creates_nothing(block):
            continue
        if address.kind == "resource" or known_module(block):
            return str(address)
        child = module.child(address.name)
        if child and module.workspace.remember((creator_in, child.directory), partial(creator_in, child)):
            return str(address)
    return None


def _creates_nothing(block: Section) -> bool:
    """Whether the block, or a module call that leads to it, is switched off."""
    known, call = known_module(block), block.module.call
    switches = filter(None, map(block.value, known.switches if known else ()))
    if is_switched_off(block) or any(resolve(switch).literal is False for switch in switches):
        return True
    return call is not None and _creates_nothing(call)


def _target(reference: Reference) -> str:
    """For `-target`: in a child, the call that leads to it, so that the nodes and the access come too."""
    address, module = reference.address, reference.value.module
    while module.call:
        address, module = Address.of("module", module.call.labels[0]), module.call.module
    return str(address)


def _creates_a_cluster(reference: Reference) -> bool:
    kind, block = reference.address.kind, reference.declaration
    if kind == "resource":
        return reference.address.type in _CLUSTERS
    if kind != "module" or block is None:
        return False
    if known_module(block):
        return True
    # An output is followed by the caller. This is for `depends_on`, which names the whole module.
    return not reference.keys and any(cluster_attributes_of(reference))


def _is_unreadable(reference: Reference) -> bool:
    if reference.address.kind != "module" or known_module(reference.declaration):
        return False
    return reference.value.module.child(reference.address.name) is None
