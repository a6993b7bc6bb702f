"""Colour, the progress bar, pipes, signals, and what must never be shown raw."""

import itertools
import os
import re
import signal
import subprocess
import time

import pytest

from tests.support import AUTH, COMMAND, FIXABLE

from .forked import EXEC_PROVIDER, on_terminal, run

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
RAW = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
NASTY = "\x1b]0;title\x07\x1b[2J\x08\x9b\u202e"
SECRET = "hunter2hunter2"
MODULES = {f"m{number:02}/main.tf": FIXABLE for number in range(24)}


@pytest.fixture(autouse=True)
def an_ordinary_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.mark.parametrize("command", ["check", "diff"])
@pytest.mark.parametrize(
    ("name", "value", "is_coloured"), [("NO_COLOR", "", True), ("NO_COLOR", "1", False), ("TERM", "dumb", False)]
)
def test_colour_on_a_terminal(project, monkeypatch, command, name, value, is_coloured):
    monkeypatch.setenv(name, value)
    _, shown = on_terminal(project.write(FIXABLE).root, command)
    assert "static-token" in shown
    assert bool(COLOUR.search(shown)) == is_coloured


def test_each_stream_is_coloured_on_its_own(project):
    project.write(FIXABLE)
    piped = run(project.root, "diff")
    result, shown = on_terminal(project.root, "diff", streams=["stderr"])
    assert b"\x1b" not in piped.stdout + piped.stderr
    assert (result.stdout, bool(COLOUR.search(shown))) == (piped.stdout, True)
    assert "\x1b" not in on_terminal(project.root, "check", "--format", "json", streams=["stdout"])[1]


def clock_that_ticks(seconds):
    return lambda: setattr(time, "monotonic", itertools.count(0, seconds).__next__)


def test_a_long_run_has_a_progress_bar_on_a_terminal_only(project):
    project.write(MODULES)
    piped = run(project.root, "check", "-j1", prepare=clock_that_ticks(1))
    result, shown = on_terminal(project.root, "check", "-j1", streams=["stderr"], prepare=clock_that_ticks(1))
    assert (piped.stderr, result.stdout) == (b"", piped.stdout)
    assert shown.endswith("modules\r\x1b[K")
    assert re.findall(r"\] (\d+/\d+) modules", shown)[-1] == "24/24"
    assert on_terminal(project.root, "check", "-j1", streams=["stderr"], prepare=clock_that_ticks(0))[1] == ""


@pytest.mark.parametrize(
    "arguments", [["check"], ["diff", "-j2"], ["check", "--format", "json"], ["--help"]], ids=" ".join
)
def test_a_closed_pipe_ends_quietly(project, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    result = run(project.write(MODULES).root, *arguments, stdout=writer)
    os.close(writer)
    assert result.status == 141
    assert "pipe" not in result.err.lower()


def test_one_closed_pipe_for_both_streams(project):
    """As in `tfrewrite diff 2>&1 | head`, where the interpreter's own last flush could fail too."""
    reader, writer = os.pipe()
    os.close(reader)
    result = project.write(FIXABLE).cli("diff", capture_output=False, stdout=writer, stderr=writer)
    os.close(writer)
    assert result.returncode == 141


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_patch_that_cannot_be_saved_is_an_error(project):
    with open("/dev/full", "wb") as full:
        result = run(project.write(FIXABLE).root, "diff", "--exit-zero", stdout=full.fileno())
    assert result.status == 2
    assert "No space left" in result.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_to_the_whole_group_ends_quietly(project, number):
    # More output than a pipe holds, so the run is still going when the signal comes.
    project.write({f"{'m' * 200}{count}/main.tf": EXEC_PROVIDER for count in range(200)})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "check", "-j2"], cwd=project.root, start_new_session=True, **pipes) as process:
        os.read(process.stdout.fileno(), 1)
        os.killpg(process.pid, number)
        _, said = process.communicate(timeout=120)
    assert (process.returncode, said) == (128 + number, b"")


@pytest.mark.parametrize(
    "files",
    [
        {"main.tf": FIXABLE.replace(".token", f".token # {NASTY}\r!")},
        {"main.tf": f"a = {NASTY}\n"},
        {"main.tf": f"# tfrewrite: ignore[{NASTY}]\n{FIXABLE}"},
        {"main.tf": FIXABLE + f'provider "aws" {{\n  profile = "{NASTY}"\n}}\n'},
        {f"{NASTY}\r/main.tf": FIXABLE, f"{NASTY}b/main.tf": "{"},
        {"main.tf": FIXABLE, f".{NASTY}.tfrewrite-tmp": ""},
        {"main.tf": FIXABLE, "tfrewrite.toml": 'select = ["\\u001b[2J"]'},
    ],
    ids=["comment", "syntax error", "ignore comment", "value", "path", "leftover", "configuration"],
)
@pytest.mark.parametrize("arguments", [["diff"], ["diff", "--format", "json"]], ids=" ".join)
def test_control_characters_are_spelt_out(project, files, arguments):
    _, shown = on_terminal(project.write(files).root, *arguments, prepare=clock_that_ticks(0))
    assert re.search(r"\\+(x1b|u001b|033)", shown, re.IGNORECASE) or "syntax error" in shown
    assert RAW.findall(COLOUR.sub("", shown).replace("\r\n", "\n")) == []


TOKEN = "data.aws_eks_cluster_auth.quay.token"
ALPHA = 'api_version = "client.authentication.k8s.io/v1alpha1"'
SECRETS = {
    "beside exec": EXEC_PROVIDER.replace("host = var.endpoint", 'token = "@"'),
    "after a comment": EXEC_PROVIDER.replace("host = var.endpoint", 'token /* old */ = "@"'),
    "in an interpolation": EXEC_PROVIDER.replace("host = var.endpoint", 'token = "${trimspace("@")}"'),
    "as a fallback": FIXABLE.replace(TOKEN, f'try({TOKEN}, "@")'),
    "aws keys": FIXABLE + 'provider "aws" {\n  access_key = "@"\n  secret_key = "@"\n}\n',
    "in an object": AUTH + f'provider "helm" {{\n  kubernetes = {{ password = "@", token = {TOKEN} }}\n}}\n',
    "in args": f'provider "helm" {{\n  kubernetes = {{ exec = {{ {ALPHA}, args = ["--client-secret", "@"] }} }}\n}}\n',
    "in json": '{"provider": {"kubernetes": {"token": "@", "exec": {"command": "aws", "args": ["eks", "get-token"]}}}}',
    "unclosed": 'provider "aws" {\n  secret_key = "@\n}\n',
    "no equals sign": 'provider "kubernetes" {\n  token "@"\n}\n',
}


@pytest.mark.parametrize("kind", SECRETS)
def test_secrets_are_never_shown_or_copied(project, kind):
    name = "main.tf.json" if "json" in kind else "main.tf"
    project.write({name: SECRETS[kind].replace("@", SECRET)})
    results = [run(project.root, "check"), run(project.root, "check", "--format", "json")]
    results.append(run(project.root, "fix", "--unsafe-fixes"))
    assert results[0].status != 0
    assert [line for result in results for line in (result.out + result.err).splitlines() if SECRET in line] == []
    assert project.read(name).count(SECRET) <= SECRETS[kind].count("@")
