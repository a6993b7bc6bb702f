"""Tells what the provider's state upgrade left in a release from what really changes."""

from collections.abc import Iterator
from functools import cached_property

from tfrewrite.kubernetes.helm.state.set_values import SET_LISTS, entries, has_blank_element, order_matters
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.state.attributes import UNKNOWN, has_unknown
from tfrewrite.terraform.state.files import Json
from tfrewrite.terraform.state.plans import Change, Plan
from tfrewrite.upgrade.plan_review import Verdict

SCHEMA_OF_HELM_3 = 2

_COMPUTED = ("id", "metadata")
_REFRESHED = (*_COMPUTED, "manifest", "resources", "status", "version")
_OPTIONAL_STRINGS = """
    description keyring repository repository_ca_file repository_cert_file repository_key_file repository_password
    repository_username
"""
_OPTIONAL_FLAGS = """
    atomic cleanup_on_fail create_namespace dependency_update devel disable_crd_hooks disable_openapi_validation
    disable_webhooks force_update lint pass_credentials recreate_pods replace reset_values reuse_values skip_crds
    take_ownership upgrade_install verify wait_for_jobs
"""
_WHEN_NULL: dict[str, Json] = {
    **dict.fromkeys(_OPTIONAL_STRINGS.split(), ""),
    **dict.fromkeys(_OPTIONAL_FLAGS.split(), False),
    "max_history": 0,
    "render_subchart_notes": True,
    "timeout": 300,
    "wait": True,
    "set_wo": [],
}
_APPLY_FIRST = "Apply that change before the upgrade or after it, and plan again without it."
_REAL_CHANGES = {
    "status": ("The release is not deployed.", "Repair it or roll it back with Helm, and plan again."),
    "version": (
        "Another version of the chart would be installed.",
        "Set `version` to the one that `helm list` shows, and plan again.",
    ),
    "manifest": ("The manifest experiment plans other objects.", "Plan without `experiments`."),
    "resources": ("The manifest experiment plans other objects.", "Plan without `experiments`."),
}


def is_release(address: Address, provider: str) -> bool:
    return address.is_a("resource", "helm_release") and provider.endswith("/helm")


