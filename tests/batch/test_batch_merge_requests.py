"""The real glab, against a server on loopback; and lists that mix it with GitHub."""

import os

import pytest

from tests.batch.github_server import GitHubServer
from tests.batch.gitlab_server import GitLabServer
from tests.batch.world import BRANCH, PR, PUSH, column, notes
from tests.support import FIXABLE
from tfrewrite.batch.failure import Failure
from tfrewrite.batch.forges.forge import Project, Proposal
from tfrewrite.batch.forges.gitlab import GitLab

USED_UP = {"RateLimit-Remaining": "0", "RateLimit-Reset": "1704067500", "Date": "Mon, 01 Jan 2024 00:00:00 GMT"}


def configure_glab(world, text):
    path = world.root / "home/.config/glab-cli/config.yml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o600)


def test_a_draft_in_a_nested_group_is_opened_once(world, gitlab):
    remote = gitlab.add("acme/platform/eks/infra")
    arguments = (remote, *PR, "--draft", "--title", "Use exec")
    runs = [world.one(*arguments, "--workdir", workdir, status=0) for workdir in ("work", "work", "elsewhere")]
    assert column(runs, "actions") == [["committed", "pushed", "opened"], [], []]
    [request] = gitlab.pulls
    assert (request["title"], request["source_branch"], request["target_branch"]) == ("Draft: Use exec", BRANCH, "main")
    assert column(runs, "pull_request") == [{"url": request["web_url"], "state": "open"}] * 3
    assert "If you close this merge request" in request["description"]
    # GitLab would run such a line as a quick action.
    assert "\n/" not in request["description"]


def test_a_closed_one_stays_closed(world, gitlab):
    remote = gitlab.add()
    world.one(remote, *PR, status=0)
    gitlab.pulls[0]["state"] = "closed"
    remote.git("branch", "-D", BRANCH)
    result = world.one(remote, *PR, status=1)
    assert "its merge request was closed" in notes(result)
    assert (len(gitlab.pulls), list(remote.branches())) == (1, ["main"])


def test_one_from_a_fork_is_not_ours(world, gitlab):
    remote = gitlab.add()
    fork = {"iid": 1, "project_id": 1, "source_project_id": 77, "source_branch": BRANCH, "state": "closed"}
    gitlab.pulls.append(fork | {"sha": "0" * 40, "web_url": "https://gitlab.example.test/fork"})
    assert world.one(remote, *PR, status=0)["pull_request"]["url"].endswith("/-/merge_requests/2")


def test_new_findings_after_a_squash_get_a_new_one_with_refresh(world, gitlab):
    remote = gitlab.add()
    world.one(remote, *PR, status=0)
    remote.merge("--squash")
    gitlab.pulls[0]["state"] = "merged"
    remote.push({"eks/main.tf": FIXABLE})
    assert world.one(remote, *PR, status=1)["pull_request"]["state"] == "merged"
    assert world.one(remote, *PR, "--refresh", status=0)["pull_request"]["url"].endswith("/2")
    assert remote.git("diff", "--name-only", "main", BRANCH) == "eks/main.tf"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("token", "GitLab answered 401: 401 Unauthorized (run `glab auth login`"),
        ("access", "404 Project Not Found"),
        ("archive", "archived"),
        ("turned off", "merge requests turned off"),
    ],
)
def test_nothing_is_pushed_where_no_merge_request_can_follow(world, gitlab, fault, cause):
    remote = gitlab.add()
    {
        "token": lambda: world.environment.update(GITLAB_TOKEN="another-dummy"),
        "access": gitlab.remotes.clear,
        "archive": lambda: gitlab.archived.add("acme/infra"),
        "turned off": lambda: gitlab.without_merge_requests.add("acme/infra"),
    }[fault]()
    assert cause in world.error(remote, *PR)
    assert remote.new_commits() == []


@pytest.mark.parametrize(("flags", "longest"), [((), 255), (("--draft",), 248)])
def test_a_title_that_is_too_long_is_refused_before_the_push(world, gitlab, flags, longest):
    remote = gitlab.add()
    assert f"GitLab takes {longest}" in world.error(remote, *PR, *flags, "--title", "é" * (longest + 1))
    assert remote.new_commits() == []
    assert world.one(remote, *PR, *flags, "--title", "é" * longest, status=0)["actions"][-1] == "opened"


def test_a_title_that_no_host_takes_is_a_usage_error(world, github):
    remote = github.add()
    done = world.cli(remote, *PR, "--title", "x" * 257)
    assert (done.returncode, "no host takes more than 256" in done.stderr, remote.new_commits()) == (2, True, [])
    assert world.one(remote, *PR, "--title", "x" * 256, status=0)["actions"][-1] == "opened"


