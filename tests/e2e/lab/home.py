"""One run's home directory and environment. Nothing is inherited from whoever runs the tests."""

import base64
import json
import os
import uuid
from dataclasses import dataclass
from pathlib import Path

from .aks_mock import DUMMY_ID
from .aws_keys import key_id_of, secret_of
from .cluster import Cluster
from .kubeconfig import kubeconfig
from .programs import DEFAULT_PROVIDERS, program, provider_directory, provider_source
from .scenario import Setup
from .token_check import EXPIRY_DELAY

EXEC_LOG = "exec.log"
_HERE = Path(__file__).parent
_PROFILES = {"default": "user/ambient", "deploy": "user/deploy", "other": "user/other"}


@dataclass(frozen=True)
class Urls:
    eks: str
    sts: str
    gke: str
    azure: str
    other_cluster: str
    blocker: str


def create_home(home: Path, setup: Setup, cluster: Cluster, urls: Urls) -> dict[str, str]:
    """Write the settings that the programs read, and return their environment."""
    files = {
        ".aws/credentials": _aws_credentials(),
        ".aws/config": _aws_config(setup.aws_output),
        ".terraformrc": _terraform_config(DEFAULT_PROVIDERS | setup.providers),
        "google.json": _google_credentials(cluster.private_key, urls.blocker),
        "ca.crt": base64.b64decode(cluster.ca).decode(),
        ".gitconfig": _git_config(home),
        EXEC_LOG: "",
    }
    if setup.kubeconfig:
        files[".kube/config"] = kubeconfig(urls.other_cluster, cluster.ca, "token-of-another-cluster")
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)

    return {
        "HOME": str(home),
        "PATH": f"{_HERE / 'bin'}:{os.defpath}",
        "GOGC": "400",  # the aws provider starts faster
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": urls.blocker,
        "AWS_ENDPOINT_URL_EKS": urls.eks,
        "AWS_ENDPOINT_URL_STS": urls.sts,
        "GOOGLE_CREDENTIALS": str(home / "google.json"),
        "GOOGLE_APPLICATION_CREDENTIALS": str(home / "google.json"),  # or the provider asks the metadata service
        "GCE_METADATA_HOST": urls.blocker.removeprefix("http://"),
        "GOOGLE_CONTAINER_CUSTOM_ENDPOINT": f"{urls.gke}/v1/",
        **dict.fromkeys(("ARM_TENANT_ID", "ARM_SUBSCRIPTION_ID", "ARM_CLIENT_ID", "ARM_CLIENT_SECRET"), DUMMY_ID),
        **dict.fromkeys(("ARM_USE_MSI", "ARM_USE_CLI", "ARM_PROVIDER_ENHANCED_VALIDATION"), "false"),
        "ARM_METADATA_HOSTNAME": urls.azure.removeprefix("https://"),  # where it reads its cloud's endpoints
        "ARM_RESOURCE_PROVIDER_REGISTRATIONS": "none",
        "SSL_CERT_FILE": str(home / "ca.crt"),
        "HTTP_PROXY": urls.blocker,
        "HTTPS_PROXY": urls.blocker,
        "NO_PROXY": "127.0.0.1,localhost",
        "CHECKPOINT_DISABLE": "1",
        "TF_CLI_CONFIG_FILE": str(home / ".terraformrc"),
        "TF_CLI_ARGS": "-no-color",
        "TF_INPUT": "0",
        "TF_VAR_run": f"run-{uuid.uuid4().hex[:8]}",
        "TF_VAR_host": cluster.url,
        "TF_VAR_ca": cluster.ca,
        "TF_VAR_chart": str(_HERE / "chart"),
        "TG_TF_PATH": str(program("terraform")),
        "TG_NO_AUTO_INIT": "true",
        "TG_NO_COLOR": "true",
        "TG_TF_FORWARD_STDOUT": "true",
        "LAB_AWS": str(program("aws")),
        "LAB_EXEC_LOG": str(home / EXEC_LOG),
        "LAB_SHORT_EXPIRY": str(EXPIRY_DELAY // 2) if setup.short_expiry else "",
    }


def _aws_credentials() -> str:
    keys = {profile: key_id_of(identity) for profile, identity in _PROFILES.items()}
    return "".join(
        f"[{profile}]\naws_access_key_id = {key}\naws_secret_access_key = {secret_of(key)}\n"
        for profile, key in keys.items()
    )


def _aws_config(output: str | None) -> str:
    settings = "region = us-west-2\n" + (f"output = {output}\n" if output else "")
    return f"[default]\n{settings}[profile deploy]\n{settings}[profile other]\n{settings}"


def _git_config(home: Path) -> str:
    """A module source such as git::https://git.lab.test/NAME.git is the repository ~/git/NAME.git."""
    return (
        f'[url "file://{home}/git/"]\ninsteadOf = https://git.lab.test/\n'
        "[user]\nname = Test\nemail = test@lab.test\n[init]\ndefaultBranch = main\n"
    )


def _google_credentials(private_key: str, token_url: str) -> str:
    return json.dumps(
        {
            "type": "service_account",
            "client_email": "deploy@harbour.lab.test",
            "private_key_id": "dummy",
            "private_key": private_key,
            "token_uri": token_url,
            # Outside Google's own universe the provider signs its access token itself, and calls nobody.
            "universe_domain": "lab.test",
        }
    )


def _terraform_config(versions: dict[str, str]) -> str:
    # dev_overrides spares init, the lock file, and a checksum of the 1.3 GB aws provider on every command.
    overrides = "".join(
        f'    "{provider_source(name)}" = "{provider_directory(name, version)}"\n' for name, version in versions.items()
    )
    return f"provider_installation {{\n  dev_overrides {{\n{overrides}  }}\n}}\n"