class PlannedRelease:
    """A release that helm 3 plans to update, or to leave alone."""

    def __init__(self, change: Change, plan: Plan, is_stored_by_helm_2: bool = False) -> None:
        self.change, self.before, self.after = change, change.before, change.after
        drift = plan.drift.get(change.stored_as)
        self.stored: Json = drift.before if drift else change.before
        """As the state has it, after the provider's upgrade and before the refresh."""
        self._arguments = plan.arguments.get(change.address.without_keys(), frozenset())
        # A plan does not say which provider wrote the state, but the state upgrade leaves values that show it.
        has_placeholder = self.stored.get("resources") == {} or self.stored.get("upgrade_install") is None
        has_placeholder |= (self.stored.get("postrender") or {}).get("binary_path") == ""
        self.is_from_helm_2: bool = is_stored_by_helm_2 or (self.stored.get("set_wo_revision") == 1 and has_placeholder)
        self._is_unrefreshed = self.is_from_helm_2 and drift is None and self.stored.get("resources") == {}

    @property
    def was_upgraded_elsewhere(self) -> bool:
        return bool(self.before["metadata"]["revision"] != self.stored["metadata"]["revision"])

    @property
    def unknown_arguments(self) -> tuple[str, ...]:
        computed = _COMPUTED if "description" in self._arguments else (*_COMPUTED, "description")
        return tuple(name for name, value in self.after.items() if name not in computed and has_unknown(value))

    @cached_property
    def attributes(self) -> dict[str, Json]:
        """As planned, with what is running in place of each unknown value."""
        return {name: self._known(name) for name in sorted(self.before.keys() | self.after.keys())}

    def keeps_old_list(self, name: str) -> bool:
        """Whether the planned entries cannot be matched with the old ones, so that those stay."""
        return name in SET_LISTS and _matched_by_name(self.after.get(name), self.before.get(name)) is UNKNOWN

    def real_changes(self) -> Iterator[Verdict]:
        if self._is_unrefreshed:
            yield self.harm("The plan did not read the release.", "Plan again without -refresh=false.")
        for name in sorted(self.before.keys() - _REFRESHED):
            if self.before[name] != self.stored.get(name):
                yield self.harm("The refresh changes it.", "Run `terraform apply -refresh-only` on helm 2 first.", name)
        for name, value in self.attributes.items():
            if not self._means_the_same(name, value):
                yield self.harm(*_REAL_CHANGES.get(name, ("The configuration changes it.", _APPLY_FIRST)), name)
        if self.is_from_helm_2:
            yield from self._changes_that_no_plan_shows()

    def harm(self, cause: str, cure: str, *attributes: str) -> Verdict:
        return Verdict(self.change, False, cause, cure, attributes)

    def _changes_that_no_plan_shows(self) -> Iterator[Verdict]:
        if "set_wo" in self._arguments:
            yield self.harm("helm 2 never sent these values.", _APPLY_FIRST, "set_wo")
        for name in ("set", "set_sensitive"):
            listed = entries(self.before.get(name))
            if order_matters(listed):
                cause = "Two entries set the same value, and the state does not show which won on helm 2."
                yield self.harm(cause, "Remove one of them, and apply that on helm 2 first.", name)
        if has_blank_element(entries(self.before.get("set")) + entries(self.before.get("set_sensitive"))):
            cause = "An entry such as `a[0].b` is blank. helm 2 left that element out, and helm 3 sends it."
            yield self.harm(cause, "Remove the entry, and apply that on helm 2 first.")
        if any("" in value for _, value, _ in entries(self.attributes.get("set_list"))):
            cause = "A list has a blank element, which helm 2 dropped and helm 3 sends."
            yield self.harm(cause, "Wrap the list in `compact(...)`.", "set_list")

    def _known(self, name: str) -> Json:
        before, after = self.before.get(name), self.after.get(name)
        if name == "set_list" and self.is_from_helm_2 and before:
            # Without the blanks that were never sent, so that a later plan shows one that stays.
            before = [{**entry, "value": [item for item in entry["value"] if item]} for entry in before]
        if self.keeps_old_list(name):
            return before
        return _matched_by_name(after, before) if name in SET_LISTS else _filled(after, before)

    def _means_the_same(self, name: str, new: Json) -> bool:
        old = self.before.get(name)
        if name in SET_LISTS:
            return self._same_entries(name, old, new)
        if name == "set_wo_revision" and self.is_from_helm_2:
            return new is None or (new == 1 and name not in self._arguments)
        meanings = _meaning(name, old), _meaning(name, new)
        return meanings[0] == meanings[1] and type(meanings[0]) is type(meanings[1])

    def _same_entries(self, name: str, old: Json, new: Json) -> bool:
        sent = entries(old, drops_blanks=self.is_from_helm_2)
        planned = entries(new, drops_blanks=self.is_from_helm_2)
        if self.keeps_old_list(name):
            known = [] if self.after[name] is UNKNOWN else [it for it in self.after[name] if not has_unknown(it)]
            return set(entries(known, drops_blanks=self.is_from_helm_2)) <= set(sent)
        return sent == planned or (name != "set_list" and set(sent) == set(planned) and not order_matters(sent))


def _meaning(name: str, value: Json) -> Json:
    """One form for all the values that the provider reads alike."""
    if name == "values":
        return [text for text in value or () if text]
    if name == "postrender":
        return (value["binary_path"], value.get("args") or []) if value and value.get("binary_path") else None
    if name == "version" and isinstance(value, str):
        return value.removeprefix("v")
    return _WHEN_NULL.get(name) if value is None else value


def _filled(after: Json, before: Json) -> Json:
    """An unknown value with no old one to stand for it becomes null, and so shows as a change."""
    if after is UNKNOWN:
        return before
    if isinstance(after, dict):
        return {key: _filled(value, (before or {}).get(key)) for key, value in after.items()}
    if isinstance(after, list) and has_unknown(after):
        is_parallel = isinstance(before, list) and len(before) == len(after)
        return list(map(_filled, after, before if is_parallel else [None] * len(after)))
    return after


def _matched_by_name(after: Json, before: Json) -> Json:
    """The entries, each completed from the old one of its name; UNKNOWN if a name is unknown or not unique."""
    if not has_unknown(after):
        return after
    old = {entry["name"]: entry for entry in before or ()}
    if after is UNKNOWN or len(old) < len(before or ()) or any(it is UNKNOWN or it["name"] is UNKNOWN for it in after):
        return UNKNOWN
    return [_filled(entry, old.get(entry["name"])) for entry in after]
