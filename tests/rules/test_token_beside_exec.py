"""static-token where an exec is already there: the token wins, so that exec may never have run."""

import pytest

from tests.rules.pieces import (
    API,
    LOOKUP,
    ROLE,
    TOKEN,
    args,
    auth,
    aws,
    block,
    cases,
    cluster,
    dynamic_exec,
    fixed,
    get_token,
    guard,
    helm,
    kube,
    kube_exec,
    local,
    lookup,
    risked,
    role,
    run,
    stays,
    tf,
    values,
)

PROFILE = aws('profile = "dock"')
DOCK = ("--profile", '"dock"')


@cases(
    ("token_name", "exec_name", "rest"),
    {
        "literal": ('"quay"', '"quay"', ""),
        "wrapped": ("var.name", '"${var.name}"', ""),
        "through a local": ("local.name", "var.name", local("name = var.name")),
        "a lookup's name": ("var.name", f"{LOOKUP}.name", lookup("var.name")),
        "a lookup's id": (f"{LOOKUP}.id", "var.name", lookup("var.name")),
        "the auth's own name": ('"quay"', "data.aws_eks_cluster_auth.quay.name", ""),
        "a resource's id and name": ("aws_eks_cluster.quay.id", "aws_eks_cluster.quay.name", cluster()),
    },
)
def test_the_same_cluster(project, token_name, exec_name, rest):
    text = fixed(project, tf(rest, auth(name=token_name), kube(run(get_token(name=exec_name)))))
    assert values(text, "token") == []
    assert len(values(text, "args")) == 1


@cases(
    ("provider", "before", "after"),
    {
        "profile": (PROFILE, [], '"--profile", "dock"'),
        "role": (aws(role()), [], f'"--role-arn", {ROLE}'),
        "guarded role": (aws(role(arn="var.r")), [], guard("--role-arn", "var.r")),
        "profile already there": (PROFILE, DOCK, "--profile"),
        "profile with an equals sign": (PROFILE, ["--profile=dock"], "--profile"),
        "abbreviated role": (aws(role()), ["--role", ROLE], "--role"),
        "role beside the profile": (aws('profile = "dock"', role()), DOCK, "--role-arn"),
    },
)
def test_exec_gets_what_it_lacks(project, provider, before, after):
    text = fixed(project, tf(provider, auth(), kube(run(get_token(*before)))))
    assert args(text).count(after) == 1


@cases(
    ("provider", "existing", "reason"),
    {
        "another name": ("", run(get_token(name='"pier"')), "other-cluster"),
        "a variable that may differ": ("", run(get_token(name="var.name")), "other-cluster"),
        "the last name wins": ("", run(get_token("--cluster-name", '"pier"')), "other-cluster"),
        "a cluster id": ("", run(get_token().replace("-name", "-id")), "other-cluster"),
        "another profile": (PROFILE, run(get_token("--profile", '"pier"')), "other-identity"),
        "a profile of its own": (aws(), run(get_token(*DOCK)), "other-identity"),
        "a role of its own": (aws(), run(get_token("--role-arn", ROLE)), "other-identity"),
        "another role": (aws(role()), run(get_token("--role-arn", '"other"')), "other-identity"),
        "profile in env": (aws(), run(None, 'env = { AWS_PROFILE = "pier" }'), "other-identity"),
        "keys in env": (aws(), run(None, "env = { AWS_ACCESS_KEY_ID = var.id }"), "other-identity"),
        "opaque env": (aws(), run(None, "env = var.env"), "other-identity"),
        "authenticator": ("", run('["token", "-i", "quay"]', command='"aws-iam-authenticator"'), "other-command"),
        "script": ("", run('["quay"]', command='"./token.sh"'), "other-command"),
    },
)
def test_an_exec_that_may_differ(project, provider, existing, reason):
    text = risked(project, tf(provider, auth(), kube(existing)), f"static-token:unsafe:{reason}")
    assert values(text, "token") == []


@cases(
    "existing",
    {
        "opaque args": run("var.args"),
        "opaque part": run(f"concat({get_token()}, var.extra)"),
        "no cluster": run('["eks", "get-token", "--output", "json"]'),
        "another aws command": run('["ssm", "get-parameter", "--name", "quay"]'),
        "a query": run(get_token("--query", '"status.token"')),
        "conditional role": run(f'concat({get_token()}, var.ci ? ["--role-arn", {ROLE}] : [])'),
    },
)
def test_an_exec_that_is_not_understood_is_not_woken(project, existing):
    project.write(tf(auth(), kube(existing))).fix()
    assert values(project.read(), "token") == [TOKEN]
    assert "static-token" in [finding.rule for finding in project.check().findings]


def test_a_profile_that_exec_passes_only_sometimes_is_not_the_same(project):
    existing = run(f'concat({get_token()}, var.ci ? [] : ["--profile", "dock"])')
    stays(project, tf(PROFILE, auth(), kube(existing)), "static-token:unsafe:other-identity")


def test_an_identity_that_exec_cannot_have(project):
    files = tf(aws(role('external_id = "x"')), auth(), kube(run(get_token("--role-arn", ROLE))))
    stays(project, files, "static-token:none:external-id")


