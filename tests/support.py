"""What the tests share: a directory of files to run tfrewrite on, and common pieces of Terraform."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from tfrewrite.engine.options import Options
from tfrewrite.engine.results import Mode
from tfrewrite.engine.run import Run
from tfrewrite.lint.reasons import OF_ANY_RULE
from tfrewrite.rules.registry import REASONS, RULES
from tfrewrite.terraform.terragrunt.units import Terragrunt
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.workspace import Workspace

ROOT = Path(__file__).parent.parent
CASE_FOLDERS = (ROOT / "tests/rules", ROOT / "tests/terraform")
COMMAND = [sys.executable, "-m", "tfrewrite"]

AUTH = """\
data "aws_eks_cluster_auth" "quay" {
  name = "quay"
}
"""
TOKEN_PROVIDER = """\
provider "kubernetes" {
  host                   = var.endpoint
  cluster_ca_certificate = base64decode(var.ca)
  token                  = data.aws_eks_cluster_auth.quay.token
}
"""
FIXABLE = f"{AUTH}\n{TOKEN_PROVIDER}"


def require(program, package=None):
    """The path of a program that the test needs. Without it the test is skipped, or fails in CI."""
    if path := shutil.which(program):
        return path
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop(f"{program} is not on PATH; its package is {package or program}")


def read_tree(root):
    files = (path for path in sorted(root.rglob("*")) if path.is_file() and ".git" not in path.relative_to(root).parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def module_at(root, folder="."):
    """The module in a folder of a repository, for a test that asks about it without running a rule."""
    tree = Tree()
    tree.roots = [str(root)]
    for directory in tree.walk(str(root)):
        text = "".join(path.read_text() for path in Path(directory).glob("*.tf"))
        tree.note_calls(directory, re.findall(r'source *= *"(.*)"', text))
    return Workspace(tree, Terragrunt(tree)).views(str(root / folder))[0]


def labels(report):
    """What is left, as "rule:safe", or "rule:level:reason"."""
    left = (finding for finding in report.findings if not finding.applied)
    return sorted(":".join(filter(None, [finding.rule, finding.fix, finding.reason])) for finding in left)


def is_explained(finding, name):
    """The manual says which rules give a reason. data-indirection also passes on static-token's."""
    givers = [rule.name for rule in RULES.values() if REASONS[name] in rule.explanation.reasons]
    givers = [] if REASONS[name] in OF_ANY_RULE else givers
    return not givers or finding.rule in givers or (finding.rule == "data-indirection" and "static-token" in givers)


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, files):
        """Text is dedented; bytes are written as they are. One text alone is main.tf."""
        for name, content in (files if isinstance(files, dict) else {"main.tf": files}).items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return self

    def link(self, name, target):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).symlink_to(target)
        return self

    def git(self, *arguments, **options):
        """Its output. None of the user's settings apply. Keywords are those of subprocess.run."""
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.test", *arguments]
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(command, cwd=self.root, env=environment, capture_output=True, check=True, **options)
        return done.stdout.decode()

    def read(self, name="main.tf"):
        return (self.root / name).read_bytes().decode()

    def files(self):
        return read_tree(self.root)

    def run(self, mode, *paths, **options):
        """In this process. Keywords are those of Options."""
        report = Run(paths or ["."], Options(**options), mode, RULES, base=str(self.root)).report()
        assert {
            (it.rule, reason) for it in report.findings for reason in it.reasons if not is_explained(it, reason)
        } == set()
        return report

    def check(self, *paths, **options):
        return self.run(Mode.CHECK, *paths, **options)

    def diff(self, *paths, **options):
        return self.run(Mode.DIFF, *paths, **options)

    def fix(self, *paths, **options):
        """Also holds every fix to two promises: no error, and nothing more to change the second time."""
        report = self.run(Mode.FIX, *paths, **options)
        assert report.errors == ()
        assert self.diff(*paths, **options).changes == ()
        return report

    def cli(self, *arguments, **options):
        """As a user runs it. Keywords are those of subprocess.run."""
        options = {"cwd": self.root, "capture_output": True, "text": True, "timeout": 120} | options
        return subprocess.run([*COMMAND, *arguments], check=False, **options)
