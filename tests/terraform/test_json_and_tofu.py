"""JSON is read and never edited; OpenTofu's files are edited, and the result is right for both programs."""

import json

import pytest

from tests.rules.pieces import (
    API,
    PLAIN,
    ROLE,
    TOKEN,
    WRAPPER,
    args,
    auth,
    aws,
    block,
    call,
    cases,
    cluster_name,
    fixed,
    get_token,
    kube,
    kube_exec,
    looked_up,
    role,
    stays,
    tf,
    values,
    variable,
)

EXEC = {"api_version": f"{API}/v1beta1", "command": "aws", "args": json.loads(get_token())}
DATA = {"data": {"aws_eks_cluster_auth": {"quay": {"name": "quay"}}}}
STATIC = {"host": "h", "token": f"${{{TOKEN}}}"}


def as_json(content):
    return json.dumps(content, indent=2)


@cases(
    ("provider", "rule", "key"),
    {
        "token": ({"kubernetes": STATIC}, "static-token", "token"),
        "list of providers": ({"kubernetes": [{"alias": "a"}, STATIC]}, "static-token", "token"),
        "helm": ({"helm": {"//": "note", "kubernetes": [STATIC]}}, "static-token", "token"),
        "output": ({"kubernetes": {"exec": EXEC | {"args": ["eks", "get-token"]}}}, "output-json", "args"),
        "alpha": ({"kubernetes": {"exec": [EXEC | {"api_version": f"{API}/v1alpha1"}]}}, "exec-api-version", "api_"),
    },
)
@pytest.mark.parametrize("name", ["main.tf.json", "main.tofu.json"])
def test_a_fault_in_json_is_reported_with_its_line(project, name, provider, rule, key):
    text = as_json(DATA | {"provider": provider})
    (finding,) = stays(project, {name: text}, f"{rule}:none:json-file").findings
    assert f'"{key}' in text.splitlines()[finding.line - 1]


@cases(
    ("provider", "flags"),
    {
        "literal": ({"profile": "dock"}, ["--profile", '"dock"']),
        "reference": ([{"region": "${var.r}"}], ["--region", "var.r"]),
        "role": ({"assume_role": [{"role_arn": json.loads(ROLE)}]}, ["--role-arn", ROLE]),
        "escapes": ({"profile": "a/é"}, ["--profile", '"a/é"']),
        "quotes in a template": ({"profile": 'a-${var.m["k"]}'}, ["--profile", '"a-${var.m["k"]}"']),
    },
)
def test_an_identity_in_json_is_written_as_hcl(project, provider, flags):
    text = fixed(project, {"main.tf": PLAIN, "aws.tf.json": as_json({"provider": {"aws": provider}})})
    assert args(text).replace('"${var.r}"', "var.r").replace("\\u00e9", "é") == get_token(*flags)


def test_a_refusal_in_json(project):
    provider = {"aws": {"assume_role": {"role_arn": "r", "external_id": "x"}}}
    stays(project, {"main.tf": PLAIN, "aws.tf.json": as_json({"provider": provider})}, "static-token:none:external-id")


def test_an_alias_and_a_wait_in_json(project):
    source = {"name": "quay", "provider": "aws.b", "depends_on": ["time_sleep.ready"]}
    main = tf(aws('alias = "b"', role()), block('resource "time_sleep" "ready"'), kube())
    text = fixed(project, {"main.tf": main, "d.tf.json": as_json({"data": {"aws_eks_cluster_auth": {"quay": source}}})})
    assert args(text) == get_token("--role-arn", ROLE, name="data.aws_eks_cluster_auth.quay.name")


def test_a_local_in_json_is_not_edited(project):
    files = {"main.tf": kube_exec("local.args"), "l.tf.json": as_json({"locals": {"args": ["eks", "get-token"]}})}
    stays(project, files, "output-json:none:json-file")


def test_a_tofu_file_is_fixed(project):
    assert args(fixed(project, {"main.tofu": PLAIN}, read="main.tofu")) == get_token()


def test_each_twin_gets_its_own_identity(project):
    fixed(project, {"main.tf": tf(aws('profile = "a"'), PLAIN), "main.tofu": tf(aws('profile = "b"'), PLAIN)})
    assert args(project.read()) == get_token("--profile", '"a"')
    assert args(project.read("main.tofu")) == get_token("--profile", '"b"')


def test_twins_share_a_data_source(project):
    fixed(project, {"data.tf": auth(), "main.tf": kube(), "main.tofu": kube()})
    assert args(project.read()) == args(project.read("main.tofu")) == get_token()


def test_a_twin_that_is_not_fixed_keeps_the_data_source(project):
    files = {"data.tf": auth(), "main.tf": kube(), "main.tofu": kube('config_path = "k"')}
    fixed(project, files, "static-token:unsafe:other-credentials")
    assert project.read("data.tf") == auth()


@cases(
    "files",
    {
        "identities": {"main.tf": PLAIN, "aws.tf": aws('profile = "a"'), "aws.tofu": aws('profile = "b"')},
        "names": {"main.tf": kube(), "data.tf": auth(), "data.tofu": auth(name='"pier"')},
    },
)
def test_one_file_that_the_two_programs_need_differently(project, files):
    stays(project, files, "static-token:none:shared-file")


def test_twins_that_agree(project):
    files = {"main.tf": PLAIN, "aws.tf": aws('profile = "a"'), "aws.tofu": aws('profile = "a"', "max_retries = 2")}
    assert args(fixed(project, files)) == get_token("--profile", '"a"')


EACH = ('alias = "each"', "for_each = var.clusters")
EACH_TOKEN = "data.aws_eks_cluster_auth.quay[each.key].token"


def test_a_provider_with_for_each(project):
    files = {"main.tofu": tf(auth("for_each = var.clusters", name="each.value.name"), kube(*EACH, token=EACH_TOKEN))}
    assert cluster_name(fixed(project, files, read="main.tofu")) == "data.aws_eks_cluster_auth.quay[each.key].name"


@cases("setting", {"region": "region = each.value.region", "role": role(arn="each.value.role")})
def test_the_each_of_an_aws_provider_is_not_the_each_of_ours(project, setting):
    source = auth("for_each = var.clusters", "provider = aws.each[each.value.account]", name="each.key")
    accounts = aws('alias = "each"', "for_each = var.accounts", setting)
    report = project.write({"aws.tofu": tf(accounts, source), "main.tofu": kube(*EACH, token=EACH_TOKEN)}).fix()
    assert [finding.rule for finding in report.findings] == ["static-token"]
    assert "each.value" not in project.read("main.tofu")
    assert "region" in setting or not report.changes


def test_a_child_is_read_as_the_caller_reads_it(project):
    main = looked_up(call("./eks"), "module.eks.id")
    files = {"main.tofu": main, "eks/main.tofu": WRAPPER, "eks/variables.tf": variable("name")}
    assert values(fixed(project, files, read="main.tofu"), "host") == ["module.eks.url"]


def test_an_output_that_only_one_program_has_is_not_used(project):
    files = {"eks/main.tf": WRAPPER, "eks/main.tofu": WRAPPER.replace('"url"', '"address"')}
    assert project.write({"main.tf": looked_up(call("./eks"), "module.eks.id")} | files).fix().changes == ()
