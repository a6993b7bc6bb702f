"""The commit and the pull request of a helm upgrade speak of that upgrade."""

import pytest

from tests.batch.world import BRANCH, PR

PINNED = """\
terraform {
  required_providers {
    helm = {
      source  = "hashicorp/helm"
      version = "~> 2.17"
    }
  }
}

"""
ROOT = """\
provider "helm" {
  kubernetes {}
}

module "apps" {
  source = "../apps"
}
"""
APPS = """\
resource "helm_release" "quay" {
  name  = "quay"
  chart = "./chart"

  set {
    name  = "size"
    value = 2
  }
}
"""


@pytest.mark.parametrize("constraint", ["", PINNED], ids=["no constraint", "pinned"])
def test_they_say_what_the_upgrade_does_and_what_to_run_next(world, github, constraint):
    remote = github.add(files={"live/main.tf": constraint + ROOT, "apps/main.tf": APPS})
    world.one(remote, *PR, "--select", "helm-upgrade", status=0)
    [pull] = github.pulls
    message = remote.git("log", "-1", "--format=%B", BRANCH)
    assert pull["title"] == message.splitlines()[0] == "Upgrade the helm provider to version 3"
    for text in (" ".join(pull["body"].split()), " ".join(message.split())):
        assert all(words in text for words in ("`terraform init -upgrade`", "a real Helm upgrade", "runs its hooks"))
        assert all(words in text for words in ("2.8 or older", "on 2.17"))
        assert "AWS CLI" not in text
    step = "5. `tfrewrite migrate-state helm-2.tfstate --plan plan.json --out helm-3.tfstate`"
    assert step in pull["body"].splitlines() and f"  {step}" in message.splitlines()
    assert "set = [" in remote.git("show", f"{BRANCH}:apps/main.tf")
    assert "kubernetes = {}" in remote.git("show", f"{BRANCH}:live/main.tf")
