import json

import pytest

from tests.state.documents import SECRET, Upgrade
from tfrewrite.known_upgrades import PLAN_CHECKS
from tfrewrite.report.plan_review import as_markdown, as_text
from tfrewrite.terraform.state.plans import read_plan
from tfrewrite.upgrade.plan_review import review_plan


def change(address, action, before=None, after=None, more=None, **fields):
    *_, type, name = address.split(".")
    mode = address.partition(".")[0] if address.count(".") == 2 else "managed"
    values = {"actions": action.split(), "before": before, "after": after, **(more or {})}
    return {"address": address, "mode": mode, "type": type, "name": name, "change": values, **fields}


def review(folder, *changes, **fields):
    plan = {"format_version": "1.2", "planned_values": {}, "resource_changes": changes, **fields}
    (folder / "plan.json").write_text(json.dumps(plan))
    return review_plan(read_plan(str(folder / "plan.json")), PLAN_CHECKS)


def named(name):
    return {"metadata": [{"name": name, "namespace": "apps"}]}


@pytest.mark.parametrize(
    ("planned", "passes", "said"),
    [
        (change("a_b.c", "no-op"), True, "no change"),
        (change("ephemeral.a_b.c", "open"), True, "no change"),
        (change("data.a_b.c", "read"), True, "harmless: read data.a_b.c"),
        (change("a_b.c", "no-op", previous_address="a_b.d"), True, "harmless: move a_b.c"),
        (change("a_b.c", "no-op", more={"importing": {}}), False, "import a_b.c"),
        (change("a_b.c", "forget"), False, "forget a_b.c"),
        (change("a_b.c", "teleport"), False, "teleport a_b.c"),
        (change("a_b.c", "update", {"data": {SECRET: 1}}, {"data": {SECRET: 2}}), False, "update a_b.c: data\n"),
        (change("a_b.c", "create delete", more={"replace_paths": [["tags", SECRET]]}), False, "replace a_b.c: tags\n"),
    ],
)
def test_a_change_that_no_upgrade_knows(tmp_path, planned, passes, said):
    result = review(tmp_path, planned)

    assert (result.passes, said in as_text(result)) == (passes, True)


def test_an_output_that_changes_fails_and_shows_no_key(tmp_path):
    result = review(tmp_path, output_changes={"o": {"actions": ["update"], "before": {SECRET: 1}, "after": {}}})

    assert not result.passes
    assert as_text(result).startswith("update output.o\n")


def test_a_plan_with_actions_fails(tmp_path):
    assert not review(tmp_path, action_invocations=[{}]).passes


@pytest.mark.parametrize(
    ("deleted", "created", "names", "said"),
    [
        ("kubernetes_secret.a", "kubernetes_secret_v1.a", "xy", "Add a `moved` block"),
        ("kubernetes_daemonset.a", "kubernetes_daemon_set_v1.b", "xx", "Add a `moved` block"),
        ("kubernetes_secret_v1.a", "kubernetes_secret.a", "xx", "this code is older than the state"),
        ("kubernetes_ingress.a", "kubernetes_ingress_v1.a", "xx", "`removed` block"),
        ("kubernetes_secret.a", "kubernetes_secret_v1.b", "xy", "No upgrade is known"),
        ("kubernetes_secret.a", "kubernetes_config_map_v1.a", "xx", "No upgrade is known"),
    ],
)
def test_an_object_that_is_deleted_while_its_twin_is_created(tmp_path, deleted, created, names, said):
    result = review(
        tmp_path, change(deleted, "delete", named(names[0])), change(created, "create", None, named(names[1]))
    )

    assert (result.passes, said in as_text(result)) == (False, True)


def test_an_instance_key_stays_text(tmp_path):
    result = review(tmp_path, change("a_b.c", "delete", index="`@all` <b>\x1b"))

    assert '  - delete ``a_b.c["`@all` <b>\\u001b"]``\n' in as_markdown(result).replace("\\x1b", "\\u001b")
    assert "\x1b" not in as_text(result)


def test_the_command_gives_json_and_a_status(project):
    Upgrade().write(project.root)
    assert project.cli("verify", "plan.json").returncode == 0
    assert project.cli("verify", "old.tfstate").returncode == 2
    Upgrade().planned(timeout=1).write(project.root)

    result = project.cli("verify", "plan.json", "--format", "json")

    report = json.loads(result.stdout)
    assert (result.returncode, report["schema"], report["passed"]) == (1, 1, False)
    assert [(it["address"], it["attributes"]) for it in report["changes"] if not it["harmless"]] == [
        ("helm_release.full", ["timeout"])
    ]


@pytest.mark.parametrize(
    "command",
    [("verify", "plan.json"), ("migrate-state", "old.tfstate", "--plan", "plan.json", "--out", "new.tfstate")],
)
def test_an_attribute_of_the_wrong_shape_is_a_clear_error(project, command):
    Upgrade().planned(set=[SECRET]).write(project.root)

    result = project.cli(*command)

    assert (result.returncode, "plan.json has an attribute that is" in result.stderr) == (2, True)
    assert SECRET not in result.stderr and "new.tfstate" not in project.files()
