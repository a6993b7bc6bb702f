import json
import re
import shlex
import textwrap

import pytest
from click.testing import CliRunner

from tests.e2e.lab.scenario import load_scenarios
from tests.support import FIXABLE
from tfrewrite.cli.main import cli
from tfrewrite.rules.registry import REASONS, RULES

SEEN_WITH_REAL_TERRAFORM = [
    ("Error: Unauthorized", "static-token"),
    ("Error: Unauthorized", "exec-identity"),
    ("Error: Unauthorized", "ambient-kubeconfig"),
    ("Kubernetes cluster unreachable: the server has asked for the client to provide credentials", "static-token"),
    ("decoding stdout: couldn't get version/kind", "output-json"),
    ("exec plugin: invalid apiVersion", "exec-api-version"),
    ('Get "http://localhost/api/v1/namespaces/default"', "data-indirection"),
    ("Kubernetes cluster unreachable: invalid configuration: no configuration has been provided", "data-indirection"),
    ("cannot re-use a name that is still in use", "data-indirection"),
    ('User "system:anonymous" cannot get resource "configmaps"', "static-token"),
    ('User "system:anonymous" cannot get resource "configmaps"', "data-indirection"),
    ('An argument named "load_config_file" is not expected here.', "ambient-kubeconfig"),
]
CURES = [scenario for scenario in load_scenarios() if scenario.name.startswith("cure-")]
MESSAGE = "Error: Kubernetes cluster unreachable: the server has asked for the client to provide credentials"


def explain(*words, log=None):
    return CliRunner().invoke(cli, ["explain", *words], input=log, catch_exceptions=False)


def rules_in(result):
    """Those that the suggested commands select."""
    (selection,) = set(re.findall(r"^    tfrewrite (?:check|diff|fix) --select (.*)", result.output, re.MULTILINE))
    return selection.split(",")


def squeezed(text):
    return " ".join(text.split())


def wrapped(margin="", width=30):
    return "".join(f"{margin}{line}\n" for line in ["Plan: 1 to add.", *textwrap.wrap(MESSAGE, width), "with x"])


def test_no_argument_lists_the_rules():
    result = explain()
    assert result.exit_code == 0
    assert all(f"{name} {rule.summary}" in squeezed(result.output) for name, rule in RULES.items())


@pytest.mark.parametrize("name", RULES)
def test_a_rule(name):
    result, explanation = explain(name), RULES[name].explanation
    assert result.exit_code == 0
    for part in (explanation.symptom, explanation.cause, explanation.before, explanation.after, explanation.not_safe):
        assert squeezed(part) in squeezed(result.output)


@pytest.mark.parametrize("name", RULES)
def test_before_becomes_after(project, name):
    project.write(RULES[name].explanation.before).fix(select=(name,), unsafe_fixes=True)
    assert project.read() == RULES[name].explanation.after


@pytest.mark.parametrize("name", REASONS)
def test_a_reason(name):
    output, reason = squeezed(explain(name).output), REASONS[name]
    assert f"{name} {reason.why} {reason.advice}" in output
    assert (f"--allow {name}" in output) == (reason.level == "unsafe")


def test_no_name_is_both_a_rule_and_a_reason():
    assert not RULES.keys() & REASONS.keys()


@pytest.mark.parametrize("words", [["Static_Token"], ["static", "token"]])
def test_a_name_may_be_spelt_loosely(words):
    assert explain(*words).output == explain("static-token").output


@pytest.mark.parametrize(
    ("typed", "meant"), [("statik-token", "static-token"), ("hosted-runer", "hosted-runner"), ("json", "output-json")]
)
def test_a_near_miss_gets_a_suggestion(typed, meant):
    result = explain(typed)
    assert result.exit_code == 1
    assert f"Did you mean `tfrewrite explain {meant}`" in result.output


@pytest.mark.parametrize(("message", "rule"), SEEN_WITH_REAL_TERRAFORM)
def test_a_real_message_leads_to_its_rule(message, rule):
    result = explain(message)
    assert result.exit_code == 0
    assert rule in rules_in(result)


@pytest.mark.parametrize("scenario", CURES, ids=lambda scenario: scenario.name)
def test_each_scenario_leads_to_the_rules_that_cure_it(scenario):
    answer = explain("-", log="\n".join(scenario.errors))
    if scenario.fixes == ["saved-token"]:  # A second choice, which the answer offers and does not select.
        assert "saved-token" in answer.output
    else:
        # Some scenarios also lack `--output json`, which is not what makes them fail.
        assert {scenario.fixes[0], *(set(scenario.fixes) - {"output-json"})} <= set(rules_in(answer))


