"""`--update-baseline` loses nothing, and an entry hides only its own finding."""

import shutil

import pytest

from tests.cli.test_cli_baseline import AUTH, OLD, PROVIDER, check, record, recorded
from tests.support import Project

MANIFESTS = """
resource "kubectl_manifest" "all" {
  for_each  = fileset(path.module, "objects/*.yaml")
  yaml_body = file("${path.module}/${each.value}")
}
"""


def entry(path):
    return f'  {{ path = "{path}", rule = "static-token", address = "provider.kubernetes" }},'


def manifest(version="extensions/v1beta1", kind="Ingress", name="quay"):
    return f"apiVersion: {version}\nkind: {kind}\nmetadata:\n  name: {name}\n"


def commit(project):
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Record"]):
        project.git(*arguments)


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_lines_of_changed_entries_change(project, start, newline):
    def baseline(*lines):
        return (start + newline.join(["# Ours.", "format = 1", "findings = [", *lines, "] # End", ""])).encode()

    owned = entry("b/main.tf").replace(" },", ', owner = "#quay" },')
    last = entry("m/main.tf").removesuffix(",") + " # Moves"
    before = baseline("  # Team B", owned + " # T-1", entry("c/main.tf") + " # T-2", entry("d/main.tf"), last)
    files = {f"{name}/main.tf": OLD for name in "abz"} | {"m/main.tf": AUTH + "\n", "m/new.tf": PROVIDER}
    record(project, files | {"known.toml": before})
    assert project.files()["known.toml"] == baseline(
        *(entry("a/main.tf"), "  # Team B", owned + " # T-1", "  # T-2", ""),
        *(entry("m/new.tf") + " # Moves", entry("z/main.tf")),
    )


def test_another_layout_keeps_its_comments(project):
    table = '[[findings]] # T-1\npath = "a/main.tf"\nrule = "static-token"\naddress = "provider.kubernetes"\n'
    record(project, {"a/main.tf": OLD, "b/main.tf": OLD, "known.toml": f"format = 1\n{table}"})
    assert (recorded(project), "\n# T-1\n" in project.read("known.toml")) == (["a/main.tf", "b/main.tf"], True)


@pytest.mark.parametrize("patterns", [["a"], ["--no-cone", "/*", "!/b/main.tf", "!/c/objects"]])
def test_a_sparse_checkout_keeps_what_it_leaves_out(project, patterns):
    files = {"a/main.tf": OLD, "b/main.tf": OLD, "b/other.tf": "locals {}\n"}
    record(project, files | {"c/main.tf": MANIFESTS, "c/objects/a.yaml": manifest()})
    commit(project)
    project.git("sparse-checkout", "set", *patterns)
    record(project, {"a/main.tf": "locals {}\n"})
    assert recorded(project) == ["b/main.tf", "c/main.tf"]


def test_a_submodule_that_is_not_initialised_keeps_its_entries(project):
    record(project, {"shared/main.tf": OLD, "shared/eks/main.tf": OLD, ".gitmodules": ""})
    commit(Project(project.root / "shared"))
    commit(project)
    shutil.rmtree(project.root / "shared")
    (project.root / "shared").mkdir()
    record(project)
    assert recorded(project) == ["shared/eks/main.tf", "shared/main.tf"]


@pytest.mark.parametrize("new", [manifest("policy/v1beta1", "PodSecurityPolicy"), manifest(name="buoy")])
def test_a_fixed_object_hides_no_other(project, new):
    record(project, {"main.tf": MANIFESTS, "objects/a.yaml": manifest()})
    result = check(project.write({"objects/a.yaml": manifest("networking.k8s.io/v1"), "objects/b.yaml": new}))
    assert (result.status, result.listed("rule")) == (1, ["removed-api"])
    assert "(extensions/v1beta1 Ingress quay)" in result.listed("message", "notes")[0]


def test_only_the_new_object_of_a_block_is_reported(project):
    record(project, {"main.tf": MANIFESTS, "objects/b.yaml": manifest()})
    result = check(project.write({"objects/a.yaml": manifest("policy/v1beta1", "PodSecurityPolicy")}))
    assert ([it.split()[0] for it in result.listed("message")], result.json["baselined"]) == (["policy/v1beta1"], 1)


def test_a_baseline_of_release_0_2_holds_and_gains_its_subjects(project):
    line = '  { path = "main.tf", rule = "removed-api", address = "resource.kubectl_manifest.all" },\n'
    files = {"main.tf": MANIFESTS, "objects/a.yaml": manifest(), "objects/b.yaml": manifest(name="buoy")}
    project.write(files | {"known.toml": f"format = 1\nfindings = [\n{line}{line}]\n"})
    result = check(project, "--baseline", "known.toml")
    assert (result.status, result.json["baselined"], result.json["notes"]) == (0, 2, [])
    record(project)
    assert project.read("known.toml").count('subject = "extensions/v1beta1 Ingress') == 2
