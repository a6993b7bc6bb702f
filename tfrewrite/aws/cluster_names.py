"""Cluster names: whether two are the same, and how to write a data source's."""

from tfrewrite.aws.cluster_modules import known_module, name_outputs
from tfrewrite.hcl import nodes
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.expressions.equality import same_value
from tfrewrite.terraform.expressions.following import Leaf, follow, live, resolve
from tfrewrite.terraform.expressions.rebuilding import rebuild
from tfrewrite.terraform.expressions.references import (
    Reference,
    addresses_in,
    keys_of,
    reached_from,
    uses_instance,
)
from tfrewrite.terraform.expressions.variables import (
    behind,
    may_be_blank,
    may_be_blank_when_copied,
    possible_leaves_and_outputs,
)
from tfrewrite.terraform.nesting import nested
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Source

CLUSTER, AUTH = "aws_eks_cluster", "aws_eks_cluster_auth"

CONDITIONS = ("count", "for_each", "enabled")

_MAX_NAMES_IN_A_ROW = 10


def is_cluster_data_source(address: Address) -> bool:
    return address.is_a("data", CLUSTER)


def is_connection_data_source(address: Address) -> bool:
    """Whether it is one of the data sources that a provider reads to find its cluster or its token."""
    return address.kind in ("data", "ephemeral") and address.type in (CLUSTER, AUTH, "google_client_config")


def is_counted(block: Section) -> bool:
    """OpenTofu's `lifecycle { enabled }` is a condition, as `count` is."""
    return any(condition_of(block, meta) for meta in CONDITIONS)


def condition_of(block: Section, meta: str) -> Expression | None:
    if meta != "enabled":
        return block.value(meta)
    return next(filter(None, (lifecycle.value(meta) for lifecycle in nested(block, "lifecycle").sections)), None)


def name_behind(reference: Reference) -> Expression | None:
    """The argument that a reference to a cluster's name is known to equal."""
    block, name = reference.declaration if reference.address.kind != "local" else None, None
    if block and reference.address.type in (CLUSTER, AUTH) and reference.path in (("name",), ("id",)):
        name = block.value("name")
    elif block and reference.address.kind == "module" and (known := known_module(block)):
        inputs = (block.value(each.name_input) for each in known.generations if each.name_input)
        is_name = len(reference.path) == 1 and reference.path[0] in name_outputs(known)
        name = next(filter(None, inputs), None) if is_name else None
    return name if name and not uses_instance(name) else None


def same_cluster(first: Expression | None, second: Expression | None) -> bool:
    if first is None or second is None:
        return False
    return same_value(first, second, name_behind) or same_value(unguarded(first), unguarded(second), name_behind)


def unguarded(name: Expression) -> Expression:
    """A name that is blank while its cluster is switched off still names that cluster."""
    for _ in range(_MAX_NAMES_IN_A_ROW):
        leaves = live(follow(name, into_modules=True))
        if len(leaves) != 1:
            break
        inner = name_behind(leaves[0].reference) if leaves[0].reference else None
        if inner is None:
            return name if leaves[0].keys else leaves[0].value
        name = inner
    return name


def portable_name(block: Section, target: Source) -> str | None:
    """A data source's `name` argument, if it is as valid in a provider block as it is there."""
    name = block.value("name")
    if name is None or _may_become_null(name) or (is_counted(block) and not _always_exists(name, block)):
        return None
    leaves = live(follow(name))
    reference = leaves[0].reference if len(leaves) == 1 else None
    if reference and is_connection_data_source(reference.address) and reference.path == ("id",):
        # While the read is deferred, `.name` stays known and `.id` does not.
        return attribute_under_guard(leaves[0], "name", target)
    return name.code_for(target)


def null_cluster_ids(name: Expression) -> list[Leaf]:
    """Where a cluster's name is read from `cluster_id` of the community module, at a version where that is null."""
    # After `init` the module can be read, so the output is not where following stops.
    leaves = live(possible_leaves_and_outputs(name))
    found = [leaf for leaf in leaves if _is_null_cluster_id(_of_any_instance(leaf) or leaf.reference)]
    return [leaf for leaf in found if not _has_a_fallback(leaf, live(follow(name)))]


