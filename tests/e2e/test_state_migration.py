"""`verify` and `migrate-state` on real states and plans. See docs/end-to-end.md."""

import os
import re
import shlex
import shutil
import uuid
from pathlib import Path

import pytest

from .lab.helm_upgrade import NEW, OLD, Deployment, TerraformError
from .lab.product import fix, run

if not os.environ.get("TFREWRITE_E2E"):
    pytest.skip("end-to-end tests skipped; run them with scripts/e2e [--quick]", allow_module_level=True)

HERE = Path(__file__).parent
UNIT = """\
terraform {
  source = "../work"
}

remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/../unit.tfstate" }
}
"""


class Root(Deployment):
    """The steps of docs/helm.md."""

    def __init__(self, source, base, cluster, prefix, cli="terraform"):
        self.base, self.work, self.prefix = base, shutil.copytree(source, base / "work", symlinks=True), prefix
        shutil.copytree(HERE / "lab" / "chart", self.work / "chart", dirs_exist_ok=True)
        (self.work / "run.tf").write_text('variable "run" {}\n')
        if cli == "terragrunt":
            (base / "unit").mkdir()
            (base / "unit/terragrunt.hcl").write_text(UNIT)
        super().__init__(base / "unit" if cli == "terragrunt" else self.work, base / ".home", cluster, prefix, cli)

    def apply(self, version=OLD):
        self.init(version)
        self.terraform("apply", "-auto-approve")
        return self

    def edit(self, old, new, name="main.tf"):
        text = (self.work / name).read_text()
        assert old in text
        (self.work / name).write_text(text.replace(old, new))

    def pull(self):
        (self.base / "old.tfstate").write_text(self.terraform("state", "pull"))

    def upgrade(self):
        self.pull()
        flags = ["--select", "helm-upgrade", "--state", "old.tfstate", "--allow", "state-migration"]
        assert {finding["applied"] for finding in fix(self.base, *flags)["findings"]} == {True}
        self.init(NEW)
        return self

    def save_plan(self, *flags):
        self.terraform("plan", f"-out={self.base / 'tfplan'}", *flags)
        (self.base / "plan.json").write_text(self.terraform("show", "-json", str(self.base / "tfplan")))

    def tfrewrite(self, *arguments):
        result = run(self.directory, *arguments)
        assert "planted-secret" not in result.stdout + result.stderr
        return result

    def migrate(self, with_plan=True):
        (self.base / "new.tfstate").unlink(missing_ok=True)
        plan = ["--plan", "../plan.json"] if with_plan else []
        return self.tfrewrite("migrate-state", "../old.tfstate", *plan, "--out", "../new.tfstate")

    def commands(self, with_plan=True):
        """The push and the way back, as they are printed."""
        result = self.migrate(with_plan)
        assert result.returncode == 0, result.stderr
        return [shlex.split(line) for line in re.findall(rf"^  {self._cli} (state push .*)", result.stdout, re.M)]

    def refusal(self):
        result = self.migrate()
        assert (result.returncode, (self.base / "new.tfstate").exists()) == (1, False)
        return result.stderr

    def objects(self):
        """Helm keeps each revision in a secret."""
        found = [item["metadata"] for kind in ("secrets", "configmaps") for item in self.request(kind)["items"]]
        return {it["name"]: (it["uid"], it["resourceVersion"]) for it in found if self.prefix in it["name"]}

    def is_settled(self):
        return "No changes." in self.terraform("plan", "-detailed-exitcode")


def deploy(name, base, cluster, cli="terraform"):
    return Root(HERE / "migrations" / name, base, cluster, f"run-{uuid.uuid4().hex[:8]}", cli).apply()


@pytest.fixture(scope="module")
def applied(cluster, tmp_path_factory):
    return deploy("releases", tmp_path_factory.mktemp("applied"), cluster)


@pytest.fixture
def root(applied, cluster, tmp_path):
    """A copy of one applied state, for the tests that change nothing in the cluster."""
    return Root(applied.work, tmp_path, cluster, applied.prefix)


@pytest.fixture
def own(cluster, tmp_path):
    return deploy("one-release", tmp_path, cluster)


@pytest.mark.quick
def test_the_plan_is_empty_after_the_push_and_the_way_back_works(root):
    old_code, objects = {path: path.read_text() for path in root.work.rglob("*.tf")}, root.objects()
    root.upgrade().save_plan()
    assert "recreate_pods" in root.tfrewrite("verify", "../plan.json").stdout

    push, back = root.commands()
    root.terraform(*push)

    assert root.is_settled()
    for path, text in old_code.items():
        path.write_text(text)
    root.terraform(*back)
    root.init(OLD)
    assert root.is_settled()
    assert root.objects() == objects


def test_entries_whose_names_are_unknown_take_a_second_round(own):
    entry = '  set {\n    name  = "a${helm_release.first.metadata[0].revision}"\n    value = sensitive("b")\n  }\n'
    first = 'resource "helm_release" "first" {\n  name  = "${var.run}-first"\n  chart = "./chart"\n}\n'
    own.edit('"north"\n  }\n}\n', f'"north"\n  }}\n{entry}}}\n{first}')
    objects = own.apply().objects()
    fix(own.work, "--select", "helm-upgrade", "--unsafe-fixes")
    own.init(NEW)

    for pending in (["helm_release.quay"], []):
        own.pull()
        own.save_plan()
        own.terraform(*own.commands()[0])
        assert list(own.plan()) == pending
    assert own.objects() == objects


