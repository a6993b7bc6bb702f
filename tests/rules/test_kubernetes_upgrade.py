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
