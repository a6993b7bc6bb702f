"""data-indirection: a lookup of a cluster that the same module makes."""

import json

from tests.rules.pieces import (
    COMMUNITY,
    LOOKUP,
    WRAPPER,
    aws,
    block,
    call,
    cases,
    cluster,
    cluster_name,
    community,
    fixed,
    get_token,
    kube,
    local,
    looked_up,
    lookup,
    output,
    run,
    stays,
    tf,
    through,
    values,
)

RESOURCE = "aws_eks_cluster.quay"
ENDPOINT, CA = f"{RESOURCE}.endpoint", f"{RESOURCE}.certificate_authority[0].data"
COMMUNITY_OUTPUTS = ("module.eks.cluster_endpoint", "base64decode(module.eks.cluster_certificate_authority_data)")
PREFIXED_OUTPUTS = tuple(value.replace(".cluster_", ".eks_cluster_") for value in COMMUNITY_OUTPUTS)
WRAPPER_OUTPUTS = ("module.eks.url", "base64decode(module.eks.ca)")
GIT = "github.com/terraform-aws-modules/terraform-aws-eks"


def target(text):
    return (*values(text, "host"), *values(text, "cluster_ca_certificate"))


def manifest(**directories):
    modules = [{"Key": key, "Source": "example/eks/aws", "Dir": path} for key, path in directories.items()]
    return json.dumps({"Modules": modules})


@cases(
    ("name", "rest"),
    {
        "name": (f"{RESOURCE}.name", ""),
        "id": (f"{RESOURCE}.id", ""),
        "wrapped": (f'"${{{RESOURCE}.id}}"', ""),
        "local": ("local.name", local(f"name = {RESOURCE}.name")),
    },
)
def test_a_resource(project, name, rest):
    text = fixed(project, looked_up(tf(cluster(), rest), name))
    assert target(text) == (ENDPOINT, f"base64decode({CA})")
    assert 'data "aws_eks_cluster"' not in text


@cases(
    "attributes",
    {
        "legacy index": {"ca": f"base64decode({LOOKUP}.certificate_authority.0.data)"},
        "interpolation": {"host": f'"${{{LOOKUP}.endpoint}}"'},
        "locals": {"host": "local.host", "ca": "local.ca"},
        "only the CA": {"host": ENDPOINT},
        "only the host": {"ca": f"base64decode({CA})"},
        "try": {"host": f'try({LOOKUP}.endpoint, "")'},
        "one": {"ca": f"base64decode(one({LOOKUP}.certificate_authority).data)"},
        "splat": {"ca": f"base64decode(one({LOOKUP}.certificate_authority[*].data))"},
    },
)
def test_host_and_ca_are_followed(project, attributes):
    rest = tf(cluster(), lookup(f"{RESOURCE}.name"), local(*(f"{k} = {v}" for k, v in through().items())))
    text = fixed(project, {"rest.tf": rest, "main.tf": kube(run(), token=None, **through() | attributes)})
    host, ca = target(text)
    assert (ENDPOINT in host, f"{RESOURCE}.certificate_authority" in ca, ca.count("base64decode")) == (True, True, 1)
    assert "data.aws" not in text


@cases(
    ("owner", "name", "outputs"),
    {
        "17": (community("17.24.0"), "cluster_id", COMMUNITY_OUTPUTS),
        "18": (community("~> 18.0"), "cluster_id", COMMUNITY_OUTPUTS),
        "18.31 by name": (community("18.31.2"), "cluster_name", COMMUNITY_OUTPUTS),
        "19": (community("~> 19.0"), "cluster_name", COMMUNITY_OUTPUTS),
        "20": (community("~> 20.31"), "cluster_name", COMMUNITY_OUTPUTS),
        "21": (community(">= 21.0"), "cluster_name", COMMUNITY_OUTPUTS),
        "unpinned": (call(COMMUNITY), "cluster_name", COMMUNITY_OUTPUTS),
        "with the host": (call(f"registry.terraform.io/{COMMUNITY}"), "cluster_name", COMMUNITY_OUTPUTS),
        "git": (call(f"git::https://{GIT}.git?ref=v19.21.0"), "cluster_name", COMMUNITY_OUTPUTS),
        "github": (call(f"{GIT}?ref=v17.1.0"), "cluster_id", COMMUNITY_OUTPUTS),
        "ssh": (call(f"git@{GIT.replace('/', ':', 1)}.git?ref=v20.0.0"), "cluster_name", COMMUNITY_OUTPUTS),
        "git commit": (call(f"git::https://{GIT}.git?ref=2cb1fac"), "cluster_name", COMMUNITY_OUTPUTS),
        "cloudposse": (call("cloudposse/eks-cluster/aws", 'version = "4.2.0"'), "eks_cluster_id", PREFIXED_OUTPUTS),
        "cloudposse by git": (
            call("git::https://github.com/cloudposse/terraform-aws-eks-cluster.git?ref=tags/0.44.0"),
            "eks_cluster_id",
            PREFIXED_OUTPUTS,
        ),
        "blueprints": (
            call("github.com/aws-ia/terraform-aws-eks-blueprints?ref=v4.32.1"),
            "eks_cluster_id",
            PREFIXED_OUTPUTS,
        ),
    },
)
def test_a_known_module(project, owner, name, outputs):
    text = fixed(project, looked_up(owner, f"module.eks.{name}"))
    assert (target(text), cluster_name(text)) == (outputs, f"module.eks.{name}")


