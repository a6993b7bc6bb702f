"""A cluster that the EKS module 20 made comes through `fix --select eks-upgrade`. See docs/end-to-end.md."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from .lab.eks_module import MODULES, NEW_AWS, OLD_AWS, RELEASES, Root, running_cloud, sources
from .lab.helm_upgrade import TerraformError
from .lab.network import enable_loopback
from .lab.product import TFREWRITE, fix

if not os.environ.get("TFREWRITE_E2E"):
    pytest.skip("end-to-end tests skipped; run them with scripts/e2e [--quick]", allow_module_level=True)
if not sources():
    pytest.skip(
        f"the EKS module's source is absent: {MODULES} must hold {', '.join(RELEASES)}", allow_module_level=True
    )

CASES = Path(__file__).parent / "eks_upgrades"
FLAGS = ["--select", "eks-upgrade", "--state", "terraform.tfstate"]
NODES = ("aws_eks_node_group.", "aws_launch_template.", "aws_autoscaling_group.", "aws_eks_fargate_profile.")


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    enable_loopback()
    with running_cloud(tmp_path_factory.mktemp("cloud")) as running:
        yield running


@pytest.fixture
def root(name, cloud, tmp_path):
    work = shutil.copytree(CASES / name, tmp_path / "work")
    shutil.copy(CASES / "network.tf", work)
    root = Root(work, tmp_path, cloud)
    root.init(OLD_AWS)
    root.terraform("apply", "-auto-approve", "-parallelism=30")
    shutil.rmtree(work / ".terraform")
    return root


def verify(root):
    return subprocess.run([TFREWRITE, "verify", "plan.json"], cwd=root.directory, capture_output=True, text=True)


@pytest.mark.parametrize("name", ["typed-groups", "wrapper-with-count", "karpenter-on-irsa", "shared-defaults"])
def test_a_safe_upgrade_changes_nothing_that_is_running(root, cloud):
    findings = fix(root.directory, *FLAGS)["findings"]
    assert findings and all(finding["applied"] for finding in findings), findings

    root.init(NEW_AWS)
    changes = root.plan()
    assert [address for address in changes if any(it in address for it in NODES)] == []
    deleted = [address for address, change in changes.items() if "delete" in change["actions"]]
    assert [address for address in deleted if ".custom[" not in address and "time_sleep" not in address] == []
    assert (verdict := verify(root)).returncode == 0, verdict.stdout + verdict.stderr

    cloud.eks.writes.clear()
    root.terraform("apply", "plan")
    assert cloud.eks.writes == []
    assert root.plan() == {}


@pytest.mark.parametrize("name", ["partial-metadata-options"])
def test_what_is_held_back_would_replace_nodes_and_verify_says_so(root):
    assert not any(finding["applied"] for finding in fix(root.directory, *FLAGS)["findings"])
    assert all(
        finding["applied"] for finding in fix(root.directory, *FLAGS, "--allow", "eks-nodes-replaced")["findings"]
    )

    root.init(NEW_AWS)
    assert any("aws_launch_template." in address for address in root.plan())
    verdict = verify(root)
    assert verdict.returncode == 1
    assert "The nodes of group `main` are replaced" in verdict.stdout


def test_renamed_inputs_are_valid_on_21(cloud, tmp_path):
    work = shutil.copytree(CASES / "partial-metadata-options", tmp_path / "work")
    shutil.copy(CASES / "network.tf", work)
    (work / "main.tf").write_text((work / "main.tf").read_text().replace("~> 20.37", "~> 21.19"))
    root = Root(work, tmp_path, cloud)
    root.init(NEW_AWS)
    with pytest.raises(TerraformError, match="Unsupported argument"):
        root.terraform("validate")

    assert [(it["rule"], it["applied"]) for it in fix(work)["findings"]] == [("eks-inputs", True)]
    root.terraform("validate")
