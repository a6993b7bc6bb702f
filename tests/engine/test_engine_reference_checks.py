"""A fix whose result parses, and means something wrong, writes nothing and is reported as our bug."""

import pytest

from tests.support import FIXABLE
from tfrewrite.engine.results import Mode
from tfrewrite.lint import Rule
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.fix import Fix
from tfrewrite.lint.rule import Trigger
from tfrewrite.rules.registry import RULES

PROVIDER = 'provider "kubernetes" {\n  host = "old"\n}\n'
NAMESPACE = 'resource "kubernetes_namespace" "dock" {}\n'
CALL = 'module "child" {\n  source = "./child"\n}\n'
OUTPUTS = """\
output "waits" {
  value      = "a"
  depends_on = [kubernetes_namespace.dock]
}

output "free" {
  value = "b"
}
"""


@pytest.fixture
def rewrite_host_to(monkeypatch):
    """Adds a rule whose safe fix replaces `host = "old"`."""

    def register(code):
        def check(context):
            for provider in context.module.blocks("provider", "kubernetes"):
                if provider.literal("host") == "old":
                    fix = Fix.safe(provider.value("host").replace(code))
                    yield Finding(provider, provider.place("host"), "the host is old", "Renew it.", fix)

        rule = Rule("old-host", "The host is old", (Trigger("provider", "kubernetes"),), check)
        monkeypatch.setitem(RULES, rule.name, rule)

    return register


def assert_refused(project, said):
    """Another module is still fixed."""
    before = project.write({"other/main.tf": FIXABLE}).files()
    for mode in (Mode.DIFF, Mode.FIX):
        report = project.run(mode)
        [error] = report.errors
        assert (error.path, report.exit_status) == ("app/main.tf", 2)
        assert said in error.message
        assert "bug in tfrewrite" in error.message
        assert [it.applied for it in report.findings if it.rule == "old-host"] == [False]
        assert [change.path for change in report.changes] == ["other/main.tf"]
    assert [name for name, data in project.files().items() if data != before[name]] == ["other/main.tf"]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("var.host", "var.host"),
        ("local.host", "local.host"),
        ('"https://${data.aws_eks_cluster.quay.endpoint}"', "data.aws_eks_cluster.quay"),
        ("ephemeral.vault_kv_secret_v2.quay.data", "ephemeral.vault_kv_secret_v2.quay"),
        ("module.eks.cluster_endpoint", "module.eks"),
    ],
)
def test_a_fix_that_reads_something_undeclared(project, rewrite_host_to, code, name):
    rewrite_host_to(code)
    assert_refused(project.write({"app/main.tf": PROVIDER}), name)
    assert "would be read and not declared" in project.diff().errors[0].message


def test_a_declaration_that_only_opentofu_sees_is_not_enough(project, rewrite_host_to):
    rewrite_host_to("local.host")
    project.write({"app/main.tf": PROVIDER, "app/a.tf": "locals {}\n", "app/a.tofu": 'locals {\n  host = "a"\n}\n'})
    assert_refused(project, "local.host would be read and not declared")


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("kubernetes_namespace.dock.id", {"app/more.tf": NAMESPACE}),
        ("local.host", {"app/more.tf": NAMESPACE + "locals {\n  host = kubernetes_namespace.dock.id\n}\n"}),
        ("module.child.waits", {"app/more.tf": CALL, "app/child/main.tf": NAMESPACE + OUTPUTS}),
    ],
    ids=["directly", "through a local", "through a child's output"],
)
def test_a_fix_that_closes_a_cycle(project, rewrite_host_to, code, files):
    rewrite_host_to(code)
    assert_refused(project.write({"app/main.tf": PROVIDER} | files), "would be part of a dependency cycle")


def test_a_safe_fix_that_gives_a_new_finding(project, rewrite_host_to):
    rewrite_host_to('"new"\n  token = data.aws_eks_cluster_auth.quay.token')
    hosted = 'terraform {\n  cloud {}\n}\n\ndata "aws_eks_cluster_auth" "quay" {\n  name = "quay"\n}\n'
    project.write({"app/main.tf": PROVIDER, "app/more.tf": hosted})
    assert_refused(project, "the result has a finding of static-token that the input did not")


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("var.host", {"more.tf": 'variable "host" {}\n'}),
        ("var.host", {"more.tf": 'output "host" {\n  value = var.host\n}\n'}),
        ("module.child.free", {"more.tf": CALL, "child/main.tf": NAMESPACE + OUTPUTS}),
        ('[for name in ["a"] : name.b][0]', {}),
    ],
    ids=["declared", "a snippet reads it already", "an output that does not wait", "a loop's own name"],
)
def test_a_sound_fix_is_written(project, rewrite_host_to, code, files):
    rewrite_host_to(code)
    project.write({"main.tf": PROVIDER} | files).fix()
    assert project.read() == PROVIDER.replace('"old"', code)
