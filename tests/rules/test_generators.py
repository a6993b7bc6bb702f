"""Modules that something else completes or calls before Terraform runs."""

import pytest

from tests.support import AUTH, FIXABLE, labels

RENDERED = 'provider "aws" {\n  region = "{{ region }}"\n%s}\n'
ROLE = '  assume_role {\n    role_arn = "{{ role }}"\n  }\n'


@pytest.mark.parametrize("name", ["providers.jinja", "providers.tf.j2", "providers.tf.tpl"])
def test_a_role_in_a_pipeline_template_stops_the_fix(project, name):
    report = project.write({"main.tf": FIXABLE, name: RENDERED % ROLE}).fix(unsafe_fixes=True)
    assert labels(report) == ["static-token:none:caller-identity"]
    assert name in report.findings[0].help
    assert project.read() == FIXABLE


def test_a_region_in_a_pipeline_template_is_no_identity(project):
    assert labels(project.write({"main.tf": FIXABLE, "providers.jinja": RENDERED % ""}).fix()) == []
    assert "aws_eks_cluster_auth" not in project.read()


def test_a_pipeline_template_that_reads_the_data_source_keeps_it(project):
    reader = 'output "{{ name }}" {\n  value = data.aws_eks_cluster_auth.quay.token\n}\n'
    assert labels(project.write({"main.tf": FIXABLE, "outputs.jinja": reader}).fix()) == []
    assert project.read().startswith(AUTH)


def test_what_terramate_generated_is_not_edited(project):
    generated = "// TERRAMATE: GENERATED AUTOMATICALLY DO NOT EDIT\n\n" + FIXABLE
    assert labels(project.write(generated).fix()) == ["static-token:none:generated-file"]
    assert project.read() == generated


def test_terramates_region_is_carried_and_its_profile_is_not(project):
    generated = '// TERRAMATE: GENERATED AUTOMATICALLY DO NOT EDIT\n\nprovider "aws" {\n  %s\n}\n'
    [finding] = project.write({"main.tf": FIXABLE, "aws.tf": generated % 'profile = "ops"'}).fix().findings
    assert (finding.reason, "a Terramate template" in finding.help) == ("caller-identity", True)
    project.write({"aws.tf": generated % 'region = "cn-north-1"'}).fix()
    assert '"--region", "cn-north-1"' in project.read()


@pytest.mark.parametrize(("folder", "left"), [("apps", ["static-token:none:caller-identity"]), ("other", [])])
def test_a_caller_by_git_url_counts(project, folder, left):
    caller = f"""
        provider "aws" {{
          profile = "ops"
        }}

        module "apps" {{
          source = "git::https://git.example.test/acme/infra.git//modules/{folder}?ref=v2"
        }}
    """
    project.write({".git/HEAD": "", "live/main.tf": caller, "modules/apps/main.tf": FIXABLE})
    assert labels(project.fix("modules")) == left


def generate(label, contents):
    target = '  path      = "provider.tf"\n  if_exists = "overwrite"\n'
    return f'generate "{label}" {{\n{target}  contents  = <<EOT\n{contents}EOT\n}}\n'


@pytest.mark.parametrize("label", ["provider", "another"], ids=["the same label", "the same path"])
@pytest.mark.parametrize("order", [("root", "kube"), ("kube", "root")], ids="-".join)
def test_a_template_that_competes_with_another_is_still_read(project, label, order):
    includes = "".join(f'include "{name}" {{\n  path = find_in_parent_folders("{name}.hcl")\n}}\n' for name in order)
    files = {"root.hcl": generate("provider", 'provider "aws" {}\n'), "kube.hcl": generate(label, FIXABLE)}
    report = project.write({**files, "apps/terragrunt.hcl": includes, "apps/main.tf": ""}).fix()
    assert [(finding.path, finding.applied) for finding in report.findings] == [("kube.hcl", True)]
