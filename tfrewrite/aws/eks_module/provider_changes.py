"""Applies the table of aws 6 to a module's own resources and data sources."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.aws.eks_module import provider_6 as table
from tfrewrite.aws.eks_module.input_values import Possible
from tfrewrite.aws.eks_module.new_code import joined
from tfrewrite.aws.eks_module.reasons import AWS_CHANGES, AWS_REFUSES
from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import readers
from tfrewrite.terraform.sections import Change, Expression, Section, Setting, changes

_TYPES = {*table.REMOVED, *table.BOOLEANS, *table.CONFLICTS, *(row.type for row in table.NEEDS)}


class Fault(NamedTuple):
    place: Expression
    message: str
    changes: list[Change]
    risk: Risk | None = None


def faults_on_6(module: Module) -> Iterator[Fault]:
    for kind in ("resource", "data"):
        for address in module.addresses(kind):
            if address.type.startswith(table.REMOVED_TYPES):
                yield _refused(module.places_of(address)[0], f"aws 6 has no `{address.type}`")
            elif address.type in _TYPES and (block := module.declaration(address)):
                yield from _removed_arguments(address, block)
                yield from _other_faults(address, block)
    for endpoints in (it for block in module.blocks("provider", "aws") for it in block.blocks("endpoints")):
        for setting in (it for name in table.REMOVED_ENDPOINTS for it in endpoints.settings(name)):
            yield Fault(setting.value, f"aws 6 has no endpoint `{setting.attribute.name}`", setting.remove())


def _refused(place: Expression, message: str) -> Fault:
    return Fault(place, message, [], AWS_REFUSES.at(message))


def _removed_arguments(address: Address, block: Section) -> Iterator[Fault]:
    removed = table.REMOVED.get(address.type, ())
    moved = defaultdict[str, list[tuple[Setting, list[Entry]]]](list)
    for name in (it for it in removed if it in block.names()):
        entries = _successors(address, block, name) if len(block.layers) == 1 and block.value(name) else None
        if entries is None:
            yield _refused(block.place(name), f"aws 6 has no `{name}` in `{address.type}`")
        else:
            moved[entries[0].name if entries else name].append((block.settings(name)[0], entries))
    for (first, entries), *others in moved.values():
        if others:
            entries = [
                Entry(entries[0].name, [it for _, each in [(first, entries), *others] for it in _inner(each[0])])
            ]
        source = first.value.source
        found = changes(source, source.writer.substitute(first.container, first.attribute, entries))
        found += [change for setting, _ in others for change in setting.remove()]
        yield Fault(first.value, f"aws 6 has no `{first.attribute.name}` in `{address.type}`", joined(found))
    for reader in readers(block.module, address) if removed else ():
        if reader.path and reader.path[0] in removed:
            yield _refused(reader.value, f"aws 6 has no `{reader.path[0]}` in `{address.type}`")


def _inner(entry: Entry) -> list[Entry]:
    return entry.value if isinstance(entry.value, list) else []


def _successors(address: Address, block: Section, name: str) -> list[Entry] | None:
    """What takes an argument's place. None if nothing does so exactly."""
    value = block.settings(name)[0].value
    code, possible = value.code_for(value.source), Possible.of(value)
    if code is None or re.search(rf"ignore_changes[^\]]*\b{name}\b", block.whole.text):
        return None
    if (address.type, name) == ("aws_eip", "vpc"):
        # EC2-Classic is retired, so every address is in a VPC, whatever the value was.
        return [Entry("domain", '"vpc"')] if possible.is_always(True) and not block.value("domain") else []
    successors = next((row.successors for row in table.MOVED if row[:2] == (address.type, name)), ())
    if not successors or any(it.partition(".")[0] in block.names() for it in successors):
        return None
    if name == "resolve_conflicts" and (not possible.is_known or "PRESERVE" in possible.texts):
        successors = successors[1:]  # Only an update can preserve.
    paths = (it.rpartition(".") for it in successors)
    return [Entry(outer, [Entry(inner, code)]) if outer else Entry(inner, code) for outer, _, inner in paths]


def _other_faults(address: Address, block: Section) -> Iterator[Fault]:
    attributes = [part.at(it) for part in block.parts for it in part.node.walk() if isinstance(it, nodes.Attribute)]
    for place in attributes if address.kind == "resource" else ():
        if isinstance(node := place.node, nodes.Attribute) and node.name in table.BOOLEANS.get(address.type, ()):
            value, message = place.at(node.value), f"aws 6 takes only true or false for `{node.name}`"
            if value.text.strip('"') in ("0", "1"):
                yield Fault(value, message, value.replace("true" if "1" in value.text else "false"))
            elif Possible.of(value).texts & {"0", "1"}:
                yield _refused(value, message)
    argument, others = table.CONFLICTS.get(address.type, ("", ()))
    arguments = Possible.of_arguments(block)
    for other in others if arguments[argument].may_be_on else ():
        if arguments[other].may_be_on or block.blocks(other):
            yield _refused(block.place(argument), f"aws 6 refuses `{argument}` beside `{other}`")
    words = {word for part in block.parts for word in re.findall(r'"[\w-]+"(?!\s*{)|\w+(?="?\s*[={])', _code(part))}
    for row in (it for it in table.NEEDS if (it.kind, it.type) == (address.kind, address.type)):
        is_concerned = not row.only_with or (row.only_with in words and not arguments[row.only_with].is_always(False))
        if is_concerned and words.isdisjoint(row.arguments):
            message = f"on aws 6, without `{row.arguments[0]}`, {row.effect}"
            reason = AWS_REFUSES if row.is_refused else AWS_CHANGES
            yield Fault(block.whole, message, [], reason.at(message))


def _code(place: Expression) -> str:
    text = place.text
    for comment in place.source.writer.layout(place.node).comments(place.node.start, place.node.end):
        text = text.replace(comment, "")
    return text
