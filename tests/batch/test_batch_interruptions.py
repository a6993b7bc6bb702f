"""A run that is killed, or runs out of time, and the one after it."""

import os
import shutil
import signal

import pytest

from tests.batch.world import BRANCH, CLEAN, PUSH, column
from tests.support import FIXABLE


def trap(world, command, body):
    """Puts a git on PATH that runs `body` in place of this command, once. The real one is `git`."""
    real = shutil.which("git")
    script = f"""git() {{ {real} "$@"; }}
case " $* " in *" {command} "*) if mkdir {world.root}/sprung 2>/dev/null; then {body}; exit 1; fi;; esac
exec {real} "$@\""""
    world.environment["PATH"] = f"{world.script('bin/git', script).parent}{os.pathsep}{os.environ['PATH']}"


def kill_at(world, command, *arguments, first=":"):
    """Kills the run and its workers when one of them reaches this git command."""
    os.mkfifo(world.root / "reached")
    trap(world, command, f"{first}; echo >{world.root}/reached; cat {world.root}/released")
    os.mkfifo(world.root / "released")
    with world.start("--workdir", "work", *arguments, start_new_session=True) as process:
        (world.root / "reached").read_text()
        os.killpg(process.pid, signal.SIGKILL)
    (world.root / "released").write_text("")


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("command", ["init", "fetch", "reset", "write-tree", "commit-tree", "update-ref", "push"])
def test_a_run_killed_at_any_step_carries_on(world, command, when):
    remote = world.remote()
    kill_at(world, command, remote, *PUSH, first='git "$@"' if when == "after" else ":")
    result = world.one(remote, *PUSH, status=0)
    assert (result["status"], result["notes"], len(remote.new_commits())) == ("fixed", [], 1)
    assert list((world.root / "work/.partial").iterdir()) == []


def test_a_run_killed_halfway_through_updating_a_clone_carries_on(world):
    remote = world.remote(files={"a.tf": CLEAN, "b.tf": "# old\n", "c.tf": "# old\n"})
    world.one(remote, status=0)
    remote.push({"b.tf": "# new\n", "c.tf": "# new\n", "main.tf": FIXABLE, "z.tf": "# new\n"})
    kill_at(world, "checkout", remote)
    world.clone().write({"b.tf": "# new\n", "c.tf": "", "z.tf": "# new\n", ".git/index.lock": ""})
    assert world.one(remote, "--fix", status=0)["status"] == "fixed"
    assert world.git(world.clone().root, "status", "--porcelain") == " M main.tf"


def test_locks_that_a_killed_git_left_in_a_clone_are_removed(world):
    remote = world.remote()
    world.one(remote, status=1)
    remote.push({"README.md": "newer"})
    locks = ("index", "shallow", "config", "HEAD", "refs/remotes/origin/main", f"refs/heads/{BRANCH}")
    world.clone().write({f".git/{name}.lock": "" for name in locks})
    assert world.one(remote, *PUSH, status=0)["notes"] == []


def test_in_a_checkout_only_our_own_locks_are_removed(world):
    project = world.remote().checkout()
    project.write({f".git/refs/heads/{BRANCH}.lock": "", ".git/index.lock": ""})
    assert ".lock" in world.error(project.root, *PUSH)
    project.write({f".git/refs/tfrewrite/{BRANCH}.lock": ""})
    assert world.one(project.root, *PUSH, status=0)["status"] == "fixed"
    assert (project.root / ".git/index.lock").exists()


def test_a_damaged_clone_is_named_and_the_repository_around_it_is_not_touched(world):
    remote = world.remote()
    world.git(world.root, "init")
    world.one(remote, status=1)
    (world.clone().root / ".git/HEAD").unlink()
    assert "is damaged; delete it" in world.error(remote, *PUSH)
    assert world.git(world.root, "remote") == ""


def test_a_worker_that_dies_is_one_repository_s_error(world):
    remotes = [world.remote("a"), world.remote("b")]
    trap(world, "push", "kill -9 $PPID")
    first, second = world.batch(*remotes, *PUSH, "--jobs", 1, status=2)
    assert "worker process died" in first["errors"][0]["message"]
    assert second["status"] == "fixed"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_a_run_stops_its_git(world, number):
    remote = world.remote()
    os.mkfifo(world.root / "alive")
    trap(world, "fetch", f"exec sleep 600 >{world.root}/alive")
    with world.start(remote) as process, open(world.root / "alive") as alive:
        process.send_signal(number)
        assert process.communicate() == ("", "")
        assert (process.returncode, alive.read()) == (128 + number, "")


def test_a_remote_that_hangs_times_out_alone(world):
    remote = world.remote()
    world.repository("local", CLEAN)
    trap(world, "ls-remote", "sleep 600")
    results = world.batch(remote, "local", "--timeout", 2, "--jobs", 1, status=2)
    assert column(results, "status") == ["error", "clean"]
    assert results[0]["errors"][0]["message"] == "timed out after 2 s while fetching (--timeout)"


def test_the_timeout_bounds_the_analysis_and_nothing_is_written(world, project):
    project.write({f"m{number}/main.tf": FIXABLE.replace("quay", f"quay{number}") for number in range(1500)})
    before = project.files()
    assert "while reading the Terraform" in world.error(project.root, "--fix", "--timeout", 0.1)
    assert project.files() == before
