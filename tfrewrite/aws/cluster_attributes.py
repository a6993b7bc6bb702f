"""What an expression or an output says of a cluster: its name, endpoint or CA. Outputs are matched by value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.aws.cluster_modules import known_module, name_outputs
from tfrewrite.aws.cluster_names import CLUSTER
from tfrewrite.hcl import nodes
from tfrewrite.terraform.module import MAX_CALL_DEPTH, Module
from tfrewrite.terraform.references import Key, Reference
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.following import follow, follow_on, non_blank, resolve
from tfrewrite.terraform.values.model import Value

ENDPOINT_PATH, CA_PATH = ("endpoint",), ("certificate_authority", 0, "data")

_PARTS: dict[str, tuple[str, tuple[str | int, ...]]] = {
    ".name": ("name", ("name",)),
    ".endpoint": ("endpoint", ENDPOINT_PATH),
    ".certificate_authority[0].data": ("ca", CA_PATH),
}
"""How each aspect of an aws_eks_cluster is written, and its path."""
_ASPECTS: dict[tuple[object, ...], str] = {("id",): "name", **{path: aspect for aspect, path in _PARTS.values()}}
_INTO_A_WHOLE_CLUSTER = {suffix: path for suffix, (aspect, path) in _PARTS.items() if aspect != "name"}


class ClusterAttribute(NamedTuple):
    """An expression is this aspect of this cluster."""

    aspect: str
    cluster: Reference
    """To an aws_eks_cluster, or to a module of the table; perhaps deep in a child."""
    instances: tuple[object, ...] = ()
    """The index of each module call on the way, and of the cluster."""
    tests: tuple[Expression, ...] = ()

    def is_about(self, other: "ClusterAttribute") -> bool:
        ours, theirs = self.cluster, other.cluster
        if ours.value.module is not theirs.value.module or ours.address != theirs.address:
            return False
        # One may have been followed from further out than the other.
        return all(one == two for one, two in zip(self.instances[::-1], other.instances[::-1], strict=False))


def cluster_attribute_of(values: list[Value]) -> ClusterAttribute | None:
    """`values` are what an expression is followed to."""
    results, instances = non_blank(values), list[object]()
    for _ in range(MAX_CALL_DEPTH):
        reference = results[0].reference if len(results) == 1 else None
        block = reference.declaration if reference and reference.address.kind in ("resource", "module") else None
        if reference is None or block is None:
            return None
        key = reference.instance or Key(0)
        instances.append(key.expression.text if key.expression and key.constant is None else key.constant or 0)
        if reference.address.kind == "resource" or known_module(block):
            aspect = _aspect(reference, block)
            if "base64decode" in results[0].functions:
                aspect = "pem" if aspect == "ca" else None
            return ClusterAttribute(aspect, reference, tuple(instances), tuple(results[0].tests)) if aspect else None
        output = (
            reference.value.module.output_of(reference.address.name, str(reference.path[0])) if reference.keys else None
        )
        if output is None:
            return None
        results = non_blank(follow_on(results[0], output, reference.keys[1:]))
    return None


def _aspect(reference: Reference, block: Section) -> str | None:
    if reference.instance == Key():
        return None
    if reference.address.kind == "resource":
        return _ASPECTS.get(reference.path) if reference.address.type == CLUSTER else None
    known = known_module(block)
    if known is None or len(reference.path) != 1:
        return None
    former = dict.fromkeys(("cluster_id", "cluster_name"), "former name")
    aspects = former | dict.fromkeys(name_outputs(known), "name") | {known.endpoint: "endpoint", known.ca: "ca"}
    return aspects.get(str(reference.path[0]))


def cluster_attributes_of(owner: Reference) -> Iterator[tuple[str, ClusterAttribute]]:
    """Everything that can be read of clusters through a resource or a module, and how it is written."""
    block = owner.declaration
    if block is None:
        return
    if owner.address.is_a("resource", CLUSTER):
        yield from ((suffix, ClusterAttribute(aspect, owner)) for suffix, (aspect, _) in _PARTS.items())
    elif owner.address.kind == "module" and (known := known_module(block)):
        always = set.intersection(*(set(generation.name_outputs) for generation in known.generations))
        yield from ((f".{output}", ClusterAttribute("name", owner)) for output in sorted(always, reverse=True))
        if any(generation.has_connection for generation in known.generations):
            yield from (
                (f".{known.endpoint}", ClusterAttribute("endpoint", owner)),
                (f".{known.ca}", ClusterAttribute("ca", owner)),
            )
    elif owner.address.kind == "module" and (child := owner.value.module.child(owner.address.name)):
        yield from child.remember("cluster outputs", lambda: list(_attributes_in_outputs(child)))


def _attributes_in_outputs(child: Module) -> Iterator[tuple[str, ClusterAttribute]]:
    outputs = filter(None, map(child.declaration, child.addresses("output")))
    values = {output.labels[0]: output.value("value") for output in outputs if output.labels}
    for name, value in values.items():
        if value and (attribute := cluster_attribute_of(follow(value))):
            yield f".{name}", attribute
    # Plain outputs come first; these are objects, or a whole resource.
    for name, value in values.items():
        inner = resolve(value).expression.node if value else None
        paths = (
            {f".{entry.name}": (entry.name,) for entry in inner.attributes()} if isinstance(inner, nodes.Object) else {}
        )
        for suffix, path in (paths or _INTO_A_WHOLE_CLUSTER).items():
            if (
                value
                and re.fullmatch(r"[\w.\[\]-]+", suffix)
                and (attribute := cluster_attribute_of(follow(value, keys=map(Key, path))))
            ):
                yield f".{name}{suffix}", attribute


def name_outputs_of(module: Reference) -> list[str]:
    return [
        str(module.address) + suffix
        for suffix, attribute in cluster_attributes_of(module)
        if attribute.aspect == "name"
    ]
