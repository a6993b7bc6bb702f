"""What the first plan on helm 3 may replace, because it reads something that an update of a release makes unknown."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.scopes import generated_type
from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.origins import holds_a_release, top_level_item
from tfrewrite.kubernetes.helm.schema import RELEASE, calls_in
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.expressions.references import Reference, readers, references_in
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression, Section

_NOT_PLANNED = {"depends_on", "lifecycle", "provisioner", "connection"}
_DECIDE_INSTANCES = {"count", "for_each"}
_CHART_VALUES = {"values", "set", "set_list", "set_sensitive"}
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
        return (self.block.type, *self.block.labels[:1]) == RELEASE and _name_of(self.argument.node) in _CHART_VALUES


class Spread(NamedTuple):
    dependents: list[Dependent]
    reaches_a_data_source: bool


def spread_of(starts: Iterable[Expression]) -> Spread:
    """Follow unknown values through locals, variables, outputs and data sources to the arguments that get them."""
    pending, seen = list(starts), set[Expression]()
    dependents, reaches_a_data_source = list[Dependent](), False
    while pending:
        value = pending.pop()
        block = top_level_item(value)
        if not isinstance(block, nodes.Block) or (block.type == "module" and not block.labels):
            continue
        argument = value.at(next(item for item in block.body.items if item.contains(value.node)))
        if argument in seen or (block.type != "locals" and _name_of(argument.node) in _NOT_PLANNED):
            continue
        seen.add(argument)
        reaches_a_data_source |= block.type == "data"
        following = _readers_of(block, argument)
        if following is None:
            dependents.append(Dependent(block, argument))
        else:
            pending += [reference.value for reference in following]
    return Spread(dependents, reaches_a_data_source)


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
            if _triggers_replacement(reference):
                yield reference.value, reasons.DEPENDENT.at(f"{address} is in `replace_triggered_by`")
            elif not reference.keys:
                for dependent in filter(_gets_a_release, spread_of([reference.value]).dependents):
                    yield reference.value, reasons.DEPENDENT.at(f"{dependent} reads all of {address}")


def _triggers_replacement(reference: Reference) -> bool:
    block = top_level_item(reference.value)
    if not isinstance(block, nodes.Block) or _UNCHANGED_BY_THE_UPDATE.intersection(reference.path[:1]):
        return False
    triggers = (lifecycle.body.attribute("replace_triggered_by") for lifecycle in block.body.blocks("lifecycle"))
    return any(trigger and trigger.contains(reference.value.node) for trigger in triggers)


def _gets_a_release(dependent: Dependent) -> bool:
    attributes = [node for node in dependent.argument.node.walk() if isinstance(node, nodes.Attribute)]
    return any(holds_a_release(dependent.argument.at(it.value)) for it in attributes if it.name != "for_each")


def risks_of_deferred_reads(module: Module) -> Iterator[tuple[Expression, Risk]]:
    """Terraform reads a data source only at apply if it waits for a resource that has a change pending."""
    for block in module.blocks("data"):
        if _waits_for_a_release(block, block.whole):
            address = Address.of("data", *block.labels)
            if dependent := _first_harmed(reference.value for reference in readers(module, address)):
                yield block.whole, reasons.DEPENDENT.at(f"{dependent} reads this, which waits for a release")
    for call in calls_in(module):
        depends_on = call.value("depends_on")
        if depends_on and _waits_for_a_release(call, depends_on) and (harm := _harm_inside(module, call.labels[0])):
            yield depends_on, reasons.DEPENDENT.at(f"this module waits for a release, and {harm}")


def _first_harmed(unknown: Iterable[Expression]) -> Dependent | None:
    return next((each for each in spread_of(unknown).dependents if not each.is_chart_value), None)


def _waits_for_a_release(block: Section, code: Expression) -> bool:
    if any(reference.address.is_a(*RELEASE) for reference in references_in(code)):
        return True
    depends_on = block.value("depends_on")
    waited_for = [reference.address for reference in references_in(depends_on)] if depends_on else []
    return any(address.kind == "module" and _has_a_release(block.module.child(address.name)) for address in waited_for)


def _has_a_release(module: Module | None) -> bool:
    if module is None:
        return False
    children = (module.child(address.name) for address in module.addresses("module"))
    return bool(module.addresses(*RELEASE)) or any(map(_has_a_release, children))


def _harm_inside(module: Module, call: str) -> str | None:
    child = module.child(call)
    if child is None:
        return f"module.{call}, which could not be read, may have data sources"
    unknown = [reference.value for address in child.addresses("data") for reference in readers(child, address)]
    if dependent := _first_harmed(unknown):
        return f"{dependent} reads one of its data sources"
    return next(filter(None, (_harm_inside(child, address.name) for address in child.addresses("module"))), None)
