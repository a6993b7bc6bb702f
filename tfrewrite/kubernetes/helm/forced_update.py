"""The harm that is done by the update which the first plan on helm 3 forces on every release."""

from collections.abc import Iterator

from tfrewrite.kubernetes.helm.chart_version import is_exact
from tfrewrite.kubernetes.helm.local_charts import local_charts
from tfrewrite.kubernetes.helm.release_settings import ignores, is_on, may_be_on
from tfrewrite.kubernetes.helm.schema import CHART_VALUES
from tfrewrite.kubernetes.helm.state.installed import may_hold
from tfrewrite.lint.reasons import STATE_MIGRATION, Risk
from tfrewrite.terraform.sections import Section


def risks_of_the_update(release: Section) -> Iterator[Risk]:
    for effect in _effects(release):
        yield STATE_MIGRATION.at(f"the update that helm 3 forces {effect}")


def _effects(release: Section) -> Iterator[str]:
    if _may_be_installed_with(release, "recreate_pods"):
        yield "deletes every pod of a release with `recreate_pods`"
    if _may_be_installed_with(release, "force_update"):
        yield "replaces every object of a release with `force_update`, and fails on an immutable field"
    if ignores(release, *CHART_VALUES):
        yield "sends the values that `ignore_changes` keeps in the state, and so undoes any upgrade made elsewhere"
    if name := next(_floating_dependencies(release), None):
        yield f"installs the newest `{name}`, for which the chart gives a range"


def _may_be_installed_with(release: Section, switch: str) -> bool:
    is_disproved = not is_on(release, switch) and not may_hold(release, lambda it: bool(it.attributes.get(switch)))
    return may_be_on(release, switch) and not is_disproved


def _floating_dependencies(release: Section) -> Iterator[str]:
    """`dependency_update` works as `helm dependency update`, which does not follow the lock."""
    for chart in local_charts(release):
        if chart.is_locked and not may_be_on(release, "dependency_update"):
            continue
        for each in chart.dependencies:
            is_downloaded = each.repository and not each.repository.startswith("file:")
            if (
                is_downloaded
                and not is_exact(each.version)
                and not chart.bundles(each, release.module.workspace.tree.top_of(release.module.directory))
            ):
                yield each.name
