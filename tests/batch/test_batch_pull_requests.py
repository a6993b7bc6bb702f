"""The real gh, against a server on loopback."""

import pytest

from tests.batch.github_server import SECONDARY_LIMIT, TOKEN
from tests.batch.world import BRANCH, BROKEN, HOSTED, PR, PUSH, column, notes
from tests.support import FIXABLE
from tfrewrite.report.wording import ASSUMPTIONS


def test_the_body_says_what_changed_why_on_what_assumptions_and_what_is_left(world, github):
    remote = github.add(files={"eks/main.tf": FIXABLE, "cloud/main.tf": HOSTED, "old/main.tf": BROKEN})
    result = world.one(remote, *PR, "--draft", "--title", "Use exec", status=2)
    [pull] = github.pulls
    assert result["pull_request"] == {"url": pull["html_url"], "state": "open"}
    assert (pull["title"], pull["draft"], pull["base"]["ref"], pull["head"]["ref"]) == (
        "Use exec",
        True,
        "main",
        BRANCH,
    )
    changed, left = pull["body"].split("## Left for a person")
    assert all(text in changed for text in ("`eks/main.tf:8`", "Replace the token", "15 minutes", *ASSUMPTIONS))
    assert all(text in left for text in ("`cloud/main.tf:8`", "--allow hosted-runner", "old/main.tf", "syntax error"))


def test_an_accepted_risk_is_named_and_a_long_body_is_cut_to_fit(world, github):
    remote = github.add(files={f"stacks/number-{number}/main.tf": HOSTED for number in range(300)})
    world.one(remote, *PR, "--allow", "hosted-runner", status=0)
    assert all(text in github.pulls[0]["body"] for text in ("was accepted", "hosted-runner", "more, which"))


def test_no_second_pull_request(world, github):
    remote = github.add()
    runs = [world.one(remote, *PR, "--workdir", workdir, status=0) for workdir in ("work", "work", "elsewhere")]
    assert column(runs, "actions") == [["committed", "pushed", "opened"], [], []]
    assert sum(request.startswith("POST") for request in github.requests) == len(remote.new_commits()) == 1


def test_a_pushed_branch_gets_its_pull_request_from_a_checkout_too(world, github):
    remote = github.add()
    world.one(remote, *PUSH, status=0)
    assert world.one(remote.checkout().root, *PR, status=0)["actions"] == ["opened"]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_closed_pull_request_is_not_reopened(world, github, is_deleted):
    remote = github.add()
    world.one(remote, *PR, status=0)
    github.close_pull()
    if is_deleted:
        remote.git("branch", "-D", BRANCH)
    before = remote.branches()
    result = world.one(remote, *PR, status=1)
    assert (result["status"], result["pull_request"]["state"], result["actions"]) == ("fixable", "closed", [])
    assert (len(github.pulls), remote.branches()) == (1, before)


def test_new_findings_after_a_merge_get_a_new_pull_request(world, github):
    remote = github.add()
    world.one(remote, *PR, status=0)
    remote.push(remote.read())
    github.close_pull(merged=True)
    remote.push({"eks/main.tf": FIXABLE})
    assert "delete that branch" in notes(world.one(remote, *PR, status=1))
    remote.git("branch", "-D", BRANCH)
    for _ in range(2):
        assert world.one(remote, *PR, status=0)["pull_request"]["url"].endswith("/pull/2")
    assert remote.git("diff", "--name-only", "main", BRANCH) == "eks/main.tf"


def test_waves_of_pull_requests_pass_over_the_closed_ones(world, github):
    remotes = [github.add(f"acme/r{number}") for number in range(3)]
    world.batch(*remotes, *PR, "--limit", 1, status=1)
    github.close_pull()
    world.batch(*remotes, *PR, "--limit", 1, status=1)
    assert column(github.pulls, "repository") == ["acme/r0", "acme/r1"]


def test_a_rate_limit_is_waited_out(world, github):
    github.interruptions["POST"] = [(403, SECONDARY_LIMIT, {"Retry-After": "2"})]
    done = world.cli(github.add(), *PR)
    assert (done.returncode, len(github.pulls)) == (0, 1)
    assert f"s for the rate limit of {github.host}" in done.stderr


def test_a_refused_pull_request_is_one_error_and_the_next_run_opens_it(world, github):
    remotes = [github.add("acme/a"), github.add("acme/b")]
    github.interruptions["POST"] = [(403, {"message": "Resource not accessible by integration"})]
    first, second = world.batch(*remotes, *PR, "--jobs", 1, status=2)
    assert first["errors"][0]["message"] == "GitHub answered 403: Resource not accessible by integration"
    assert second["status"] == "fixed"
    assert column(world.batch(*remotes, *PR, status=0), "actions") == [["opened"], []]


def test_drafts_that_the_plan_lacks(world, github):
    github.has_drafts = False
    assert "422: Draft pull requests are not supported" in world.error(github.add(), *PR, "--draft")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("token", "401: Bad credentials"),
        ("login", "gh auth login"),
        ("access", "404: Not Found"),
        ("archive", "archived"),
    ],
)
def test_nothing_is_pushed_where_no_pull_request_can_follow(world, github, fault, cause):
    remote = github.add()
    {
        "token": lambda: world.environment.update(GH_ENTERPRISE_TOKEN="another-dummy"),
        "login": lambda: world.environment.pop("GH_ENTERPRISE_TOKEN"),
        "access": github.remotes.clear,
        "archive": lambda: github.archived.add("acme/infra"),
    }[fault]()
    assert cause in world.error(remote, *PR)
    assert remote.new_commits() == []


def test_a_repository_that_moved_is_followed(world, github):
    remote = github.add("old/infra")
    github.remotes["new/infra"], github.moved["old/infra"] = remote, "new/infra"
    for _ in range(2):
        assert world.one(remote, *PR, status=0)["pull_request"]["url"].endswith("/new/infra/pull/1")


def test_the_token_goes_only_to_a_host_that_the_user_named(world, github):
    remote = github.add()
    del world.environment["GH_HOST"]
    assert "set GH_HOST" in world.error(remote, *PR)
    assert github.requests == []
    hosts = world.root / "home/.config/gh/hosts.yml"
    hosts.parent.mkdir(parents=True, exist_ok=True)
    hosts.write_text(f'"{github.host}":\n  user: robin\n  oauth_token: {TOKEN}\n')
    assert world.one(remote, *PR, status=0)["actions"][-1] == "opened"


def test_a_remote_on_disk_has_no_pull_requests(world, github):
    assert "--pr needs a repository on GitHub" in world.error(world.remote(), *PR)


def test_an_ssh_alias_leads_to_its_host(world, github):
    remote = github.add()
    answers = f'if [ "$1 $3" = "-G work" ]; then echo hostname {github.host}; exit; fi'
    ssh = world.script("bin/ssh", f'{answers}\nfor last; do :; done; cd {world.root}/remotes && exec sh -c "$last"')
    world.environment["PATH"] = f"{ssh.parent}:{world.environment['PATH']}"
    assert world.one("git@work:acme/infra.git", *PR, status=0)["actions"] == ["committed", "pushed", "opened"]
    assert len(remote.new_commits()) == len(github.pulls) == 1
