"""Makes references to the community module's `cluster_id` read `cluster_name`."""

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.lint import (
    Change,
    Fix,
    Module,
    Reference,
    common_reasons,
)
from tfrewrite.lint.mocks import overridden_in_tests
from tfrewrite.terraform.uses.model import name_from


def read_the_name(reads: list[Reference], module: Module) -> Fix:
    edits = []
    for place in (read.value for read in reads):
        if place.module is not module:
            return Fix.by_hand(
                common_reasons.SET_ELSEWHERE.at(f"{name_from(module, place.source.path)} reads `cluster_id`")
            )
        steps = place.node.steps if isinstance(place.node, nodes.Traversal) else ()
        step = next((step for step in steps if step.key == "cluster_id"), None)
        if step is None:
            return Fix.by_hand(common_reasons.UNFOLLOWABLE.at("the output is chosen by an index or a function"))
        edits.append(Change(place.source, Edit(step.end - len("cluster_id"), step.end, "cluster_name")))
    return Fix(edits, overridden_in_tests(module, [read.address for read in reads]))
