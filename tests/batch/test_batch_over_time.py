"""Our branch while the default branch moves on: conflicts, `--refresh` and reverts."""

import pytest

from tests.batch.world import BRANCH, CLEAN, PR, PUSH, notes
from tests.support import FIXABLE

REFRESH = (*PUSH, "--refresh")
NEXT_TO_THE_FIX = FIXABLE.replace("var.ca", "var.certificate")


@pytest.fixture
def conflicting(world):
    remote = world.remote()
    world.one(remote, *PUSH, status=0)
    remote.push(NEXT_TO_THE_FIX)
    return remote


def test_a_conflict_is_reported_and_nothing_is_forced(world, conflicting):
    before = conflicting.branches()
    for repository in (conflicting, conflicting.checkout().root):
        for flags, status in ((PUSH, 0), (("--branch", BRANCH), 1)):
            result = world.one(repository, *flags, status=status)
            assert result["conflicts"] is True
            assert f"{BRANCH} conflicts with main; --refresh" in notes(result)
    assert conflicting.branches() == before


def test_refresh_makes_it_again_once_and_other_machines_follow(world, conflicting):
    assert world.one(conflicting, *REFRESH, "--limit", 0, status=1)["conflicts"] is True
    result = world.one(conflicting, *REFRESH, "--workdir", "elsewhere", status=0)
    assert (result["actions"], result["conflicts"]) == (["committed", "pushed"], False)
    assert conflicting.git("rev-parse", f"{BRANCH}^") == conflicting.branches()["main"]
    assert all(text in conflicting.read() for text in ("var.certificate", "get-token"))
    for workdir in ("elsewhere", "work"):
        assert world.one(conflicting, *REFRESH, "--workdir", workdir, status=0)["actions"] == []


def test_refresh_keeps_the_pull_request(world, github):
    remote = github.add()
    world.one(remote, *PR, status=0)
    remote.push(NEXT_TO_THE_FIX)
    assert world.one(remote, *PR, "--refresh", status=0)["actions"] == ["committed", "pushed"]
    assert len(github.pulls) == 1


def test_refresh_leaves_a_branch_that_still_merges_to_the_right_files(world):
    remote = world.remote()
    world.one(remote, *PUSH, status=0)
    remote.push({"README.md": "newer"})
    assert world.one(remote, *REFRESH, status=0)["actions"] == []
    remote.push({"eks/main.tf": FIXABLE})
    world.one(remote, *REFRESH, status=0)
    assert remote.git("diff", "--name-only", "main", BRANCH).split() == ["eks/main.tf", "main.tf"]


def test_a_fix_that_the_default_branch_has_made_wrong_is_not_called_fixed(world):
    remote = world.remote()
    world.one(remote, *PUSH, status=0)
    remote.push({"aws.tf": 'provider "aws" {\n  profile = "quay-admin"\n}\n'})
    assert "--refresh" in notes(world.one(remote, *PUSH, status=1))
    world.one(remote, *REFRESH, status=0)
    assert "quay-admin" in remote.read()


@pytest.mark.parametrize("how", ["on top", "below ours", "amended", "reworded", "signed off"])
def test_refresh_never_loses_a_colleague_s_work(world, conflicting, how):
    git, root = world.git, conflicting.colleague.root
    ours = conflicting.branches()[BRANCH]
    conflicting.push({"notes.md": "by hand"}, BRANCH)
    if how == "amended":
        git(root, "reset", "--soft", "HEAD^")
        git(root, "commit", "--quiet", "--amend", "--no-edit")
    elif how in ("reworded", "signed off"):
        git(root, "checkout", "--quiet", "--detach", ours)
        change = ["-m", "T-1 " + git(root, "log", "-1", "--format=%B")] if how == "reworded" else ["-s", "--no-edit"]
        git(root, "commit", "--quiet", "--amend", *change)
    elif how == "below ours":
        git(root, "checkout", "--quiet", "--detach", f"{ours}^")
        world.commit(conflicting.colleague.write({"notes.md": "by hand"}).root)
        git(root, "cherry-pick", ours)
    git(root, "push", "--quiet", "--force", conflicting.path, f"HEAD:{BRANCH}")
    before = conflicting.branches()
    assert "is not refreshed" in notes(world.one(conflicting, *REFRESH, status=0))
    assert conflicting.branches() == before