@cases(
    ("owner", "name", "reason"),
    {
        "cluster_id on 19": (community("~> 19.0"), "cluster_id", "not-a-name"),
        "cluster_id on 20 by git": (call(f"{GIT}?ref=v20.1.0"), "cluster_id", "not-a-name"),
        "cluster_name on 17": (community("17.24.0"), "cluster_name", "not-a-name"),
        "early blueprints": (
            call("github.com/aws-ia/terraform-aws-eks-blueprints?ref=v4.0.1"),
            "eks_cluster_id",
            "missing-output",
        ),
    },
)
def test_a_known_module_that_cannot_be_used(project, owner, name, reason):
    stays(project, looked_up(owner, f"module.eks.{name}"), f"data-indirection:none:{reason}")


@cases(
    "source",
    {
        "submodule": f"{COMMUNITY}//modules/karpenter",
        "git submodule": f"git::https://{GIT}.git//modules/karpenter?ref=v20.0.0",
        "longer name": f"git::https://{GIT}-wrapper.git?ref=v20.0.0",
        "another namespace": "example/eks/aws",
        "private registry": f"registry.example.com/{COMMUNITY}",
    },
)
def test_a_module_that_only_looks_known(project, source):
    files = looked_up(call(source), "module.eks.cluster_name", "depends_on = [module.eks]")
    stays(project, files, "data-indirection:none:unreadable-module")


@cases(
    ("files", "outputs"),
    {
        "local": ({"eks/main.tf": WRAPPER}, WRAPPER_OUTPUTS),
        "decoded CA": (
            {"eks/main.tf": WRAPPER.replace(CA, f"base64decode({CA})")},
            ("module.eks.url", "module.eks.ca"),
        ),
        "through a local": (
            {"eks/main.tf": tf(WRAPPER.replace(ENDPOINT, "local.url"), local(f"url = {ENDPOINT}"))},
            WRAPPER_OUTPUTS,
        ),
        "another cluster's outputs come first": (
            {"eks/main.tf": WRAPPER, "eks/a.tf": tf(cluster(), output("a", ENDPOINT)).replace("quay", "pier")},
            WRAPPER_OUTPUTS,
        ),
        "round the community module": (
            {
                "eks/main.tf": tf(
                    community("~> 20.0"),
                    output("id", "module.eks.cluster_name"),
                    output("url", "module.eks.cluster_endpoint"),
                    output("ca", "module.eks.cluster_certificate_authority_data"),
                )
            },
            WRAPPER_OUTPUTS,
        ),
        "nested": (
            {
                "eks/main.tf": tf(call("./inner"), *(output(n, f"module.eks.{n}") for n in ("id", "url", "ca"))),
                "eks/inner/main.tf": WRAPPER,
            },
            WRAPPER_OUTPUTS,
        ),
        "downloaded": (
            {
                "main.tf": looked_up(call("example/eks/aws"), "module.eks.id"),
                ".terraform/modules/modules.json": manifest(eks=".terraform/modules/eks"),
                ".terraform/modules/eks/main.tf": WRAPPER,
            },
            WRAPPER_OUTPUTS,
        ),
    },
)
def test_outputs_are_matched_by_their_values(project, files, outputs):
    assert target(fixed(project, {"main.tf": looked_up(call("./eks"), "module.eks.id")} | files)) == outputs


@cases(
    "child",
    {
        "no CA": WRAPPER.replace(CA, '"none"'),
        "no endpoint": WRAPPER.replace(ENDPOINT, f"{RESOURCE}.arn"),
        "endpoint without its scheme": WRAPPER.replace(ENDPOINT, f'trimprefix({ENDPOINT}, "https://")'),
        "endpoint or a proxy": WRAPPER.replace(ENDPOINT, f"var.private ? var.proxy : {ENDPOINT}"),
        "endpoint only sometimes": WRAPPER.replace(ENDPOINT, f"var.expose ? {ENDPOINT} : null"),
        "another cluster's endpoint": tf(WRAPPER.replace("quay.end", "pier.end"), cluster().replace("quay", "pier")),
    },
)
def test_a_wrapper_without_both_outputs(project, child):
    files = {"main.tf": looked_up(call("./eks"), "module.eks.id"), "eks/main.tf": child}
    stays(project, files, "data-indirection:none:missing-output")


