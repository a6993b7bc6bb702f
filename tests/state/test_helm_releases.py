"""What `verify` and `migrate-state --plan` make of a release."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.state.documents import SECRET, Upgrade, captured, entry, instances, setting
from tfrewrite.known_upgrades import PLAN_CHECKS
from tfrewrite.kubernetes.helm.state.migration import migrate_releases
from tfrewrite.report.plan_review import FORMATS
from tfrewrite.report.state_migration import render_migration, render_refusal
from tfrewrite.terraform.state.plans import read_plan
from tfrewrite.terraform.state.states import read_state
from tfrewrite.upgrade.plan_review import review_plan

USER, ZONE = setting("auth.user", SECRET, "string"), setting("zone", "north")


class Outcome:
    def __init__(self, upgrade, folder):
        state_file, plan_file = upgrade.write(folder)
        state, plan = read_state(state_file), read_plan(plan_file)
        review, migration = review_plan(plan, PLAN_CHECKS), migrate_releases(state, plan)
        self.passes, self.verdict = review.passes, FORMATS["text"](review)
        self.refusal = render_refusal(migration) if migration.refusals else None
        self.said = self.refusal or render_migration(migration, state, "new.tfstate")
        self.state = None if self.refusal else state.next_document(migration.changed)
        self.record = self.state and instances(self.state)["helm_release.full"]
        assert SECRET not in self.said + "".join(render(review) for render in FORMATS.values())


def test_each_release_is_written_as_helm_3_writes_it_but_for_the_revision(tmp_path):
    outcome, applied = Outcome(Upgrade(), tmp_path), instances(captured("helm-3-state"))

    assert outcome.passes
    for address, old in instances(captured("helm-2-state")).items():
        new = instances(outcome.state)[address]
        if "helm_release" in address:
            assert new["attributes"] == {**applied[address]["attributes"], "metadata": old["attributes"]["metadata"][0]}
            assert (new["schema_version"], new["sensitive_attributes"]) == (2, applied[address]["sensitive_attributes"])
        else:
            assert new == old


def test_a_state_that_is_on_helm_3_needs_nothing(tmp_path):
    upgrade = Upgrade()
    upgrade.state, upgrade.plan = captured("helm-3-state"), captured("empty-plan")

    outcome = Outcome(upgrade, tmp_path)

    assert (outcome.verdict, outcome.said) == (
        "Passed: the plan has no change.\n",
        "The state needs no migration. new.tfstate differs only in its serial, and need not be pushed.\n",
    )


def hosts(*values):
    return [{"name": "hosts", "value": list(values)}]


@pytest.mark.parametrize(
    ("installed", "planned"),
    [
        ({}, {"set": [ZONE, USER, ZONE]}),
        ({}, {"set": [setting("zone", "north", "auto"), USER]}),
        ({}, {"version": "v0.1.0"}),
        ({}, {"devel": False, "keyring": ""}),
        ({"wait_for_jobs": None}, {"wait_for_jobs": False}),
        ({"set_list": hosts("b", "", "a")}, {"set_list": hosts("b", "a")}),
        ({"set": [USER, setting("x[0].a", ""), setting("x[0].b", "1"), setting("x[1]", ""), ZONE]}, {}),
    ],
)
def test_what_the_provider_reads_alike_is_migrated(tmp_path, installed, planned):
    outcome = Outcome(Upgrade().installed(**installed).planned(**planned), tmp_path)

    assert outcome.passes
    assert outcome.record["attributes"].items() >= planned.items()


@pytest.mark.parametrize(
    ("installed", "planned", "said"),
    [
        ({}, {"set": [USER]}, "`set`"),
        ({}, {"set": [setting("zone", "north", "string"), USER]}, "`set`"),
        ({}, {"values": [f"token: {SECRET}", "replicas: 1"]}, "`values`"),
        ({}, {"set_list": hosts("a", "b")}, "`set_list`"),
        ({}, {"postrender": None}, "`postrender`"),
        ({}, {"timeout": 121}, "`timeout`"),
        ({}, {"upgrade_install": True}, "`upgrade_install`"),
        ({}, {"set_wo_revision": 2}, "`set_wo_revision`"),
        ({}, {"of_a_later_provider": 1}, "`of_a_later_provider`"),
        ({}, {"repository_password": SECRET}, "`repository_password`"),
        ({"status": "failed"}, {"status": "deployed"}, "is not deployed"),
        ({"set": [ZONE, setting("zone", "south")]}, {}, "Two entries"),
        ({"set": [setting("a", "1"), setting("a.b", "2")]}, {}, "Two entries"),
        ({"set": [setting("a", "1,zone=2"), ZONE]}, {}, "Two entries"),
        ({"set": [setting("a[0].b", "")]}, {}, "is blank"),
        ({"set_list": hosts("b", "")}, {}, "compact"),
    ],
)
def test_a_real_change_is_refused(tmp_path, installed, planned, said):
    outcome = Outcome(Upgrade().installed(**installed).planned(**planned), tmp_path)

    assert said in outcome.refusal
    assert not outcome.passes


def test_write_only_values_that_were_never_sent_are_refused(tmp_path):
    upgrade = Upgrade().planned(set_wo_revision=1)
    entry(upgrade.plan["configuration"]["root_module"]["resources"])["expressions"]["set_wo"] = {}

    assert "`set_wo`" in Outcome(upgrade, tmp_path).refusal


@pytest.mark.parametrize(
    ("planned", "masks", "written"),
    [
        ({"values": ["replicas: 1", None]}, {"values": [False, True]}, {"values": ["replicas: 1", f"token: {SECRET}"]}),
        ({"set": [setting("zone", None), USER]}, {"set": [{"value": True}, {}]}, {"set": [ZONE, USER]}),
        ({"set": [ZONE, setting(None, "x")]}, {"set": [{}, {"name": True}]}, {"set": [USER, ZONE]}),
        ({"set": None}, {"set": True}, {"set": [USER, ZONE]}),
    ],
)
def test_an_unknown_argument_keeps_what_is_running(tmp_path, planned, masks, written):
    outcome = Outcome(Upgrade().planned(**planned).unknown(**masks), tmp_path)

    assert outcome.record["attributes"].items() >= written.items()
    assert "known only after the apply" in outcome.verdict
    if written.get("set") == [USER, ZONE]:
        assert [{"type": "get_attr", "value": "set"}] in outcome.record["sensitive_attributes"]


def test_a_change_beside_an_unknown_name_is_refused(tmp_path):
    upgrade = Upgrade().planned(set=[setting("zone", "south"), setting(None, "x")]).unknown(set=[{}, {"name": True}])

    assert "`set`" in Outcome(upgrade, tmp_path).refusal


def test_a_password_that_rotates_stays_pending(tmp_path):
    outcome = Outcome(Upgrade().installed(repository_password="old").planned(repository_password=SECRET), tmp_path)

    assert outcome.record["attributes"]["repository_password"] == "old"
    assert "stays pending" in outcome.said


def running(upgrade, **values):
    for metadata in (upgrade.record["attributes"]["metadata"][0], upgrade.drift["before"]["metadata"]):
        metadata["values"] = json.dumps(json.loads(metadata["values"]) | values)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda it: it.installed(recreate_pods=True), "deletes every pod"),
        (lambda it: it.installed(force_update=True), "replaces every object"),
        (lambda it: it.change["before"]["metadata"].update(revision=2), "Something else has upgraded"),
        (lambda it: running(it, replicas=5), "Something else has upgraded"),
        (lambda it: running(it, zone="south"), "Something else has upgraded"),
        (lambda it: running(it, image={"tag": "2"}), "Something else has upgraded"),
        (lambda it: running(it, agent={"cpu": None}), "A value is null"),
    ],
)
def test_an_update_that_would_do_harm_fails_verify_and_is_migrated(tmp_path, edit, said):
    edit(upgrade := Upgrade())

    outcome = Outcome(upgrade, tmp_path)

    assert (outcome.passes, said in outcome.verdict, outcome.refusal) == (False, True, None)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda it: it.plan.update(errored=True), "The plan failed"),
        (lambda it: it.plan.update(complete=False), "is partial"),
        (lambda it: it.plan["resource_changes"].pop(2), "is partial"),
        (lambda it: (it.plan.pop("resource_drift"), it.change.update(before=it.drift["before"])), "-refresh=false"),
        (lambda it: it.change.update(actions=["delete", "create"]), "replaces it"),
        (lambda it: it.planned(timeout=1).change["before"].update(timeout=1), "The refresh changes it"),
        (lambda it: it.change.update(actions=["forget"]), "forgets it"),
        (
            lambda it: entry(it.plan["prior_state"]["values"]["root_module"]["resources"]).update(schema_version=1),
            "init",
        ),
    ],
)
def test_a_plan_that_cannot_be_used_is_refused(tmp_path, edit, said):
    edit(upgrade := Upgrade())

    outcome = Outcome(upgrade, tmp_path)

    assert (said in outcome.refusal, outcome.passes) == (True, False)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda it: it.state["resources"].pop(0), "In the plan, and not in the state"),
        (lambda it: it.state["resources"].append({**it.state["resources"][0], "name": "more"}), "not in the plan"),
        (lambda it: instances(it.state)["terraform_data.note"]["attributes"].update(id="other"), "another `id`"),
        (lambda it: it.record["attributes"]["metadata"][0].update(first_deployed=1), "from another state"),
        (lambda it: it.record["attributes"].update(timeout=5), "from another state"),
        (lambda it: it.record.update(status="tainted"), "tainted"),
    ],
)
def test_a_state_that_the_plan_was_not_made_from_is_refused(tmp_path, edit, said):
    edit(upgrade := Upgrade())

    assert said in Outcome(upgrade, tmp_path).refusal


@pytest.mark.parametrize("encoding", ["cp437", "cp1252"])
def test_a_release_whose_text_was_garbled_in_the_state_is_refused(tmp_path, encoding):
    text = "city: Zürich"
    upgrade = Upgrade().installed(values=[text])
    assert Outcome(upgrade, tmp_path).refusal is None

    upgrade.record["attributes"]["values"] = [text.encode().decode(encoding)]

    assert "from another state" in Outcome(upgrade, tmp_path).refusal


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, step))


def others(name, value):
    """Values of the same type that mean something else."""
    text = st.text("xyz.[0]", min_size=1, max_size=4).map(f"{SECRET}-".__add__)
    if isinstance(value, bool) or name == "devel":
        return st.just(not value)
    if isinstance(value, int) or name == "set_wo_revision":
        return st.integers(2, 99).map((value or 0).__add__)
    if isinstance(value, list):
        shorter = st.integers(0, len(value) - 1).map(lambda at: value[:at] + value[at + 1 :])
        return shorter | st.just([*value, "more"]) if isinstance(value[0], str) else shorter
    if isinstance(value, dict):
        return st.just(None) if name == "postrender" else st.just({**value, "name": "other"})
    shapes = {"args": st.lists(text, min_size=1), "set_wo": st.just([ZONE])}
    return shapes.get(name, st.dictionaries(text, text, min_size=1) if name in ("resources", "timeouts") else text)


@settings(max_examples=150, deadline=None)
@given(data=st.data())
def test_a_change_to_any_attribute_is_never_hidden(tmp_path_factory, data):
    upgrade = Upgrade().installed(repository_password="old")
    unchanged = copy.deepcopy(upgrade.after)
    *path, last = data.draw(st.sampled_from(list(places(upgrade.after))[1:]))
    holder = upgrade.after
    for step in path:
        holder = holder[step]
    holder[last] = data.draw(others(last, holder[last]))
    name = [*path, last][0]
    upgrade.planned(**{name: upgrade.after[name]})

    outcome = Outcome(upgrade, tmp_path_factory.getbasetemp())

    assert not outcome.passes
    if name == "repository_password":
        assert outcome.record["attributes"][name] == unchanged[name]
    else:
        assert f"`{name}`" in outcome.refusal
