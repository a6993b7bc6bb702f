"""git, run so that it never prompts and never runs a repository's hooks."""

import os
import re
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from tfrewrite.batch.failure import Failure, redact
from tfrewrite.batch.git.urls import GitUrl
from tfrewrite.batch.programs import run_program

_CONFIGURATION = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "submodule.recurse=false",
)
_WITHOUT_HOOKS = (
    *("cat-file", "check-ref-format", "config", "for-each-ref", "hash-object", "log", "ls-files", "ls-remote"),
    *("merge-base", "rev-list", "rev-parse", "status"),
)
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_LFS_SKIP_SMUDGE": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
# Set inside a git hook or alias, these would make every command use the caller's repository.
_NOT_INHERITED = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX"
    r"|SHALLOW_FILE|\w+_PATHSPECS)"
)
# The values come from the environment, so that they are in no command line and no file.
_CREDENTIAL_HELPER = (
    """!f() { printf 'username=%s\\npassword=%s\\n' "$TFREWRITE_USERNAME" "$TFREWRITE_PASSWORD"; }; f"""
)
_NOISE = re.compile(r"hint:|warning:|To |Done$|remote:$|Please make sure you have|and the repository exists")
_MAX_CAUSE = 600
_SHORTEST_TOKEN = 16


class Git(NamedTuple):
    directory: str
    address: GitUrl | None = None
    """Gives its credentials to git, and has them kept out of messages."""
    options: tuple[str, ...] = ()
    environment: Mapping[str, str] = {}

    def __call__(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.raw(*arguments, stdin=stdin)).removesuffix("\n")

    def raw(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = self.run(*arguments, stdin=stdin)
        if done.returncode:
            raise Failure(f"git {arguments[0]} failed: {self._cause(done)}")
        return done.stdout

    def succeeds(self, *arguments: str) -> bool:
        return self.run(*arguments).returncode == 0

    def maybe(self, *arguments: str) -> str | None:
        done = self.run(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def commit_at(self, revision: str) -> str | None:
        return self.maybe("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or self.succeeds("merge-base", "--is-ancestor", older, newer)

    def configured(self, *settings: str) -> "Git":
        return self._replace(options=(*self.options, *settings))

    def common_directory(self) -> str:
        """The .git that all of the repository's work trees share."""
        return os.path.realpath(os.path.join(self.directory, self("rev-parse", "--git-common-dir")))

    def run(self, *arguments: str, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        environment = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.fullmatch(name)}
        # A damaged repository must not be mistaken for one that lies around it.
        environment |= {**_ENVIRONMENT, "GIT_CEILING_DIRECTORIES": os.path.dirname(self.directory), **self.environment}
        if arguments[0] not in _WITHOUT_HOOKS:
            environment |= self._disabled_hooks()
        settings = [*_CONFIGURATION, *self.options]
        if (address := self.address) and (address.username or address.password):
            environment |= {"TFREWRITE_USERNAME": address.username, "TFREWRITE_PASSWORD": address.password}
            # With a password the user's own helpers are dropped, as they would store it. Without, they may know one.
            settings += ["credential.helper="] if address.password else []
            settings += [f"credential.{address.scheme}://{address.host}.helper={_CREDENTIAL_HELPER}"]
        flags = [part for setting in settings for part in ("-c", setting)]
        return run_program(["git", "-C", self.directory, *flags, *arguments], environment, stdin)

    def _disabled_hooks(self) -> dict[str, str]:
        """From 2.54 the configuration can declare hooks, and core.hooksPath does not stop those.

        They are disabled through the environment, since `-c` cannot spell every name.
        """
        keys = self.maybe("config", "-z", "--name-only", "--get-regexp", r"^hook\..*\.event$") or ""
        given = os.environ.get("GIT_CONFIG_COUNT", "")
        variables = {}
        for index, key in enumerate(keys.split("\0")[:-1], int(given) if given.isdecimal() else 0):
            variables[f"GIT_CONFIG_KEY_{index}"] = f"{key.removesuffix('.event')}.enabled"
            variables[f"GIT_CONFIG_VALUE_{index}"] = "false"
            variables["GIT_CONFIG_COUNT"] = str(index + 1)
        return variables

    def _cause(self, done: "subprocess.CompletedProcess[bytes]") -> str:
        text = done.stderr.decode(errors="replace").replace(f"{self.directory}/.git/", ".git/")
        if address := self.address:
            # A user name alone is a token, unless it is too short for one.
            token = address.username if len(address.username) >= _SHORTEST_TOKEN else ""
            for secret in filter(None, [address.password, token]):
                text = text.replace(secret, "***")
        lines = [" ".join(line.split()) for line in redact(text).splitlines()]
        lines = [re.sub(r"^(fatal|error): ", "", line).rstrip(".") for line in lines if not _NOISE.match(line)]
        return "; ".join(dict.fromkeys(filter(None, lines)))[:_MAX_CAUSE] or f"exit status {done.returncode}"