def test_the_commonest_cause_comes_first():
    assert rules_in(explain("Unauthorized"))[0] == "static-token"


def test_words_without_quotes_may_look_like_options():
    assert "static-token" in rules_in(explain("terraform", "-chdir=eks", "apply", "--help", *MESSAGE.split()))


@pytest.mark.parametrize(
    "log",
    [
        pytest.param(wrapped(), id="wrapped"),
        pytest.param(wrapped("│ "), id="box"),
        pytest.param(wrapped("\x1b[31m│\x1b[0m \x1b[0m").replace("client", "\x1b[1mclient\x1b[0m"), id="colours"),
        pytest.param(wrapped("^[[31m│^[[0m ^[[0m"), id="colours spelt out"),
        pytest.param(wrapped("│ ").replace("\n", "\r\n"), id="crlf"),
        pytest.param(wrapped("│ ").replace("\n", " "), id="pasted as one line"),
        pytest.param(wrapped("| "), id="ascii box"),
        pytest.param(wrapped("> "), id="quoted"),
        pytest.param(wrapped("2025-03-04T05:06:07.1234567Z "), id="github actions"),
        pytest.param(wrapped("[2025-03-04T05:06:07.123Z] "), id="jenkins"),
        pytest.param(wrapped("deploy\tRun terraform\t2025-03-04T05:06:07Z │ "), id="gh run view"),
        pytest.param(wrapped("05:06:07.123 STDERR [eks] terraform: "), id="terragrunt"),
        pytest.param(json.dumps({"detail": wrapped("\x1b[31m│\x1b[0m ")}), id="json"),
        pytest.param(wrapped("│ ").encode().decode("cp437"), id="mojibake"),
        pytest.param(wrapped().encode("utf-16-le"), id="utf-16-le with no mark"),
        pytest.param(wrapped().encode("utf-16-be"), id="utf-16-be with no mark"),
        pytest.param(b"\x80\xff\0" + wrapped().encode(), id="binary noise"),
        *(
            pytest.param(wrapped("│ ").encode(encoding, "replace"), id=encoding)
            for encoding in (
                "utf-8-sig",
                "utf-16",
                "utf-32",
                "utf-32-be",
                "cp437",
                "cp1252",
                "shift_jis",
            )
        ),
    ],
)
def test_a_log(log):
    result = explain("-", log=log if isinstance(log, bytes) else log.encode())
    assert rules_in(result)[0] == "static-token"


@pytest.mark.parametrize("log", ["", "Error: Invalid count argument", "Error: Null value found in list", "\x1b[2J"])
def test_an_unknown_error_is_no_match(log):
    for result in (explain("-", log=log), explain(log)):
        assert result.exit_code == 1
        assert result.output.startswith("No match:")


def test_nothing_from_a_log_reaches_the_terminal():
    result = explain("reading EKS Cluster (\x1b]0;title\x07\x9b\u202e): couldn't find resource")
    assert rules_in(result) == ["data-indirection", "static-token"]
    assert result.output.replace("\n", "").isprintable()


def test_the_commands_that_it_suggests_cure_the_fault(project):
    answer = project.write(FIXABLE).cli("explain", "-", input=wrapped("│ "), encoding="utf-8")
    commands = re.findall("^    tfrewrite (.*)", answer.stdout, re.MULTILINE)
    assert [project.cli(*shlex.split(command)).returncode for command in commands] == [1, 1, 0]
    assert "exec {" in project.read()


def test_the_commands_for_localhost_take_both_rules_and_leave_other_faults_alone(project):
    other_fault = RULES["output-json"].explanation.before
    cluster = """
        resource "aws_eks_cluster" "quay" {
          name = "quay"
        }

        data "aws_eks_cluster" "quay" {
          name = aws_eks_cluster.quay.name
        }

        data "aws_eks_cluster_auth" "quay" {
          name = aws_eks_cluster.quay.name
        }

        provider "kubernetes" {
          host  = data.aws_eks_cluster.quay.endpoint
          token = data.aws_eks_cluster_auth.quay.token
        }
    """
    project.write({"main.tf": cluster, "other/main.tf": other_fault})
    project.fix(select=tuple(rules_in(explain("dial tcp 127.0.0.1:80: connect: connection refused"))))
    assert "data" not in project.read()
    assert project.read("other/main.tf") == other_fault


