"""Where scripts/e2e installed the real programs."""

import os
from pathlib import Path

DEFAULT_PROVIDERS = {"aws": "6.46.0", "google": "7.33.0", "helm": "3.1.2", "kubectl": "2.1.3", "kubernetes": "3.1.0"}


def program(name: str) -> Path:
    return _root() / {"aws": "aws", "moto_server": "moto"}.get(name, "main") / "bin" / name


def provider_source(name: str) -> str:
    return "alekc/kubectl" if name == "kubectl" else f"hashicorp/{name}"


def provider_directory(name: str, version: str) -> Path:
    # Old packages put the binary in bin, new ones deep in plugins.
    for prefix in (_root() / "main", *_root().glob("providers-*")):
        for binary in prefix.rglob(f"terraform-provider-{name}_v{version}*"):
            return binary.parent
    raise LookupError(f"provider {name} {version} is not installed; add it to scripts/e2e")


def _root() -> Path:
    return Path(os.environ["TFREWRITE_LAB"])
