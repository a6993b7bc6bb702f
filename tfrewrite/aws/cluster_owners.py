"""Which resource or module creates the cluster that a data source reads. It is proved, never guessed from a name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.aws import reasons
from tfrewrite.aws.cluster_attributes import ClusterAttribute, cluster_attribute_of, cluster_attributes_of
from tfrewrite.aws.cluster_modules import known_module, name_outputs
from tfrewrite.aws.cluster_names import CLUSTER, instance_code, name_argument_of, same_cluster
from tfrewrite.kubernetes.reasons import CONDITIONAL_CLUSTER, UNREADABLE_MODULE
from tfrewrite.lint.reasons import UNFOLLOWABLE, Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.dependency_graph import possibly_awaited, vertices_read
from tfrewrite.terraform.plan_time import is_deferred
from tfrewrite.terraform.provider_users import CONDITIONS, condition_of, is_counted
from tfrewrite.terraform.providers import ProviderName, is_configured, passed_by, provider_blocks, provider_of
from tfrewrite.terraform.references import Key, Reference, addresses_in, expression, references_in, uses_instance
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.equality import same_value
from tfrewrite.terraform.values.following import follow, is_set, non_blank, resolve

_OF_A_CLUSTER = re.compile(r"(?<![a-z])(?:eks|cluster)(?![a-z])")
_CREATES_NOTHING = re.compile(r"label|naming|state|config|context")
_INSTANCE_KEY = re.compile(r"\[(?:each\.key|count\.index)\]$")


class Owner(NamedTuple):
    code: str
    """The resource or module, in the data source's own module."""
    exists_together: bool
    """Its instance is the data source's own, so the two exist together."""
    parts: dict[str, str]
    """What follows `code` to give its "name", "endpoint", "ca", or "pem": the CA, decoded."""


def owner_of(data_source: Reference, target: Source) -> Owner | Risk | None:
    """None if nothing links the data source to a cluster created here; a Risk if the link cannot be used."""
    block = data_source.declaration
    name = block.value("name") if block else None
    if block is None or name is None:
        return None
    results = non_blank(follow(_without_each_value(name, block)))
    if any(result.is_cut_off for result in results):
        return UNFOLLOWABLE.at(f"the name of {data_source.address} is part of a cycle")
    named = results[0].reference if len(results) == 1 else None
    attribute = cluster_attribute_of(results) if named and named.address.kind in ("resource", "module") else None
    if attribute and attribute.aspect == "former name":
        return reasons.NOT_A_NAME.at(f"{data_source.address} is named by `{attribute.cluster.path[0]}`")
    if named and attribute and attribute.aspect == "name":
        return _named_owner(data_source, block, named, attribute, target) if _same_account(block, attribute) else None
    return _awaited_owner(data_source, block, name)


def _awaited_owner(data_source: Reference, block: Section, name: Expression) -> Owner | Risk | None:
    """The owner among what the data source waits for, also through a part of the cluster such as its nodes."""
    awaited = references_in(depends_on) if (depends_on := block.value("depends_on")) else []
    for reference in [*awaited, *_awaited_indirectly(block)]:
        for _, cluster in cluster_attributes_of(reference):
            if same_cluster(name, _name_of(cluster)) and _same_account(block, cluster):
                if _is_conditional(cluster) or is_counted(block):
                    return CONDITIONAL_CLUSTER.at(f"{reference.address} creates it")
                return Owner(str(reference.address), False, _parts(reference, cluster))
    if unreadable := next(filter(_is_unreadable, awaited), None):
        detail = f"{data_source.address} depends on {unreadable.address}"
        return UNREADABLE_MODULE.at(detail)
    named = (result.reference for result in follow(name))
    if unreadable := next((it for it in named if it and _is_unreadable(it) and _may_create_a_cluster(it)), None):
        return UNREADABLE_MODULE.at(f"{data_source.address} is named by {unreadable.address}")
    return None


def _awaited_indirectly(block: Section) -> Iterator[Reference]:
    """The clusters and modules beside a data source that is read late, and that it waits for indirectly."""
    for vertex in possibly_awaited(vertices_read(block.expressions())) if is_deferred(block) else ():
        if vertex.module is block.module and (
            vertex.address.kind == "module" or vertex.address.is_a("resource", CLUSTER)
        ):
            whole = expression(block.module, str(vertex.address), block.whole.source)
            yield from references_in(whole) if whole else ()


def _may_create_a_cluster(output: Reference) -> bool:
    """For a module that cannot be read. One that only makes names, or reads a state, does not."""
    source = (output.declaration and output.declaration.literal("source")) or ""
    words = f"{source} {output.path[0]}" if len(output.path) == 1 else ""
    return bool(_OF_A_CLUSTER.search(words)) and not _CREATES_NOTHING.search(source)