@pytest.mark.parametrize("is_reworded", [False, True])
def test_a_branch_of_release_0_2_is_refreshed_unless_it_was_reworded(world, conflicting, is_reworded):
    git, root, tree = world.git, conflicting.colleague.root, conflicting.git("rev-parse", f"{BRANCH}^{{tree}}")
    message = f"Repair the Kubernetes provider configuration\n\nGenerated-tree: {tree}\nGenerated-by: tfrewrite\n"
    conflicting.git(
        "branch", "--force", BRANCH, conflicting.git("commit-tree", "-m", message, "-p", f"{BRANCH}^", tree)
    )
    if is_reworded:
        git(root, "fetch", "--quiet", conflicting.path, BRANCH)
        git(root, "checkout", "--quiet", "--detach", "FETCH_HEAD")
        git(root, "commit", "--quiet", "--amend", "--date", "2020-01-01T00:00:00", "-m", f"T-1 {message}")
        git(root, "push", "--quiet", "--force", conflicting.path, f"HEAD:{BRANCH}")
    assert world.one(conflicting, *REFRESH, status=0)["actions"] == ([] if is_reworded else ["committed", "pushed"])


def test_the_lease_protects_a_commit_that_arrives_meanwhile(world, conflicting):
    theirs = conflicting.git("commit-tree", "-m", "Mine", "-p", BRANCH, f"{BRANCH}^{{tree}}")
    race = f'git -C "{conflicting.path}" update-ref refs/heads/{BRANCH} {theirs}'
    world.configure("remote.origin.receivepack", str(world.script("bin/late", f'{race}\nexec git receive-pack "$@"')))
    assert "git push failed" in world.error(conflicting, *REFRESH)
    assert conflicting.branches()[BRANCH] == theirs


def test_a_dry_run_mentions_a_pushed_branch_until_it_is_merged(world):
    remote = world.remote()
    assert notes(world.one(remote, status=1)) == ""
    world.one(remote, "--push", status=0)
    project = remote.checkout()
    objects = world.git(project.root, "count-objects")
    for repository in (remote, project.root):
        assert notes(world.one(repository, "--workdir", "elsewhere", status=1)) == "tfrewrite/fixes is already pushed"
    assert world.git(project.root, "count-objects") == objects
    remote.push(remote.read(branch="tfrewrite/fixes"))
    assert notes(world.one(remote, status=0)) == ""


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("how", ["--ff", "--no-ff", "--squash"])
def test_a_reverted_fix_is_not_fixed_and_not_proposed(world, how, is_deleted):
    remote = world.remote()
    world.one(remote, *PUSH, status=0)
    remote.merge(how)
    if is_deleted:
        remote.git("branch", "-D", BRANCH)
    revert = remote.push(FIXABLE)
    remote.push(NEXT_TO_THE_FIX + CLEAN)
    before = remote.branches()
    for repository, workdir in ((remote, "work"), (remote, "elsewhere"), (remote.checkout().root, "work")):
        result = world.one(repository, *REFRESH, "--unsafe-fixes", "--workdir", workdir, status=1)
        assert (result["status"], result["findings"][0]["reasons"], result["patch"]) == ("manual", ["reverted"], "")
        assert f"reverted in {revert[:12]}" in notes(result)
    assert remote.branches() == before


def test_other_modules_go_on_and_a_reverted_fix_says_so_when_it_is_allowed(world, github):
    remote = github.add()
    world.one(remote, *PUSH, status=0)
    remote.merge("--no-ff")
    revert = remote.push({"main.tf": FIXABLE, "eks/main.tf": FIXABLE})
    world.one(remote, *PUSH, status=1)
    assert remote.git("diff", "--name-only", "main", BRANCH) == "eks/main.tf"
    assert world.one(remote, *PR, "--allow", "reverted", status=0)["status"] == "fixed"
    assert "reverted, in main.tf" in remote.git("log", "-1", BRANCH)
    assert f"reverted in {revert[:12]}" in github.pulls[0]["body"]


def test_the_same_fault_in_a_new_block_is_no_revert(world):
    remote = world.remote()
    world.one(remote, *PUSH, status=0)
    remote.merge("--no-ff")
    second = FIXABLE.replace('"kubernetes" {', '"kubernetes" {\n  alias = "second"\n')
    remote.push(f"{remote.read()}\n{second}")
    assert world.one(remote, *PUSH, status=0)["actions"] == ["committed", "pushed"]


def test_a_block_that_was_deleted_and_restored_is_no_revert(world):
    remote = world.remote()
    remote.push(CLEAN), remote.push(FIXABLE)
    assert world.one(remote, *PUSH, status=0)["actions"] == ["committed", "pushed"]


def test_a_reverted_addition_is_seen_too(world):
    text = """\
        provider "kubernetes" {
          host = var.endpoint
          exec {
            api_version = "client.authentication.k8s.io/v1beta1"
            command     = "aws"
            args = [
              "eks", "get-token",
              "--cluster-name", "quay",
            ]
          }
        }
        """
    remote = world.remote(files=text)
    world.one(remote, *PUSH, status=0)
    remote.merge("--squash")
    remote.push(text)
    assert world.one(remote, *PUSH, status=1)["findings"][0]["reasons"] == ["reverted"]
