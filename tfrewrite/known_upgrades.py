"""What `verify` and `migrate-state` know of each upgrade."""

from collections.abc import Callable

from tfrewrite.aws.eks_module.plan_check import check_eks_module
from tfrewrite.kubernetes.helm.state.migration import migrate_releases, releases_of_helm_2
from tfrewrite.kubernetes.helm.state.plan_check import check_helm_releases
from tfrewrite.kubernetes.recreated_objects import check_recreated_objects
from tfrewrite.kubernetes.versioned_types import RESOURCE_SUCCESSORS
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.state.files import StateError
from tfrewrite.terraform.state.plans import Plan
from tfrewrite.terraform.state.roots import load_root, moves_in, require_fit
from tfrewrite.terraform.state.states import State
from tfrewrite.upgrade.plan_review import PlanCheck
from tfrewrite.upgrade.state_migration import Migration
from tfrewrite.upgrade.type_changes import change_types

PLAN_CHECKS: tuple[PlanCheck, ...] = (check_helm_releases, check_recreated_objects, check_eks_module)

_HELM_NEXT = "The state has releases of helm 2. For helm 3, pull the state, plan, and run `migrate-state` with --plan."


def migrate(state: State, plan: Plan | None, directory: str, is_committed: Callable[[Section], bool]) -> Migration:
    """A refused move leaves no plan, so the types come first and the releases in a second round. Raises StateError."""
    if not state.lineage:
        raise StateError(f"{state.path} has no lineage, so `state push` could not tell whether it is out of date")
    if plan:
        return migrate_releases(state, plan)
    root = load_root(directory, state)
    if root is None or root.remote_source is not None:
        raise StateError("without --plan, run this in the folder of the root module, whose `moved` blocks it reads")
    require_fit(state, root, "this folder")
    migration = change_types(state, moves_in(root), "kubernetes", RESOURCE_SUCCESSORS, is_committed)
    if left := sum(migration.changed.get(it, it).address.type in RESOURCE_SUCCESSORS for it in state.managed):
        note = "No `moved` block names them, or they are in a module that `terraform init` has not downloaded here."
        migration.notes.append((None, f"Instances that keep a deprecated type: {left}. {note}"))
    if releases_of_helm_2(state):
        (migration.notes if migration.changed else migration.refusals).append((None, _HELM_NEXT))
    return migration
