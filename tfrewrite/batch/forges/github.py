"""Pull requests on GitHub, through gh."""

import os
from typing import Any
from urllib.parse import quote, urlencode

from tfrewrite.batch.failure import Failure
from tfrewrite.batch.forges.forge import Forge, Project, Proposal, environment_without
from tfrewrite.batch.git.urls import GitUrl
from tfrewrite.batch.report.results import PullRequest

LONGEST_TITLE = 256

_PUBLIC_HOST = "github.com"


class GitHub(Forge):
    name, program, noun = "GitHub", "gh", "pull request"

    def api_host(self, host: str, is_ssh: bool) -> str | None:
        if host.removeprefix("ssh.").removeprefix("www.") == _PUBLIC_HOST:
            return _PUBLIC_HOST
        return host if host == _named_host() or self._has_a_login(host) else None

    def _has_a_login(self, host: str) -> bool:
        """An old gh stores no user for `--with-token`. A token in the environment would answer for every host."""
        environment = {name: value for name, value in self._environment(host).items() if not name.endswith("_TOKEN")}
        return any(self._setting(environment, key, f"--host={host}") for key in ("user", "oauth_token"))

    def longest_title(self, draft: bool) -> int:
        return LONGEST_TITLE

    def project(self, host: str, url: GitUrl) -> Project:
        if url.path.count("/") != 1:
            raise Failure("--pr needs a GitHub URL that ends in OWNER/REPOSITORY")
        found = self._expect(self._request(host, f"repos/{quote(url.path)}"), dict)
        if found.get("archived"):
            raise Failure("the repository is archived, so it takes no pull requests; remove it from the list")
        return Project(host, found.get("full_name", url.path))

    def latest(self, project: Project, branch: str) -> tuple[PullRequest, str] | None:
        owner = project.key.partition("/")[0]
        query = urlencode({"state": "all", "head": f"{owner}:{branch}", "per_page": 100})
        pulls = self._expect(self._request(project.host, f"repos/{quote(project.key)}/pulls?{query}"), list)
        ours = [pull for pull in pulls if pull["head"]["ref"] == branch]
        pull = max(ours, key=lambda pull: (pull["state"] == "open", pull["number"]), default=None)
        return (_pull_request(pull), pull["head"]["sha"]) if pull else None

    def _create(self, project: Project, proposal: Proposal) -> PullRequest | None:
        reply = self._request(project.host, f"repos/{quote(project.key)}/pulls", proposal._asdict())
        if reply.status == 422 and "already exists" in reply.message:
            return None
        return _pull_request(self._expect(reply, dict))

    def _environment(self, host: str) -> dict[str, str]:
        # gh sends the first two tokens to github.com and all of ghe.com, and the other two to any other host.
        named, hidden = _named_host(), ["GH_FORCE_TTY", "GH_DEBUG", "GH_REPO"]
        if host != (named if named.endswith(".ghe.com") else _PUBLIC_HOST):
            hidden += ["GH_TOKEN", "GITHUB_TOKEN"]
        if named and host != named:
            hidden += ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
        # --hostname takes no port.
        return environment_without(*hidden) | {"GH_HOST": host, "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}


def _named_host() -> str:
    return os.environ.get("GH_HOST", "").lower()


def _pull_request(pull: dict[str, Any]) -> PullRequest:
    return PullRequest(pull["html_url"], "merged" if pull.get("merged_at") else pull["state"])
