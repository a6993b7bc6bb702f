"""Running it again makes nothing twice, and loses nobody's work."""

import pytest

from tests.batch.world import BRANCH, CLEAN, COMMIT, HOSTED, PUSH, column, notes
from tests.support import FIXABLE


def test_twenty_remotes_and_a_missing_one_twice(world):
    remotes = [world.remote(f"team{number}/infra") for number in range(20)]
    (world.root / "list").write_text("\n".join([*map(str, remotes), (world.root / "missing.git").as_uri()]))
    for actions in (["committed", "pushed"], []):
        missing, *others = world.batch("--from", "list", *PUSH, status=2)
        assert (missing["status"], len(missing["errors"])) == ("error", 1)
        assert [(result["status"], result["actions"]) for result in others] == [("fixed", actions)] * 20
        assert [len(remote.new_commits()) for remote in remotes] == [1] * 20


def test_another_machine_finds_the_work_done(world):
    remote = world.remote()
    first = world.one(remote, *PUSH, status=0)
    assert world.one(remote, *PUSH, "--workdir", "elsewhere", status=0) == first | {"actions": []}
    assert len(remote.new_commits()) == 1


def test_two_runs_at_once_take_turns(world):
    remote = world.remote()
    runs = [world.start(remote, *PUSH) for _ in range(2)]
    assert sorted("already on" in run.communicate()[0] for run in runs) == [False, True]
    assert len(remote.new_commits()) == 1


def test_a_default_branch_that_moved_gets_no_second_commit(world):
    remote = world.remote()
    world.one(remote, *PUSH, status=0)
    commits = remote.new_commits()
    remote.push(f"# The cluster.\n{FIXABLE}\n{CLEAN}")
    assert world.one(remote, *PUSH, status=0)["actions"] == []
    assert remote.new_commits() == commits


def test_an_unpushed_commit_is_made_again_on_the_moved_default_branch(world):
    remote = world.remote()
    world.one(remote, *COMMIT, status=0)
    moved = remote.push({"eks/main.tf": FIXABLE})
    world.one(remote, *PUSH, status=0)
    assert remote.git("rev-parse", f"{BRANCH}^") == moved
    assert "get-token" in remote.read("eks/main.tf")


def test_findings_newer_than_our_branch_are_not_called_fixed(world):
    remote = world.remote()
    world.one(remote, *PUSH, status=0)
    remote.push({"eks/main.tf": FIXABLE})
    result = world.one(remote, *PUSH, status=1)
    assert {each["path"]: each["applied"] for each in result["findings"]} == {"main.tf": True, "eks/main.tf": False}
    assert (result["status"], len(remote.new_commits())) == ("fixable", 1)
    assert "lacks the fixes for eks/main.tf" in notes(result)


def test_a_newly_accepted_risk_is_added_on_top(world):
    remote = world.remote(files={"a/main.tf": FIXABLE, "b/main.tf": HOSTED})
    world.one(remote, *PUSH, status=1)
    [first] = remote.new_commits()
    for _ in range(2):
        assert world.one(remote, *PUSH, "--allow", "hosted-runner", status=0)["status"] == "fixed"
        assert remote.new_commits()[1:] == [first]


def test_a_merged_branch_leaves_the_repository_clean(world):
    remote = world.remote()
    world.one(remote, *PUSH, status=0)
    remote.git("update-ref", "refs/heads/main", BRANCH)
    remote.git("branch", "--delete", BRANCH)
    assert world.one(remote, *PUSH, status=0)["status"] == "clean"
    assert list(remote.branches()) == ["main"]


@pytest.mark.parametrize("workdir", ["work", "elsewhere"])
def test_a_colleague_s_commit_on_our_branch_stays(world, workdir):
    remote = world.remote()
    world.one(remote, *PUSH, status=0)
    theirs = remote.push(remote.read().replace('"aws"', '"/opt/bin/aws"'), BRANCH)
    assert world.one(remote, *PUSH, "--workdir", workdir, status=0)["status"] == "fixed"
    assert remote.branches()[BRANCH] == theirs


def test_a_fix_that_a_colleague_took_out_is_not_put_back(world):
    remote = world.remote(files={"a/main.tf": FIXABLE, "b/main.tf": FIXABLE})
    world.one(remote, *PUSH, status=0)
    theirs = remote.push({"b/main.tf": FIXABLE}, BRANCH)
    assert "someone else's commits, and lacks the fixes for b/main.tf" in notes(world.one(remote, *PUSH, status=1))
    assert remote.branches()[BRANCH] == theirs


