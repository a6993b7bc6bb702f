"""Whatever a provider waited for before, it still waits for."""

import re

from tests.rules.pieces import (
    LOOKUP,
    TOKEN,
    args,
    auth,
    aws,
    block,
    call,
    cases,
    cluster,
    cluster_name,
    community,
    fixed,
    get_token,
    helm,
    kube,
    local,
    lookup,
    output,
    risked,
    role,
    run,
    stays,
    tf,
    through,
    values,
)
from tests.support import labels

AUTH_NAME = "data.aws_eks_cluster_auth.quay.name"
NAME = "module.eks.cluster_name"
ENTRY = block('resource "aws_eks_access_entry" "ci"', 'cluster_name = "quay"')
SLEEP = block('resource "time_sleep" "ready"', 'create_duration = "30s"')
ON_ENTRY, ON_SLEEP = "depends_on = [aws_eks_access_entry.ci]", "depends_on = [time_sleep.ready]"
ON_MODULE = "depends_on = [module.eks]"
V20 = community("~> 20.31", 'cluster_name = "quay"')
V17 = community("17.24.0", 'cluster_name = "quay"')
BY_LOOKUP = kube(**through())
DIRECT_17 = {"host": "module.eks.cluster_endpoint", "ca": None}


def with_exec(name):
    return kube(run(get_token(name=name)), token=None, **through())


@cases(
    ("blocks", "name"),
    {
        "nothing waits": ([V20, lookup(NAME), auth(name=NAME), BY_LOOKUP], NAME),
        "the name waits": ([V17, lookup("module.eks.cluster_id"), auth(name="module.eks.cluster_id"), BY_LOOKUP], None),
        "the output waits": ([V17, lookup("module.eks.cluster_id"), auth(), BY_LOOKUP], None),
        "the lookup waits": ([V20, lookup(NAME, ON_MODULE), auth(name=NAME), BY_LOOKUP], f"{LOOKUP}.name"),
        "both wait alike": ([V20, lookup(NAME, ON_MODULE), auth(ON_MODULE, name=NAME), BY_LOOKUP], f"{LOOKUP}.name"),
        "the auth waits": ([V20, lookup(NAME), auth(ON_ENTRY, name=NAME), BY_LOOKUP], AUTH_NAME),
        "the auth waits for more": (
            [V20, lookup(NAME, ON_SLEEP), auth(ON_SLEEP.replace("]", ", module.eks]"), name=NAME), BY_LOOKUP],
            AUTH_NAME,
        ),
        "the auth reads the lookup": (
            [V20, lookup(NAME, ON_SLEEP), auth(ON_ENTRY, name=f"{LOOKUP}.name"), BY_LOOKUP],
            AUTH_NAME,
        ),
        "the auth reads the lookup's id": (
            [V20, lookup(NAME, ON_SLEEP), auth(name=f"{LOOKUP}.id"), BY_LOOKUP],
            f"{LOOKUP}.name",
        ),
        "no owner, the auth waits": ([auth(ON_ENTRY), kube()], AUTH_NAME),
        "no owner, the host still waits": ([lookup('"quay"', ON_ENTRY), auth(ON_ENTRY), BY_LOOKUP], '"quay"'),
        "the host is what it waited for": (
            [cluster(), auth("depends_on = [aws_eks_cluster.quay]"), kube(**through("aws_eks_cluster.quay"))],
            '"quay"',
        ),
        "an output is less than its module": ([V20, auth(ON_MODULE, name=NAME), kube(**DIRECT_17)], AUTH_NAME),
        "an empty depends_on": ([auth("depends_on = []"), kube()], '"quay"'),
        "an existing name is replaced": ([V20, lookup(NAME, ON_MODULE), with_exec(NAME)], f"{LOOKUP}.name"),
        "an existing id is replaced": ([V20, lookup(NAME, ON_MODULE), with_exec(f"{LOOKUP}.id")], f"{LOOKUP}.name"),
        "an existing input is replaced": ([V17, lookup("module.eks.cluster_id"), with_exec('"quay"')], None),
        "beside an exec": ([auth(ON_ENTRY), kube(run())], AUTH_NAME),
    },
)
def test_the_first_carrier_that_holds_the_whole_wait(project, blocks, name):
    text = fixed(project, tf(ENTRY, SLEEP, *blocks))
    assert cluster_name(text) == (name or "module.eks.cluster_id")
    assert ('data "aws_eks_cluster_auth"' in text) == (name == AUTH_NAME)
    assert LOOKUP not in text or 'data "aws_eks_cluster" ' in text


@cases(
    ("source", "token"),
    {
        "count": (auth('count = time_sleep.ready.id == "" ? 0 : 1'), "data.aws_eks_cluster_auth.quay[0].token"),
        "for_each": (auth("for_each = time_sleep.ready.triggers"), 'data.aws_eks_cluster_auth.quay["a"].token'),
        "a condition": (auth(), f'time_sleep.ready.id == "" ? null : {TOKEN}'),
        "another key of a local": (tf(auth(), local(f"k = {{ t = {TOKEN}, w = time_sleep.ready.id }}")), "local.k.t"),
        "an override": (auth(), TOKEN),
    },
)
def test_a_wait_without_depends_on_beside_it(project, source, token):
    override = {"override.tf": auth(ON_SLEEP)} if token == TOKEN else {}
    report = project.write({"main.tf": tf(SLEEP, source, kube(token=token))} | override).fix()
    if not labels(report):
        assert re.search(r"aws_eks_cluster_auth|time_sleep", cluster_name(project.read()))
    else:
        assert labels(report) == ["static-token:unsafe:lost-wait"]


