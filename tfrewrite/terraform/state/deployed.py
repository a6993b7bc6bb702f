"""Answers "what is running for this block?" from the states that were given with `--state`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.state.environments import environments_of
from tfrewrite.terraform.state.moves import Steps, steps_of
from tfrewrite.terraform.state.roots import moves_in
from tfrewrite.terraform.state.states import Instance, State
from tfrewrite.terraform.uses.model import AskFurther, Use, UseKind, ask_uses, name_from
from tfrewrite.terraform.workspace import Workspace


class Deployed(NamedTuple):
    instances: list[Instance]
    """From every state of every use. Their attributes may be secret."""
    missing: list[str]
    """A phrase for each state that was not given, such as "no state was given for envs/prod"."""

    def agreed(self, attribute: str) -> object:
        """The value that all instances have, if no state is missing. Otherwise None."""
        first, *others = [instance.attributes.get(attribute) for instance in self.instances] or [None]
        return None if self.missing or any(other != first for other in others) else first


def has_states(module: Module) -> bool:
    return bool(module.workspace.tree.states)


def deployed(module: Module, block: Address) -> Deployed:
    """The instances of a resource or data source; for a module call, all that lie below it. Pending moves count."""
    if not has_states(module):
        return Deployed([], ["no state was given"])
    # Each Terragrunt unit and each caller has a view of its own, and one edit is made for all of them.
    views = module.remember(deployed, lambda: module.workspace.views(module.directory) or [module])
    answers = {
        it: None for view in views if view.is_declared(block) for it in ask_uses(view, _instances_in_use, (block,))
    }
    missing = [it for it in answers if isinstance(it, str)]
    return Deployed([it for it in answers if isinstance(it, Instance)], missing)


def deployed_by_units(workspace: Workspace, file: Source) -> Deployed:
    """All that is run by the Terragrunt units which have this file."""
    if not workspace.tree.states:
        return Deployed([], ["no state was given"])
    units = workspace.terragrunt.using(file)
    answers = [it for unit in units for it in _instances_in_root(workspace.run_by(unit, False)[0], ())]
    return Deployed([it for it in answers if isinstance(it, Instance)], [it for it in answers if isinstance(it, str)])


def _instances_in_use(use: Use, steps: Steps) -> Iterator[tuple[Instance | str, None] | AskFurther]:
    if use.kind is UseKind.CALLER and use.module and use.call:
        yield AskFurther(use.module, (Address.of("module", use.call.labels[0]), *steps))
    elif use.kind in (UseKind.ROOT, UseKind.UNIT) and use.module:
        yield from ((answer, None) for answer in _instances_in_root(use.module, steps))
    elif use.kind is UseKind.ELSEWHERE:
        yield "the module is published, so other repositories have states of it", None
    else:
        yield "the module has a use that cannot be followed", None


def _instances_in_root(root: Module, steps: Steps) -> Iterator[Instance | str]:
    directory = root.terragrunt.unit.place.unit_directory if root.terragrunt else root.directory
    states, name = root.workspace.tree.states.get(directory, []), name_from(root, directory)
    name = "the root" if name == "." else name
    for state in states:
        if not state.managed:
            yield f"a state of {name} is empty, as in a wrong workspace"
        yield from _by_block(root, state).get(steps, ())
    if not states:
        yield f"no state was given for {name}"
        return
    count, evidence = environments_of(root, directory)
    if len({state.lineage for state in states}) < count:
        yield f"{name} has {evidence}, and fewer states were given"


def _by_block(root: Module, state: State) -> dict[Steps, list[Instance]]:
    def index() -> dict[Steps, list[Instance]]:
        found = defaultdict(list)
        for instance in state.instances:
            steps = steps_of(moves_in(root).destination(instance.address).without_keys())
            for size in range(len(steps) + 1):
                found[steps[:size]].append(instance)
        return found

    return root.remember(state, index)
