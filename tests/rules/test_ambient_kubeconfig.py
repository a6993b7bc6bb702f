"""ambient-kubeconfig: a provider that can reach a cluster that the configuration never named."""

import pytest

from tests.rules.pieces import (
    PLAIN,
    auth,
    block,
    call,
    cases,
    fixed,
    helm,
    kube,
    kube_exec,
    requires,
    run,
    stays,
    tf,
    values,
    variable,
)

OFF = "load_config_file = false"
STATIC = {"token": "var.token"}
GAVIN = requires("kubectl", "~> 1.14", "gavinbunney/kubectl")
RELEASE = block('resource "helm_release" "dns"', 'name = "dns"')
MANIFEST = block('resource "kubectl_manifest" "dns"', "yaml_body = var.yaml")
EKS = kube_exec()
UNCONFIGURED = "ambient-kubeconfig:none:unconfigured-provider"


@cases(
    "files",
    {
        "kubernetes 1": tf(requires("kubernetes", "~> 1.13"), kube(**STATIC)),
        "kubernetes 1 with exec": tf(requires("kubernetes", "~> 1.13"), kube_exec()),
        "kubernetes 1 with an EKS token": tf(requires("kubernetes", "~> 1.13"), PLAIN),
        "client certificate": kube('version = "1.11.1"', "client_certificate = var.c", "client_key = var.k", token=""),
        "helm 1": tf(requires("helm", "1.3.2"), helm(**STATIC)),
        "kubectl": kube(label="kubectl", **STATIC),
        "gavinbunney": tf(GAVIN, kube(label="kubectl", **STATIC)),
        "alekc": tf(requires("kubectl", "~> 2.1", "alekc/kubectl"), kube(label="kubectl", **STATIC)),
        "kubectl too old for exec to turn it off": tf(GAVIN.replace("~> 1.14", "1.11.2"), kube_exec(label="kubectl")),
    },
)
def test_loading_is_turned_off(project, files):
    assert values(fixed(project, files), "load_config_file") == ["false"]


def test_it_goes_inside_helms_kubernetes_block(project):
    assert "\n    load_config_file" in fixed(project, tf(requires("helm", "1.3.2"), helm(**STATIC)))


@pytest.mark.parametrize("rule", ["static-token", "ambient-kubeconfig"])
def test_each_rule_alone_turns_it_off(project, rule):
    text = fixed(project, tf(requires("kubernetes", "~> 1.13"), PLAIN), select=(rule,))
    assert values(text, "load_config_file") == ["false"]


@cases(
    "files",
    {
        "kubernetes 2": tf(requires("kubernetes", "~> 2.0"), kube(OFF, **STATIC)),
        "at least 2": tf(requires("kubernetes", ">= 2.0.1"), kube(OFF, run(), token=None)),
        "helm 2": tf(requires("helm", "2.17.0"), helm(OFF, **STATIC)),
        "as a string": tf(requires("kubernetes", "~> 2.0"), kube('load_config_file = "false"', **STATIC)),
        "with an EKS token": tf(requires("kubernetes", "~> 2.0"), auth(), kube(OFF)),
    },
)
def test_a_refused_argument_is_removed(project, files):
    assert "load_config_file" not in fixed(project, files)


@pytest.mark.parametrize("value", ["true", "null", "var.local"])
def test_a_refused_argument_that_is_not_false_is_left_to_a_person(project, value):
    files = tf(requires("kubernetes", "~> 2.0"), block('provider "kubernetes"', f"load_config_file = {value}"))
    stays(project, files, "ambient-kubeconfig:none:kubeconfig-wanted")


@pytest.mark.parametrize("rule", ["static-token", "ambient-kubeconfig"])
def test_a_null_switch_is_on(project, rule):
    files = tf(requires("kubernetes", "~> 1.13"), auth(), kube("load_config_file = null"))
    assert values(fixed(project, files, select=(rule,)), "load_config_file") == ["false"]


@cases(
    "files",
    {
        "a host that can be blank": tf(variable("endpoint", 'default = ""'), kube()),
        "a named context": kube('config_context = "quay"'),
    },
)
def test_static_token_does_not_turn_off_a_kubeconfig_that_may_be_in_use(project, files):
    files = tf(requires("kubernetes", "~> 1.13"), auth(), files)
    stays(project, files, "static-token:unsafe:other-credentials", select=("static-token",))


