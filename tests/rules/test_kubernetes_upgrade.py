import pytest
from click.testing import CliRunner

from tfrewrite.cli.main import cli


def test_the_new_types_are_pushed_before_the_plan_that_helm_needs(project):
    project.write(
        'resource "helm_release" "quay" {\n  chart   = "quay"\n  version = "1.0.0"\n}\n\n'
        'resource "kubernetes_namespace" "quay" {}\n'
    )
    flags = ["--select", "helm-upgrade,kubernetes-upgrade", "--allow", "state-migration,helm-chart-version"]

    output = CliRunner().invoke(cli, ["fix", str(project.root), *flags]).output

    assert output.index("terraform state push") < output.index("terraform plan -out")


def test_an_address_is_found_in_a_script_that_powershell_saved(project):
    project.write({"main.tf": 'resource "kubernetes_namespace" "quay" {}\n'})
    project.write({"down.ps1": "terraform state rm kubernetes_namespace.quay\r\n".encode("utf-16")})

    output = CliRunner().invoke(cli, ["check", str(project.root), "--select", "kubernetes-upgrade"]).output

    assert "down.ps1" in output


@pytest.mark.parametrize(
    ("code", "made", "held_back"),
    [
        ('provider "helm" {\n  kubernetes {}\n}\n\nresource "kubernetes_namespace" "quay" {}\n', "helm", "kubernetes"),
        (
            'provider "kubernetes" {}\n\nresource "helm_release" "quay" {\n  chart = "oci://r.test/quay"\n}\n',
            "kubernetes",
            "helm",
        ),
    ],
)
def test_one_upgrade_adds_the_terraform_block_while_another_is_held_back(project, code, made, held_back):
    select = ("helm-upgrade", "kubernetes-upgrade")

    report = project.write(code).fix(select=select)

    assert not report.errors
    assert f"hashicorp/{made}" in project.read() and f"hashicorp/{held_back}" not in project.read()
    left = [(it.rule, it.line, it.reasons) for it in report.findings if not it.applied]
    assert left == [(it.rule, it.line, it.reasons) for it in project.fix(select=select).findings]
    assert {rule for rule, *_ in left} == {f"{held_back}-upgrade"}


def test_a_name_that_terragrunt_fills_in_is_shown_as_an_interpolation(project):
    template = 'resource "kubernetes_namespace" "${local.name}" {}'
    project.write({"terragrunt.hcl": f'generate "it" {{\n  path = "it.tf"\n  contents = <<EOF\n{template}\nEOF\n}}\n'})

    output = CliRunner().invoke(cli, ["check", str(project.root), "--select", "kubernetes-upgrade"]).output

    assert "kubernetes_namespace.${...} (" in output
