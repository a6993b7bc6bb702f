"""`migrate-state` without a plan."""

import json

import pytest

from tests.state.documents import instances, state_of
from tfrewrite.engine.committed import is_committed
from tfrewrite.known_upgrades import migrate
from tfrewrite.report.state_migration import render_refusal
from tfrewrite.terraform.state.files import StateError
from tfrewrite.terraform.state.states import read_state

OLD, NEW = "kubernetes_secret", "kubernetes_secret_v1"


def code(*moves, declares=(f"{NEW}.b",), count=None):
    body = f" count = {count} " if count else ""
    blocks = [f"moved {{\n  from = {source}\n  to   = {target}\n}}\n" for source, target in moves]
    for type, name in (it.split(".") for it in declares):
        blocks.append(
            f'module "{name}" {{\n  source = "./app"\n}}\n'
            if type == "module"
            else f'resource "{type}" "{name}" {{{body}}}\n'
        )
    return "".join(blocks)


RENAME = (f"{OLD}.b", f"{NEW}.b")


def migrated(project, *addresses, folder=".", **options):
    """The new state's records, or the refusal."""
    state = read_state(str(project.write({"old.tfstate": state_of(*addresses, **options)}).root / "old.tfstate"))
    migration = migrate(state, None, str((project.root / folder).resolve()), is_committed)
    return render_refusal(migration) if migration.refusals else instances(state.next_document(migration.changed))


@pytest.mark.parametrize(
    ("root", "moved"),
    [
        (code(RENAME, count=1), {f"{OLD}.b[0]": f"{NEW}.b[0]", f"{OLD}.b[0] deposed": f"{NEW}.b[0] deposed"}),
        (code(RENAME, (f"{OLD}.a", f"{OLD}.b")), {f'{OLD}.a["x"]': f'{NEW}.b["x"]'}),
        (code(RENAME, (f"{OLD}.b", f"{OLD}.b[0]"), count=1), {f"{OLD}.b": f"{NEW}.b[0]"}),
        (code(RENAME, (f'{OLD}.a["0"]', f"{OLD}.b")), {f'{OLD}.a["0"]': f"{NEW}.b", f"{OLD}.a[0]": f"{OLD}.a[0]"}),
        (code(declares=["module.m"]), {f'module.m["x"].{OLD}.b': f'module.m["x"].{NEW}.b'}),
        (code((f"{OLD}.a", f"module.m.{OLD}.b"), declares=["module.m"]), {f"{OLD}.a": f"module.m.{NEW}.b"}),
        (code((f"module.m.{OLD}.a", f"{OLD}.b"), RENAME), {f"module.m.{OLD}.a": f"{NEW}.b"}),
        (
            code(("module.k", "module.l"), ("module.l", "module.m[0]"), declares=["module.m"]),
            {f"module.k.{OLD}.b": f"module.k.{NEW}.b", "module.k.a_b.c": "module.k.a_b.c"},
        ),
        (
            code(("null_resource.b", "terraform_data.b"), declares=["terraform_data.b"]),
            {"null_resource.b": "null_resource.b"},
        ),
    ],
)
def test_each_instance_gets_the_type_at_the_end_of_its_moves(project, root, moved):
    project.write({"main.tf": root, "app/main.tf": code(RENAME)})

    assert {record["attributes"]["id"]: address for address, record in migrated(project, *moved).items()} == moved


def test_dependencies_follow(project):
    project.write(code(RENAME, declares=[f"{NEW}.b", "a_b.c"], count=1))

    records = migrated(project, f"{OLD}.b[0]", "a_b.c", records={"a_b.c": {"dependencies": ["data.a_b.d", f"{OLD}.b"]}})

    assert records["a_b.c"]["dependencies"] == ["data.a_b.d", f"{NEW}.b"]


def test_a_terragrunt_unit_and_json_syntax(project):
    module = {"moved": [{"from": RENAME[0], "to": RENAME[1]}], "resource": {NEW: {"b": {}}}}
    project.write(
        {"live/terragrunt.hcl": 'terraform {\n  source = "../app"\n}\n', "app/main.tf.json": json.dumps(module)}
    )

    for arguments in (["init"], ["add", "."], ["commit", "-m", "Upgrade"]):
        project.git(*arguments)

    assert list(migrated(project, f"{OLD}.b", folder="live")) == [f"{NEW}.b"]


