"""output-json: `aws eks get-token` prints what the user's AWS config asks for, unless it is told."""

import pytest

from tests.rules.pieces import (
    API,
    args,
    block,
    call,
    cases,
    dynamic_exec,
    fixed,
    get_token,
    guard,
    helm,
    kube,
    kube_exec,
    local,
    output,
    risked,
    run,
    stays,
    tf,
    values,
    variable,
)
from tests.support import labels

BARE = get_token(json=False)
WORDS = BARE[1:-1]
JSON = '"--output", "json"'


@cases(
    ("before", "after"),
    {
        "list": (BARE, f"[{WORDS}, {JSON}]"),
        "global flags first": (f'["--region", var.r, {WORDS}]', f'["--region", var.r, {WORDS}, {JSON}]'),
        "a flag between": ('["eks", "--profile=a", "get-token"]', f'["eks", "--profile=a", "get-token", {JSON}]'),
        "text": (f'[{WORDS}, "--output", "text"]', f"[{WORDS}, {JSON}]"),
        "table first": (f'["--output", "table", {WORDS}]', f"[{JSON}, {WORDS}]"),
        "equals sign": (f'[{WORDS}, "--output=yaml"]', f'[{WORDS}, "--output=json"]'),
        "abbreviated": (f'[{WORDS}, "--out", "text"]', f'[{WORDS}, "--out", "json"]'),
        "the last wins": (f'[{WORDS}, {JSON}, "--output", "text"]', f"[{WORDS}, {JSON}, {JSON}]"),
        "parentheses": (f"({BARE})", f"([{WORDS}, {JSON}])"),
        "a switch last": (f'[{WORDS}, "--no-cli-pager"]', f'[{WORDS}, "--no-cli-pager", {JSON}]'),
    },
)
def test_args_become(project, before, after):
    assert args(fixed(project, kube_exec(before))) == after


@cases(
    "before",
    {
        "concat": f'concat({BARE}, ["--region", var.r])',
        "guard last": f"concat({BARE}, {guard('--profile', 'var.p')})",
        "guard first": f"concat({guard('--profile', 'var.p')}, {BARE})",
        "flatten": f'flatten([{WORDS}, var.r == null ? [] : ["--role-arn", var.r]])',
        "flatten of lists": f'flatten([{BARE}, ["--region", var.r]])',
        "a known local": f"concat(local.who, {BARE})",
        "tolist": f"tolist({BARE})",
        "compact": f"compact({BARE})",
    },
)
def test_the_flag_is_added_once_and_unconditionally(project, before):
    after = args(fixed(project, tf(local('who = ["--profile", "dock"]'), kube_exec(before))))
    assert after.count(JSON) == 1
    assert before in (after.replace(f", [{JSON}]", ""), after.replace(f", {JSON}", ""))
    assert f"var.p, {JSON}" not in after
    assert f"var.r, {JSON}]])" not in after or "?" not in before


def test_both_branches_get_it(project):
    before = f'var.ci ? {BARE} : [{WORDS}, "--profile", "dock"]'
    report = project.write(kube_exec(before)).fix()
    after = args(project.read())
    assert labels(report) == ["output-json:none:live-branch"] or after.count(JSON) == 2 or after.endswith(f"{JSON}])")


@cases(
    ("before", "after"),
    {
        "one word a line": (
            '[\n  "eks",\n  "get-token",\n]',
            '[\n  "eks",\n  "get-token",\n  "--output",\n  "json",\n]',
        ),
        "one flag a line": (
            '[\n  "eks", "get-token",\n  "--cluster-name", var.n\n]',
            '[\n  "eks", "get-token",\n  "--cluster-name", var.n,\n  "--output", "json"\n]',
        ),
        "a comment": (
            '[\n  "eks", "get-token",\n  "--cluster-name", var.n, # ours\n]',
            '[\n  "eks", "get-token",\n  "--cluster-name", var.n, # ours\n  "--output", "json",\n]',
        ),
    },
)
def test_the_lists_layout_is_kept(project, before, after):
    assert fixed(project, kube_exec(before)) == kube_exec(after)


@pytest.mark.parametrize(
    "command", ['"/usr/local/bin/aws"', '"aws.exe"', r'"C:\\Tools\\aws.exe"', '"${path.module}/bin/aws"', "local.aws"]
)
def test_the_command_may_be_a_path(project, command):
    assert args(fixed(project, tf(local('aws = "aws"'), kube_exec(BARE, command=command)))) == get_token()


@cases(
    "files",
    {
        "dynamic": kube(dynamic_exec(BARE), token=None),
        "helm block": helm(run(BARE), token=None),
        "helm object": helm(run(BARE, header="exec ="), header="kubernetes =", token=None),
        "conditional object": helm(
            f"exec = var.cli ? {run(BARE, header='').strip()} : null", header="kubernetes =", token=None
        ),
        "object in a local": tf(
            local(run(BARE, header="login =")), helm("exec = local.login", header="kubernetes =", token=None)
        ),
        "hosted runner": tf(block("terraform", "cloud {}"), kube_exec(BARE)),
    },
)
def test_exec_is_found(project, files):
    assert args(fixed(project, files)) == get_token()


