"""Which resource or module makes the cluster that a lookup reads. Ownership is proved, never guessed from a name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.eks import reasons
from tfrewrite.eks.cluster_modules import known_module, name_outputs
from tfrewrite.eks.names import CLUSTER, instance_code, is_counted, name_behind, same_cluster
from tfrewrite.eks.reasons import Risk
from tfrewrite.hcl import nodes
from tfrewrite.terraform.equality import same_value
from tfrewrite.terraform.following import Leaf, follow, is_set, live, resolve
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import ProviderName, is_configured, passed_by, provider_blocks, provider_of
from tfrewrite.terraform.references import Key, Reference, references_in, spell, uses_instance
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values import Section, Value

ENDPOINT_PATH, CA_PATH = ("endpoint",), ("certificate_authority", 0, "data")

_ASPECTS: dict[tuple[object, ...], str] = {("name",): "name", ("id",): "name", ENDPOINT_PATH: "endpoint", CA_PATH: "ca"}
_INTO_A_WHOLE_CLUSTER = {".endpoint": ENDPOINT_PATH, ".certificate_authority[0].data": CA_PATH}
_INSTANCE_KEY = re.compile(r"\[(?:each\.key|count\.index)\]$")


class Owner(NamedTuple):
    reference: Reference
    """The resource or module, in the lookup's own module."""
    code: str
    is_spelt_out: bool
    """Its instance is the lookup's own, so the two exist together."""
    parts: dict[str, str]
    """What follows `code` to give its "name", "endpoint", "ca", or "pem": the CA, decoded."""


class Fact(NamedTuple):
    """An expression is this aspect of this cluster."""

    aspect: str
    cluster: Reference
    """To an aws_eks_cluster, or to a module of the table; perhaps deep in a child."""

    def is_about(self, other: "Fact") -> bool:
        ours, theirs = self.cluster, other.cluster
        keys = [each.instance.constant or 0 if each.instance else 0 for each in (ours, theirs)]
        return ours.value.module is theirs.value.module and ours.address == theirs.address and keys[0] == keys[1]


def owner_of(lookup: Reference, target: Source) -> Owner | Risk | None:
    """None if nothing links the lookup to a cluster made here; a Risk if the link cannot be used."""
    block = lookup.declaration
    name = block.value("name") if block else None
    if block is None or name is None:
        return None
    awaited = references_in(depends_on) if (depends_on := block.value("depends_on")) else []
    leaves = live(follow(name))
    if any(leaf.stuck for leaf in leaves):
        return reasons.UNFOLLOWABLE.at(f"the name of {spell(lookup.address)} is part of a cycle")
    named = leaves[0].reference if len(leaves) == 1 else None
    if named and named.address[0] in ("resource", "module"):
        fact = fact_of(leaves[0])
        if fact and fact.aspect == "former name":
            return reasons.NOT_A_NAME.at(f"{spell(lookup.address)} is named by `{fact.cluster.path[0]}`")
        if fact and fact.aspect == "name":
            return _named_owner(lookup, block, named, fact, target) if _same_account(block, fact) else None
        if _is_unreadable(named) and any(each.address == named.address for each in awaited):
            return reasons.UNREADABLE_MODULE.at(f"{spell(lookup.address)} depends on {spell(named.address)}")
    for reference in awaited:
        for cluster in _clusters_of(reference):
            if same_cluster(name, _name_of(cluster)) and _same_account(block, cluster):
                if _is_conditional(cluster) or is_counted(block):
                    return reasons.CONDITIONAL_CLUSTER.at(f"{spell(reference.address)} makes it")
                return Owner(reference, spell(reference.address), False, _parts(reference, cluster))
    return None


def fact_of(start: Leaf) -> Fact | None:
    leaves = live(follow(start, into_modules=False))
    for _ in range(30):
        reference = leaves[0].reference if len(leaves) == 1 else None
        block = reference.declaration if reference and reference.address[0] in ("resource", "module") else None
        if reference is None or block is None:
            return None
        if reference.address[0] == "resource" or known_module(block):
            aspect = _aspect(reference, block)
            if "base64decode" in leaves[0].wrappers:
                aspect = "pem" if aspect == "ca" else None
            return Fact(aspect, reference) if aspect else None
        output = _output(reference.value.module.child(reference.address[1]), reference.path[:1])
        if output is None:
            return None
        leaves = live(follow(leaves[0].through(output, reference.keys[1:])))
    return None


def _output(child: Module | None, path: tuple[object, ...]) -> Value | None:
    block = child.declaration(("output", str(path[0]))) if child and path else None
    return block.value("value") if block else None


def _aspect(reference: Reference, block: Section) -> str | None:
    if reference.instance == Key():
        return None
    if reference.address[0] == "resource":
        return _ASPECTS.get(reference.path) if reference.address[1] == CLUSTER else None
    known = known_module(block)
    if known is None or len(reference.path) != 1:
        return None
    former = dict.fromkeys(("cluster_id", "cluster_name"), "former name")
    aspects = former | dict.fromkeys(name_outputs(known), "name") | {known.endpoint: "endpoint", known.ca: "ca"}
    return aspects.get(str(reference.path[0]))


