"""Running real programs, and deciding which tests may be skipped."""

import os
import re
import subprocess
import sysconfig

import pytest

from tests.support import ROOT

IN_CI = os.environ.get("CI") == "true"
SCRIPTS = sysconfig.get_path("scripts")
PLACEHOLDER_URL = "https://git.example.com/tfrewrite.git"

installs_packages = pytest.mark.skipif(not IN_CI, reason="installs packages, which is slow; CI=true runs it")

_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "Test"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "test@example.com"),
}
# These would lead a program back to this checkout.
_NOT_INHERITED = ("PYTHONPATH", "VIRTUAL_ENV", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")


def run(*command, cwd, status=0, **variables):
    """Its output, once it has ended with `status`."""
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    environment = inherited | _GIT | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def commit_all(directory):
    for arguments in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message", "Start"]):
        run("git", *arguments, cwd=directory)
    return run("git", "rev-parse", "HEAD", cwd=directory).strip()


def yaml_blocks():
    """Every YAML example in the manual, by its page and number, and those for batch."""
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("examples/batch/*ml"))} | {
        f"{page.name}-{number}": text
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
        for number, text in enumerate(re.findall("```ya?ml\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL), 1)
    }


def recipe(file_name):
    (text,) = (text for text in yaml_blocks().values() if text.startswith(f"# {file_name}\n"))
    return text
