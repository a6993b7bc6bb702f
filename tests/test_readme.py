"""The README says only what the product does."""

import re
import shlex
import shutil
import subprocess

import pytest

from tests.support import ROOT
from tfrewrite.rules.registry import RULES

README = (ROOT / "README.md").read_text()
COMMANDS = [
    shlex.split(line, comments=True)
    for block in re.findall(r"(?s)```sh\n(.*?)```", README)
    for line in block.splitlines()
]


def test_it_shows_no_command_that_is_not_tested_here():
    assert {command[0] for command in COMMANDS} == {"pipx", "scripts/demo", "scripts/test", "tfrewrite"}


def test_the_patch_that_is_shown_is_that_of_the_rule():
    explanation = RULES["static-token"].explanation
    for sign, code in (("-", explanation.before), ("+", explanation.after)):
        lines = re.findall(rf"(?m)^[{sign}]  (.*)", README)
        assert lines
        assert " ".join(" ".join(lines).split()) in " ".join(code.split())


def test_the_demo_prints_a_patch():
    done = subprocess.run([ROOT / "scripts/demo"], capture_output=True, text=True, check=True)
    assert "\n+  exec {\n" in done.stdout


def test_the_test_command_finds_tests_and_says_what_it_skips():
    command = [ROOT / "scripts/test", "tests/e2e", "tests/test_scenario_coverage.py"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "1 passed" in done.stdout
    assert "scripts/e2e" in done.stdout


@pytest.mark.parametrize("command", [it[1:] for it in COMMANDS if it[0] == "tfrewrite"], ids=" ".join)
def test_each_command_works_on_the_example(project, command):
    shutil.copytree(ROOT / "examples/eks", project.root, dirs_exist_ok=True)
    done = project.cli(*command)
    assert done.returncode == {"diff": 1, "check": 1}.get(command[0], 0)
    assert "static-token" in done.stdout + done.stderr


@pytest.mark.parametrize(("upgrade", "flags"), re.findall(r"`tfrewrite fix --select ([\w-]+)(.*?)`", README))
def test_each_upgrade_works_on_the_example_and_is_in_the_help(project, upgrade, flags):
    shutil.copytree(ROOT / "examples/eks", project.root, dirs_exist_ok=True)
    before = project.read()
    assert project.cli("fix", "--select", upgrade, *flags.split()).returncode == 0
    assert project.read() != before
    assert f"--select {upgrade}" in project.cli("--help").stdout


def test_it_lists_every_page():
    assert set(re.findall(r"\]\(docs/([\w.-]+)\)", README)) == {page.name for page in (ROOT / "docs").glob("*.md")}
