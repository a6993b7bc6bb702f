"""What GitHub and GitLab have in common: the interface, and requests that keep to a rate limit.

Both are asked through their command's `api`, which shows the headers that say how long to wait.
One process makes every request, one at a time, as GitHub asks.
"""

import json
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

from tfrewrite.batch.failure import Failure, redact
from tfrewrite.batch.forges.replies import Reply
from tfrewrite.batch.git.urls import GitUrl
from tfrewrite.batch.programs import run_program
from tfrewrite.batch.report.results import PullRequest

_SECONDS_BETWEEN_WRITES = 1
_SERVER_ERROR_RETRIES = 2
_RATE_LIMIT_RETRIES = 6
"""With waits that double from a minute, they outlast a limit that is counted by the hour."""


class Project(NamedTuple):
    host: str
    key: str
    """What the API knows it by, even if it was renamed or moved since it was listed."""


class Proposal(NamedTuple):
    title: str
    body: str
    head: str
    base: str
    draft: bool


class Forge(ABC):
    """A merge request is called a pull request here. Its methods raise Failure."""

    name: ClassVar[str]
    program: ClassVar[str]
    noun: ClassVar[str]
    """Its own word for a pull request."""

    def __init__(
        self,
        timeout: float,
        on_wait: Callable[[str], None],
        clock: Callable[[], float] = time.time,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._timeout, self._on_wait, self._clock, self._sleep = timeout, on_wait, clock, sleep
        self._limited_until: dict[str, float] = {}
        self._given_up = set[str]()
        self._next_write = 0.0

    @abstractmethod
    def api_host(self, host: str, is_ssh: bool) -> str | None:
        """The API server for a URL's host. None unless it is the public one, or is configured in gh or glab."""

    @abstractmethod
    def longest_title(self, draft: bool) -> int: ...

    @abstractmethod
    def project(self, host: str, url: GitUrl) -> Project:
        """Fails if it takes no pull requests."""

    @abstractmethod
    def latest(self, project: Project, branch: str) -> tuple[PullRequest, str] | None:
        """The open pull request from this branch, or else the newest; and its last commit."""

    @abstractmethod
    def _create(self, project: Project, proposal: Proposal) -> PullRequest | None:
        """None if there is an open one already."""

    @abstractmethod
    def _environment(self, host: str) -> Mapping[str, str]:
        """The environment variables that make the program use this host, without any other host's token."""

    def open(self, project: Project, proposal: Proposal) -> PullRequest:
        if created := self._create(project, proposal):
            return created
        # A request that seemed to fail was carried out.
        if (found := self.latest(project, proposal.head)) and found[0].state == "open":
            return found[0]
        raise Failure(f"{self.name} says that {proposal.head} has an open {self.noun}, but does not list it")

    def _expect(self, reply: Reply, kind: type) -> Any:
        if reply.status < 300 and isinstance(reply.body, kind):
            return reply.body
        hints = {
            401: f" (run `{self.program} auth login`, or check the token)",
            404: f" ({self.program}'s token may have no access to it)",
        }
        cause = reply.message or "not a reply of its API"
        raise Failure(f"{self.name} answered {reply.status}: {cause}{hints.get(reply.status, '')}")

    def _request(self, host: str, endpoint: str, body: dict[str, Any] | None = None) -> Reply:
        refusals = server_errors = 0
        while host not in self._given_up:
            self._wait_for_turn(host, is_write=body is not None)
            reply = self._send(host, endpoint, body)
            now = self._clock()
            self._limited_until[host] = now + reply.seconds_to_wait(refusals, now)
            if reply.is_limited:
                refusals += 1
                if refusals > _RATE_LIMIT_RETRIES:
                    self._given_up.add(host)
            elif reply.status >= 500 and server_errors < _SERVER_ERROR_RETRIES:
                server_errors += 1
                self._sleep(2**server_errors)
            else:
                return reply
        raise Failure(f"{self.name}'s rate limit held through {_RATE_LIMIT_RETRIES} waits; run again later")

    def _wait_for_turn(self, host: str, is_write: bool) -> None:
        if (seconds := self._limited_until.get(host, 0) - self._clock()) > 0:
            self._on_wait(f"waiting {seconds:.0f} s for the rate limit of {host}")
            self._sleep(seconds)
        if is_write and (seconds := self._next_write - self._clock()) > 0:
            self._sleep(seconds)

    def _send(self, host: str, endpoint: str, body: dict[str, Any] | None) -> Reply:
        arguments, stdin = ["api", "--include", endpoint], b""
        if body:
            arguments += ["--method", "POST", "--header", "Content-Type: application/json", "--input", "-"]
            stdin = json.dumps(body).encode()
        stdout, stderr = self._run(arguments, self._environment(host), stdin)
        if body:
            self._next_write = self._clock() + _SECONDS_BETWEEN_WRITES
        if reply := Reply.parse(stdout):
            return reply
        raise Failure(f"{self.program} failed: {redact(' '.join(stderr.split()))}")

    def _setting(self, environment: Mapping[str, str], *arguments: str) -> str:
        """From the program's own configuration. One that is not installed has none."""
        try:
            return self._run(["config", "get", *arguments], environment)[0].strip()
        except Failure:
            return ""

    def _run(self, arguments: list[str], environment: Mapping[str, str], stdin: bytes = b"") -> tuple[str, str]:
        # glab would take the host from the remotes of a repository around the working directory.
        environment = {**environment, "GIT_DIR": os.devnull, "NO_COLOR": "1"}
        done = run_program([self.program, *arguments], environment, stdin, self._timeout)
        return done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")


def environment_without(*names: str) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in (*names, "DEBUG", "CLICOLOR_FORCE")}
