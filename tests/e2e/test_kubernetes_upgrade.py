"""The steps of docs/kubernetes.md on real states. See docs/end-to-end.md."""

import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tfrewrite.kubernetes.versioned_types import SUCCESSORS

from .lab.helm_upgrade import NEW, OLD, TerraformError
from .lab.product import fix
from .test_state_migration import HERE, Root, deploy

MODES = {"resource": "managed", "data": "data"}
LISTS = {
    "/api/v1": "namespaces configmaps secrets serviceaccounts services endpoints pods replicationcontrollers "
    "limitranges resourcequotas persistentvolumes persistentvolumeclaims",
    "/apis/admissionregistration.k8s.io/v1": "mutatingwebhookconfigurations validatingwebhookconfigurations",
    "/apis/apiregistration.k8s.io/v1": "apiservices",
    "/apis/apps/v1": "deployments daemonsets statefulsets",
    "/apis/batch/v1": "jobs",
    "/apis/networking.k8s.io/v1": "ingressclasses networkpolicies",
    "/apis/rbac.authorization.k8s.io/v1": "roles rolebindings clusterroles clusterrolebindings",
    "/apis/scheduling.k8s.io/v1": "priorityclasses",
    "/apis/storage.k8s.io/v1": "storageclasses",
}


def upgrade(root, rules="kubernetes-upgrade", *flags):
    findings = fix(root.base, "--select", rules, "--allow", "state-migration", *flags)["findings"]
    assert {finding["applied"] for finding in findings} == {True}
    root.init(NEW)


def push_new_types(root):
    root.pull()
    push, back = root.commands(with_plan=False)
    root.terraform(*push)
    return back


def stored_types(root):
    resources = json.loads(root.terraform("state", "pull"))["resources"]
    return {kind: {it["type"] for it in resources if it["mode"] == mode} for kind, mode in MODES.items()}


def objects(root):
    """The uid and the version of each object of this run."""
    paths = [f"{group}/{name}" for group, names in LISTS.items() for name in names.split()]
    found = [(path, item["metadata"]) for path in paths for item in root.request(path)["items"]]
    own = [(path, it) for path, it in found if root.prefix in it["name"] + it.get("namespace", "")]
    return {(path, it["name"]): (it["uid"], it["resourceVersion"]) for path, it in own}


@pytest.fixture(params=["terraform", "tofu"])
def every_type(request, cluster, tmp_path):
    root = Root(HERE / "migrations/every-type", tmp_path, cluster, f"run-{uuid.uuid4().hex[:8]}", request.param)
    with ThreadPoolExecutor() as pool:
        applying = pool.submit(root.apply)
        # The provider waits for a controller to mark the volume.
        while not applying.done():
            if root.request(f"/api/v1/persistentvolumes?fieldSelector=metadata.name={root.prefix}")["items"]:
                status = {"status": {"phase": "Available"}}
                root.request(f"/api/v1/persistentvolumes/{root.prefix}/status", "PATCH", status)
                break
            time.sleep(0.5)
    yield applying.result()
    # An API group that nothing serves would fail helm's discovery in later tests.
    root.request(f"/apis/apiregistration.k8s.io/v1/apiservices/v1.{root.prefix}.example.com", "DELETE")


def test_every_type_keeps_its_object(every_type):
    root, before = every_type, objects(every_type)
    assert stored_types(root) == {kind: set(table) for kind, table in SUCCESSORS.items()}
    assert {path for path, _ in before} == {f"{group}/{it}" for group, names in LISTS.items() for it in names.split()}

    upgrade(root)
    assert "Deprecated" not in root.terraform("validate")
    push_new_types(root)

    assert root.is_settled()
    root.terraform("apply", "-auto-approve")
    assert stored_types(root) == {kind: set(table.values()) for kind, table in SUCCESSORS.items()}
    assert objects(root) == before


@pytest.mark.quick
def test_a_forgotten_migration_destroys_nothing_and_old_code_fails_verify(cluster, tmp_path):
    root = deploy("moved-before", tmp_path, cluster)
    before, old_code = root.objects(), (root.work / "main.tf").read_text()
    upgrade(root)

    with pytest.raises(TerraformError, match="Move Resource State Not Supported"):
        root.terraform("apply", "-auto-approve")
    assert root.objects() == before != {}

    back = push_new_types(root)
    assert root.is_settled()

    (root.work / "main.tf").write_text(old_code)
    root.init(OLD)
    root.save_plan()
    result = root.tfrewrite("verify", "../plan.json")
    assert (result.returncode, "this code is older than the state" in result.stdout) == (1, True)

    root.terraform(*back)
    assert root.is_settled()
    assert root.objects() == before


def test_a_count_that_is_yet_to_be_applied_needs_a_moved_block(cluster, tmp_path):
    root = deploy("both", tmp_path, cluster)
    before = root.objects()
    root.edit('"this" {', '"this" {\n  count = 1', "team/main.tf")
    root.edit("this.id", "this[0].id", "team/main.tf")
    upgrade(root)
    root.pull()
    assert "from kubernetes_secret.this to kubernetes_secret.this[0]" in root.migrate(with_plan=False).stderr

    (root.work / "team/moved.tf").write_text(
        "moved {\n from = kubernetes_secret.this\n to = kubernetes_secret.this[0]\n}\n"
    )
    push_new_types(root)

    assert set(root.plan()) <= {"helm_release.quay"}
    assert root.objects() == before


@pytest.mark.parametrize("cli", ["terraform", "tofu", "terragrunt"])
def test_both_upgrades_in_one_pass(cli, cluster, tmp_path):
    root = deploy("both", tmp_path, cluster, cli)
    before = root.objects()
    root.pull()
    upgrade(root, "helm-upgrade,kubernetes-upgrade", "--state", "old.tfstate")

    push_new_types(root)
    root.pull()
    root.save_plan()
    root.terraform(*root.commands()[0])

    assert root.is_settled()
    assert root.objects() == before
