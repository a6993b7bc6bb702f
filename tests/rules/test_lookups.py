"""data-indirection: lookups with an index, a count or another branch, and lookups in args."""

from tests.rules.pieces import (
    LOOKUP,
    WRAPPER,
    call,
    cases,
    cluster,
    cluster_name,
    community,
    fixed,
    get_token,
    kube,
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
MODULE = "depends_on = [module.eks]"
DIRECT = kube(run(), token=None, **through())


@cases(
    ("owner", "name", "host"),
    {
        "count": (cluster("count = 2"), f"{RESOURCE}[1].name", f"{RESOURCE}[1].endpoint"),
        "for_each": (cluster("for_each = var.c"), f'{RESOURCE}["a"].id', f'{RESOURCE}["a"].endpoint'),
        "module": (call("./eks", "count = 1"), "module.eks[0].id", "module.eks[0].url"),
        "computed key": (call("./eks", "for_each = var.c"), "module.eks[var.k].id", "module.eks[var.k].url"),
    },
)
def test_an_index_is_kept(project, owner, name, host):
    assert values(fixed(project, {"main.tf": looked_up(owner, name), "eks/main.tf": WRAPPER}), "host") == [host]


COUNTED = kube(run(), token=None, host=f"one({LOOKUP}[*].endpoint)", ca=None)


@cases(
    "files",
    {
        "counted owner": looked_up(cluster("count = var.n"), '"quay"', f"depends_on = [{RESOURCE}]"),
        "switched module": looked_up(community("~> 20.0", "create = var.on", 'cluster_name = "q"'), '"q"', MODULE),
        "counted lookup": tf(cluster(), lookup(f"{RESOURCE}.name", "count = var.exists ? 1 : 0"), COUNTED),
        "count.index": tf(cluster("count = 2"), lookup(f"{RESOURCE}[count.index].name", "count = 1"), COUNTED),
    },
)
def test_a_conditional_cluster(project, files):
    stays(project, files, "data-indirection:none:conditional-cluster")


@cases(
    "attributes",
    {
        "host": {"host": f"var.tunnel ? var.proxy : {LOOKUP}.endpoint"},
        "CA": {"ca": f"coalesce(var.ca, base64decode({LOOKUP}.certificate_authority[0].data))"},
    },
)
def test_a_live_branch_keeps_both_host_and_ca(project, attributes):
    files = tf(cluster(), lookup(f"{RESOURCE}.name"), kube(run(), token=None, **through() | attributes))
    stays(project, files, "data-indirection:none:live-branch")


def test_id_in_args_becomes_the_name(project):
    provider = kube(run(get_token(name=f"{LOOKUP}.id")), token=None, **through(RESOURCE))
    assert cluster_name(fixed(project, tf(cluster(), lookup(f"{RESOURCE}.name"), provider))) == f"{RESOURCE}.name"


def test_name_in_args_is_no_finding(project):
    provider = kube(run(get_token(name=f"{LOOKUP}.name")), token=None, **through(RESOURCE))
    stays(project, tf(cluster(), lookup(f"{RESOURCE}.name"), provider))


def test_another_attribute_in_args_is_reported(project):
    provider = kube(run(get_token("--region", f'split(":", {LOOKUP}.arn)[3]')), token=None, **through(RESOURCE))
    report = project.write(tf(cluster(), lookup(f"{RESOURCE}.name"), provider)).fix()
    assert [finding.rule for finding in report.findings] == ["data-indirection"]


def test_other_readers_stay(project):
    rest = tf(cluster(), lookup(f"{RESOURCE}.name"), output("url", f"{LOOKUP}.endpoint"))
    assert fixed(project, tf(rest, DIRECT)).startswith(rest)


def test_a_splat_over_a_module_is_never_written(project):
    text = fixed(project, looked_up(community("~> 20.0", "count = 1"), "one(module.eks[*].cluster_name)"))
    assert values(text, "host") == ["module.eks[0].cluster_endpoint"]


@cases(
    ("before", "after"),
    {
        "conditional": (f'var.on ? {LOOKUP}[0].endpoint : ""', f'var.on ? {RESOURCE}[0].endpoint : ""'),
        "try": (f'try({LOOKUP}[0].endpoint, "")', f'try({RESOURCE}[0].endpoint, "")'),
        "one": (f"one({LOOKUP}[*].endpoint)", f"try({RESOURCE}[0].endpoint, null)"),
        "element": (f'element(concat({LOOKUP}[*].endpoint, [""]), 0)', f'try({RESOURCE}[0].endpoint, "")'),
    },
)
def test_a_lookup_that_exists_with_its_cluster(project, before, after):
    count = "count = var.on ? 1 : 0"
    files = tf(cluster(count), lookup(f"{RESOURCE}[0].name", count), kube(run(), token=None, host=before, ca=None))
    assert values(fixed(project, files), "host") == [after]


def test_hand_made_bootstrap_logic(project):
    host = f"coalesce(one({LOOKUP}[*].endpoint), {RESOURCE}.endpoint)"
    files = tf(cluster(), lookup('"quay"', "count = var.exists ? 1 : 0"), kube(run(), token=None, host=host, ca=None))
    stays(project, files)


def test_a_name_that_may_be_another_clusters_is_not_made_direct(project):
    files = looked_up(cluster("count = var.on ? 1 : 0"), f"var.on ? {RESOURCE}[0].name : var.existing")
    assert project.write(files).fix(unsafe_fixes=True).changes == ()


def test_depends_on_may_name_an_output(project):
    owner = community("17.24.0", "cluster_name = var.n")
    text = fixed(project, looked_up(owner, "var.n", "depends_on = [module.eks.cluster_id]"))
    assert values(text, "host") == ["module.eks.cluster_endpoint"]
    assert cluster_name(text) in ("module.eks.cluster_id", f"{LOOKUP}.name")


@cases(
    "child",
    {
        "modules": tf(
            call("./inner", "for_each = var.colours"),
            output("id", 'module.eks["green"].id'),
            *(output(f"{c}_{n}", f'module.eks["{c}"].{n}') for c in ("blue", "green") for n in ("url", "ca")),
        ),
        "computed keys": tf(
            cluster("for_each = var.colours"),
            output("id", f"{RESOURCE}[var.green].id"),
            *(output(f"{c}_url", f"{RESOURCE}[var.{c}].endpoint") for c in ("blue", "green")),
            *(output(f"{c}_ca", f"{RESOURCE}[var.{c}].certificate_authority[0].data") for c in ("blue", "green")),
        ),
    },
)
def test_one_instance_is_not_taken_for_another(project, child):
    files = {"main.tf": looked_up(call("./eks"), "module.eks.id"), "eks/main.tf": child, "eks/inner/main.tf": WRAPPER}
    assert project.write(files).fix().findings
    assert "blue" not in project.read()
