"""Looking a call up in a table of public modules, and the script that makes helm's table."""

import json
import subprocess
import sys

import pytest

from tfrewrite.upgrade.public_modules import look_up

from ..support import ROOT

TABLE = {
    "quay/network/aws/": "",
    "quay/addons/aws//./": ">= 1.4.0",
    "quay/addons/aws//modules/role/": "",
    "quay/addons/aws//modules/old/": "> 1.4.0",
    "quay/charts///./": ">= 0",
}
ADDONS = "github.com/quay/terraform-aws-addons"


@pytest.mark.parametrize(
    ("source", "constraint", "suits"),
    [
        ("quay/network/aws", None, True),
        ("registry.opentofu.org/Quay/network/aws//modules/endpoints", "1.0.0", True),
        ("quay/addons/aws", "1.4.0", True),
        ("quay/addons/aws", "1.3.9", False),
        ("quay/addons/aws", "~> 1.3.0", False),
        ("quay/addons/aws", "~> 1.3", True),
        ("quay/addons/aws", "", True),
        ("quay/addons/aws", "<= 1.4.0, != 1.4.0", None),
        ("quay/addons/aws", None, None),
        ("quay/addons/aws//modules//role/", "1.0.0", True),
        ("quay/addons/aws//modules/old", "1.4.0", False),
        ("quay/addons/aws//modules/old", "~> 1.4", None),
        ("tfr:///quay/addons/aws?version=1.3.0", "", False),
        ("tfr://registry.terraform.io/quay/addons/aws//.?version=1.4.0", "", True),
        (f"{ADDONS}?ref=v1.4.0", "", True),
        (f"git::https://{ADDONS}.git?depth=1&ref=1.3.0", "", False),
        (f"{ADDONS}?ref=main", "", None),
        (ADDONS, "", None),
        (f"{ADDONS}/modules/old?ref=v1.4.0", "", False),
        ("git@github.com:quay/charts.git?ref=main", "", True),
    ],
)
def test_whether_a_call_suits(source, constraint, suits):
    assert look_up(TABLE, source, constraint).suits is suits


@pytest.mark.parametrize(
    "source",
    [
        "quay/network-policy/aws",
        "quay/network/aws//examples/complete",
        "quay/addons/aws//modules/role-chart",
        "registry.quay.test/quay/network/aws",
        "github.com/quay/terraform-aws-network.old",
        "git::https://git.quay.test/quay/terraform-aws-network.git",
        "./quay/network/aws",
    ],
)
def test_other_sources_are_not_in_the_table(source):
    assert look_up(TABLE, source, "") is None


def requires(constraint):
    return f'terraform {{\n  required_providers {{\n    helm = {{ version = "{constraint}" }}\n  }}\n}}\n'


def calls(source, version=""):
    return f'module "it" {{\n  source = "{source}"\n' + (f'  version = "{version}"\n' if version else "") + "}\n"


def test_the_script_reads_each_release_and_what_it_calls(tmp_path):
    plain, release = 'variable "helm" {}\n', 'resource "helm_release" "it" {\n%s}\n'
    repositories = {
        "network": {"v1.0.0": {".": plain, "examples/all": requires("~> 2.0")}},
        "chart": {
            "v1.9.0": {".": release % "  set {\n  }\n"},
            "v1.10.0": {".": requires(">= 2.9, < 3")},
            "v1.11.0": {".": release % "  set = []\n"},
        },
        "addons": {
            "1.0.0": {".": calls("./modules/chart"), "modules/chart": calls("quay/chart/aws", "~> 1.10.0")},
            "2.0.0": {
                "modules/chart": calls("quay/chart/aws", "~> 1.9"),
                "modules/role": calls("quay/network/aws"),
                "modules/old": calls("github.com/quay/terraform-aws-chart?ref=v1.9.0"),
                "modules/unread": calls("quay/private/aws"),
                "modules/new": calls("quay/private/aws") + requires(">= 3"),
            },
        },
    }
    for name, releases in repositories.items():
        clone = tmp_path / "quay" / f"terraform-aws-{name}"
        git = ["git", "-C", clone, "-c", "user.name=Test", "-c", "user.email=test@quay.test"]
        for tag, folders in releases.items():
            for folder, text in folders.items():
                (clone / folder).mkdir(parents=True, exist_ok=True)
                (clone / folder / "main.tf").write_text(text)
            for command in (["init"], ["add", "."], ["commit", "-m", tag], ["tag", tag]):
                subprocess.run([*git, *command], check=True, capture_output=True)

    command = [sys.executable, ROOT / "scripts/list-helm-modules", tmp_path]
    done = subprocess.run(command, check=True, capture_output=True, text=True)

    assert json.loads(done.stdout) == {
        "quay/addons/aws//./": ">= 2.0.0",
        "quay/addons/aws//modules/chart/": ">= 2.0.0",
        "quay/addons/aws//modules/new/": ">= 0",
        "quay/addons/aws//modules/old/": "> 2.0.0",
        "quay/addons/aws//modules/role/": "",
        "quay/chart/aws//./": ">= 1.11.0",
        "quay/network/aws/": "",
        "terraform-aws-modules/": "",
    }
    assert "left out: quay/addons/aws//modules/unread/" in done.stderr
