"""Exit statuses, the two streams, JSON, paths and options."""

import pytest

from tests.support import AUTH, FIXABLE, TOKEN_PROVIDER
from tfrewrite.version import __version__

from .forked import EXEC_PROVIDER, HOSTED, run

CLEAN = 'provider "aws" {}\n'


def paths(root, *arguments):
    return run(root, "check", "--format", "json", *arguments).listed("path")


def test_the_program_as_a_user_starts_it(project):
    project.write(FIXABLE)
    assert project.cli("--version").stdout == f"tfrewrite {__version__}\n"
    assert [project.cli(command).returncode for command in ("fix", "check")] == [0, 0]
    assert "get-token" in project.read()


@pytest.mark.parametrize(
    ("text", "statuses"),
    [(CLEAN, [0, 0, 0]), (FIXABLE, [1, 1, 0]), (HOSTED, [1, 1, 1]), (FIXABLE + "{", [2, 2, 2])],
    ids=["clean", "fixable", "unsafe", "broken"],
)
@pytest.mark.parametrize("flags", [[], ["--format", "json"], ["--exit-zero"]], ids=" ".join)
def test_exit_status(project, text, statuses, flags):
    project.write(text)
    expected = [0 if status == 1 and "--exit-zero" in flags else status for status in statuses]
    assert [run(project.root, command, *flags).status for command in ("check", "diff", "fix")] == expected


def test_a_dry_run_keeps_stdout_for_the_patch(project):
    before = project.write({"a/main.tf": FIXABLE, "b/main.tf": HOSTED, "c/main.tf": "{"}).files()
    result = run(project.root, "diff")
    assert result.out.startswith("--- a/a/main.tf\n")
    assert {line[0] for line in result.out.splitlines()} <= set("-+@ ")
    assert all(part in result.err for part in ("a/main.tf:8:3", "hosted-runner", "error: c/main.tf", "2 findings"))
    assert run(project.root, "diff", "--format", "json").json["patch"] == result.out
    assert project.files() == before


def test_a_finding_shows_its_line_and_the_next_step(project):
    result = run(project.write({"b/main.tf": HOSTED, "c/main.tf": "{"}).root, "check")
    assert result.out.startswith("b/main.tf:8:3: static-token [unsafe fix: hosted-runner]")
    assert "8 |   token                  = data.aws_eks_cluster_auth.quay.token\n" in result.out
    assert "--allow hosted-runner" in result.out
    assert result.err.startswith("error: c/main.tf:1:1: syntax error")


def test_the_summary_names_the_assumption_and_a_file_left_empty(project):
    result = run(project.write({"auth.tf": AUTH, "main.tf": TOKEN_PROVIDER}).root, "fix")
    assert "1 fixed in 2 files." in result.out
    assert "AWS CLI" in result.out
    assert "auth.tf: is left empty" in result.err
    assert project.read("auth.tf") == ""


@pytest.mark.parametrize("command", ["check", "diff", "fix"])
def test_json(project, command):
    project.write({"eks/providers.tf": FIXABLE, "hosted/main.tf": HOSTED, "old/main.tf": b"\n\n}"})
    result = run(project.root, command, "--format", "json")
    keys = ("rule", "path", "line", "column", "fix", "reason", "applied")
    assert [[finding[key] for key in keys] for finding in result.json["findings"]] == [
        ["static-token", "eks/providers.tf", 8, 3, "safe", None, command == "fix"],
        ["static-token", "hosted/main.tf", 8, 3, "unsafe", "hosted-runner", False],
    ]
    assert all([*result.listed("message"), *result.listed("help"), *result.listed("message", "errors")])
    assert [(error["path"], error["line"]) for error in result.json["errors"]] == [("old/main.tf", 3)]
    assert (result.json["schema"], "patch" in result.json, result.err) == (1, command == "diff", "")


def test_what_is_left_after_a_fix_is_shown_where_it_now_is(project):
    project.write(
        FIXABLE + '\nprovider "aws" {\n  profile = "dock"\n}\n\n' + EXEC_PROVIDER.replace("kubernetes", "kubectl")
    )
    left = [each for each in run(project.root, "fix", "--format", "json").json["findings"] if not each["applied"]]
    assert left == run(project.root, "check", "--format", "json").json["findings"] != []


def test_paths_are_relative_to_the_working_directory(project):
    project.write({"a/main.tf": FIXABLE, "b/main.tf": FIXABLE})
    assert paths(project.root / "a", "..") == ["main.tf", "../b/main.tf"]
    assert paths(project.root, project.root / "b", "./a/") == ["b/main.tf", "a/main.tf"]


def test_overlapping_paths_do_each_module_once(project):
    project.write({"a/main.tf": FIXABLE, "a/b/main.tf": FIXABLE})
    (project.root / "link").symlink_to("a")
    result = run(project.root, "fix", "--format", "json", "a/main.tf", ".", "a/b", "a", "link", "a/b/../main.tf")
    assert (result.status, sorted(result.listed("path"))) == (0, ["a/b/main.tf", "a/main.tf"])


def test_a_named_file_is_read_with_its_module(project):
    other = EXEC_PROVIDER.replace("kubernetes", "kubectl")
    project.write({"auth.tf": AUTH, "main.tf": TOKEN_PROVIDER, "other.tf": other, "below/main.tf": FIXABLE})
    assert paths(project.root, "auth.tf") == []
    result = run(project.root, "fix", "--format", "json", "main.tf")
    assert (result.status, result.listed("path")) == (0, ["main.tf"])
    assert [project.read(name) for name in ("auth.tf", "other.tf", "below/main.tf")] == ["", other, FIXABLE]


