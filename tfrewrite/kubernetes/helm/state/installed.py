"""The risks of an upgrade that the states disprove, and the one that only they show."""

from collections.abc import Callable, Iterable, Iterator

from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.chart_version import is_exact
from tfrewrite.kubernetes.helm.local_charts import local_charts
from tfrewrite.kubernetes.helm.schema import RELEASE, block_type
from tfrewrite.kubernetes.helm.state.running_values import has_nested_null
from tfrewrite.kubernetes.helm.state.set_values import entries, has_blank_element, order_matters
from tfrewrite.lint.reasons import STATE_MIGRATION, Reason, Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.state.deployed import Deployed, deployed, has_states
from tfrewrite.terraform.state.files import WRONG_SHAPE
from tfrewrite.terraform.state.states import Instance
from tfrewrite.terraform.values.every_use import possible_texts

_UNORDERED = ("set", "set_sensitive")
_REFUSED_STATE = reasons.OLD_STATE._replace(level="none")


def _may_null_a_subchart(instance: Instance) -> bool:
    """`metadata.values` hides what `set_sensitive` gives, and helm 3 may have blanked it."""
    attributes = instance.attributes
    if instance.schema_version != 1 or not isinstance(attributes.get("metadata"), list):
        return True
    is_set_to_null = any(str(value).lower() == "null" for _, value, _ in entries(attributes.get("set_sensitive")))
    return is_set_to_null or any(has_nested_null({"metadata": it}) for it in attributes["metadata"])


_IS_AT_RISK: dict[Reason, Callable[[Instance], bool]] = {
    reasons.SET_ORDER: lambda it: any(order_matters(entries(it.attributes.get(name))) for name in _UNORDERED),
    reasons.BLANK_ELEMENT: lambda it: any(has_blank_element(entries(it.attributes.get(name))) for name in _UNORDERED),
    reasons.SUBCHART_NULL: _may_null_a_subchart,
    reasons.IGNORED_PASSWORD: lambda it: bool(it.attributes.get("repository_password")),
    # These harm only a release that is installed.
    reasons.UNPINNED_CHART: lambda _: True,
    STATE_MIGRATION: lambda _: True,
}


def installed_for(block: Section) -> Deployed:
    return deployed(block.module, Address.of(block_type(block), *block.labels))


def lacks_a_state(module: Module) -> bool:
    return any(deployed(module, address).missing for address in module.addresses(*RELEASE))


def may_hold(block: Section, is_at_risk: Callable[[Instance], bool]) -> bool:
    """Attributes of the wrong shape disprove nothing."""
    found = installed_for(block)
    try:
        return bool(found.missing) or any(map(is_at_risk, found.instances))
    except WRONG_SHAPE:
        return True


def installed_versions(release: Section) -> list[str]:
    """Empty if a state is missing, or a version is not one that may be shown."""
    found = installed_for(release)
    versions = sorted({str(instance.attributes.get("version")) for instance in found.instances})
    is_secret = any(instance.is_sensitive("version") for instance in found.instances)
    return [] if found.missing or is_secret or not all(map(is_exact, versions)) else versions


def is_installed_as_written(release: Section) -> bool:
    """Whether `version` is exactly what the installed charts say, as the files could not show."""
    version, installed = release.value("version"), set(installed_versions(release))
    is_current = all(chart.version in installed for chart in local_charts(release))
    return version is not None and is_current and set(possible_texts(version)) == installed


def risks_of_the_state(release: Section) -> Iterator[Risk]:
    if any(instance.schema_version == 0 for instance in installed_for(release).instances):
        yield _REFUSED_STATE.at("helm 2.8 or older last wrote this release")


def unsettled(block: Section, risks: Iterable[Risk]) -> Iterator[Risk]:
    """The risks that remain. Where a state could have settled one, its detail says why none did."""
    if not has_states(block.module) or (block_type(block), *block.labels[:1]) != RELEASE:
        yield from risks
        return
    for risk in risks:
        is_at_risk, is_about_version = _IS_AT_RISK.get(risk.reason), risk.reason in reasons.OF_THE_VERSION
        if is_at_risk and not may_hold(block, is_at_risk):
            continue
        if risk.reason is reasons.CHART_VERSION and is_installed_as_written(block):
            continue
        remarks = installed_for(block).missing[:1] if is_at_risk or is_about_version else []
        if is_about_version and (versions := installed_versions(block)):
            remarks = [f"the state has {', '.join(versions)}"]
        yield risk._replace(detail="; ".join(filter(None, [risk.detail, *remarks])))
