"""Finds version 20's names in a call that is on 21."""

from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.aws.eks_module.calls import Call
from tfrewrite.aws.eks_module.change_kinds import Shape
from tfrewrite.aws.eks_module.conversion import Conversion, Site, rename_keys
from tfrewrite.aws.eks_module.input_values import Possible
from tfrewrite.aws.eks_module.inputs import Inputs
from tfrewrite.aws.eks_module.new_code import joined
from tfrewrite.aws.eks_module.operands import Operand
from tfrewrite.aws.eks_module.outcome import Outcome
from tfrewrite.aws.eks_module.terragrunt_calls import TerragruntCall
from tfrewrite.aws.eks_module.version_21 import ARGUMENTS
from tfrewrite.hcl import nodes
from tfrewrite.terraform.sections import Change, Expression


class DroppedKey(NamedTuple):
    argument: str
    path: str
    """From the argument to the key."""
    new_key: str | None
    place: Expression
    """Where its value is written."""
    changes: list[Change]
    """Empty if it cannot be renamed there."""


def renamable_arguments(call: Call) -> dict[str, str]:
    renamed = ARGUMENTS[call.submodule].renamed
    return {name: renamed[name] for name in _own_names(call) if name in renamed and _is_free(renamed[name], call.names)}


def removed_arguments(call: Call) -> list[str]:
    """With those whose new name is taken."""
    shape = ARGUMENTS[call.submodule]
    old = {*shape.renamed, *shape.removed, *shape.folded.values()} - renamable_arguments(call).keys()
    # In a Terragrunt unit, an old name beside its new one does no harm.
    return [name for name in _own_names(call) if name in old and not (call.is_unit and name in shape.renamed)]


def _own_names(call: Call) -> list[str]:
    return [it for it in call.names if not (isinstance(call, TerragruntCall) and call.is_read_beside(it))]


def rename_arguments(call: Call) -> list[Change]:
    """An empty value that meant "off" must not turn something on under the new name."""
    renamed, inner = renamable_arguments(call), ARGUMENTS[call.submodule].inner
    empties = {name: Shape(empty_becomes=inner[name].empty_becomes) for name in renamed if name in inner}
    site = Site(Shape(renamed=renamed, inner=empties), {})
    rewrite = Conversion(Outcome(call.block.whole)).convert_arguments(call.arguments, site, {})
    return joined(rewrite.changes)


def dropped_keys(call: Call) -> list[DroppedKey]:
    shape, found = ARGUMENTS[call.submodule], dict[tuple[Expression, str | None], DroppedKey]()
    for key, inner in shape.inner.items():
        name = shape.renamed.get(key, key)
        for dropped in _dropped_in(call, call.arguments.possible[name], inner, (name,)):
            found.setdefault((dropped.place, dropped.new_key), dropped)
    return list(found.values())


def _dropped_in(call: Call, value: Possible, shape: Shape, path: tuple[str, ...]) -> Iterator[DroppedKey]:
    members = [((*path, key or "*"), it) for key, it in value.elements()] if shape.collection else [(path, value)]
    for steps, member in (it for it in members if not it[1]["create"].is_always(False)):
        lost = [key for it in shape.effects if member.meets(it.when) for key in it.when.any_of if key in shape.removed]
        for key in (it for it in (*shape.renamed, *lost) if member[it].may_be_on):
            new_key = shape.renamed.get(key)
            if new_key is None or _at(member, new_key).is_unset:
                written = member[key].values[0]
                place = next(iter(written.sites), written.expression)
                edits = _rename(call, place, key, new_key) if new_key else []
                yield DroppedKey(path[0], ".".join([*steps, key]), new_key, place, edits)
        for key, inner in shape.inner.items():
            name = shape.renamed.get(key, key)
            yield from _dropped_in(call, _at(member, name), inner, (*steps, name))


def _at(value: Possible, path: str) -> Possible:
    for key in path.split("."):
        value = value[key]
    return value


def _is_free(new_key: str, keys: list[str]) -> bool:
    return new_key.partition(".")[0] not in keys


def _rename(call: Call, value: Expression, key: str, new_key: str) -> list[Change]:
    """Only in the call or a local: a variable's type, and its other values, may have the key too."""
    block = value.top_level_item
    is_local = isinstance(block, nodes.Block) and block.type == "locals" and value.source in call.module.sources
    for node in block.walk() if is_local or call.arguments.place.holds(value) else ():
        if isinstance(node, nodes.Object) and (entry := node.attribute(key)) and entry.value is value.node:
            holder = Operand(Possible.of(value.at(node)), value.at(node).text, value.at(node))
            if holder.literal_object and _is_free(new_key, holder.possible.keys):
                inputs = Inputs(holder)
                rename_keys(inputs, Shape(renamed={key: new_key}))
                return joined(inputs.result().changes)
    return []
