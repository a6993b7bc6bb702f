"""What the first plan on helm 3 may replace, because it reads something that an update of a release makes unknown."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.scopes import generated_type
from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.origins import holds_a_release
from tfrewrite.kubernetes.helm.schema import CHART_VALUES, RELEASE, block_type, calls_in
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.dependency_graph import Vertex, possibly_awaited, vertices_read
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import Reference, readers
from tfrewrite.terraform.sections import Expression, Section

_NOT_PLANNED = {"depends_on", "lifecycle", "provisioner", "connection"}
_DECIDE_INSTANCES = {"count", "for_each"}
_UNCHANGED_BY_THE_UPDATE = {"name", "namespace", "chart", "repository", "version", "values", "status"}


class Dependent(NamedTuple):
    block: nodes.Block
    argument: Expression
    """The attribute or nested block."""

    def __str__(self) -> str:
        return f"`{_name_of(self.argument.node)}` of {Address.of(self.block.type, *self.block.labels)}"

    @property
    def is_chart_value(self) -> bool:
        """A value of another release, which is being updated anyway."""
        return (self.block.type, *self.block.labels[:1]) == RELEASE and _name_of(self.argument.node) in CHART_VALUES


class Spread(NamedTuple):
    dependents: list[Dependent]
    reaches_a_data_source: bool


def spread_of(starts: Iterable[Expression]) -> Spread:
    """Follow unknown values through locals, variables, outputs and data sources to the arguments that get them."""
    pending, seen = list(starts), set[Expression]()
    dependents, reaches_a_data_source = list[Dependent](), False
    while pending:
        value = pending.pop()
        block = value.top_level_item
        if not isinstance(block, nodes.Block) or (block.type == "module" and not block.labels):
            continue
        argument = _dependent_at(value).argument
        if argument in seen or (block.type != "locals" and _name_of(argument.node) in _NOT_PLANNED):
            continue
        seen.add(argument)
        reaches_a_data_source |= block.type == "data"
        following = _readers_of(block, argument)
        if following is None:
            dependents.append(dependent := Dependent(block, argument))
            following = _readers_of_values(dependent) if dependent.is_chart_value else []
            dependents += [_dependent_at(each.value) for each in following if triggers_replacement(each.value)]
        pending += [reference.value for reference in following]
    return Spread(dependents, reaches_a_data_source)


def _readers_of_values(release: Dependent) -> list[Reference]:
    found = readers(release.argument.module, Address.of("resource", *release.block.labels))
    return [each for each in found if each.path[:1] in ((), (_name_of(release.argument.node),))]


def _dependent_at(value: Expression) -> Dependent:
    block = value.top_level_item
    assert isinstance(block, nodes.Block)
    return Dependent(block, value.at(next(item for item in block.body.items if item.contains(value.node))))


def _name_of(item: nodes.Node) -> str:
    assert isinstance(item, nodes.Attribute | nodes.Block)
    return generated_type(item) if isinstance(item, nodes.Block) else str(item.name)


def _readers_of(block: nodes.Block, argument: Expression) -> list[Reference] | None:
    """None if the value ends here, where it can do harm."""
    module, name = argument.module, _name_of(argument.node)
    if block.type == "locals":
        return readers(module, Address.of("local", name))
    if block.type in ("resource", "provider", "import") or name in _DECIDE_INSTANCES:
        return None
    if block.type in ("data", "ephemeral"):
        return readers(module, Address.of(block.type, *block.labels))
    if block.type == "module":
        child = module.child(block.labels[0])
        return readers(child, Address.of("variable", name)) if child else None
    if block.type == "output" and name == "value":
        found = [each for call in module.callers for each in readers(call.module, Address.of("module", call.labels[0]))]
        return [each for each in found if each.path[:1] in ((), (None,), (0,), block.labels)]
    return []


def risks_of_whole_releases(module: Module) -> Iterator[tuple[Expression, Risk]]:
    """A release in `replace_triggered_by`, or passed whole to a resource."""
    for address in module.addresses(*RELEASE):
        for reference in readers(module, address):
            if triggers_replacement(reference.value) and _UNCHANGED_BY_THE_UPDATE.isdisjoint(reference.path[:1]):
                yield reference.value, reasons.DEPENDENT.at(f"{address} is in `replace_triggered_by`")
            elif not reference.keys:
                for dependent in filter(_gets_a_release, spread_of([reference.value]).dependents):
                    yield reference.value, reasons.DEPENDENT.at(f"{dependent} reads all of {address}")


def triggers_replacement(value: Expression) -> bool:
    """In JSON, `lifecycle` is an object and no block."""
    block = value.top_level_item
    if not isinstance(block, nodes.Block) or block.type != "resource":
        return False
    inside = _dependent_at(value).argument.node.walk()
    return any(
        isinstance(it, nodes.Attribute) and it.name == "replace_triggered_by" and it.contains(value.node)
        for it in inside
    )


def _gets_a_release(dependent: Dependent) -> bool:
    attributes = [node for node in dependent.argument.node.walk() if isinstance(node, nodes.Attribute)]
    return any(holds_a_release(dependent.argument.at(it.value)) for it in attributes if it.name != "for_each")


def risks_of_deferred_reads(module: Module, members: frozenset[str]) -> Iterator[tuple[Expression, Risk]]:
    """Terraform reads a data source only at apply if it waits for a resource that has a change pending.

    A member of the unit answers for the waits that are written in it.
    """
    for block in module.written_blocks("data"):
        if _waits_for_a_release(block) and (dependent := _harmed_by(block)):
            yield block.whole, reasons.DEPENDENT.at(f"{dependent} reads this, which waits for a release")
    for call in calls_in(module):
        depends_on = call.value("depends_on")
        if harm := _harm_inside(call, False, members, set()):
            yield depends_on or call.whole, reasons.DEPENDENT.at(f"this module waits for a release, and {harm}")


def _harmed_by(data_source: Section) -> Dependent | None:
    unknown = (reference.value for reference in readers(data_source.module, Address.of("data", *data_source.labels)))
    return next((each for each in spread_of(unknown).dependents if not each.is_chart_value), None)


def _awaited_by(block: Section) -> list[Vertex]:
    """A data source also waits for the resources that it names, and with a condition for all that it reads."""
    awaited = vertices_read(filter(None, [block.value("depends_on")]))
    if block_type(block) != "data":
        return awaited
    has_condition = bool(block.blocks("lifecycle"))
    return awaited + [it for it in vertices_read([block.whole]) if has_condition or it.address.kind == "resource"]


def _waits_for_a_release(block: Section) -> bool:
    def reaches_one(start: Vertex) -> bool:
        return start.module.remember(
            ("waits for a release", start.address),
            lambda: any(vertex.address.is_a(*RELEASE) for vertex in possibly_awaited([start])),
        )

    return any(map(reaches_one, _awaited_by(block)))


def _harm_inside(call: Section, waits: bool, members: frozenset[str], seen: set[tuple[str, bool]]) -> str | None:
    """`waits` says that a call further out already waits for a release. Below the first call, a folder counts once."""
    child, waits = call.module.child(call.labels[0]), waits or _waits_for_a_release(call)
    if child is None:
        return f"module.{call.labels[0]}, which could not be read, may have data sources" if waits else None
    if (child.directory, waits) in seen or (child.directory in members and not waits):
        return None
    seen.add((child.directory, waits))
    for block in child.written_blocks("data"):
        if (waits or _waits_for_a_release(block)) and (dependent := _harmed_by(block)):
            return f"{dependent} reads one of its data sources"
    return next(filter(None, (_harm_inside(each, waits, members, seen) for each in calls_in(child))), None)