def test_an_output_of_a_local_module_that_waits(project):
    outputs = [
        output("id", "aws_eks_cluster.quay.id", ON_ENTRY),
        output("url", "aws_eks_cluster.quay.endpoint"),
        output("ca", "aws_eks_cluster.quay.certificate_authority[0].data"),
    ]
    main = tf(call("./eks", 'name = "quay"'), lookup("module.eks.id"), auth(), BY_LOOKUP)
    text = fixed(project, {"main.tf": main, "eks/main.tf": tf(cluster(name="var.name"), ENTRY, *outputs)})
    assert cluster_name(text) == "module.eks.id"


def test_two_waits_that_no_one_name_holds(project):
    files = tf(ENTRY, SLEEP, V20, lookup(NAME, ON_SLEEP), auth(ON_ENTRY, name=NAME), BY_LOOKUP)
    report = project.write(files).fix()
    assert [label.split(":", 1)[1] for label in labels(report)] == ["unsafe:lost-wait"]
    provider = project.read().split("provider")[1]
    assert LOOKUP in provider
    assert "aws_eks_cluster_auth" in provider


@cases(
    "provider",
    {
        "another name": with_exec("var.name"),
        "a script": kube(run('["quay"]', command='"./token"'), token=None, **through()),
        "no exec": kube(token="var.token", **through()),
    },
)
def test_a_wait_with_nothing_to_carry_it(project, provider):
    text = risked(project, tf(V20, lookup(NAME, ON_MODULE), provider), "data-indirection:unsafe:lost-wait")
    assert values(text, "host") == ["module.eks.cluster_endpoint"]


def test_no_carrier_is_needed_when_nothing_is_lost(project):
    text = fixed(project, tf(V20, lookup(NAME), kube(token="var.token", **through())))
    assert values(text, "host") == ["module.eks.cluster_endpoint"]


WAITING = tf(V20, lookup(NAME, ON_MODULE), auth(ON_MODULE, name=NAME), BY_LOOKUP)


def test_static_token_alone_leaves_the_wait_with_the_host(project):
    text = fixed(project, WAITING, select=("static-token",))
    assert (values(text, "host"), cluster_name(text)) == ([f"{LOOKUP}.endpoint"], NAME)


def test_data_indirection_alone_does_not_leave_a_deferred_token(project):
    stays(project, WAITING, "data-indirection:unsafe:token-stays", ignore=("static-token",))


def test_one_rule_after_the_other_is_the_same_as_both(project):
    together = project.write(WAITING).diff().changes[0].after
    project.fix(select=("static-token",))
    project.fix(select=("data-indirection",))
    assert project.read() == together


@cases(
    ("blocker", "level"),
    {
        "unsafe": (block("terraform", "cloud {}"), "unsafe:hosted-runner"),
        "none": (aws(role('external_id = "x"')), "none:external-id"),
    },
)
def test_a_deferred_token_that_stays_sets_the_level(project, blocker, level):
    stays(project, tf(blocker, WAITING), f"static-token:{level}", f"data-indirection:{level}")


def test_a_token_that_is_not_deferred_may_stay(project):
    files = tf(block("terraform", "cloud {}"), V20, lookup(NAME), auth(), BY_LOOKUP)
    text = fixed(project, files, "static-token:unsafe:hosted-runner")
    assert values(text, "host") == ["module.eks.cluster_endpoint"]


def test_every_provider_keeps_its_own_wait(project):
    text = fixed(
        project, tf(WAITING, helm(**through()), kube("load_config_file = false", label="kubectl", **through()))
    )
    assert values(text, "args") == [get_token(name=f"{LOOKUP}.name")] * 3


def test_a_lookup_of_another_cluster_is_no_carrier(project):
    files = tf(ENTRY, lookup('"pier"', ON_ENTRY), auth(ON_ENTRY), kube())
    assert cluster_name(fixed(project, files)) == AUTH_NAME


def test_a_name_with_an_equals_sign_carries_the_wait(project):
    provider = kube(run('["eks", "get-token", "--cluster-name=quay", "--output", "json"]'))
    report = project.write(tf(ENTRY, auth(ON_ENTRY), provider)).fix()
    assert labels(report) == ["static-token:unsafe:lost-wait"] or AUTH_NAME in args(project.read())


def test_a_wait_is_not_put_into_args_that_the_awaited_resource_reads(project):
    waiter = block('resource "null_resource" "ready"', 'triggers = { a = join(" ", local.args) }')
    files = tf(local(f"args = {get_token()}"), waiter, auth("depends_on = [null_resource.ready]"))
    project.write(tf(files, kube(run("local.args")))).fix()
    assert values(project.read(), "args")[0] == get_token()


def test_data_indirection_alone_keeps_a_wait_that_only_the_lookup_has(project):
    files = tf(V20, lookup(NAME, ON_MODULE), auth(), BY_LOOKUP)
    stays(project, files, "data-indirection:unsafe:lost-wait", select=("data-indirection",))


def test_data_indirection_alone_leaves_the_wait_with_the_token(project):
    text = fixed(project, WAITING, select=("data-indirection",))
    assert (values(text, "host"), values(text, "token")) == (["module.eks.cluster_endpoint"], [TOKEN])
