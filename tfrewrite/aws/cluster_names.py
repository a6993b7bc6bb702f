"""Cluster names: whether two are the same, and how to write a data source's."""

from tfrewrite.aws.cluster_modules import known_module, name_outputs
from tfrewrite.hcl import nodes
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.provider_users import CONDITIONS, condition_of, is_counted
from tfrewrite.terraform.references import Reference, addresses_in, reached_from, uses_instance
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.blanks import may_be_blank, may_be_blank_when_copied
from tfrewrite.terraform.values.dependencies import computed_from
from tfrewrite.terraform.values.equality import same_value
from tfrewrite.terraform.values.every_use import evaluate
from tfrewrite.terraform.values.following import follow, non_blank
from tfrewrite.terraform.values.model import Value
from tfrewrite.terraform.values.rebuilding import rebuild

CLUSTER, AUTH = "aws_eks_cluster", "aws_eks_cluster_auth"

_MAX_NAMES_IN_A_ROW = 10


def is_cluster_data_source(address: Address) -> bool:
    return address.is_a("data", CLUSTER)


def is_connection_data_source(address: Address) -> bool:
    """Whether it is one of the data sources that a provider reads to find its cluster or its token."""
    return address.kind in ("data", "ephemeral") and address.type in (CLUSTER, AUTH, "google_client_config")


def name_argument_of(reference: Reference) -> Expression | None:
    """The argument that a reference to a cluster's name is known to equal."""
    block, name = reference.declaration if reference.address.kind != "local" else None, None
    if block and reference.address.type in (CLUSTER, AUTH) and reference.path in (("name",), ("id",)):
        name = block.value("name")
    elif block and reference.address.type.startswith("aws_eks_") and reference.path == ("cluster_name",):
        name = block.value("cluster_name")
    elif block and reference.address.kind == "module" and (known := known_module(block)):
        inputs = (block.value(each.name_input) for each in known.generations if each.name_input)
        is_name = len(reference.path) == 1 and reference.path[0] in name_outputs(known)
        name = next(filter(None, inputs), None) if is_name else None
    return name if name and not uses_instance(name) else None


def same_cluster(first: Expression | None, second: Expression | None) -> bool:
    if first is None or second is None:
        return False
    return same_value(first, second, name_argument_of) or same_value(
        unguarded(first), unguarded(second), name_argument_of
    )


def unguarded(name: Expression) -> Expression:
    """A name that is blank while its cluster is switched off still names that cluster."""
    for _ in range(_MAX_NAMES_IN_A_ROW):
        results = non_blank(follow(name, into_modules=True))
        if len(results) != 1:
            break
        inner = name_argument_of(results[0].reference) if results[0].reference else None
        if inner is None:
            return name if results[0].keys else results[0].expression
        name = inner
    return name


def portable_name(block: Section, target: Source) -> str | None:
    """A data source's `name` argument, if it is as valid in a provider block as it is there."""
    name = block.value("name")
    if name is None or _may_become_null(name) or (is_counted(block) and not _always_exists(name, block)):
        return None
    results = non_blank(follow(name))
    reference = results[0].reference if len(results) == 1 else None
    if reference and is_connection_data_source(reference.address) and reference.path == ("id",):
        # While the read is deferred, `.name` stays known and `.id` does not.
        return attribute_under_guard(results[0], "name", target)
    return name.code_for(target)


def null_cluster_ids(name: Expression) -> list[Reference]:
    """Where a cluster's name is read from `cluster_id` of the community module, at a version where that is null."""
    values, found = evaluate(name, all_branches=True), dict[Expression, Reference]()
    # After `init` the module can be read, so the output is on the way to the value.
    reads = [list(filter(_is_null_cluster_id, filter(None, [*value.route, value.reference]))) for value in values]
    for value, references in zip(values, reads, strict=True):
        for reference in () if _has_a_fallback(value, name) else references:
            # `each.value.cluster_id` names the output apart from its module, and may serve other modules too.
            sites = [it for it in reversed(value.sites) if it.module is reference.value.module] if all(reads) else []
            place = next((it for it in (reference.value, *sites) if it.text.endswith(".cluster_id")), reference.value)
            found[place] = reference._replace(value=place)
    return list(found.values())


def _has_a_fallback(value: Value, name: Expression) -> bool:
    """Whether the name comes from another branch while this one is blank."""
    read = {value.expression, *(reference.value for reference in value.route)}
    branches = non_blank(follow(name))
    if len(branches) > 1 and value.functions & {"coalesce", "compact"} and branches[-1].expression not in read:
        return True
    return any(each.text in test.text for each in read if "cluster_id" in each.text for test in value.tests)


def _may_become_null(name: Expression) -> bool:
    """Whether it reads `cluster_id` of the community module, and the next `init` may install 19 or later."""
    for reference in reached_from([name]):
        known = known_module(reference.declaration) if reference.address.kind == "module" else None
        is_id = known and reference.path == ("cluster_id",) and not known.is_at_a_revision
        if is_id and known and known.installs(">= 19") and "cluster_id" in name_outputs(known):
            return True
    return False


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
    tested = {
        address for condition in conditions for part in computed_from(condition) for address in addresses_in(part)
    }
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


def attribute_under_guard(result: Value, attribute: str, target: Source) -> str | None:
    """Another attribute of the data source that a value reads, under the same index and conditions."""
    reference = result.reference
    instance = instance_code(reference, target) if reference else None
    if reference is None or instance is None:
        return None
    code = f"{instance}.{attribute}"
    if reference.instance and reference.instance.picks:
        is_single = result.functions & {"one", "join"}
        code = f'join("", {reference.address}[*].{attribute})' if is_single else f'try({code}, "")'
    return rebuild(result, code, target, never_null=True, undecoded=True)