def test_an_error_that_no_rule_cures_gets_a_next_step_and_no_commands():
    result = explain("Error: cannot patch: Apply failed with 2 conflicts")
    assert result.exit_code == 0
    assert "force_conflicts" in result.output
    assert "--select" not in result.output


@pytest.mark.parametrize(
    ("message", "constraint", "written", "cured"),
    [
        ('Blocks of type "kubernetes" are not expected here.', "~> 3.0", "kubernetes {}", "kubernetes = {}"),
        ('Blocks of type "kubernetes" are not expected here.', ">= 2.0", "kubernetes {}", "kubernetes = {}"),
        ('An argument named "kubernetes" is not expected here.', "~> 2.17", "kubernetes = {}", '"~> 3.1"'),
    ],
)
def test_the_commands_for_helm_syntax_cure_it_however_helm_is_pinned(project, message, constraint, written, cured):
    project.write(f"""
        terraform {{
          required_providers {{
            helm = {{ source = "hashicorp/helm", version = "{constraint}" }}
          }}
        }}

        provider "helm" {{
          {written}
        }}
    """).fix(select=tuple(rules_in(explain(message))))
    assert cured in project.read()


def first_cause(result):
    return squeezed(re.search(r"(?s)\n1\. (.*?)\n(?:2\.|Commands|$)", result.output + "\n")[1])


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("exec: executable aws failed with exit code 252", "An argument is empty"),
        ("exec: executable kubelogin failed with exit code 1", "On AKS"),
        ("exec: executable doctl failed with exit code 1", "Run `doctl` by hand"),
        ("exec: executable oci not found", "`command -v oci`"),
        ('no matches for kind "Ingress" in version "extensions/v1beta1"', "has removed that API"),
        ('no matches for kind "NodePool" in version "karpenter.sh/v1beta1"', "CRD is not installed"),
        ("Failed to determine GroupVersionResource for manifest with kubernetes_manifest.a: Unauthorized", "expired"),
        ('Get "https://quay.hcp.azmk8s.io/version": Unauthorized with kubernetes_secret.a', "kubeconfig"),
        ("failed calling webhook: context deadline exceeded", "cannot reach the webhook"),
        ('on .terraform/modules/a/main.tf: Blocks of type "set" are not expected here.', "that you download"),
        ('in resource "aws_eip" "nat": An argument named "vpc" is not expected here.', "Version 6 of the aws"),
        ("Resource instance managed by newer provider version", "helm 3 has saved the state"),
        ('Invalid count argument: count = var.create && var.partition == "" ? 1 : 0', "`depends_on`"),
    ],
)
def test_the_message_chooses_the_first_cause(message, cause):
    assert cause in first_cause(explain(message))


def test_another_cloud_gets_no_answer_for_aws():
    assert not re.search("AWS|aws|saved-token", explain("exec: executable gke-gcloud-auth-plugin not found").output)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FIXABLE, "has expired. It lasts 15 minutes, and a saved plan keeps it. Your files infra/main.tf:8:"),
        (RULES["exec-identity"].explanation.before, "exec signs as another identity"),
        (RULES["gke-token"].explanation.before, "On GKE"),
        ('resource "azurerm_kubernetes_cluster" "a" {\n  local_account_disabled = true\n}\n', "infra/main.tf:2"),
        ('resource "aws_eks_cluster" "a" {}\n', "The identity has no access"),
    ],
)
def test_the_files_choose_the_first_cause(project, monkeypatch, text, cause):
    monkeypatch.chdir(project.write({"infra/main.tf": text, "tfrewrite.toml": 'ignore = ["static-token"]'}).root)
    for result in (explain("Error: Unauthorized", "infra"), explain("-", "infra", log="Error: Unauthorized")):
        assert cause in first_cause(result)


def test_with_a_path_the_commands_select_only_what_is_there(project, monkeypatch):
    monkeypatch.chdir(project.write({"my infra/main.tf": FIXABLE}).root)
    assert "tfrewrite fix --select static-token 'my infra'\n" in explain("Error:", "Unauthorized", "my infra").output


def test_a_path_that_is_missing_or_broken_is_named(project, monkeypatch):
    monkeypatch.chdir(project.write({"main.tf": FIXABLE + "}"}).root)
    missing = explain("Error: Unauthorized", "infra")
    assert (missing.exit_code, "'infra': no such file" in missing.output) == (2, True)
    assert "Some causes may be missed: main.tf" in explain("Error: Unauthorized", ".").output