@pytest.mark.parametrize(("pin", "left"), [("1.13.3", "unsafe:other-credentials"), ("1.5.0", "none:no-exec")])
def test_a_caller_by_git_url_can_hold_a_fix_back(project, pin, left):
    caller = tf(requires("kubernetes", pin), call("git::https://git.example.test/a/b.git//modules/eks"))
    stays(project, {".git/HEAD": "", "modules/eks/main.tf": PLAIN, "old/main.tf": caller}, f"static-token:{left}")


@pytest.mark.parametrize(
    ("source", "switches"), [("../modules/eks", ["false"]), ("git::https://git.example.test/a/b.git//modules/eks", [])]
)
def test_only_a_caller_by_path_proves_the_version(project, source, switches):
    module, caller = (
        tf(requires("kubernetes", ">= 1.10"), kube(**STATIC)),
        tf(requires("kubernetes", "~> 1.13"), call(source)),
    )
    project.write({".git/HEAD": "", "modules/eks/main.tf": module, "old/main.tf": caller}).fix()
    assert values(project.read("modules/eks/main.tf"), "load_config_file") == switches


@cases(
    "files",
    {
        "no version": kube(**STATIC),
        "no version, turned off": kube(OFF, **STATIC),
        "open range": tf(requires("kubernetes", ">= 1.11"), kube(OFF, **STATIC)),
        "kubernetes 1, turned off": tf(requires("kubernetes", "~> 1.13"), kube(OFF, **STATIC)),
        "turned on deliberately": kube("load_config_file = true", label="kubectl", **STATIC),
        "kubectl 2 keeps it": tf(requires("kubectl", "~> 2.1", "alekc/kubectl"), kube(OFF, label="kubectl", **STATIC)),
        "kubectl with exec": tf(GAVIN, kube_exec(label="kubectl")),
        "no host": kube(label="kubectl", host=None, **STATIC),
        "no CA": kube(label="kubectl", ca=None, **STATIC),
        "no credentials": kube(label="kubectl", token=None),
        "null credentials": kube(label="kubectl", token="null"),
        "off in an override": {
            "main.tf": kube(label="kubectl", **STATIC),
            "override.tf": block('provider "kubectl"', OFF),
        },
    },
)
def test_no_finding(project, files):
    stays(project, files)


@cases(
    "files",
    {
        "a named kubeconfig": kube('config_path = "kubeconfig"', label="kubectl", **STATIC),
        "a named context": kube('config_context = "quay"', label="kubectl", **STATIC),
        "values that default to null": tf(
            *(variable(name, "default = null") for name in ("endpoint", "ca", "token")),
            kube(label="kubectl", ca="var.ca", **STATIC),
        ),
        "credentials only sometimes": kube(label="kubectl", token="var.ci ? var.token : null"),
    },
)
def test_a_kubeconfig_that_may_be_in_use_is_not_turned_off(project, files):
    assert project.write(files).fix().changes == ()


@cases(
    ("files", "label"),
    {
        "helm": (tf(EKS, RELEASE), "helm"),
        "kubectl": (tf(EKS, MANIFEST), "kubectl"),
        "empty block": (tf(EKS, 'provider "helm" {}\n', RELEASE), "helm"),
        "only an alias": (tf(EKS, helm(run(), token=None).replace("{\n", '{\n  alias = "b"\n', 1), RELEASE), "helm"),
        "in a child": ({"main.tf": tf(EKS, call("./dns")), "dns/main.tf": RELEASE}, "helm"),
    },
)
def test_resources_without_a_provider(project, files, label):
    (finding,) = stays(project, files, UNCONFIGURED).findings
    assert f'provider "{label}"' in finding.help


@cases(
    "files",
    {
        "configured": tf(EKS, helm(run(), token=None), RELEASE),
        "configured with a kubeconfig": tf(EKS, block('provider "helm"', 'kubernetes { config_path = "k" }'), RELEASE),
        "configured from a variable": tf(EKS, block('provider "helm"', "kubernetes = var.kube"), RELEASE),
        "by alias": tf(
            EKS,
            helm(run(), token=None).replace("{\n", '{\n  alias = "b"\n', 1),
            block('resource "helm_release" "dns"', "provider = helm.b"),
        ),
        "not EKS": tf(kube(**STATIC), RELEASE),
        "called": {"main.tf": call("./dns"), "dns/main.tf": tf(EKS, RELEASE)},
        "in json": {"main.tf": tf(EKS, RELEASE), "h.tf.json": '{"provider": {"helm": {"kubernetes": {"host": "h"}}}}'},
        "rendering needs no cluster": tf(EKS, block('data "kubectl_file_documents" "a"', "content = var.yaml")),
    },
)
def test_resources_that_have_a_provider(project, files):
    stays(project, files)