def _without_each_value(name: Expression, block: Section) -> Expression:
    """With `for_each` over a whole resource or module, `each.value` is its instance of the same key."""
    collection, own = block.value("for_each"), resolve(name).reference
    if collection is None or own is None or own.address != Address.of("each", "value"):
        return name
    whole = resolve(collection).reference
    if whole is None or whole.instance or whole.keys or whole.address.kind not in ("resource", "module"):
        return name
    rest = "".join(f".{key.constant}" for key in own.keys)
    is_plain = all(key.is_attribute for key in own.keys)
    return (is_plain and expression(name.module, f"{whole.address}[each.key]{rest}", name.source)) or name


def _named_owner(
    data_source: Reference, block: Section, named: Reference, attribute: ClusterAttribute, target: Source
) -> Owner | Risk:
    code, own = instance_code(named, target), instance_code(data_source, target)
    index = named.instance.expression if named.instance else None
    declaration = named.declaration
    together = declaration is not None and all(
        same_value(condition_of(block, meta), condition_of(declaration, meta)) for meta in CONDITIONS
    )
    if code and own and index and uses_instance(index):
        own_index = own.removeprefix(str(data_source.address))
        code = _INSTANCE_KEY.sub(lambda _: own_index, code) if own_index and _INSTANCE_KEY.search(code) else None
    if code is None:
        return UNFOLLOWABLE.at(f"the instance of {named.address} cannot be written here")
    return Owner(code, together, _parts(named, attribute))


def _is_unreadable(reference: Reference) -> bool:
    is_module = reference.address.kind == "module" and not known_module(reference.declaration)
    return is_module and reference.value.module.child(reference.address.name) is None


def _parts(owner: Reference, cluster: ClusterAttribute) -> dict[str, str]:
    parts: dict[str, str] = {}
    for suffix, attribute in cluster_attributes_of(owner):
        if attribute.cluster is owner or (attribute.is_about(cluster) and _is_given_with(attribute, cluster)):
            parts.setdefault(attribute.aspect, suffix)
    return parts


def _is_given_with(output: ClusterAttribute, known: ClusterAttribute) -> bool:
    """An output under a condition of its own can be blank while the cluster exists."""
    counts = [
        count for block in _blocks_around(output) if (count := block.value("count") or condition_of(block, "enabled"))
    ]
    deciding = {address for value in (*known.tests, *counts) for address in addresses_in(value)}
    return all(deciding.issuperset(set(addresses_in(test)) - {output.cluster.address}) for test in output.tests)


def _name_of(attribute: ClusterAttribute) -> Expression | None:
    known = known_module(attribute.cluster.declaration) if attribute.cluster.address.kind == "module" else None
    return name_argument_of(attribute.cluster._replace(keys=(Key(min(name_outputs(known)) if known else "name"),)))


def _blocks_around(attribute: ClusterAttribute) -> list[Section]:
    """The block that creates the cluster, then each `module` block that leads to it."""
    blocks = list(filter(None, [attribute.cluster.declaration]))
    while blocks and blocks[-1].module.call:
        blocks.append(blocks[-1].module.call)
    return blocks


def _is_conditional(attribute: ClusterAttribute) -> bool:
    blocks = _blocks_around(attribute)
    known = known_module(blocks[0]) if attribute.cluster.address.kind == "module" else None
    switches = filter(None, (blocks[0].value(name) for name in known.switches)) if known else ()
    return any(map(is_counted, blocks)) or any(resolve(switch).literal is not True for switch in switches)


def _same_account(data_source: Section, attribute: ClusterAttribute) -> bool:
    """Whether the data source and the cluster use the same aws configuration and region."""
    creator, *calls = _blocks_around(attribute)
    is_resource = attribute.cluster.address.kind == "resource"
    name = provider_of(creator) if is_resource else passed_by(creator, ProviderName("aws"))
    for inner, call in zip([creator, *calls], calls, strict=False):
        if name is None or any(map(is_configured, provider_blocks(inner.module, name.label).get(name, []))):
            return False
        name = passed_by(call, name)
    if name is None or name != provider_of(data_source):
        return False
    known = None if is_resource else known_module(creator)
    own = data_source.value("region"), creator.value(known.region_input or "" if known else "region")
    if own == (None, None):
        return True
    default = next(
        (block.value("region") for block in provider_blocks(data_source.module, name.label).get(name, [])), None
    )
    ours, theirs = (region if is_set(region) else default for region in own)
    return same_value(ours, theirs)
