"""exec-identity: an exec that signs as someone other than the aws provider."""

from tests.rules.pieces import (
    ROLE,
    args,
    aws,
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
    lookup,
    risked,
    role,
    run,
    stays,
    tf,
    through,
    values,
    variable,
)

PROFILE = aws('profile = "dock"')
FINDING = "exec-identity:unsafe:deliberate-identity"


@cases(
    ("provider", "existing", "added"),
    {
        "profile": (PROFILE, run(), '"--profile", "dock"'),
        "role": (aws(role()), run(), f'"--role-arn", {ROLE}'),
        "guarded role": (aws(role(arn="var.r")), run(), guard("--role-arn", "var.r")),
        "role beside the profile": (aws('profile = "dock"', role()), run(get_token("--profile", '"dock"')), "--role"),
        "harmless env": (PROFILE, run(None, 'env = { AWS_REGION = "eu-west-3" }'), "--profile"),
        "dynamic": (PROFILE, dynamic_exec(), "--profile"),
    },
)
def test_what_exec_lacks_is_added_on_request(project, provider, existing, added):
    assert args(risked(project, tf(provider, kube(existing, token=None)), FINDING)).count(added) == 1


@cases(
    ("provider", "existing"),
    {
        "ambient": (aws('region = "eu-west-3"'), run()),
        "no provider": ("", run()),
        "null profile": (aws("profile = null"), run()),
        "the same profile": (PROFILE, run(get_token("--profile", '"dock"'))),
        "another profile": (PROFILE, run(get_token("--profile=pier"))),
        "a role of its own": (PROFILE, run(get_token("--role-arn", ROLE))),
        "an abbreviated role": (aws(role()), run(get_token("--role", ROLE))),
        "a guarded role": (aws(role(arn="var.r")), run(f"concat({get_token()}, {guard('--role-arn', 'var.r')})")),
        "profile in env": (PROFILE, run(None, 'env = { AWS_PROFILE = "dock" }')),
        "quoted key in env": (PROFILE, run(None, 'env = { "AWS_PROFILE" = "dock" }')),
        "keys in env": (aws(role()), run(None, "env = { AWS_ACCESS_KEY_ID = var.id }")),
        "another command": (PROFILE, run('["quay"]', command='"./token"')),
        "an alias that is not used": (tf(aws(), aws('alias = "dns"', role())), run()),
    },
)
def test_no_finding(project, provider, existing):
    stays(project, tf(provider, kube(existing, token=None)))


def test_the_provider_of_the_hosts_lookup_is_the_one_that_counts(project):
    files = tf(PROFILE, aws('alias = "b"', role()), lookup('"quay"', "provider = aws.b"))
    text = risked(project, tf(files, kube(run(), token=None, **through())), FINDING)
    assert ROLE in args(text)
    assert "dock" not in args(text)


def test_a_role_that_exec_cannot_assume_is_not_added(project):
    stays(project, tf(aws(role('external_id = "x"')), kube_exec()), "exec-identity:none:external-id")


def test_with_output_json_both_edits_are_made(project):
    text = fixed(project, tf(PROFILE, kube_exec(get_token(json=False))), unsafe_fixes=True)
    assert [args(text).count(flag) for flag in ("--profile", "--output")] == [1, 1]


def test_shared_args_get_the_profile_once(project):
    files = tf(PROFILE, local(f"args = {get_token()}"), kube_exec("local.args"), helm(run("local.args"), token=None))
    assert values(fixed(project, files, unsafe_fixes=True), "args")[0].count("--profile") == 1


def test_a_reference_is_never_put_in_a_variables_default(project):
    files = tf(aws("profile = var.p"), variable("args", f"default = {get_token()}"), kube_exec("var.args"))
    project.write(files).fix(unsafe_fixes=True)
    assert values(project.read(), "default") == [get_token()]


def test_an_identity_that_a_caller_sets(project):
    files = {"main.tf": tf(aws(role()), call("./addons")), "addons/main.tf": kube_exec()}
    stays(project, files, "exec-identity:none:caller-identity")