@cases(
    "files",
    {
        "json": kube_exec(),
        "equals sign": kube_exec(f'[{WORDS}, "--output=json"]'),
        "abbreviated": kube_exec(f'[{WORDS}, "--out", "json"]'),
        "first": kube_exec(f"[{JSON}, {WORDS}]"),
        "the last wins": kube_exec(f'[{WORDS}, "--output", "text", {JSON}]'),
        "in a local part": tf(local(f"format = [{JSON}]"), kube_exec(f"concat({BARE}, local.format)")),
        "format in a local": tf(local('format = "json"'), kube_exec(f'[{WORDS}, "--output", local.format]')),
        "default format in env": kube_exec(BARE, 'env = { AWS_DEFAULT_OUTPUT = "json" }'),
        "shell": kube_exec('["-c", "aws eks get-token --cluster-name quay"]', command='"/bin/sh"'),
        "authenticator": kube_exec('["token", "-i", "quay"]', command='"aws-iam-authenticator"'),
        "wrapper": kube_exec(f'["exec", "dock", "--", "aws", {WORDS}]', command='"aws-vault"'),
        "a name that ends in aws": kube_exec(BARE, command='"./not-aws"'),
        "another aws command": kube_exec('["ssm", "get-parameter"]'),
        "no args": kube(block("exec", f'api_version = "{API}/v1"', 'command = "aws"'), token=None),
        "another provider": kube_exec(BARE, label="example"),
    },
)
def test_no_finding(project, files):
    stays(project, files)


@cases(
    "before",
    {
        "opaque part last": f"concat({BARE}, var.extra)",
        "opaque format": f'[{WORDS}, "--output", var.format]',
        "json only sometimes": f"concat({BARE}, var.ci ? [{JSON}] : [])",
        "split": 'split(" ", "eks get-token --cluster-name quay")',
        "expanded": f"concat([{BARE}, var.extra]...)",
    },
)
def test_what_may_not_be_json_is_not_passed_over(project, before):
    assert [finding.rule for finding in project.write(kube_exec(before)).fix().findings] == ["output-json"]


def test_a_dangling_flag_does_not_swallow_the_new_one(project):
    project.write(kube_exec(f'[{WORDS}, "--output"]')).fix()
    assert '"--output", "--output"' not in project.read()


def test_a_local_is_edited_once(project):
    files = tf(local(f"args = {BARE}"), kube_exec("local.args"), helm(run("local.args"), token=None))
    assert values(fixed(project, files), "args") == [get_token(), "local.args", "local.args"]


@cases(
    "reader",
    {
        "output": {"out.tf": output("args", "local.args")},
        "provisioner": {"out.tf": block('resource "a" "b"', 'command = "aws ${join(" ", local.args)} | jq"')},
        "another local": {"out.tf": tf(local("copy = local.args"), output("args", "local.copy"))},
        "another command": {"out.tf": kube_exec("local.args", command='"./wrap"', label="kubectl")},
        "json": {"out.tf.json": '{"output": {"a": {"value": "${local.args}"}}}'},
    },
)
def test_a_local_with_another_reader(project, reader):
    files = {"main.tf": tf(local(f"args = {BARE}"), kube_exec("local.args"))} | reader
    assert get_token() in risked(project, files, "output-json:unsafe:shared-local")


def test_a_reader_of_another_key_does_not_share_the_list(project):
    files = tf(local(block("k =", f"args = {BARE}", "host = var.h")), output("h", "local.k.host"))
    assert get_token() in fixed(project, tf(files, kube_exec("local.k.args")))


def test_a_reader_of_the_whole_object_shares_the_list(project):
    files = tf(local(block("k =", f"args = {BARE}")), output("k", "local.k"), kube_exec("local.k.args"))
    stays(project, files, "output-json:unsafe:shared-local")


def test_a_shared_prefix_is_not_ended_with_the_flag(project):
    prefix = local('prefix = ["eks", "get-token", "--cluster-name"]')
    assert prefix in fixed(project, tf(prefix, kube_exec("concat(local.prefix, [var.name])")))


def test_a_variables_default(project):
    files = tf(variable("args", f"default = {BARE}"), kube_exec("var.args"))
    assert values(risked(project, files, "output-json:unsafe:variable-default"), "default") == [get_token()]


@cases(
    "files",
    {
        "tfvars": {"terraform.tfvars": f"args = {BARE}\n"},
        "caller": {"live/main.tf": call("../", f"args = {BARE}")},
    },
)
def test_args_that_are_set_elsewhere(project, files):
    stays(project, {"main.tf": tf(variable("args"), kube_exec("var.args"))} | files, "output-json:none:set-elsewhere")


def test_only_the_exec_that_an_override_leaves_is_edited(project):
    files = {"main.tf": kube_exec(BARE), "override.tf": block('provider "kubernetes"', run(BARE))}
    assert args(fixed(project, files, read="override.tf")) == get_token()


def test_flatten_of_a_local(project):
    assert fixed(project, tf(local(f"parts = [{BARE}]"), kube_exec("flatten(local.parts)"))).count(JSON) == 1
