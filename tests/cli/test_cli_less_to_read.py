"""`--format concise`, `--statistics`, `--warn`, the `extend` flags, and notes on ignore comments."""

import pytest

from tests.cli.forked import EXEC_PROVIDER, HOSTED, run
from tests.support import AUTH, FIXABLE, TOKEN_PROVIDER


def test_concise_gives_one_line_for_each_finding_and_error(project):
    project.write({"a/main.tf": FIXABLE, "b/main.tf": HOSTED, "c/main.tf": "locals {\n"})
    result = run(project.root, "check", "--format", "concise")
    first, second, total, *_ = result.out.splitlines()
    assert first.startswith("a/main.tf:8:3: static-token [safe fix] the token")
    assert second.startswith("b/main.tf:8:3: static-token [unsafe fix: hosted-runner] the token")
    assert (result.status, total, result.err.count("\n")) == (2, "2 findings.", 1)


def test_a_concise_diff_still_prints_the_patch_alone(project):
    project.write(FIXABLE)
    assert run(project.root, "diff", "--format", "concise").out == run(project.root, "diff").out


def test_statistics_count_by_rule_and_reason(project):
    project.write({"a/main.tf": FIXABLE, "b/main.tf": HOSTED, "c/main.tf": HOSTED, "d/main.tf": EXEC_PROVIDER})
    table = [
        "2  static-token      unsafe fix: hosted-runner",
        "1  exec-api-version  safe fix",
        "1  output-json       safe fix",
        "1  static-token      safe fix",
    ]
    result = run(project.root, "check", "--statistics")
    assert (result.status, result.out.splitlines()[:5]) == (1, [*table, "5 findings."])
    assert run(project.root, "check", "--statistics", "--format", "sarif").err.splitlines() == table
    first = run(project.root, "check", "--statistics", "--format", "json").json["statistics"][0]
    assert (first["rule"], first["reasons"], first["count"]) == ("static-token", ["hosted-runner"], 2)


@pytest.mark.parametrize(
    ("output_format", "shown"),
    [
        ("text", "static-token [warning, safe fix]"),
        ("concise", "1 finding, including 1 warning."),
        ("json", '"severity": "warning"'),
        ("sarif", '"level": "warning"'),
        ("github", "::warning title="),
        ("gitlab", '"severity": "minor"'),
        ("markdown", "(warning, safe fix)"),
        ("github-summary", "(warning, safe fix)"),
    ],
)
def test_a_warning_is_marked_in_every_format_and_does_not_fail(project, output_format, shown):
    result = run(project.write(FIXABLE).root, "check", "--warn", "static-token", "--format", output_format)
    assert (result.status, shown in result.out) == (0, True)


def test_the_key_warn_covers_its_own_modules_and_rules(project):
    project.write({"a/main.tf": EXEC_PROVIDER, "a/tfrewrite.toml": 'warn = ["output-json"]', "main.tf": EXEC_PROVIDER})
    result = run(project.root, "check", "--format", "json")
    warnings = [(it["path"], it["rule"]) for it in result.json["findings"] if it["severity"] == "warning"]
    assert (result.status, warnings) == (1, [("a/main.tf", "output-json")])


def test_a_warning_is_still_fixed(project):
    assert run(project.write(FIXABLE).root, "fix", "--warn", "static-token").status == 0
    assert "exec {" in project.read()


@pytest.mark.parametrize("flag", ["--warn", "--extend-ignore"])
def test_an_unknown_rule_is_refused(project, flag):
    result = run(project.root, "check", flag, "static-tokens")
    assert (result.status, "Did you mean 'static-token'" in result.err) == (2, True)


def test_extend_ignore_adds_to_the_key(project):
    project.write({"main.tf": EXEC_PROVIDER, "tfrewrite.toml": 'ignore = ["output-json"]'})
    assert run(project.root, "check", "--ignore", "exec-api-version").status == 1
    assert run(project.root, "check", "--extend-ignore", "exec-api-version").status == 0