@pytest.mark.parametrize(
    ("root", "addresses", "said"),
    [
        (code(RENAME), [f"{OLD}.b", f"{NEW}.b"], "Two objects"),
        (code(RENAME), [f"{OLD}.b[0]"], f"from {OLD}.b[0] to {OLD}.b in"),
        (code(RENAME, count=1), [f"{OLD}.b"], f"from {OLD}.b to {OLD}.b[0] in"),
        (code(("kubernetes_ingress.b", f"{NEW}.b")), ["kubernetes_ingress.b"], "not known to be the same"),
        (
            code((f"{OLD}.a", f"module.m.{OLD}.b"), ("module.l", "module.m"), declares=["module.m"]),
            [f"{OLD}.a", "module.l.a_b.c"],
            "would block another move",
        ),
        (code(RENAME, declares=[f"{NEW}.b", f"{NEW}.c"]), [f"{OLD}.b", f"{OLD}.c"], "with no `moved` block"),
        (code(declares=["helm_release.a"]), ["helm_release.a"], "with --plan"),
    ],
)
def test_what_could_lose_an_object_is_refused(project, root, addresses, said):
    project.write({"main.tf": root, "app/main.tf": code(RENAME)})

    assert said in migrated(project, *addresses)


def test_a_type_that_is_changed_by_removal_and_import_is_left_alone(project):
    removed = f"removed {{\n  from = module.m.{OLD}.b\n}}\n"
    project.write({"main.tf": code(declares=["module.m"]) + removed, "app/main.tf": code()})

    assert list(migrated(project, f"module.m.{OLD}.b")) == [f"module.m.{OLD}.b"]


def test_the_state_of_another_root_is_an_error(project):
    with pytest.raises(StateError, match="another root"):
        migrated(project.write(code(RENAME)), f"{OLD}.b", "a_b.c", "a_b.d")


def test_a_moved_block_must_be_committed(project):
    project.write({"main.tf": code(declares=["module.m"]), "app/main.tf": code()}).git("init")
    project.git("add", ".")
    project.git("commit", "-m", "Start")
    project.write({"app/main.tf": code(RENAME), "old.tfstate": state_of(f"module.m.{OLD}.b")}).git("add", "app")
    command = ("migrate-state", "old.tfstate", "--out", "new.tfstate")

    refused = project.cli(*command)
    assert (refused.returncode, "is not committed" in refused.stderr, "new.tfstate" in project.files()) == (
        1,
        True,
        False,
    )

    project.git("commit", "-m", "Upgrade")
    project.write({"app/main.tf": code(RENAME).replace("\n", "\r\n") + "# later\n"})
    done = project.cli(*command)
    assert "  terraform state push new.tfstate\n" in done.stdout
    assert "  terraform init\n  terraform state push -force old.tfstate\n" in done.stdout
    assert json.loads(project.read("new.tfstate"))["serial"] == 8
    assert "exists already" in project.cli(*command).stderr


def test_a_state_that_needs_nothing_is_still_written_for_a_script_to_push(project):
    project.write({"main.tf": code(RENAME), "old.tfstate": state_of(f"{NEW}.b")})

    assert project.cli("migrate-state", "old.tfstate", "--out", "new.tfstate").returncode == 0
    assert json.loads(project.read("new.tfstate")) == {**json.loads(project.read("old.tfstate")), "serial": 8}


def test_the_local_backend_s_own_file_is_not_the_way_back(project):
    project.write({"main.tf": code(RENAME), "terraform.tfstate": state_of(f"{OLD}.b")})

    result = project.cli("migrate-state", "terraform.tfstate", "--out", "new.tfstate")

    assert "state pull > new.tfstate.before\n  terraform state push new.tfstate\n" in result.stdout
    assert "state push -force new.tfstate.before\n" in result.stdout
