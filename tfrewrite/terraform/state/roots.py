"""The configuration that a state belongs to."""

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.state.files import StateError
from tfrewrite.terraform.state.moves import Moves, address_at, steps_of
from tfrewrite.terraform.state.states import State
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.workspace import Workspace


def load_root(directory: str, state: State) -> Module | None:
    tree = Tree()
    tree.roots = [directory]
    tree.listing(directory)
    return root_in(Workspace(tree), directory, state)


def root_in(workspace: Workspace, directory: str, state: State) -> Module | None:
    """What Terraform runs in this folder: its own files, or the module of the Terragrunt unit there."""
    units = [unit for unit in workspace.terragrunt.units if directory in (unit.directory, unit.place.unit_directory)]
    views = workspace.run_by(units[0], state.is_opentofu) if units else workspace.views(directory)
    return min(views, key=lambda view: view.is_tofu != state.is_opentofu, default=None)


def moves_in(root: Module) -> Moves:
    return root.remember(Moves, lambda: Moves(root))


def require_fit(state: State, root: Module, name: str) -> None:
    """Raises StateError unless the root declares at least half of what the state has at its top."""
    if root.terragrunt and root.terragrunt.unit.module_directory is None:
        return
    held = {_top(moves_in(root).destination(instance.address)) for instance in state.managed}
    removed = {_top(address_at(block, "from")) for block in root.blocks("removed")}
    foreign = sorted(str(address) for address in held - removed if not root.is_declared(address))
    if len(foreign) * 2 > len(held):
        raise StateError(
            f"{state.path} is the state of another root: {name} does not declare {', '.join(foreign[:3])}. "
            "Run `terraform state pull > FILE` in that folder, with the right workspace selected."
        )


def _top(address: Address) -> Address:
    return steps_of(address.without_keys())[0]