def test_extend_exclude_adds_to_the_key_and_each_keeps_its_own_root(project):
    project.write({f"infra/{name}/main.tf": FIXABLE for name in "abc"} | {"infra/tfrewrite.toml": 'exclude = ["/a"]'})
    result = run(project.root, "check", "--format", "json", "--extend-exclude", "infra/b")
    assert result.listed("path") == ["infra/c/main.tf"]


def notes(project, *arguments):
    return run(project.root, "check", "--format", "json", *arguments).listed("message", "notes")


@pytest.mark.parametrize(
    ("text", "line", "ending"),
    [
        (f"# tfrewrite: ignore[output-json]\n{TOKEN_PROVIDER}\n{AUTH}", 1, " from output-json; remove that from it"),
        (
            f"# tfrewrite: ignore[static-token, output-json]\n{TOKEN_PROVIDER}\n{AUTH}",
            1,
            " from output-json; remove that from it",
        ),
        (f"{AUTH}# tfrewrite: ignore\n\n{TOKEN_PROVIDER}", 4, "; remove it"),
        ('# tfrewrite: ignore-file\nresource "aws_s3_bucket" "logs" {}\n', 1, "; remove it"),
    ],
    ids=["another rule", "one of two", "above a blank line", "no provider is left"],
)
def test_an_ignore_comment_that_silences_nothing_gets_a_note(project, text, line, ending):
    assert notes(project.write(text)) == [f"the ignore comment on line {line} silences nothing{ending}"]


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (f"# tfrewrite: ignore\n{TOKEN_PROVIDER}\n{AUTH}", []),
        (f"# tfrewrite: ignore\n{TOKEN_PROVIDER}\n{AUTH}", ["--select", "output-json"]),
        (f"# tfrewrite: ignore[static-token]\n{TOKEN_PROVIDER}\n{AUTH}", ["--select", "output-json"]),
        (f"# tfrewrite: ignore\n{AUTH}\n{TOKEN_PROVIDER}", []),
        ('locals {\n  a = "# tfrewrite: ignore"\n}\n', []),
    ],
    ids=["used", "rules are deselected", "its rule is deselected", "keeps a data source", "in a string"],
)
def test_an_ignore_comment_that_may_be_needed_gets_none(project, text, arguments):
    assert notes(project.write(text), *arguments) == []


@pytest.mark.parametrize("arguments", [[], ["--baseline", "known.toml", "--update-baseline"]])
def test_a_rule_that_is_not_selected_is_named_last_and_fails_nothing(project, arguments):
    project.write("""
        data "google_client_config" "this" {}

        provider "kubernetes" {
          token = data.google_client_config.this.access_token
        }
    """)
    result = run(project.root, "check", *arguments)
    assert result.status == 0
    assert result.out.endswith("\nAnother rule seems to apply: run with `--extend-select gke-token`.\n")


@pytest.mark.parametrize(("suffix", "is_named"), [("", True), ("_v1", False)])
def test_the_kubernetes_upgrade_is_suggested_for_a_deprecated_type(project, suffix, is_named):
    project.write(f'provider "kubernetes" {{}}\nresource "kubernetes_namespace{suffix}" "quay" {{}}\n')
    assert ("--extend-select kubernetes-upgrade" in run(project.root, "check").out) is is_named


@pytest.mark.parametrize(("constraint", "is_named"), [("~> 2.17", True), ("~> 3.1", False)])
def test_the_helm_upgrade_is_not_suggested_to_a_configuration_on_helm_3(project, constraint, is_named):
    project.write(f"""
        terraform {{
          required_providers {{
            helm = {{ source = "hashicorp/helm", version = "{constraint}" }}
          }}
        }}

        provider "helm" {{
          kubernetes {{
            config_path = "~/.kube/config"
          }}
        }}
    """)
    assert ("--extend-select helm-upgrade" in run(project.root, "check").out) is is_named


def test_an_accepted_risk_is_not_asked_for_again(project):
    project.write(FIXABLE).write({"atlantis.yaml": ""})
    assert "To accept the risk, pass `--allow hosted-runner`" in run(project.root, "check").out
    shown = run(project.root, "check", "--allow", "hosted-runner").out
    assert "To accept" not in shown
    assert "1 can be fixed by `tfrewrite fix` with the same options." in shown
