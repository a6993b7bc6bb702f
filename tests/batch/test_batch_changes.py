"""The dry run, and each step after it."""

import os
import pty
from contextlib import suppress

import pytest

from tests.batch.world import BRANCH, BROKEN, CLEAN, COMMIT, HOSTED, PUSH, column, notes
from tests.support import AUTH, FIXABLE, TOKEN_PROVIDER, Project


def test_a_dry_run_changes_nothing_and_gives_lines_and_totals(world):
    projects = [world.repository(name, text) for name, text in {"a": FIXABLE, "b": CLEAN, "c": HOSTED}.items()]
    before = [project.files() for project in projects]
    done = world.cli("c", "a", "b")
    assert done.returncode == 1
    assert done.stdout.startswith(
        "manual   c  1 with --allow; needs --allow hosted-runner\n"
        "fixable  a  1 fixable\n"
        "clean    b\n"
        "\n"
        "Rule          Repositories  Findings  Fixed  Fixable  With --allow  By hand\n"
        "static-token             2         2      0        1             1        0\n"
        "\n"
        "One flag would fix     Repositories  Findings\n"
        "--allow hosted-runner             1         1\n"
        "\n"
        "Blockers. Counts are of repositories. "
        "Curing a blocker frees those in which nothing else holds the same work back.\n"
        "Blocker        Of     Frees  Holds back\n"
        "hosted-runner  fixes  1      1\n\n"
        "3 repositories: 1 fixable, 1 manual, 1 clean.\n"
    )
    assert [project.files() for project in projects] == before


def test_the_common_options_and_each_repository_s_configuration_apply(world):
    world.repository("a", HOSTED)
    world.repository("b", {"main.tf": HOSTED, "tfrewrite.toml": 'allow = ["hosted-runner"]'})
    assert column(world.batch("a", "b", "--exit-zero", status=0), "status") == ["manual", "fixable"]
    assert world.one("a", "--allow", "hosted-runner", status=1)["status"] == "fixable"
    assert world.one("a", "--select", "output-json", status=0)["status"] == "clean"


def test_clones_are_shallow_apart_and_brought_up_to_date(world):
    first, second = world.remote("a/infra"), world.remote("b/infra", CLEAN)
    first.push({"README.md": "hello"})
    assert column(world.batch(first, second, status=1), "status") == ["fixable", "clean"]
    first.push(CLEAN), second.push({"eks/main.tf": FIXABLE})
    assert column(world.batch(first, second, status=1), "status") == ["clean", "fixable"]
    assert [world.git(clone, "rev-list", "--count", "HEAD") for clone in world.clones()] == ["1", "1"]


def test_a_renamed_or_unnamed_default_branch_is_followed(world):
    remote = world.remote()
    world.one(remote, status=1)
    remote.git("branch", "--move", "main", "trunk")
    remote.git("symbolic-ref", "HEAD", "refs/heads/absent")
    remote.push(CLEAN, "trunk")
    assert world.one(remote, status=0)["status"] == "clean"


def test_fix_writes_in_place_and_commits_nothing(world):
    project = world.repository("infra")
    result = world.one("infra", "--fix", status=0)
    assert (result["status"], result["actions"]) == ("fixed", ["wrote"])
    assert world.git(project.root, "status", "--porcelain") == " M main.tf"
    assert world.one("infra", "--fix", status=0)["status"] == "clean"


def test_the_steps_can_be_taken_one_run_at_a_time(world):
    remote = world.remote()
    assert world.one(remote, "--fix", status=0)["actions"] == ["wrote"]
    fixed = world.clone().read()
    assert world.one(remote, *COMMIT, status=0)["actions"] == ["committed"]
    assert remote.new_commits() == []
    assert world.one(remote, *PUSH, status=0)["actions"] == ["pushed"]
    assert remote.read() == fixed != FIXABLE


def test_the_commit_has_the_user_s_identity_or_else_ours(world):
    first, second = world.remote("a"), world.remote("b")
    world.one(first, *PUSH, status=0)
    world.configure("user.name", "Ash Vale"), world.configure("user.email", "ash@example.test")
    world.one(second, *PUSH, "--title", "OPS-7: use exec", status=0)
    assert first.git("log", "-1", "--format=%an|%cn", BRANCH) == "tfrewrite|tfrewrite"
    assert second.git("log", "-1", "--format=%ae|%s", BRANCH) == "ash@example.test|OPS-7: use exec"
    assert "- static-token: the token expires" in second.git("log", "-1", "--format=%b", BRANCH)


def test_the_commit_is_signed_if_git_is_set_to(world):
    remote = world.remote()
    signer = "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo '-----BEGIN PGP SIGNATURE-----'"
    world.configure("gpg.program", world.script("signer", signer)), world.configure("commit.gpgSign", "true")
    world.one(remote, *PUSH, status=0)
    assert "gpgsig -----BEGIN" in remote.git("cat-file", "commit", BRANCH)


