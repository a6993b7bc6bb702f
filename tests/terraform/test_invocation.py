"""How the tool is called never changes what is safe."""

import pytest

from tests.support import FIXABLE, Project, labels

CALLER = """
    provider "aws" {
      profile = "dock"
    }

    module "eks" {
      source = "../stacks/addons"
    }
"""
HOSTED_CALLER = """
    terraform {
      cloud {}
    }

    module "eks" {
      source = "../stacks/addons"
    }
"""
EXTERNAL_ID = """
    provider "aws" {
      assume_role {
        role_arn    = "arn:aws:iam::111122223333:role/pilot"
        external_id = "x"
      }
    }
"""
UNIT = """
    terraform {
      source = "../stacks/addons"
    }

    generate "aws" {
      path     = "aws.tf"
      contents = <<EOF
    provider "aws" {
      profile = "dock"
    }
    EOF
    }
"""
EVIDENCE = {
    "caller": ({"live/main.tf": CALLER}, "none:caller-identity"),
    "hidden caller": ({".live/main.tf": CALLER}, "none:caller-identity"),
    "hosted caller": ({"live/main.tf": HOSTED_CALLER}, "unsafe:hosted-runner"),
    "atlantis": ({"atlantis.yaml": "version: 3\n"}, "unsafe:hosted-runner"),
    "sibling": ({"stacks/addons/aws.tf": EXTERNAL_ID}, "none:external-id"),
    "terragrunt": ({"live/terragrunt.hcl": UNIT}, "none:caller-identity"),
}
CALLS = {
    "the root": ((), {}),
    "the module": (("stacks/addons",), {}),
    "its parent": (("stacks",), {}),
    "one file": (("stacks/addons/main.tf",), {}),
    "excluded evidence": ((), {"exclude": ("live", "atlantis.yaml", "aws.tf")}),
}


def assert_held_back(project, verdict, *paths, **options):
    before = project.files()
    report = project.fix(*paths, **options)
    assert (labels(report), report.changes) == ([f"static-token:{verdict}"], ())
    assert project.files() == before
    assert all(finding.help and finding.message for finding in report.findings)
    if verdict.startswith("none"):
        assert project.diff(*paths, unsafe_fixes=True, **options).changes == ()


@pytest.mark.parametrize(("paths", "options"), CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(("files", "verdict"), EVIDENCE.values(), ids=EVIDENCE)
@pytest.mark.parametrize("ignored", ["", "live/\natlantis.yaml\naws.tf\n"], ids=["tracked", "ignored"])
def test_the_call_does_not_matter(project, files, verdict, paths, options, ignored):
    project.write({"stacks/addons/main.tf": FIXABLE, ".gitignore": ignored} | files).git("init", "-q")
    assert_held_back(project, verdict, *paths, **options)


def test_the_working_directory_does_not_matter(project):
    project.write({"stacks/addons/main.tf": FIXABLE, "live/main.tf": CALLER}).git("init", "-q")
    assert_held_back(Project(project.root / "stacks/addons"), "none:caller-identity")


def test_a_file_outside_the_repository_is_not_written(project):
    project.write({"../kube.tf": FIXABLE}).link("main.tf", project.root.parent / "kube.tf").git("init", "-q")
    assert_held_back(project, "none:protected-file")


@pytest.mark.parametrize(("paths", "options"), CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(("files", "verdict"), EVIDENCE.values(), ids=EVIDENCE)
def test_outside_a_repository_the_paths_do_not_matter(project, files, verdict, paths, options):
    assert_held_back(project.write({"stacks/addons/main.tf": FIXABLE} | files), verdict, *paths, **options)


def test_outside_a_repository_a_caller_in_the_working_directory_counts(project):
    project.write({"stacks/addons/main.tf": FIXABLE, "live/main.tf": CALLER})
    assert_held_back(Project(project.root / "live"), "none:caller-identity", "../stacks/addons")