@pytest.mark.parametrize("cli", ["tofu", "terragrunt"])
def test_the_plan_is_empty_with_other_programs(cli, cluster, tmp_path):
    root = deploy("releases", tmp_path, cluster, cli)
    objects = root.objects()
    root.upgrade().save_plan()

    root.terraform(*root.commands()[0])

    assert root.is_settled()
    assert root.objects() == objects


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        pytest.param("main.tf", '"north"', '"south"', "`set`: The configuration changes it", marks=pytest.mark.quick),
        ("main.tf", "replicas: 1", "replicas: 2", "`values`: The configuration changes it"),
        ("chart/Chart.yaml", "0.1.0", "0.2.0", "`version`: Another version"),
        ("main.tf", "planted-secret-too", "planted-secret-new", "`set_sensitive`: The configuration changes it"),
        ("main.tf", '["red"]', '["red", "blue"]', "The plan creates it"),
        ("main.tf", '["red"]', "[]", "The plan deletes it"),
    ],
)
def test_a_real_change_is_refused(root, file, old, new, said):
    root.upgrade().edit(old, new, file)
    root.save_plan()

    assert said in root.refusal()


def test_a_tainted_release_is_refused(root):
    root.terraform("taint", 'module.app["red"].helm_release.this[0]')
    root.upgrade().save_plan()

    assert "It is tainted" in root.refusal()


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["-target=module.app"], "The plan is partial"),
        (["-refresh-only"], "The plan is partial"),
        (["-refresh=false"], "Plan again without -refresh=false"),
    ],
)
def test_a_partial_plan_is_refused(root, flags, said):
    root.upgrade().save_plan(*flags)

    assert said in root.refusal()
    assert root.tfrewrite("verify", "../plan.json").returncode == 1


def test_an_apply_between_the_pull_and_the_push_is_not_erased(root, cluster, tmp_path_factory):
    colleague = Root(root.work, tmp_path_factory.mktemp("colleague"), cluster, root.prefix)
    root.upgrade().save_plan()
    push, _ = root.commands()

    colleague.edit('"first"', '"second"')
    colleague.apply()
    shutil.copy(colleague.work / "terraform.tfstate", root.work)

    with pytest.raises(TerraformError, match=r"cannot overwrite existing state|cannot import state"):
        root.terraform(*push)
    assert '"second"' in root.terraform("state", "pull")


def test_drift_and_a_plan_from_an_older_state_are_refused(own, cluster, tmp_path_factory):
    colleague = Root(own.work, tmp_path_factory.mktemp("colleague"), cluster, own.prefix)
    own.upgrade().save_plan()
    colleague.edit("0.1.0", "0.2.0", "chart/Chart.yaml")
    colleague.edit("0.1.0", "0.2.0")
    colleague.apply()

    shutil.copy(colleague.work / "terraform.tfstate", own.base / "old.tfstate")
    assert "The plan was made from another state" in own.refusal()

    own.pull()
    own.save_plan()
    assert "`version`: Another version" in own.refusal()


def test_a_plan_from_another_workspace_is_refused(own):
    own.terraform("workspace", "new", "other")
    own.apply().upgrade()
    own.terraform("workspace", "select", "default")
    own.save_plan()

    assert "in one root and workspace" in own.refusal()


def test_a_release_that_was_deleted_by_hand_is_refused(own):
    own.request(f"secrets?labelSelector=name={own.prefix}-default", "DELETE")
    own.upgrade().save_plan()

    assert "did not find it in the cluster" in own.refusal()


@pytest.mark.parametrize("cli", ["terraform", "tofu"])
def test_new_types_and_helm_3_together_after_moves_that_are_pending(cli, cluster, tmp_path):
    root = deploy("both", tmp_path, cluster, cli)
    objects, old_code = root.objects(), {path: path.read_text() for path in root.work.rglob("*.tf")}
    root.edit('"kubernetes_config_map" "old"', '"kubernetes_config_map_v1" "new"')
    root.edit("before", "after")
    root.edit("kubernetes_secret", "kubernetes_secret_v1", "team/main.tf")
    moves = {
        "moved.tf": [
            ("kubernetes_config_map.old", "kubernetes_config_map.new"),
            ("kubernetes_config_map.new", "kubernetes_config_map_v1.new"),
            ("module.before", "module.after"),
        ],
        "team/moved.tf": [("kubernetes_secret.this", "kubernetes_secret_v1.this")],
    }
    for name, pairs in moves.items():
        (root.work / name).write_text("".join(f"moved {{\n  from = {a}\n  to   = {b}\n}}\n" for a, b in pairs))
    root.init(NEW)
    with pytest.raises(TerraformError, match="Move Resource State Not Supported"):
        root.save_plan()

    root.pull()
    root.terraform(*root.commands(with_plan=False)[0])
    root.pull()
    root.save_plan()
    root.terraform(*root.commands()[0])

    assert root.plan() == {}
    root.terraform("apply", "plan")
    assert root.is_settled()
    assert root.objects() == objects

    for name in moves:
        (root.work / name).unlink()
    for path, text in old_code.items():
        path.write_text(text)
    root.init(NEW)
    root.save_plan()
    result = root.tfrewrite("verify", "../plan.json")
    assert (result.returncode, "this code is older than the state" in result.stdout) == (1, True)
