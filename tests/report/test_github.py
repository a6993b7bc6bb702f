import re
from urllib.parse import unquote

import pytest

from tests.support import FIXABLE
from tfrewrite.engine.results import Mode
from tfrewrite.report import github


def commands_in(log):
    """The name, properties and message of each command that a runner would obey."""
    found, resume = [], None
    for line in map(str.lstrip, re.split("\r\n|\r|\n", log)):
        command = re.fullmatch(r"::([^ :]+) ?(.*?)::(.*)", line)
        if resume:
            resume = None if line == resume else resume
        elif command and command[1] == "stop-commands":
            resume = f"::{command[3]}::"
        elif command:
            pairs = (pair.split("=", 1) for pair in command[2].split(",") if pair)
            found.append((command[1], {name: unquote(value) for name, value in pairs}, unquote(command[3])))
        else:
            assert "##[" not in line
    assert resume is None
    return found


def test_a_finding_is_an_annotation(project):
    done = project.write({"eks/main.tf": FIXABLE}).cli("check", "--format", "github")
    ((level, properties, message),) = commands_in(done.stdout)
    assert (done.returncode, level) == (1, "error")
    assert properties == {
        "title": "tfrewrite (static-token)",
        "file": "eks/main.tf",
        "line": "8",
        "col": "3",
        "endLine": "8",
        "endColumn": "64",
    }
    assert message.startswith("eks/main.tf:8:3: the token expires")
    assert message.endswith("`tfrewrite fix` makes this change.")


def test_a_finding_over_several_lines_has_no_columns(project):
    project.write(
        FIXABLE.replace("= data.aws_eks_cluster_auth.quay.token", "= (\ndata.aws_eks_cluster_auth.quay.token)")
    )
    ((_, properties, _),) = commands_in(project.cli("check", "--format", "github").stdout)
    assert properties.keys() == {"title", "file", "line", "endLine"}


def test_what_was_fixed_is_counted_and_not_annotated(project):
    done = project.write(FIXABLE).cli("fix", "--format", "github")
    assert (done.returncode, commands_in(done.stdout)) == (0, [])
    assert "1 fixed in 1 file." in done.stdout


def test_an_error_and_a_note(project):
    done = project.write({"notes.txt": ""}).cli("check", "--format", "github", "missing", "notes.txt")
    assert done.returncode == 2
    assert [(level, properties["file"]) for level, properties, _ in commands_in(done.stdout)] == [
        ("error", "missing"),
        ("notice", "notes.txt"),
    ]


@pytest.mark.parametrize("text", ["a,line=9::b", "100%0A%25", "a\n::warning::b", "##[warning]b"])
def test_text_cannot_change_a_command_or_start_one(report_quoting, text):
    commands = commands_in(github.render(report_quoting(text), Mode.CHECK))
    assert [level for level, _, _ in commands] == ["error", "error", "notice"]
    assert all(properties["file"] == text and text in message for _, properties, message in commands)


def test_control_characters_are_spelt_out(report_quoting):
    log = github.render(report_quoting("a\x1b[2J\r\x9b\u202e\udcff"), Mode.CHECK)
    assert log.replace("\n", "").isprintable()
    assert r"a\x1b[2J\r\x9b\u202e\udcff" in log


def test_the_patch_is_folded_masked_and_not_obeyed(project):
    project.write('/* password = "hunter2"\n::warning::obeyed */\n\n' + FIXABLE)
    log = project.cli("diff", "--format", "github").stdout
    assert [name for name, _, _ in commands_in(log)] == ["error", "group", "endgroup"]
    assert " ::warning::obeyed */\n" in log
    assert "+  exec {" in log
    assert 'password = "*******"' in log
