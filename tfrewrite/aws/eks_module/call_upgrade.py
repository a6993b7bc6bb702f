"""Moves one call from version 20 to 21."""

import textwrap
from collections.abc import Callable
from typing import NamedTuple

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.aws.eks_module.calls import RELEASE_IN_SOURCE, Call
from tfrewrite.aws.eks_module.cluster import Cluster
from tfrewrite.aws.eks_module.code import blocks_below, generated_blocks, joined
from tfrewrite.aws.eks_module.conversion import Conversion, Site, Target
from tfrewrite.aws.eks_module.groups import Groups
from tfrewrite.aws.eks_module.interfaces import interfaces
from tfrewrite.aws.eks_module.karpenter import Karpenter
from tfrewrite.aws.eks_module.neighbours import check_neighbours
from tfrewrite.aws.eks_module.outcome import Outcome
from tfrewrite.aws.eks_module.running import Running
from tfrewrite.aws.eks_module.terragrunt_calls import TerragruntCall
from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.hcl.edit.insertion import insert_lines
from tfrewrite.lint.reasons import JSON_FILE, SET_ELSEWHERE, UNFOLLOWABLE, UNREADABLE_TEMPLATE
from tfrewrite.terraform.sections import Change, changes
from tfrewrite.terraform.source import Origin

Step = Callable[[Target], None]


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
    check_neighbours(call, outcome)
    found = [*_new_version(call, outcome), *_convert(call, outcome)]
    add_blocks = generated_blocks if call.is_unit else blocks_below
    found = [*_comment(call, outcome.kept), *found, *add_blocks(call.block.whole, outcome.blocks)]
    return CallUpgrade(joined(found), outcome)


def _check_convertible(call: Call, outcome: Outcome) -> None:
    block, refused = call.block, call.refused_by(table.OLD)
    origin = block.whole.source.origin
    if call.is_before(str(table.OLD)):
        outcome.risk(
            reasons.TOO_OLD,
            "",
            "its version is below 20",
            block.place("version" if block.value("version") else "source"),
        )
    elif refused:
        reason = reasons.NO_EQUIVALENT if call.allowed.low >= (table.OLD,) else reasons.TOO_OLD
        outcome.risk(reason, "", f"`{refused[0]}` is no input of 20.37.2 either", block.place(refused[0]))
    elif len(block.layers) > 1:
        outcome.risk(SET_ELSEWHERE, "", "an override file changes the call", block.parts[-1])
    elif origin in (Origin.JSON, Origin.TEMPLATE):
        outcome.risk(
            JSON_FILE if origin is Origin.JSON else UNREADABLE_TEMPLATE, "", "the call is generated", block.whole
        )
    elif call.allowed.low < (table.OLD,):
        outcome.risk(
            reasons.EARLY_RELEASE, "", "the files do not show that version 20 was applied", block.place("source")
        )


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
    outcome.risk(UNFOLLOWABLE, "", f"`{name}` does not spell out a release", value)
    return []


def _raised(constraint: str) -> str:
    """The same style of constraint."""
    text, minor = constraint.strip(), table.RELEASE.rpartition(".")[0]
    if "," not in text and text[0] not in "~<>!":
        return f"= {table.RELEASE}" if text[0] == "=" else table.RELEASE
    if "," not in text and text.startswith("~>") and text.count(".") == 2:
        return f"~> {table.RELEASE}"
    return f"~> {minor}" if "~" in text or "<" in text else f">= {minor}"


def _convert(call: Call, outcome: Outcome) -> list[Change]:
    running = Running(call)
    cluster, groups = Cluster(call, outcome, running), Groups(call, outcome, running)
    own_steps: dict[str, Step] = {
        table.CLUSTER: cluster.keep,
        table.MANAGED: groups.keep_managed,
        table.SELF_MANAGED: groups.keep_self_managed,
        table.USER_DATA: groups.keep_user_data,
        table.KARPENTER: Karpenter(call, outcome, running).keep,
    }

    def step_for(submodule: str) -> Step:
        def step(target: Target) -> None:
            early = [
                row.effect for row in table.EARLY_RELEASES if submodule in row.submodules and call.is_before(row.before)
            ]
            for member in target.members:
                conversion.report(early, member, target.inputs)
            if call.submodule in (table.MANAGED, table.USER_DATA):
                _keep_service_cidr(target, prefers_old=call.submodule == table.USER_DATA)
            if submodule in own_steps:
                own_steps[submodule](target)

        return step

    steps = {
        **{name: step_for(submodule) for name, submodule in table.GROUP_MAPS.items()},
        "cluster_addons": cluster.keep_addon,
        "cluster_identity_providers": cluster.keep_identity_provider,
        "cluster_compute_config": cluster.keep_compute,
    }
    conversion = Conversion(outcome, steps)
    site = Site(
        table.ARGUMENTS[call.submodule], interfaces(table.NEW)[call.submodule].inputs, step=step_for(call.submodule)
    )
    old_inputs = interfaces(table.OLD)[call.submodule].inputs
    rewrite = conversion.convert_arguments(
        call.arguments, site, lambda name: old_inputs[name].keys() - set(table.NEVER_FOLDED)
    )
    return list(rewrite.changes)


def _keep_service_cidr(call: Target, prefers_old: bool) -> None:
    old, new = (call.inputs[name] for name in table.SERVICE_CIDR)
    if old.possible.values:
        both = ", ".join(it.code for it in ((old, new) if prefers_old else (new, old)))
        call.inputs.assign(table.SERVICE_CIDR[1], old.code if not new.possible.values else f"coalesce({both})")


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
