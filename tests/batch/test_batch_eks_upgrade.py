"""The commit and the pull request of an EKS module upgrade speak of that upgrade."""

from tests.batch.world import BRANCH, PR

CLUSTER = """\
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.37"

  cluster_name = "quay"
}
"""


def test_they_say_what_changes_unasked_and_what_to_run_next(world, github):
    remote = github.add(files={"main.tf": CLUSTER})
    world.one(remote, *PR, "--select", "eks-upgrade", status=0)

    [pull] = github.pulls
    body = " ".join(pull["body"].split())
    assert pull["title"] == "Upgrade the EKS module to version 21"
    assert "tfrewrite verify plan.json" in body and "port 10251" in body
    assert 'version = "~> 21.19"' in remote.git("show", f"{BRANCH}:main.tf")