def test_a_download_of_another_source_is_stale(project):
    files = {
        "main.tf": looked_up(call("example/other/aws"), "module.eks.id", "depends_on = [module.eks]"),
        ".terraform/modules/modules.json": manifest(eks=".terraform/modules/eks"),
        ".terraform/modules/eks/main.tf": WRAPPER,
    }
    stays(project, files, "data-indirection:none:unreadable-module")


def test_an_output_that_waits_for_a_kubernetes_resource(project):
    child = WRAPPER.replace(ENDPOINT, f"{ENDPOINT}\n  depends_on = [kubernetes_config_map.auth]")
    child = tf(child, block('resource "kubernetes_config_map" "auth"'))
    files = {"main.tf": looked_up(call("./eks"), "module.eks.id"), "eks/main.tf": child}
    stays(project, files, "data-indirection:none:dependency-cycle")


@cases(
    ("owner", "name", "host"),
    {
        "resource": (cluster(name="var.n"), "var.n", ENDPOINT),
        "community": (community("~> 20.0", "cluster_name = var.n"), "var.n", "module.eks.cluster_endpoint"),
        "community 21": (community("~> 21.0", 'name = "quay"'), '"quay"', "module.eks.cluster_endpoint"),
        "wrapper": (call("./eks", "name = local.n"), "local.n", "module.eks.url"),
        "wrapper with a suffix": (call("./suffix", "name = var.env"), '"${var.env}-eks"', "module.eks.url"),
    },
)
def test_depends_on_and_an_equal_name(project, owner, name, host):
    link = f"depends_on = [{RESOURCE if host == ENDPOINT else 'module.eks'}]"
    files = {"eks/main.tf": WRAPPER, "suffix/main.tf": WRAPPER.replace("var.name", '"${var.name}-eks"')}
    assert values(fixed(project, files | {"main.tf": looked_up(owner, name, link)}), "host") == [host]


MODULE = "depends_on = [module.eks]"
OTHER = aws('alias = "b"', 'region = "us-east-2"')


@cases(
    "files",
    {
        "no cluster here": looked_up("", "var.n"),
        "the same name and no link": looked_up(cluster(name="var.n"), "var.n"),
        "a module of the same name and no link": looked_up(community("~> 20.0", "cluster_name = var.n"), "var.n"),
        "another name": looked_up(cluster(name="var.m"), "var.n", f"depends_on = [{RESOURCE}]"),
        "a name derived from the owner's": looked_up(cluster(), f'"${{{RESOURCE}.name}}-dr"'),
        "another attribute": looked_up(cluster(), f"{RESOURCE}.tags.peer"),
        "a variable of the same name in the child": looked_up(call("./eks", "name = var.other"), "var.name", MODULE),
        "the lookup's other provider": looked_up(tf(OTHER, cluster()), f"{RESOURCE}.name", "provider = aws.b"),
        "the owner's other provider": looked_up(tf(OTHER, cluster("provider = aws.b")), f"{RESOURCE}.name"),
        "the call's other provider": looked_up(
            tf(OTHER, call("./eks", "providers = { aws = aws.b }")), "module.eks.id"
        ),
        "the child's own provider": looked_up(call("./own"), "module.eks.id"),
        "the lookup's other region": looked_up(cluster(), f"{RESOURCE}.name", 'region = "us-east-2"'),
        "the owner's other region": looked_up(cluster('region = "us-east-2"'), f"{RESOURCE}.name"),
        "the call's other region": looked_up(community("~> 21.0", 'region = "us-east-2"'), "module.eks.cluster_name"),
        "a child that only looks it up": looked_up(call("./reader"), "module.eks.id"),
        "already direct": tf(cluster(), kube(run(), token=None, **through(RESOURCE))),
    },
)
def test_a_lookup_that_is_right_as_it_is(project, files):
    children = {"eks/main.tf": WRAPPER, "own/main.tf": tf(aws('region = "us-east-2"'), WRAPPER)}
    stays(project, {"main.tf": files, "reader/main.tf": tf(lookup("var.n"), output("id", f"{LOOKUP}.id"))} | children)


def test_the_same_alias_on_both(project):
    files = looked_up(tf(OTHER, call("./eks", "providers = { aws = aws.b }")), "module.eks.id", "provider = aws.b")
    assert target(fixed(project, {"main.tf": files, "eks/main.tf": WRAPPER})) == WRAPPER_OUTPUTS


@cases(
    ("owner", "address", "name", "host"),
    {
        "resource": (cluster("for_each = var.clusters"), "aws_eks_cluster.quay", "name", "endpoint"),
        "module": (community("20.8.0", "for_each = var.clusters"), "module.eks", "cluster_name", "cluster_endpoint"),
    },
)
def test_a_lookup_for_each_instance_of_the_owner(project, owner, address, name, host):
    each = lookup(f"each.value.{name}", f"for_each = {address}")
    provider = kube(run(get_token(name=f'{LOOKUP}["a"].name')), token=None, **through(f'{LOOKUP}["a"]'))
    assert values(fixed(project, tf(owner, each, provider)), "host") == [f'{address}["a"].{host}']