def test_hidden_directories_are_searched_only_when_named(project):
    project.write({f"{name}/m/main.tf": FIXABLE for name in (".terraform", ".terragrunt-cache", ".git", "seen")})
    project.write({"seen/m/.main.tf": "{", "seen/m/main.tf~": "{", "seen/m/#main.tf#": "{"})
    assert paths(project.root) == ["seen/m/main.tf"]
    assert paths(project.root, ".terraform") == [".terraform/m/main.tf"]


@pytest.mark.parametrize(
    "call", [["modules"], ["modules/eks/main.tf"], ["--exclude", "live"], ["--exclude", "*/hosted.tf"]], ids=" ".join
)
def test_the_call_never_changes_what_is_safe(project, call):
    caller = 'terraform {\n  backend "remote" {}\n}\n\nmodule "eks" {\n  source = "../modules/eks"\n}\n'
    project.write({".git/HEAD": "", "modules/eks/main.tf": FIXABLE, "live/hosted.tf": caller})
    assert run(project.root, "fix", "--format", "json", *call).listed("reason") == ["hosted-runner"]
    assert run(project.root / "modules/eks", "fix").status == 1
    assert project.read("modules/eks/main.tf") == FIXABLE


@pytest.mark.parametrize(
    ("flags", "rules"),
    [
        ([], ["exec-api-version", "output-json"]),
        (["--select", "output-json"], ["output-json"]),
        (["--select", "static-token, output-json,"], ["output-json"]),
        (["--select", "output-json", "--select", "exec-api-version"], ["exec-api-version", "output-json"]),
        (["--ignore", "output-json"], ["exec-api-version"]),
        (["--select", "output-json", "--ignore", "output-json"], []),
    ],
)
def test_select_and_ignore(project, flags, rules):
    result = run(project.write(EXEC_PROVIDER).root, "fix", "--format", "json", *flags)
    assert (result.status, result.listed("rule")) == (0, rules)
    assert ("v1beta1" in project.read()) == ("exec-api-version" in rules)
    assert ("--output" in project.read()) == ("output-json" in rules)


@pytest.mark.parametrize(
    ("flags", "is_fixed"),
    [
        (["--allow", "hosted-runner"], False),
        (["--allow", "session-name"], False),
        (["--allow", "hosted-runner,session-name"], True),
        (["--unsafe-fixes"], True),
    ],
)
def test_every_risk_must_be_accepted(project, flags, is_fixed):
    role = 'provider "aws" {\n  assume_role {\n    role_arn     = "arn:r"\n    session_name = "s"\n  }\n}\n'
    result = run(project.write({"main.tf": HOSTED, "aws.tf": role}).root, "fix", *flags)
    assert (result.status == 0, project.read() != HOSTED) == (is_fixed, is_fixed)


@pytest.mark.parametrize(
    "glob", ["old", "old/", "./old", "./old/", "old/**", "**/deep", "o*", "old/deep/*.tf", "{root}/old"]
)
def test_exclude(project, glob):
    project.write({"new/main.tf": FIXABLE, "old/deep/main.tf": FIXABLE, "old/deep/broken.tf": "{"})
    result = run(project.root, "fix", "--format", "json", "--exclude", glob.format(root=project.root))
    assert (result.status, result.listed("path")) == (0, ["new/main.tf"])


def test_an_excluded_file_is_not_edited_for_another(project):
    project.write({"auth.tf": AUTH, "main.tf": TOKEN_PROVIDER})
    assert run(project.root, "fix", "--exclude", "auth.tf").status == 0
    assert project.read("auth.tf") == AUTH


def test_any_number_of_jobs_gives_the_same_result(project):
    texts = [FIXABLE, HOSTED, EXEC_PROVIDER, "{", FIXABLE + "locals {\n  a = 1 +\n}\n", *[CLEAN] * 25]
    files = {f"m{number:03}/main.tf": texts[number % len(texts)] for number in range(210)}
    results = []
    for jobs in (1, 2, 7):
        project.write(files)
        results.append([run(project.root, "fix", "-j", jobs), project.files()])
    assert results[0] == results[1] == results[2]
    assert "21 fixed in 14 files" in results[0][0].out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["mend"], "mend"),
        (["fix", "--frobnicate"], "--frobnicate"),
        (["fix", "--select", "static_token"], "Did you mean 'static-token'"),
        (["fix", "--ignore", "outputjson"], "Did you mean 'output-json'"),
        (["fix", "--allow", "hosted"], "Did you mean 'hosted-runner'"),
        (["fix", "--select", ""], "at least one name"),
        (["fix", "--jobs", "0"], "--jobs"),
        (["fix", "--format", "yaml"], "yaml"),
        (["fix", "--kubernetes-version", "new"], "1.29"),
        (["fix", "--config", "absent.toml"], "absent.toml"),
        (["fix", "--config", "a.toml", "--isolated"], "together"),
        (["fix", "--exit-zero", "--select", "nothing"], "nothing"),
        ([], "Usage:"),
    ],
)
def test_usage_errors(project, arguments, said):
    result = run(project.write(FIXABLE).root, *arguments)
    assert (result.status, result.out, project.read()) == (2, "", FIXABLE)
    assert said in result.err


def test_an_empty_path_is_not_the_working_directory(project):
    """As in `tfrewrite fix "$MODULE"` with the variable unset."""
    assert (run(project.write(FIXABLE).root, "fix", "").status, project.read()) == (2, FIXABLE)
