"""What the code around a call does that version 21 breaks: waits, and readers of outputs."""

import re
from collections.abc import Iterator

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.aws.eks_module.calls import Call, calls_around, calls_in
from tfrewrite.aws.eks_module.outcome import Outcome
from tfrewrite.hcl import nodes
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import Reference, as_reference, readers
from tfrewrite.terraform.sections import Expression

DEPENDS_ON_FAILS = "with `depends_on`, a plan fails with `Invalid count argument` whenever its target has a change"


def failing_waits(call: Call) -> list[Expression]:
    """Each `depends_on` that defers the data sources which the counts of the groups read."""
    arguments = call.arguments.possible
    groups = [group for name in table.GROUP_MAPS for _, group in arguments[name].elements()]
    if call.submodule or arguments["create"].is_always(False) or all(it["create"].is_always(False) for it in groups):
        return []
    waits = [(block, block.value("depends_on")) for block in calls_around(call.block)]
    return [block.place("depends_on") for block, wait in waits if wait and wait.node.children()]


def check_depends_on_and_outputs(call: Call, outcome: Outcome) -> None:
    if call.is_unit:
        return
    for place in failing_waits(call):
        outcome.risk(reasons.WOULD_FAIL, "", DEPENDS_ON_FAILS, place)
    for block in calls_around(call.block) if call.submodule in (table.CLUSTER, table.KARPENTER) else ():
        for reader in filter(_defers_a_read, readers(block.module, Address.of("module", *block.labels))):
            outcome.risk(reasons.DEFERRED_READ, "", f"`depends_on` names {reader.address}", reader.value)
    for name, place in _reads_of_removed_outputs(call):
        outcome.risk(reasons.NO_EQUIVALENT, "", f"version 21 has no output `{name}`", place)


def _defers_a_read(reader: Reference) -> bool:
    block, module = reader.value.top_level_item, reader.value.module
    wait = block.body.attribute("depends_on") if isinstance(block, nodes.Block) else None
    if not isinstance(block, nodes.Block) or wait is None or not wait.contains(reader.value.node):
        return False
    if block.type != "module":
        return block.type == "data"
    is_aws_auth = any(it.submodule == table.AWS_AUTH and it.block.labels == block.labels for it in calls_in(module))
    return not is_aws_auth and _may_read(module.child(block.labels[0]))


def _may_read(module: Module | None) -> bool:
    if module is None or module.headers("data"):
        return True
    return any(_may_read(module.child(address.name)) for address in module.addresses("module"))


def _reads_of_removed_outputs(call: Call) -> Iterator[tuple[str, Expression]]:
    """Where a whole group's outputs are passed on, any attribute of that name may be theirs."""
    removed = table.REMOVED_OUTPUTS.get(call.submodule or table.MANAGED, ())
    is_passed_on = False
    for reader in readers(call.module, call.address):
        path = reader.path if call.submodule else reader.path[2:]
        if call.submodule or not reader.path or reader.path[0] in table.GROUP_MAPS:
            is_passed_on |= not path or path[0] is None
            if path and path[0] in removed:
                yield str(path[0]), reader.value
    for module in call.module.with_callers() if is_passed_on else ():
        for name in removed:
            yield from ((name, place) for place in _attributes_named(module, name))


def _attributes_named(module: Module, name: str) -> Iterator[Expression]:
    step = re.compile(rf'\.{name}$|\["{name}"\]$')
    for source in module.sources:
        for node in (node for header in source.headers_with(name) for node in source.item(header).walk()):
            place = Expression(node, source, module)
            if isinstance(node, nodes.Traversal) and step.search(place.text):
                reference = as_reference(place)
                is_declared = reference and module.is_declared(reference.address)
                if not (
                    reference and is_declared and (reference.address.kind in ("variable", "data") or not reference.keys)
                ):
                    yield place
