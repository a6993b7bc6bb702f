"""Dynamic blocks can give a provider several execs, or several sections of credentials."""

from tests.rules.pieces import (
    API,
    LOOKUP,
    aws,
    block,
    cluster,
    connection,
    dynamic_exec,
    fixed,
    get_token,
    kube,
    lookup,
    run,
    stays,
    tf,
    values,
)


def test_every_exec_is_repaired(project):
    broken = dynamic_exec(get_token(json=False), api=f'"{API}/v1alpha1"')
    text = fixed(project, kube(dynamic_exec(), broken, broken, token=None))
    assert values(text, "args") == [get_token()] * 3
    assert values(text, "api_version") == [f'"{API}/v1beta1"'] * 3


def test_every_exec_needs_the_identity(project):
    execs = dynamic_exec(get_token("--profile", '"dock"')), dynamic_exec()
    stays(project, tf(aws('profile = "dock"'), kube(*execs, token=None)), "exec-identity:unsafe:deliberate-identity")


def test_a_lookup_in_a_later_exec(project):
    name = "aws_eks_cluster.quay.name"
    execs = dynamic_exec(), dynamic_exec(get_token(name=f"{LOOKUP}.id"))
    text = fixed(project, tf(cluster(), lookup(name), kube(*execs, token=None)))
    assert values(text, "args") == [get_token(), get_token(name=name)]


def test_a_section_that_stays_does_not_hide_the_next(project):
    def section(args):
        content = block("content", *connection(run(args), token=None))
        return block('dynamic "kubernetes"', "for_each = var.on ? [1] : []", content)

    files = block('provider "helm"', section("var.args"), section(get_token(json=False)))
    assert values(fixed(project, files, "output-json:none:unfollowable"), "args") == ["var.args", get_token()]