def _has_a_fallback(leaf: Leaf, branches: list[Leaf]) -> bool:
    """Whether the name comes from another branch while this one is blank."""
    if len(branches) > 1 and leaf.wrappers & {"coalesce", "compact"} and leaf.value != branches[-1].value:
        return True
    return any(leaf.value.text in test.text for test in leaf.tests)


def _may_become_null(name: Expression) -> bool:
    """Whether it reads `cluster_id` of the community module, and the next `init` may install 19 or later."""
    for reference in reached_from([name]):
        known = known_module(reference.declaration) if reference.address.kind == "module" else None
        is_id = known and reference.path == ("cluster_id",) and not known.is_at_a_revision
        if is_id and known and known.installs(">= 19") and "cluster_id" in name_outputs(known):
            return True
    return False


def _of_any_instance(leaf: Leaf) -> Reference | None:
    """What `values(module.eks)[0].x`, `[for m in module.eks : m.x][0]` or `each.value.x` reads, in any instance."""
    match leaf.value.node:
        case nodes.Traversal() if leaf.reference and leaf.reference.address == Address.of("each", "value"):
            block = leaf.value.source.item(leaf.value.source.header_at(leaf.value.node.start))
            if not isinstance(block, nodes.Block) or not (for_each := block.body.attribute("for_each")):
                return None
            collection, keys = for_each.value, leaf.reference.keys
        case nodes.Call(function="values", items=[collection]):
            keys = leaf.keys
        case nodes.For(items=[collection, *results], names=[*_, element]):
            reads = (it for it in results if isinstance(it, nodes.Traversal) and leaf.value.at(it.base).text == element)
            keys = (*(key for read in reads for key in keys_of(leaf.value, read.steps)), *leaf.keys)
        case _:
            return None
    whole = resolve(leaf.value.at(collection)).reference
    return whole._replace(keys=tuple(key for key in keys if key.is_attribute)) if whole and not whole.keys else None


def _is_null_cluster_id(reference: Reference | None) -> bool:
    call = reference.declaration if reference and reference.address.kind == "module" else None
    known = known_module(call) if reference and reference.path == ("cluster_id",) else None
    if call is None or known is None or "cluster_name" not in name_outputs(known):
        return False
    # On Outposts it is the cluster's id, which is what get-token wants there.
    return "cluster_id" not in name_outputs(known) and call.value("outpost_config") is None


def _always_exists(name: Expression, block: Section) -> bool:
    """Under a `count`, a name need not be valid, or a string, while the count is 0."""
    if uses_instance(name) or any(isinstance(node, nodes.Call) for node in name.node.walk()):
        return False
    conditions = filter(None, (condition_of(block, meta) for meta in CONDITIONS))
    tested = {address for condition in conditions for part in behind(condition) for address in addresses_in(part)}
    for reference in reached_from([name]):
        if reference.address.kind not in ("variable", "local", "terraform") or reference.keys:
            return False
        if reference.address in tested or may_be_blank_when_copied(reference.value):
            return False
    return not may_be_blank(name)


def instance_code(reference: Reference, target: Source) -> str | None:
    """The resource, data source or module instance that a reference reads; of a splat, the first."""
    instance = reference.instance
    if instance is None:
        return str(reference.address)
    if instance.is_attribute:
        return f"{reference.address}.{instance.constant}"
    index = instance.expression.code_for(target) if instance.expression else "0" if instance.picks else None
    return index and f"{reference.address}[{index}]"


def attribute_under_guard(leaf: Leaf, attribute: str, target: Source) -> str | None:
    """Another attribute of the data source that a leaf reads, under the same index and conditions."""
    reference = leaf.reference
    instance = instance_code(reference, target) if reference else None
    if reference is None or instance is None:
        return None
    code = f"{instance}.{attribute}"
    if reference.instance and reference.instance.picks:
        is_single = leaf.wrappers & {"one", "join"}
        code = f'join("", {reference.address}[*].{attribute})' if is_single else f'try({code}, "")'
    return rebuild(leaf, code, target, never_null=True, undecoded=True)
