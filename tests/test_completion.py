import os
import shlex
import subprocess
import sysconfig

import pytest
from click.shell_completion import ShellComplete

from tfrewrite.cli.main import cli
from tfrewrite.rules.registry import RULES


def completions(line):
    *words, typed = line.split(" ")
    return [item.value for item in ShellComplete(cli, {}, "tfrewrite", "").get_completions(words, typed)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("exp", ["explain"]),
        ("check --select ", sorted(RULES)),
        ("fix --ignore exec-", ["exec-api-version", "exec-identity"]),
        ("diff --extend-select g", ["gke-token"]),
        ("check --select static-token,out", ["static-token,output-json"]),
        ("check --select exec-identity,exec", ["exec-identity,exec-api-version"]),
        ("fix --allow session-name,host", ["session-name,hosted-runner"]),
        ("fix --allow external-", []),
        ("check --format s", ["sarif"]),
        ("explain stati", ["static-token"]),
        ("explain external-", ["external-id"]),
        ("explain Error: stat", []),
    ],
)
def test_completions(line, expected):
    assert completions(line) == expected


def bash_is_too_old():
    return subprocess.run(["bash", "-c", "((BASH_VERSINFO * 100 + BASH_VERSINFO[1] >= 404))"], check=False).returncode


@pytest.mark.skipif(bash_is_too_old(), reason="completion needs bash 4.4")
def test_in_bash_as_the_manual_sets_it_up():
    script = f"""
        eval "$(_TFREWRITE_COMPLETE=bash_source tfrewrite)"
        COMP_WORDS=({shlex.join(["tfrewrite", "check", "--select", "static-token,out"])}) COMP_CWORD=3
        _tfrewrite_completion tfrewrite
        echo "${{COMPREPLY[@]}}"
    """
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    output = subprocess.check_output(["bash", "-c", script], env=os.environ | {"PATH": path}, text=True)
    assert output == "static-token,output-json\n"