def test_a_hosted_runner(project):
    stays(project, tf(block("terraform", "cloud {}"), auth(), kube(run())), "static-token:unsafe:hosted-runner")


def test_an_unknown_token(project):
    text = risked(project, kube(run(), token="var.token"), "static-token:unsafe:unknown-token")
    assert values(text, "token") == []


@pytest.mark.parametrize("token", ["null", '""'])
def test_an_absent_token(project, token):
    stays(project, kube(run(), token=token))


def test_an_unconditional_token_beside_dynamic_exec(project):
    stays(project, tf(auth(), kube(dynamic_exec())), "static-token:none:dynamic-exec")


@cases(
    ("token", "rest"),
    {
        "conditional": (f"var.cli ? null : {TOKEN}", auth()),
        "counted": ("one(data.aws_eks_cluster_auth.quay[*].token)", auth("count = var.cli ? 0 : 1")),
        "in a local": ("local.t", tf(auth(), local(f"t = var.cli ? null : {TOKEN}"))),
    },
)
def test_the_author_offers_both(project, token, rest):
    stays(project, tf(rest, kube(dynamic_exec(), token=token)))


def test_the_author_offers_both_in_an_object(project):
    choice = f"exec = var.cli ? {run(header='').strip()} : null"
    stays(project, tf(auth(), helm(choice, header="kubernetes =", token=f"var.cli ? null : {TOKEN}")))


def test_a_null_exec_is_not_doubled(project):
    report = project.write(tf(auth(), helm("exec = null", header="kubernetes ="))).fix()
    assert [finding.rule for finding in report.findings] == ["static-token"]
    assert len(values(project.read(), "exec")) == 1
    assert values(project.read(), "token") or values(project.read(), "args")


def test_args_that_another_provider_shares_do_not_get_this_identity(project):
    files = tf(aws(), aws('alias = "b"', 'profile = "dock"'), local(f"args = {get_token()}"), auth("provider = aws.b"))
    project.write(tf(files, kube(run("local.args")), kube_exec("local.args", label="kubectl"))).fix()
    assert values(project.read(), "args")[0] == get_token()


@cases(
    ("existing", "needed"),
    {"alpha": (run(api=f'"{API}/v1alpha1"'), "v1beta1"), "no output": (run(get_token(json=False)), '"json"')},
)
def test_the_exec_that_wakes_is_repaired_too(project, existing, needed):
    assert needed in fixed(project, tf(auth(), kube(existing)))


def test_alone_it_does_not_wake_an_exec_that_prints_text(project):
    files = tf(auth(), kube(run(get_token("--output", '"text"', json=False))))
    project.write(files).fix(select=("static-token",))
    assert values(project.read(), "token") or '"text"' not in project.read()


def test_args_that_two_providers_share_get_the_identity_once(project):
    files = tf(PROFILE, local(f"args = {get_token()}"), auth(), kube(run("local.args")), helm(run("local.args")))
    text = fixed(project, files)
    assert (text.count("--profile"), values(text, "token")) == (1, [])


def test_the_profile_in_env_gets_its_flag(project):
    text = fixed(project, tf(PROFILE, auth(), kube(run(None, 'env = { AWS_PROFILE = "dock" }'))))
    assert '"--profile", "dock"' in args(text)


def with_role_if(test):
    existing = run(f'concat({get_token()}, {test} ? ["--role-arn", var.aws.role] : [])')
    return tf(aws(role(arn="var.aws.role")), local('given = var.aws.role != ""'), auth(), kube(existing))


@pytest.mark.parametrize(
    "test",
    [
        "var.aws.role != null",
        '"" != var.aws.role',
        'var.aws.role != null && var.aws.role != ""',
        '!(var.aws.role == null || var.aws.role == "")',
        "length(var.aws.role) > 0",
        'try(var.aws.role, "") != ""',
        "var.aws.role != null || var.ci",
        "local.given",
    ],
)
def test_a_role_that_is_left_out_only_when_it_is_blank_is_the_same(project, test):
    assert values(fixed(project, with_role_if(test)), "token") == []


@pytest.mark.parametrize(
    "test",
    [
        "var.aws.in_ci",
        "var.aws.other != null",
        "var.aws.role == null",
        'var.aws.role != "none"',
        'startswith(var.aws.role, "arn:aws:")',
        "length(var.aws.role) > 40",
        "var.aws.role != null && var.aws.in_ci",
        '(var.aws.in_ci ? var.aws.role : "") != ""',
    ],
)
def test_a_role_under_any_other_condition_is_not(project, test):
    stays(project, with_role_if(test), "static-token:unsafe:other-identity")


def test_a_condition_behind_an_index_counts_too(project):
    flag = 'var.p != "" ? (var.ci ? [["--profile", var.p]] : [[]])[0] : []'
    files = tf(aws("profile = var.p"), auth(), kube(run(f"concat({get_token()}, {flag})")))
    stays(project, files, "static-token:unsafe:other-identity")


def test_no_reference_is_put_in_a_variables_default(project):
    provider = aws(role(arn='"arn:aws:iam::${var.account}:role/pilot"'))
    files = tf(provider, block('variable "args"', f"default = {get_token()}"), kube_exec("var.args"))
    stays(project, files, "exec-identity:none:set-elsewhere")
