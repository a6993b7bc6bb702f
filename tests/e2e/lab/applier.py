"""Applies generated configurations, one after another, and observes as whom they logged in."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..generator.configuration import REPOSITORY, Apply, Configuration
from .aws_provider import reattach_setting, running_aws_provider
from .cluster import Cluster
from .home import EXEC_LOG
from .kubeconfig import kubeconfig
from .mocks import Mocks, running_mocks
from .processes import started
from .programs import DEFAULT_PROVIDERS, program, provider_source
from .run import STEP_LIMIT
from .scenario import Setup
from .token_check import GRANTED, TokenCheck
from .tokens import CLUSTER_NAME


@dataclass(frozen=True)
class Applied:
    failure: str | None  # the output of the command that failed
    creators: dict[str, str]  # who created each ConfigMap, by the first word of its name


@dataclass(frozen=True)
class Applier:
    home: Path
    cluster: Cluster
    mocks: Mocks
    aws_port: int

    def apply(self, config: Configuration, files: Path, how: Apply) -> Applied:
        """Apply a copy of `files`, the folder that holds the repository, from no state."""
        repository = self._copy(files, how.fresh_clone)
        for path, folder in how.copies:
            shutil.copy(repository / path, repository / folder)
        self._set_kubeconfig(config.needs_kubeconfig)
        (self.home / GRANTED).unlink(missing_ok=True)
        (self.home / EXEC_LOG).write_text("")
        self.mocks.eks.reset(cluster_exists=how.turned_off or not config.creates_cluster)
        self.cluster.webhook.check = TokenCheck(self.home, [], config.needs_grant and not how.turned_off)
        earlier = len(self.cluster.audit_log.creations())

        directory = repository / how.directory
        # init installs no provider that is attached, so it is told that all are. It starts none.
        failure = self._run(config, how, directory, list(DEFAULT_PROVIDERS), "init") or self._run(
            config, how, directory, ["aws"], "apply", "-auto-approve", *how.arguments
        )
        created = self.cluster.audit_log.creations()[earlier:]
        if how.then and not failure:
            failure = self._run(config, how, directory, ["aws"], how.then, *how.arguments)
        return Applied(failure, {name.partition("-")[0]: user for name, user in created})

    def commit(self, repository: Path) -> None:
        for arguments in (["init"], ["add", "--all"], ["commit", "--allow-empty", "--message", "Change"]):
            self.git(repository, *arguments)

    def git(self, repository: Path, *arguments: str) -> str:
        command = ["git", *arguments]
        return subprocess.run(
            command, cwd=repository, env=self.mocks.env, check=True, capture_output=True, text=True
        ).stdout

    def _set_kubeconfig(self, is_wanted: bool) -> None:
        path = self.home / ".kube/config"
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        if is_wanted:
            path.write_text(kubeconfig(self.cluster.url, self.cluster.ca, cluster_name=CLUSTER_NAME))

    def _copy(self, files: Path, fresh_clone: bool) -> Path:
        copy = self.home / "git"  # where the repository's URL leads
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(files, copy, symlinks=True)
        if fresh_clone:
            self.git(copy / REPOSITORY, "clean", "--force", "-X")
        return copy / REPOSITORY

    def _run(
        self, config: Configuration, how: Apply, directory: Path, attached: list[str], *arguments: str
    ) -> str | None:
        env = self.mocks.env | {
            "TF_REATTACH_PROVIDERS": reattach_setting([provider_source(name) for name in attached], self.aws_port),
            "TF_DISABLE_PLUGIN_TLS": "1",  # spares a key pair for each start of a provider
            "TF_VAR_create": "false" if how.turned_off else "true",
            "LAB_REPLIES": str(self.home / "replies"),
            "TG_TF_PATH": str(program(config.program)),
        }
        log = self.home / "step.log"
        argv = [program("terragrunt" if how.terragrunt else config.program), *arguments]
        with started(argv, directory, env, log) as process:
            return log.read_text(encoding="utf-8") if process.wait(STEP_LIMIT) else None


@contextmanager
def running_applier(home: Path, cluster: Cluster) -> Iterator[Applier]:
    with running_mocks(Setup(), home, cluster) as mocks, running_aws_provider(home, mocks.env) as port:
        (home / "chart").symlink_to(mocks.env["TF_VAR_chart"])
        (home / "replies").mkdir()
        yield Applier(home, cluster, mocks, port)