@pytest.mark.parametrize("is_local", [False, True])
@pytest.mark.parametrize(
    ("committed", "attributes", "autocrlf"),
    [("\r\n", "", "true"), ("\n", "", "true"), ("\n", "*.tf text eol=crlf", "false"), ("\r\n", "* text", "false")],
)
def test_the_commit_keeps_line_endings_and_modes(world, committed, attributes, autocrlf, is_local):
    remote = world.remote(files={"main.tf": FIXABLE.replace("\n", committed).encode()})
    (remote.colleague.root / "main.tf").chmod(0o755)
    remote.colleague.write({".gitattributes": attributes})
    world.git(remote.colleague.root, "update-index", "--add", ".gitattributes")
    blob = remote.git("rev-parse", "main:main.tf")
    world.git(remote.colleague.root, "update-index", "--cacheinfo", f"100755,{blob},main.tf")
    world.git(remote.colleague.root, "commit", "--message", "Attributes")
    world.git(remote.colleague.root, "push", remote.path, "main")
    world.configure("core.autocrlf", autocrlf)
    result = world.one(remote.checkout().root if is_local else remote, *PUSH, status=0)
    text = remote.read()
    assert "get-token" in text
    assert text.count("\r\n") == (text.count("\n") if committed == "\r\n" else 0)
    assert remote.git("ls-tree", BRANCH, "main.tf").startswith("100755")
    assert result["notes"] == []


def test_the_modules_that_can_be_read_are_still_committed(world):
    remote = world.remote(files={"old/main.tf": BROKEN, "new é/main.tf": FIXABLE})
    result = world.one(remote, *PUSH, status=2)
    assert (result["status"], result["errors"][0]["path"]) == ("error", "old/main.tf")
    assert remote.git("diff", "--name-only", "-z", "main", BRANCH) == "new é/main.tf\0"


def test_waves_take_the_list_in_order_however_many_run_at_once(world):
    remotes = [world.remote(f"r{number}", CLEAN if number == 1 else FIXABLE) for number in range(7)]
    remotes[2].hook("pre-receive", "exit 1")
    wave = [*remotes, *PUSH, "--limit", 2, "--jobs", 5]
    results = world.batch(*wave, status=2)
    assert column(results, "status") == ["fixed", "clean", "error", "fixed", "fixable", "fixable", "fixable"]
    assert "--limit" in notes(results[4])
    assert [len(remote.new_commits()) for remote in remotes] == [1, 0, 0, 1, 0, 0, 0]
    world.batch(*wave, status=2)
    assert [len(remote.new_commits()) for remote in remotes] == [1, 0, 0, 1, 1, 1, 0]


def test_waves_of_fix_alone_move_on(world):
    wave = [world.remote("a"), world.remote("b"), world.repository("z").root, "--fix", "--limit", 1]
    assert sorted(column(world.batch(*wave, status=1), "status")) == ["fixable", "fixable", "fixed"]
    assert sorted(column(world.batch(*wave, status=1), "status")) == ["fixable", "fixed", "fixed"]
    assert column(world.batch(*wave, status=0), "status") == ["fixed"] * 3


def test_a_terminal_gets_a_progress_bar(world):
    slow = world.remote()
    world.configure("uploadpack.packObjectsHook", world.script("slow", 'sleep 0.6; exec "$@"'))
    ours, theirs = pty.openpty()
    with world.start(slow, stderr=theirs) as process:
        os.close(theirs)
        assert "1 fixable" in process.stdout.read()
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert b"] 1/1 repositories" in shown


@pytest.mark.parametrize(
    ("pattern", "in_file", "paths"),
    [
        ("{root}/a/examples", None, ["main.tf"]),
        ("a/examples", "shared.toml", ["main.tf"]),
        ("examples/", "ci/shared.toml", ["main.tf"]),
        ("files/", "shared.toml", ["examples/main.tf", "main.tf"]),
    ],
)
def test_a_commit_leaves_out_what_the_dry_run_left_out(world, pattern, in_file, paths):
    root = world.repository("a", {"main.tf": FIXABLE, "examples/main.tf": FIXABLE}).root.parent
    options = ["--config", in_file] if in_file else ["--exclude", pattern.format(root=root)]
    Project(root).write({in_file: f'exclude = ["{pattern}"]'} if in_file else {})
    for result in world.one("a", *options, status=1), world.one("a", *options, *COMMIT, status=0):
        assert sorted(finding["path"] for finding in result["findings"]) == paths


def test_a_commit_names_a_file_that_it_leaves_empty(world):
    world.repository("a", {"main.tf": TOKEN_PROVIDER, "data.tf": AUTH})
    assert [note["path"] for note in world.one("a", *COMMIT, status=0)["notes"]] == ["data.tf"]


@pytest.mark.parametrize("names", [("robot/fixes", "robot"), ("robot", "robot/fixes")])
def test_a_deleted_branch_is_not_in_the_way_of_another(world, names):
    root = world.repository("a").root
    for name in names:
        assert world.one("a", *COMMIT, "--branch", name, status=0)["actions"] == ["committed"]
        world.git(root, "branch", "-D", name)
