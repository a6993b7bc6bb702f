"""Merge requests on GitLab, through glab."""

from functools import cached_property
from typing import Any
from urllib.parse import SplitResult, quote, urlencode, urlsplit

from tfrewrite.batch.failure import Failure
from tfrewrite.batch.forges.forge import Forge, Project, Proposal, environment_without
from tfrewrite.batch.git.urls import GitUrl
from tfrewrite.batch.report.results import PullRequest

_PUBLIC_HOST = "gitlab.com"
_LONGEST_TITLE = 255
_DRAFT = "Draft: "
_QUIET = {"GLAB_CHECK_UPDATE": "false", "GLAB_SEND_TELEMETRY": "false"}
_DEBUGGING = ("GLAB_DEBUG", "GLAB_DEBUG_HTTP")
# glab applies these to whichever host it is asked about, over that host's own login.
_FOR_THE_DEFAULT_HOST = (
    *("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN", "JOB_TOKEN", "CI_JOB_TOKEN", "GLAB_ENABLE_CI_AUTOLOGIN"),
    *("GITLAB_API_HOST", "GITLAB_SUBFOLDER", "GLAB_API_PROTOCOL", "API_PROTOCOL", "GLAB_IS_OAUTH2"),
)


class GitLab(Forge):
    name, program, noun = "GitLab", "glab", "merge request"

    def api_host(self, host: str, is_ssh: bool) -> str | None:
        default = self._default_server
        if host == default.netloc or (is_ssh and host == default.hostname):
            return default.netloc
        if host.removeprefix("altssh.").removeprefix("www.") == _PUBLIC_HOST:
            return _PUBLIC_HOST
        # A token outside any host's section is the answer for every host.
        environment = self._environment(host)
        token = self._setting(environment, "token", f"--host={host}")
        return host if token and token != self._setting(environment, "token") else None

    def longest_title(self, draft: bool) -> int:
        return _LONGEST_TITLE - len(_DRAFT) if draft else _LONGEST_TITLE

    def project(self, host: str, url: GitUrl) -> Project:
        path = url.path if url.scheme == "ssh" else url.path.removeprefix(f"{self._folder_of(host)}/")
        found = self._expect(self._request(host, f"projects/{quote(path, safe='')}"), dict)
        if found.get("archived"):
            raise Failure("the project is archived, so it takes no merge requests; remove it from the list")
        if found.get("merge_requests_access_level") == "disabled":
            raise Failure("the project has merge requests turned off; turn them on, or use --push")
        return Project(host, str(int(found["id"])))

    def latest(self, project: Project, branch: str) -> tuple[PullRequest, str] | None:
        query = urlencode({"state": "all", "source_branch": branch, "per_page": 100})
        listed = self._expect(self._request(project.host, f"projects/{project.key}/merge_requests?{query}"), list)
        # A fork may have a branch of the same name.
        ours = [each for each in listed if str(each["source_project_id"]) == project.key]
        found = max(ours, key=lambda each: (_pull_request(each).state == "open", each["iid"]), default=None)
        return (_pull_request(found), found["sha"]) if found else None

    def _create(self, project: Project, proposal: Proposal) -> PullRequest | None:
        fields = {
            "title": _DRAFT + proposal.title if proposal.draft else proposal.title,
            "description": proposal.body,
            "source_branch": proposal.head,
            "target_branch": proposal.base,
        }
        reply = self._request(project.host, f"projects/{project.key}/merge_requests", fields)
        return None if reply.status == 409 else _pull_request(self._expect(reply, dict))

    def _environment(self, host: str) -> dict[str, str]:
        if host == self._default_server.netloc:
            return environment_without(*_DEBUGGING) | _QUIET
        # --hostname takes no port.
        return environment_without(*_DEBUGGING, *_FOR_THE_DEFAULT_HOST) | _QUIET | {"GITLAB_HOST": host}

    @cached_property
    def _default_server(self) -> SplitResult:
        """What GITLAB_HOST or glab's `host` setting names."""
        return _split(self._setting(environment_without(*_DEBUGGING) | _QUIET, "host") or _PUBLIC_HOST)

    def _folder_of(self, host: str) -> str:
        """Where GitLab is served from, if that is not the top of its host."""
        if host == self._default_server.netloc and (folder := self._default_server.path.strip("/")):
            return folder
        return _split(self._setting(self._environment(host), "api_host", f"--host={host}")).path.strip("/")


def _split(server: str) -> SplitResult:
    parts = urlsplit(server if "://" in server else f"//{server}")
    return parts._replace(netloc=parts.netloc.lower().removesuffix(":443"))


def _pull_request(found: dict[str, Any]) -> PullRequest:
    # "locked" is the moment in which it is being merged.
    return PullRequest(found["web_url"], "open" if found["state"] in ("opened", "locked") else found["state"])