@pytest.mark.parametrize("user", ["  user: robin\n", ""], ids=["with a user", "as an old gh stores --with-token"])
def test_one_list_on_four_servers_and_each_sees_only_its_own_token(world, github, gitlab, certificate, user):
    with GitLabServer(world, *certificate) as other_lab, GitHubServer(world, *certificate) as other_hub:
        other_lab.token, other_hub.token = "dummy-second-gitlab", "dummy-second-github"
        configure_glab(world, f'hosts:\n  "{other_lab.host}":\n    token: {other_lab.token}\n')
        hosts = world.root / "home/.config/gh/hosts.yml"
        hosts.parent.mkdir()
        # A newer gh looks for the token under the name without its port.
        names = (other_hub.host, "127.0.0.1")
        hosts.write_text("".join(f'"{name}":\n{user}  oauth_token: {other_hub.token}\n' for name in names))
        servers = (github, gitlab, other_lab, other_hub)
        world.batch(*(server.add(f"acme/r{number}") for number, server in enumerate(servers)), *PR, status=0)
        other_lab.shutdown(), other_hub.shutdown()
    assert [(len(it.pulls), it.tokens_seen) for it in servers] == [(1, {it.token}) for it in servers]


def test_a_host_that_the_user_did_not_name_is_asked_nothing(world, gitlab):
    del world.environment["GITLAB_HOST"]
    configure_glab(world, f"token: {gitlab.token}\n")
    assert "set GITLAB_HOST" in world.error(gitlab.add(), *PR)
    assert gitlab.requests == []


def test_the_repository_that_batch_is_run_in_does_not_choose_the_host(world, gitlab, certificate):
    with GitLabServer(world, *certificate) as other:
        configure_glab(world, f'host: "{gitlab.host}"\nhosts:\n  "{other.host}":\n    token: {other.token}\n')
        del world.environment["GITLAB_HOST"]
        world.git(world.root, "init", "--quiet")
        world.git(world.root, "remote", "add", "origin", f"https://{other.host}/acme/tools.git")
        world.one(gitlab.add(), *PR, status=0)
        other.shutdown()
    assert (len(gitlab.pulls), other.requests) == (1, [])


def test_a_server_in_a_folder_of_its_host(world, gitlab):
    remote = gitlab.add("code/acme/infra")
    gitlab.folder, gitlab.remotes = "/code", {"acme/infra": remote}
    world.environment["GITLAB_HOST"] = f"https://{gitlab.host}/code"
    assert world.one(remote, *PR, status=0)["actions"][-1] == "opened"


def test_an_ssh_url_finds_the_api_on_its_own_port(world, gitlab):
    remote = gitlab.add("acme/eks/infra")
    ssh = world.script("bin/ssh", f'for last; do :; done; cd {world.root}/remotes && exec sh -c "$last"')
    world.environment["PATH"] = f"{ssh.parent}:{world.environment['PATH']}"
    world.one(remote, *PUSH, status=0)
    assert world.one("git@127.0.0.1:acme/eks/infra.git", *PR, status=0)["actions"] == ["opened"]


@pytest.fixture
def propose(world, gitlab, monkeypatch):
    """On a clock that only records the waits."""
    monkeypatch.setattr(os, "environ", world.environment)
    gitlab.add().git("branch", "one")
    waits = []
    client = GitLab(60, lambda _: None, lambda: sum(waits), waits.append)
    return lambda: (client.open(Project(gitlab.host, "1"), Proposal("Title", "Body", "one", "main", False)), waits)


@pytest.mark.parametrize(
    ("replies", "waits"),
    [
        ([(429, b"Retry later\n", {"Retry-After": "30"})], [30]),
        ([(429, b"Retry later\n", USED_UP)], [301]),
        ([(429, {"message": {"error": "This endpoint has been requested too many times."}})] * 2, [60, 120]),
        ([(502, b"Bad Gateway")], [2]),
    ],
)
def test_waits(gitlab, propose, replies, waits):
    gitlab.interruptions["POST"] = list(replies)
    assert (propose()[1], len(gitlab.pulls)) == (waits, 1)


def test_a_lost_reply_makes_no_second_merge_request(gitlab, propose):
    gitlab.loses_next_reply = True
    assert [propose()[0].url] == column(gitlab.pulls, "web_url")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((403, {"message": "403 Forbidden"}), "403: 403 Forbidden"),
        ((403, {"error": "insufficient_scope", "error_description": "Needs api."}), "insufficient_scope: Needs api."),
        ((422, {"message": ["Source project is not a fork"]}), "422: Source project is not a fork"),
        ((400, {"message": {"title": ["can't be blank"]}}), "400: .*blank"),
    ],
)
def test_other_refusals_give_their_cause(gitlab, propose, reply, cause):
    gitlab.interruptions["POST"] = [reply]
    with pytest.raises(Failure, match=cause):
        propose()