def test_someone_else_s_branch_of_that_name_is_left_alone(world):
    remote = world.remote()
    theirs = remote.push({"notes.md": "mine"}, BRANCH, onto="main")
    assert "tfrewrite did not make" in world.error(remote, *PUSH)
    assert remote.branches()[BRANCH] == theirs


@pytest.mark.parametrize("branch", ["main", "production"])
def test_a_long_lived_branch_is_never_pushed_to(world, branch):
    remote = world.remote()
    remote.git("branch", "production")
    remote.push({"README.md": "unreleased"})
    before = remote.branches()
    for repository in (remote, remote.checkout().root):
        assert "pass another --branch" in world.error(repository, *PUSH, "--branch", branch)
    assert remote.branches() == before


def state_of(world, project):
    commands = (["status", "--porcelain", "--branch"], ["diff", "--cached"], ["rev-parse", "HEAD"], ["stash", "list"])
    return project.files(), [world.git(project.root, *command) for command in commands]


def start_work(world, project):
    world.git(project.root, "switch", "--create", "my-feature")
    world.commit(project.write({"private.md": "not for the remote"}).root)
    project.write({"staged.md": "staged", "untracked/main.tf": FIXABLE, "main.tf": FIXABLE + "# half done\n"})
    world.git(project.root, "add", "staged.md")


def test_a_checkout_keeps_its_files_index_and_branch(world):
    remote = world.remote()
    project = remote.checkout()
    start_work(world, project)
    before, moved = state_of(world, project), remote.push({"README.md": "newer"})
    for _ in range(2):
        world.one(project.root, *PUSH, status=0)
    assert state_of(world, project) == before
    assert remote.git("rev-parse", f"{BRANCH}^") == moved
    assert remote.git("diff", "--name-only", "main", BRANCH) == "main.tf"
    assert "half done" not in remote.read()
    assert world.git(project.root, "rev-parse", "--is-shallow-repository") == "false"


def test_a_repository_with_no_remote_is_committed_to_from_its_head(world):
    project = world.repository("infra")
    start_work(world, project)
    before = state_of(world, project)
    assert column([world.one("infra", *COMMIT, status=0) for _ in range(2)], "actions") == [["committed"], []]
    assert world.git(project.root, "diff", "--name-only", "HEAD", BRANCH) == "main.tf"
    assert state_of(world, project) == before


def test_our_branch_is_not_moved_while_it_is_checked_out(world):
    project = world.remote().checkout()
    world.git(project.root, "switch", "--create", BRANCH)
    before = state_of(world, project)
    assert "is checked out" in world.error(project.root, *COMMIT)
    assert state_of(world, project) == before


def test_local_commits_on_our_branch_are_kept_and_pushed(world):
    remote = world.remote()
    project = remote.checkout()
    world.one(project.root, *COMMIT, status=0)
    world.git(project.root, "switch", BRANCH)
    theirs = world.commit(project.write({"notes.md": "by hand"}).root)
    world.git(project.root, "switch", "main")
    remote.push({"README.md": "newer"})
    assert world.one(project.root, *PUSH, status=0)["actions"] == ["pushed"]
    assert remote.branches()[BRANCH] == theirs


def test_a_branch_that_has_diverged_is_left_on_both_sides(world):
    remote = world.remote()
    project = remote.checkout()
    world.one(project.root, *PUSH, status=0)
    world.git(project.root, "switch", BRANCH)
    here, there = world.commit(project.write({"a.md": "here"}).root), remote.push({"b.md": "there"}, BRANCH)
    assert "different commits here and on origin" in world.error(project.root, *PUSH)
    assert (world.git(project.root, "rev-parse", BRANCH), remote.branches()[BRANCH]) == (here, there)


@pytest.mark.parametrize("work", ["edit", "new file", "stage", "commit", "switch"])
def test_work_in_one_of_our_clones_is_left_alone(world, work):
    remote = world.remote()
    world.one(remote, "--fix", status=0)
    clone = world.clone()
    {
        "edit": lambda: clone.write(clone.read() + "# by hand\n"),
        "new file": lambda: clone.write({"README.md": "by hand"}),
        "stage": lambda: world.git(clone.root, "add", "main.tf"),
        "commit": lambda: world.commit(clone.root),
        "switch": lambda: world.git(clone.root, "switch", "--create", "mine"),
    }[work]()
    files, head = clone.files(), world.git(clone.root, "status", "--porcelain=2", "--branch")
    moved = remote.push({"README.md": "newer"})
    assert "someone is working in its clone" in world.error(remote, "--fix")
    assert "someone is working in its clone" in notes(world.one(remote, *PUSH, status=0))
    assert (clone.files(), world.git(clone.root, "status", "--porcelain=2", "--branch")) == (files, head)
    assert remote.git("rev-parse", f"{BRANCH}^") == moved
