"""exec-api-version: v1beta1 is the one version that every provider speaks."""

import pytest

from tests.rules.pieces import (
    API,
    call,
    cases,
    dynamic_exec,
    fixed,
    helm,
    kube,
    kube_exec,
    local,
    output,
    requires,
    risked,
    run,
    stays,
    tf,
    values,
    variable,
)

ALPHA, BETA, V1 = (f'"{API}/{version}"' for version in ("v1alpha1", "v1beta1", "v1"))
SOURCES = {"gavin": "gavinbunney/kubectl", "alekc": "alekc/kubectl", "alpha": "hashicorp/kubernetes-alpha"}


def pinned(name, version, **keywords):
    source = SOURCES.get(name, f"hashicorp/{name}")
    label = source.split("/")[1]
    lines = [run(header="exec =" if name == "alpha" else "exec", **keywords)]
    provider = helm(*lines, token=None) if name == "helm" else kube(*lines, token=None, label=label)
    return tf(requires(label, version, source), provider)


ONLY = {"select": ("exec-api-version",)}


@pytest.mark.parametrize("command", ['"aws"', '"/opt/bin/aws"', '"aws-iam-authenticator"'])
def test_alpha_becomes_beta(project, command):
    assert fixed(project, kube_exec(api=ALPHA, command=command)) == kube_exec(command=command)


@pytest.mark.parametrize("api", [BETA, V1, "var.api"])
def test_a_current_version_stays(project, api):
    stays(project, tf(variable("api", f"default = {BETA}"), kube_exec(api=api)))


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("kubernetes", "2.7.1"),
        ("kubernetes", "~> 2.3.0"),
        ("kubernetes", "< 2.8"),
        ("kubernetes", "~> 1.13"),
        ("helm", "2.3.0"),
        ("gavin", "1.14.0"),
        ("gavin", "1.16.0"),
        ("alpha", None),
    ],
)
def test_v1_on_a_provider_that_cannot_speak_it(project, name, version):
    assert values(fixed(project, pinned(name, version, api=V1), **ONLY), "api_version") == [BETA]


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("kubernetes", "2.8.0"),
        ("kubernetes", "~> 2.3"),
        ("kubernetes", "<= 2.8.0"),
        ("kubernetes", None),
        ("helm", "2.4.1"),
        ("gavin", "1.17.0"),
        ("gavin", ">= 1.14.0"),
        ("alekc", "2.0.1"),
    ],
)
def test_v1_on_a_provider_that_may_speak_it(project, name, version):
    stays(project, pinned(name, version, api=V1), **ONLY)


@pytest.mark.parametrize(
    ("name", "version"), [("kubernetes", "2.17.0"), ("kubernetes", ">= 2.20"), ("helm", "2.6.0"), ("alekc", "~> 2.1")]
)
def test_another_command_where_alpha_is_already_refused(project, name, version):
    assert values(fixed(project, pinned(name, version, api=ALPHA, command='"./token"')), "api_version") == [BETA]


@pytest.mark.parametrize(
    ("name", "version"),
    [("kubernetes", "2.16.1"), ("kubernetes", "~> 2.10"), ("kubernetes", None), ("helm", "2.5.1"), ("gavin", "1.16.0")],
)
def test_another_command_where_alpha_may_work(project, name, version):
    files = pinned(name, version, api=ALPHA, command='"./token"')
    assert values(risked(project, files, "exec-api-version:unsafe:other-command"), "api_version") == [BETA]


def test_the_syntax_of_helm_3_shows_that_alpha_is_refused(project):
    files = helm(run(api=ALPHA, command='"./token"', header="exec ="), header="kubernetes =", token=None)
    assert values(fixed(project, files), "api_version") == [BETA]


def test_a_command_that_is_not_known(project):
    stays(project, kube_exec(api=ALPHA, command="var.command"), "exec-api-version:unsafe:other-command", **ONLY)


def test_inside_dynamic_exec(project):
    assert values(fixed(project, kube(dynamic_exec(api=ALPHA), token=None)), "api_version") == [BETA]


def test_a_local_is_edited_once(project):
    providers = tf(kube_exec(api="local.api"), helm(run(api="local.api"), token=None))
    assert fixed(project, tf(local(f"api = {ALPHA}"), providers)) == tf(local(f"api = {BETA}"), providers)


def test_a_local_with_another_reader(project):
    files = tf(local(f"api = {ALPHA}"), kube_exec(api="local.api"), output("api", "local.api"))
    assert ALPHA not in risked(project, files, "exec-api-version:unsafe:shared-local")


def test_a_local_that_another_command_reads_is_not_changed_under_it(project):
    script = kube_exec(api="local.api", command='"./token"', label="kubectl")
    report = project.write(tf(local(f"api = {ALPHA}"), kube_exec(api="local.api"), script)).fix()
    assert report.changes == ()
    assert [finding.fix for finding in report.findings] == ["unsafe", "unsafe"]


def test_a_local_v1_that_a_newer_provider_reads(project):
    files = tf(local(f"api = {V1}"), pinned("kubernetes", "2.7.1", api="local.api"))
    stays(project, tf(files, helm(run(api="local.api"), token=None)), "exec-api-version:unsafe:shared-local")


def test_a_variables_default(project):
    files = tf(variable("api", f"default = {ALPHA}"), kube_exec(api="var.api"))
    assert values(risked(project, files, "exec-api-version:unsafe:variable-default"), "default") == [BETA]


@cases(
    "files",
    {"tfvars": {"prod.tfvars": f"api = {ALPHA}\n"}, "caller": {"live/main.tf": call("../", f"api = {ALPHA}")}},
)
def test_alpha_that_is_set_elsewhere(project, files):
    module = tf(variable("api", f"default = {BETA}"), kube_exec(api="var.api"))
    stays(project, {"main.tf": module} | files, "exec-api-version:none:set-elsewhere")


@cases(
    "api",
    {
        "conditional": f"var.old ? {ALPHA} : {BETA}",
        "template": f'"{API}/${{local.version}}"',
        "group in a local": '"${local.group}/v1alpha1"',
        "format": 'format("%s/v1alpha1", local.group)',
        "lookup": f'lookup(var.settings, "api", {ALPHA})',
    },
)
def test_alpha_in_an_expression_is_not_passed_over(project, api):
    report = project.write(tf(local('version = "v1alpha1"', f'group = "{API}"'), kube_exec(api=api))).fix()
    assert [finding.rule for finding in report.findings] == ["exec-api-version"]


def test_alpha_outside_a_provider_is_not_ours(project):
    stays(project, tf(kube_exec(), call("example/eks/aws", f"kubeconfig_api_version = {ALPHA}")))


def test_alpha_from_a_child_is_not_passed_over(project):
    files = {"main.tf": tf(call("./eks"), kube_exec(api="module.eks.api")), "eks/main.tf": output("api", ALPHA)}
    assert [finding.rule for finding in project.write(files).fix().findings] == ["exec-api-version"]


def test_a_command_that_is_aws_only_sometimes(project):
    files = kube_exec(api=ALPHA, command='var.helper == null ? "aws" : var.helper')
    stays(project, files, "exec-api-version:unsafe:other-command")
