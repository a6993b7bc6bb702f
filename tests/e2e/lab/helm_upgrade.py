"""Applies a configuration on helm 2, and then its rewrite on helm 3, on the same state."""

import base64
import gzip
import json
import os
import ssl
import urllib.request
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from .cluster import Cluster
from .kubeconfig import kubeconfig
from .processes import started
from .programs import program, provider_directory
from .run import STEP_LIMIT

OLD, NEW = "2.17.0", "3.1.2"
_TOKEN = "dummy"


class TerraformError(Exception):
    pass


class _OneToken:
    def authenticate(self, token: str) -> str | None:
        return "admin" if token == _TOKEN else None


class Deployment:
    """One root module and its state."""

    def __init__(self, directory: Path, home: Path, cluster: Cluster, prefix: str, cli: str = "terraform") -> None:
        self.directory, self._cli, self._home = directory, cli, home
        self._log, self._cluster = home / "step.log", cluster
        cluster.webhook.check = _OneToken()
        home.mkdir()
        (home / "kubeconfig").write_text(kubeconfig(cluster.url, cluster.ca, _TOKEN))
        self._env = {
            "HOME": str(home),
            "PATH": os.defpath,
            "CHECKPOINT_DISABLE": "1",
            "KUBE_CONFIG_PATH": str(home / "kubeconfig"),
            "TF_CLI_ARGS": "-no-color",
            "TF_INPUT": "0",
            "TF_VAR_run": prefix,
            "TG_TF_PATH": str(program("terraform")),
            "TG_LOG_LEVEL": "error",
            "TG_NO_AUTO_INIT": "true",
            "TG_TF_FORWARD_STDOUT": "true",
        }

    def terraform(self, *arguments: str) -> str:
        with started([program(self._cli), *arguments], self.directory, self._env, self._log) as process:
            status = process.wait(STEP_LIMIT)
        output = self._log.read_text(encoding="utf-8")
        if status:
            raise TerraformError(" ".join(output.split()))
        return output

    def init(self, version: str) -> None:
        """A real `init`, so that the constraints must admit this version."""
        plugins = next(each for each in provider_directory("helm", version).parents if each.name == "plugins")
        mirror = self._home / version
        # OpenTofu has a registry of its own. Neither program follows a link above the platform's folder.
        for host in () if mirror.exists() else ("registry.terraform.io", "registry.opentofu.org"):
            for package in plugins.glob("*/hashicorp/*/*/*"):
                link = mirror.joinpath(host, *package.parts[-4:])
                link.parent.mkdir(parents=True)
                link.symlink_to(package)
        self.terraform("init", "-upgrade", f"-plugin-dir={mirror}")

    def plan(self) -> dict[str, list[str]]:
        """Save a plan, and give the actions on each resource that changes."""
        self.terraform("plan", "-out=plan")
        changes = json.loads(self.terraform("show", "-json", "plan")).get("resource_changes", [])
        actions = {each["address"]: each["change"]["actions"] for each in changes}
        return {address: each for address, each in actions.items() if each not in (["no-op"], ["read"])}

    def contents(self) -> dict[str, Any]:
        """The outputs, and the values and manifest that Helm has stored for each release."""
        state = json.loads((self.directory / "terraform.tfstate").read_text())
        releases = [each for each in state["resources"] if each["type"] == "helm_release"]
        names = [instance["attributes"]["name"] for each in releases for instance in each["instances"]]
        outputs = {name: output["value"] for name, output in state["outputs"].items()}
        return {"outputs": outputs, **{name: self._stored(name) for name in names}}

    def request(self, path: str, method: str = "GET", body: object = None) -> Any:
        """A path that does not start with `/` is in the default namespace."""
        tls = ssl.create_default_context(cadata=base64.b64decode(self._cluster.ca).decode())
        client = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
        url = urljoin(f"{self._cluster.url}/api/v1/namespaces/default/", path)
        headers, data = {"Authorization": f"Bearer {_TOKEN}"}, None
        if body:
            headers["Content-Type"], data = "application/merge-patch+json", json.dumps(body).encode()
        with client.open(urllib.request.Request(url, data, headers, method=method)) as response:
            return json.load(response)

    def _stored(self, name: str) -> tuple[Any, str]:
        [secret] = self.request(f"secrets?labelSelector=name={name},status=deployed")["items"]
        release = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(secret["data"]["release"]))))
        return release.get("config"), release["manifest"]
