"""Runs the community EKS module on real Terraform, against moto and a mock of EKS."""

import json
import os
import re
import socket
import ssl
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from tfrewrite.hcl.parser import parse

from .eks_service import EksService, ami_parameters
from .helm_upgrade import TerraformError
from .processes import started
from .programs import program, provider_directory
from .server import Response, serve

MODULES = "TFREWRITE_EKS_MODULES"
RELEASES = ("eks-20.37.2", "eks-21.19.0", "kms-2.1.0", "kms-4.0.0")
OLD_AWS, NEW_AWS = "5.100.0", "6.46.0"
_OTHER_PROVIDERS = {"cloudinit": "2.4.0", "null": "3.3.0", "time": "0.14.0", "tls": "4.3.0"}
_STEP_LIMIT = 600


def sources() -> Path | None:
    folder = Path(os.environ.get(MODULES, "/missing")).resolve()
    return folder if all((folder / name).is_dir() for name in RELEASES) else None


@dataclass(frozen=True)
class Cloud:
    eks: EksService
    env: dict[str, str]


@contextmanager
def running_cloud(folder: Path) -> Iterator[Cloud]:
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out crt -subj /CN=lab -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "crt", folder / "key")
    port, env = 5000, {"MOTO_IAM_LOAD_MANAGED_POLICIES": "true", "MOTO_EC2_LOAD_DEFAULT_AMIS": "false"}
    moto = f"http://127.0.0.1:{port}"
    eks = EksService(lambda name, subnet: _network_of(moto, name, subnet))
    with ExitStack() as stack:
        argv = [program("moto_server"), "--host", "127.0.0.1", "--port", str(port)]
        server = stack.enter_context(started(argv, folder, env | {"HOME": str(folder)}, folder / "moto.log"))
        # The provider cannot keep an issuer with a port stable in the state.
        stack.enter_context(serve(lambda _: Response({}), tls, port=443))
        _wait_for(port, server)
        yield Cloud(
            eks,
            {
                "AWS_ENDPOINT_URL": moto,
                "AWS_ENDPOINT_URL_EKS": stack.enter_context(serve(eks)),
                "AWS_ENDPOINT_URL_SSM": stack.enter_context(serve(ami_parameters)),
                "SSL_CERT_FILE": str(folder / "crt"),
            },
        )


def _wait_for(port: int, server: subprocess.Popen) -> None:
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError("moto_server did not start; see moto.log")


def _network_of(moto: str, name: str, subnet: str) -> dict[str, str]:
    def ec2(wanted: str, **parameters: str) -> str:
        headers = {"Authorization": "AWS4-HMAC-SHA256 Credential=dummy/20250101/eu-west-1/ec2/aws4_request"}
        request = urllib.request.Request(moto, urlencode(parameters).encode(), headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return re.search(f"<{wanted}>(.*?)<", response.read().decode())[1]

    vpc = ec2("vpcId", Action="DescribeSubnets", **{"SubnetId.1": subnet})
    group = ec2("groupId", Action="CreateSecurityGroup", GroupName=name, GroupDescription="primary", VpcId=vpc)
    return {"vpcId": vpc, "clusterSecurityGroupId": group}


class Root:
    """One root module and its state."""

    def __init__(self, directory: Path, home: Path, cloud: Cloud) -> None:
        self.directory, self._home = directory, home
        self._env = cloud.env | {
            "HOME": str(home),
            "PATH": os.defpath,
            "GOGC": "400",
            "CHECKPOINT_DISABLE": "1",
            "TF_CLI_ARGS": "-no-color",
            "TF_INPUT": "0",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_MAX_ATTEMPTS": "2",
        }

    def terraform(self, *arguments: str) -> str:
        log = self._home / "step.log"
        with started([program("terraform"), *arguments], self.directory, self._env, log) as process:
            status = process.wait(_STEP_LIMIT)
        if status:
            raise TerraformError(" ".join(log.read_text().split())[-3000:])
        return log.read_text()

    def init(self, aws: str) -> None:
        """In place of `terraform init`, which would need the registry."""
        versions = _OTHER_PROVIDERS | {"aws": aws}
        rows = "".join(f'"hashicorp/{name}" = "{provider_directory(name, it)}"\n' for name, it in versions.items())
        (self._home / ".terraformrc").write_text(f"provider_installation {{\ndev_overrides {{\n{rows}}}\n}}\n")
        manifest = self.directory / ".terraform/modules/modules.json"
        manifest.parent.mkdir(parents=True, exist_ok=True)
        manifest.write_text(json.dumps({"Modules": list(_installed(self.directory, ""))}))

    def plan(self) -> dict[str, Any]:
        """Saves the plan as `plan`, and as `plan.json`."""
        self.terraform("plan", "-out=plan")
        text = self.terraform("show", "-json", "plan")
        (self.directory / "plan.json").write_text(text)
        changes = json.loads(text)["resource_changes"]
        return {it["address"]: it["change"] for it in changes if it["change"]["actions"] not in (["no-op"], ["read"])}


def _installed(folder: Path, prefix: str) -> Iterator[dict[str, str]]:
    for block in (it for file in folder.glob("*.tf") for it in parse(file.read_text()).blocks("module")):
        key, source = prefix + block.labels[0], block.body.attribute("source").value.value
        record = {"Key": key, "Source": source, "Dir": os.path.normpath(folder / source)}
        if not source.startswith("."):
            major = re.search(r"\d+", block.body.attribute("version").value.value)[0]
            release = next(it for it in RELEASES if it.startswith(f"{source.split('/')[1]}-{major}."))
            record["Dir"] = str(sources() / release / source.partition("//")[2])
            record |= {"Source": f"registry.terraform.io/{source}", "Version": release.partition("-")[2]}
        yield record
        yield from _installed(Path(record["Dir"]), f"{key}.")
