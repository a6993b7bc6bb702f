"""A data source or a local goes only when this run removed its last reader."""

import json
import re

from tests.rules.pieces import (
    PLAIN,
    TOKEN,
    args,
    auth,
    block,
    call,
    cases,
    fixed,
    get_token,
    helm,
    kube,
    local,
    output,
    tf,
    values,
)
from tests.support import labels

DECLARED = 'data "aws_eks_cluster_auth" "quay"'
CONDITION = block("lifecycle", block("postcondition", 'condition = self.token != ""', 'error_message = "none"'))


def test_the_data_source_goes(project):
    assert fixed(project, PLAIN).startswith('provider "kubernetes"')


def test_a_chain_of_locals_goes_with_its_block(project):
    text = fixed(project, tf(auth(), local("a = local.b", f"b = {TOKEN}"), kube(token="local.a")))
    assert text.startswith('provider "kubernetes"')


def test_the_other_locals_stay(project):
    text = fixed(project, tf(auth(), local("unused = 1", f"t = {TOKEN}"), kube(token="local.t")))
    assert text.startswith(local("unused = 1"))


def test_what_the_new_exec_reads_stays(project):
    assert local('name = "quay"') in fixed(project, tf(local('name = "quay"'), auth(name="local.name"), kube()))


@cases(
    "unread",
    {
        "data source": auth().replace("quay", "pier"),
        "local": local("unused = 1"),
        "empty locals": "locals {}\n",
        "an unread local that reads the token": tf(local(f"unused = {TOKEN}")),
    },
)
def test_what_was_never_read_stays(project, unread):
    assert unread in fixed(project, tf(unread, PLAIN))


@cases(
    "files",
    {
        "output": {"a.tf": output("t", TOKEN)},
        "whole object": {"a.tf": output("t", "data.aws_eks_cluster_auth.quay")},
        "module argument": {"a.tf": call("example/addons/aws", f"token = {TOKEN}")},
        "depends_on": {"a.tf": block('resource "a" "b"', "depends_on = [data.aws_eks_cluster_auth.quay]")},
        "quoted depends_on": {"a.tf": block('resource "a" "b"', 'depends_on = ["data.aws_eks_cluster_auth.quay"]')},
        "heredoc": {"a.tf": local(f"a = <<-EOT\n  ${{{TOKEN}}}\nEOT")},
        "directive": {"a.tf": local(f'a = "%{{if {TOKEN} != ""}}yes%{{endif}}"')},
        "object key": {"a.tf": local(f"a = {{ ({TOKEN}) = 1 }}")},
        "index": {"a.tf": local(f"a = var.map[{TOKEN}]")},
        "spaced out": {"a.tf": local("a = (data\n. aws_eks_cluster_auth\n. quay.token)")},
        "check": {"a.tf": block('check "a"', block("assert", f'condition = {TOKEN} != ""'))},
        "import": {"a.tf": block("import", "to = a.b", "id = data.aws_eks_cluster_auth.quay.id")},
        "another provider": {"a.tf": block('provider "kustomization"', f"kubeconfig_raw = {TOKEN}")},
        "overridden reader": {"a.tf": output("t", TOKEN), "override.tf": output("t", "1")},
        "override": {"override.tf": auth()},
        "json override": {"override.tf.json": '{"data": {"aws_eks_cluster_auth": {"quay": {"name": "quay"}}}}'},
        "json": {"a.tf.json": json.dumps({"output": {"t": {"value": f"${{{TOKEN}}}"}}})},
        "json depends_on": {"a.tf.json": json.dumps({"resource": {"a": {"b": {"depends_on": [TOKEN[:-6]]}}}})},
        "tofu": {"a.tofu": output("t", TOKEN)},
        "hidden by tofu": {"a.tf": output("t", TOKEN), "a.tofu": output("t", "1")},
        "test": {"a.tftest.hcl": block("override_data", "target = data.aws_eks_cluster_auth.quay")},
        "test in tests": {"tests/a.tftest.hcl": block('run "a"', block("assert", f'condition = {TOKEN} != ""'))},
        "tofu test": {"tests/a.tofutest.hcl": block("override_data", "target = data.aws_eks_cluster_auth.quay")},
        "json test": {"a.tftest.json": json.dumps({"override_data": {"target": TOKEN[:-6]}})},
        "a caller's test": {
            "live/main.tf": call("../"),
            "live/a.tftest.hcl": block("override_data", "target = module.eks.data.aws_eks_cluster_auth.quay"),
        },
        "postcondition": {"main.tf": tf(auth(CONDITION), kube())},
        "precondition": {"main.tf": tf(auth(CONDITION.replace("post", "pre").replace("self", "var")), kube())},
    },
)
def test_the_data_source_stays(project, files):
    report = project.write({"main.tf": PLAIN} | files).fix()
    assert labels(report) == []
    assert DECLARED in project.read()
    assert values(project.read(), "token") == []


@cases(
    "files",
    {
        "comment": {"a.tf": f"# {TOKEN}\n"},
        "longer name": {"a.tf": tf(auth(), output("t", TOKEN)).replace("quay", "quay-two")},
        "another module": {"other/main.tf": tf(auth(), output("t", TOKEN))},
        "a backup": {"main.tf.bak": output("t", TOKEN)},
    },
)
def test_what_is_no_reader(project, files):
    assert DECLARED not in fixed(project, {"main.tf": PLAIN} | files)


@cases(
    "files",
    {
        "output": {"a.tf": output("t", "local.t")},
        "override": {"override.tf": local(f"t = {TOKEN}")},
        "test": {"a.tftest.hcl": block('run "a"', block("assert", 'condition = local.t != ""'))},
    },
)
def test_the_local_stays(project, files):
    text = fixed(project, {"main.tf": tf(auth(), local(f"t = {TOKEN}"), kube(token="local.t"))} | files)
    assert tf(auth(), local(f"t = {TOKEN}")) in text


def test_a_provider_that_is_not_fixed_keeps_it(project):
    text = fixed(project, tf(PLAIN, helm('config_path = "k"')), "static-token:unsafe:other-credentials")
    assert DECLARED in text


def test_comments_stay_in_its_place(project):
    source = f'# above\n{DECLARED} {{ # opening\n  # inside\n  name = "quay" # beside\n}} # closing\n'
    text = fixed(project, tf(source, kube()))
    assert re.findall(r"# (\w+)", text) == ["above", "opening", "inside", "beside", "closing"]
    assert "# closing\n\nprovider" in text


def test_a_file_left_empty_stays_and_is_named(project):
    report = project.write({"main.tf": kube(), "data.tf": auth()}).fix()
    assert project.read("data.tf") == ""
    assert [note.path for note in report.notes if "empty" in note.message] == ["data.tf"]


@cases(
    ("files", "options"),
    {
        "excluded": ({"data.tf": auth()}, {"exclude": ("data.tf",)}),
        "json": ({"data.tf.json": '{"data": {"aws_eks_cluster_auth": {"quay": {"name": "quay"}}}}'}, {}),
    },
)
def test_a_file_that_may_not_be_edited_keeps_it(project, files, options):
    assert args(fixed(project, {"main.tf": kube()} | files, **options)) == get_token()
    assert all(project.read(name) == text for name, text in files.items())