def _named_owner(lookup: Reference, block: Section, named: Reference, fact: Fact, target: Source) -> Owner | Risk:
    code, own = instance_code(named, target), instance_code(lookup, target)
    index = named.instance.expression if named.instance else None
    declaration = named.declaration
    together = declaration is not None and all(
        same_value(block.value(meta), declaration.value(meta)) for meta in ("count", "for_each")
    )
    if code and own and index and uses_instance(index):
        own_index = own.removeprefix(spell(lookup.address))
        code = _INSTANCE_KEY.sub(lambda _: own_index, code) if own_index and _INSTANCE_KEY.search(code) else None
    if code is None:
        return reasons.UNFOLLOWABLE.at(f"the instance of {spell(named.address)} cannot be spelt here")
    return Owner(named, code, together, _parts(named, fact))


def _is_unreadable(reference: Reference) -> bool:
    is_module = reference.address[0] == "module" and not known_module(reference.declaration)
    return is_module and reference.value.module.child(reference.address[1]) is None


def _facts_from(owner: Reference) -> Iterator[tuple[str, Fact]]:
    """Everything that can be read of clusters through a resource or a module, and how it is spelt."""
    block = owner.declaration
    if block is None:
        return
    if owner.address[:2] == ("resource", CLUSTER):
        parts = {".name": "name", ".endpoint": "endpoint", ".certificate_authority[0].data": "ca"}
        yield from ((suffix, Fact(aspect, owner)) for suffix, aspect in parts.items())
    elif owner.address[0] == "module" and (known := known_module(block)):
        always = set.intersection(*(set(generation.name_outputs) for generation in known.generations))
        yield from ((f".{output}", Fact("name", owner)) for output in sorted(always, reverse=True))
        yield from ((f".{known.endpoint}", Fact("endpoint", owner)), (f".{known.ca}", Fact("ca", owner)))
    elif owner.address[0] == "module" and (child := owner.value.module.child(owner.address[1])):
        yield from child.remember("cluster outputs", lambda: list(_facts_in_outputs(child)))


def _facts_in_outputs(child: Module) -> Iterator[tuple[str, Fact]]:
    values = {address[1]: _output(child, address[1:]) for address in child.addresses("output") if len(address) == 2}
    for name, value in values.items():
        if value and (fact := fact_of(Leaf(value))):
            yield f".{name}", fact
    # Plain outputs come first; these are objects, or a whole resource.
    for name, value in values.items():
        inner = resolve(value).value.node if value else None
        paths = (
            {f".{entry.name}": (entry.name,) for entry in inner.attributes()} if isinstance(inner, nodes.Object) else {}
        )
        for suffix, path in (paths or _INTO_A_WHOLE_CLUSTER).items():
            if value and re.fullmatch(r"[\w.\[\]-]+", suffix) and (fact := fact_of(Leaf(value, tuple(map(Key, path))))):
                yield f".{name}{suffix}", fact


def _clusters_of(owner: Reference) -> list[Fact]:
    return [fact for _, fact in _facts_from(owner)]


def _parts(owner: Reference, cluster: Fact) -> dict[str, str]:
    parts: dict[str, str] = {}
    for suffix, fact in _facts_from(owner):
        if fact.cluster is owner or fact.is_about(cluster):
            parts.setdefault(fact.aspect, suffix)
    return parts


def name_outputs_of(module: Reference) -> list[str]:
    return [spell(module.address) + suffix for suffix, fact in _facts_from(module) if fact.aspect == "name"]


def _name_of(fact: Fact) -> Value | None:
    known = known_module(fact.cluster.declaration) if fact.cluster.address[0] == "module" else None
    return name_behind(fact.cluster._replace(keys=(Key(min(name_outputs(known)) if known else "name"),)))


def _blocks_around(fact: Fact) -> list[Section]:
    """The block that makes the cluster, then each `module` block that leads to it."""
    blocks = list(filter(None, [fact.cluster.declaration]))
    while blocks and blocks[-1].module.call:
        blocks.append(blocks[-1].module.call)
    return blocks


def _is_conditional(fact: Fact) -> bool:
    blocks = _blocks_around(fact)
    known = known_module(blocks[0]) if fact.cluster.address[0] == "module" else None
    switches = filter(None, (blocks[0].value(name) for name in known.switches)) if known else ()
    return any(map(is_counted, blocks)) or any(resolve(switch).literal is not True for switch in switches)


def _same_account(lookup: Section, fact: Fact) -> bool:
    """Whether the lookup and the cluster use the same aws configuration and region."""
    maker, *calls = _blocks_around(fact)
    is_resource = fact.cluster.address[0] == "resource"
    name = provider_of(maker) if is_resource else passed_by(maker, ProviderName("aws"))
    for inner, call in zip([maker, *calls], calls, strict=False):
        if name is None or any(map(is_configured, provider_blocks(inner.module, name.label).get(name, []))):
            return False
        name = passed_by(call, name)
    if name is None or name != provider_of(lookup):
        return False
    known = None if is_resource else known_module(maker)
    own = lookup.value("region"), maker.value(known.region_input or "" if known else "region")
    if own == (None, None):
        return True
    default = next((block.value("region") for block in provider_blocks(lookup.module, name.label).get(name, [])), None)
    ours, theirs = (region if is_set(region) else default for region in own)
    return same_value(ours, theirs)
