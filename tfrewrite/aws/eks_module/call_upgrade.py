"""Moves one call from version 20 to 21."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.aws.eks_module.call_state import CallState
from tfrewrite.aws.eks_module.calls import RELEASE_IN_SOURCE, Call
from tfrewrite.aws.eks_module.cluster import Cluster
from tfrewrite.aws.eks_module.conversion import Conversion, Site, Target
from tfrewrite.aws.eks_module.depends_on_and_outputs import check_depends_on_and_outputs
from tfrewrite.aws.eks_module.groups import Groups
from tfrewrite.aws.eks_module.interfaces import interfaces
from tfrewrite.aws.eks_module.karpenter import Karpenter
from tfrewrite.aws.eks_module.new_code import blocks_below, generated_blocks, joined
from tfrewrite.aws.eks_module.outcome import Outcome
from tfrewrite.aws.eks_module.terragrunt_calls import TerragruntCall
from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.hcl.edit.insertion import insert_lines
from tfrewrite.lint.reasons import JSON_FILE, SET_ELSEWHERE, UNFOLLOWABLE
from tfrewrite.terraform.sections import Change, changes
from tfrewrite.terraform.source import Origin


class CallUpgrade(NamedTuple):
    changes: list[Change]
    outcome: Outcome


def upgrade_call(call: Call) -> CallUpgrade:
    outcome = Outcome(call.block.whole)
    _check_convertible(call, outcome)
    if isinstance(call, TerragruntCall) and not call.is_before(str(table.OLD)):
        call.check_inputs(outcome)
    if any(risk.reason.level == "none" for risk in outcome.risks):
        return CallUpgrade([], outcome)
    check_depends_on_and_outputs(call, outcome)
    found = [*_new_version(call, outcome), *_convert(call, outcome)]
    add_blocks = generated_blocks if call.is_unit else blocks_below
    found = [*_comment(call, outcome.kept), *found, *add_blocks(call.block.whole, outcome.blocks)]
    return CallUpgrade(joined(found), outcome)


def _check_convertible(call: Call, outcome: Outcome) -> None:
    block, refused = call.block, call.refused_by(table.OLD)
    origin = block.whole.source.origin
    version = block.place("version" if block.value("version") else "source")
    if call.is_before(str(table.OLD)):
        outcome.risk(reasons.TOO_OLD, "", "its version is below 20", version)
    elif refused:
        reason = reasons.NO_EQUIVALENT if call.allowed.low >= (table.OLD,) else reasons.TOO_OLD
        outcome.risk(reason, "", f"`{refused[0]}` is not an input of 20.37.2 either", block.place(refused[0]))
    elif len(block.layers) > 1:
        outcome.risk(SET_ELSEWHERE, "", "an override file changes the call", block.parts[-1])
    elif origin is Origin.JSON:
        outcome.risks.append(JSON_FILE.at())
    elif origin is Origin.TEMPLATE:
        outcome.risk(UNFOLLOWABLE, "", "the call is in a Terragrunt template", block.whole)
    elif call.allowed.low < (table.OLD,):
        outcome.risk(reasons.EARLY_RELEASE, "", "the files do not show that version 20 was applied", version)


def _new_version(call: Call, outcome: Outcome) -> list[Change]:
    block = call.block
    name = "version" if call.origin.is_from_registry and not (call.origin.release or call.is_unit) else "source"
    value = block.value(name)
    if value is None:
        source = block.settings("source")[0]
        version = Entry("version", f'"{_raised("~> 20.0")}"')
        return changes(
            source.value.source, source.value.source.writer.add(source.container, [version], source.attribute)
        )
    if name == "version" and (constraint := block.literal(name)):
        return value.replace(f'"{_raised(constraint)}"')
    if name == "source" and (release := RELEASE_IN_SOURCE.search(value.text)):
        start, end = (value.node.start + at for at in release.span(1))
        return [Change(value.source, Edit(start, end, table.RELEASE))]
    outcome.risk(UNFOLLOWABLE, "", f"`{name}` does not name a release", value)
    return []


def _raised(constraint: str) -> str:
    """The same style of constraint."""
    text, minor = constraint.strip(), table.RELEASE.rpartition(".")[0]
    if "," not in text and text[:1] not in "~<>!":
        return f"= {table.RELEASE}" if text[:1] == "=" else table.RELEASE
    if "," not in text and text.startswith("~>") and text.count(".") == 2:
        return f"~> {table.RELEASE}"
    return f"~> {minor}" if "~" in text or "<" in text else f">= {minor}"


def _convert(call: Call, outcome: Outcome) -> list[Change]:
    running = CallState(call)
    cluster, groups = Cluster(call, outcome, running), Groups(call, outcome, running)
    steps: dict[str, Callable[[Target], None]] = {
        table.CLUSTER: cluster.keep,
        table.MANAGED: groups.keep_managed,
        table.SELF_MANAGED: groups.keep_self_managed,
        table.USER_DATA: groups.keep_user_data,
        table.KARPENTER: Karpenter(call, outcome, running).keep,
    }

    def as_call_of(submodule: str, site: Site) -> Site:
        early = (it for it in table.EARLY_RELEASES if submodule in it.submodules and call.is_before(it.before))
        return replace(site, step=steps.get(submodule), effects=[row.effect for row in early])

    own = Site(table.ARGUMENTS[call.submodule], interfaces(table.NEW)[call.submodule].inputs)
    special = dict[str, Site]()
    if call.submodule == table.CLUSTER:
        for name, submodule in table.GROUP_MAPS.items():
            inherited = interfaces(table.OLD)[table.CLUSTER].inputs[name].keys() - set(table.NEVER_FOLDED)
            special[name] = replace(as_call_of(submodule, own.below(name)), inherited=inherited)
        special |= {name: replace(own.below(name), step=step) for name, step in cluster.steps.items()}
    return list(Conversion(outcome).convert_arguments(call.arguments, as_call_of(call.submodule, own), special).changes)


def _comment(call: Call, kept: list[str]) -> list[Change]:
    """One comment for all the lines that are there only to keep what version 20 did."""
    body, source = call.arguments.place.node, call.arguments.place.source
    assert isinstance(body, nodes.Container)
    layout = source.writer.layout(body)
    opening = layout.rest_of_line(body.start + 1)
    if not kept or opening is None or not body.items:
        return []
    text = f"Set as on version 20, so that nothing that is running changes: {', '.join(dict.fromkeys(kept))}."
    rows = [f"{layout.indent(body.items[0].start)}# {row}" for row in textwrap.wrap(text, 100)]
    return [Change(source, insert_lines(layout, opening.end, rows))]
