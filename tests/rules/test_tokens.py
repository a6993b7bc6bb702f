"""static-token: the ways in which people write a token, and what takes its place."""

from textwrap import dedent

import pytest

from tests.rules.pieces import (
    LOOKUP,
    PLAIN,
    TOKEN,
    args,
    auth,
    block,
    call,
    cases,
    cluster_name,
    fixed,
    get_token,
    kube,
    local,
    output,
    requires,
    risked,
    run,
    stays,
    tf,
    through,
    values,
)
from tests.support import FIXABLE, labels

AUTH = "data.aws_eks_cluster_auth.quay"
COUNTED = auth("count = var.on ? 1 : 0", name="module.eks[0].cluster_name")
EACH = auth("for_each = var.clusters", name="each.value.name")


def test_the_token_becomes_exec(project):
    assert fixed(project, FIXABLE) == dedent("""\
        provider "kubernetes" {
          host                   = var.endpoint
          cluster_ca_certificate = base64decode(var.ca)

          exec {
            api_version = "client.authentication.k8s.io/v1beta1"
            command     = "aws"
            args        = ["eks", "get-token", "--cluster-name", "quay", "--output", "json"]
          }
        }
        """)


@cases(
    ("token", "rest"),
    {
        "parentheses": (f"(({TOKEN}))", ""),
        "interpolation": (f'"${{{TOKEN}}}"', ""),
        "local": ("local.t", local(f"t = {TOKEN}")),
        "two locals": ("local.t", local("t = local.u", f"u = {TOKEN}")),
        "key of a local": ("local.k.token", local(f'k = {{ token = {TOKEN}, a = "b" }}')),
        "quoted key of a local": ('local.k["token"]', local(f'k = {{ "token" = {TOKEN} }}')),
        "element of a local": ("local.k[1]", local(f'k = ["a", {TOKEN}]')),
        "the data source in a local": ("local.a.token", local(f"a = {AUTH}")),
        "try": (f'try({TOKEN}, "")', ""),
        "sensitive": (f"sensitive({TOKEN})", ""),
        "null otherwise": (f"var.on ? {TOKEN} : null", ""),
        "empty first": (f'var.off ? "" : {TOKEN}', ""),
    },
)
def test_a_token_is_followed(project, token, rest):
    text = fixed(project, {"main.tf": kube(token=token), "data.tf": tf(auth(), rest)})
    assert '"quay"' in cluster_name(text)
    assert values(text, "token") == []


@cases(
    "name",
    {
        "variable": "var.name",
        "template": '"${var.env}-quay"',
        "call": 'format("%s-quay", var.env)',
        "conditional": 'var.blue ? "blue" : "green"',
        "remote state": "data.terraform_remote_state.eks.outputs.cluster_id",
        "legacy index": "var.names.0",
        "output": "module.eks.cluster_id",
    },
)
def test_the_name_is_copied_verbatim(project, name):
    assert args(fixed(project, tf(auth(name=name), kube()))) == get_token(name=name)


@cases(
    ("source", "token", "name"),
    {
        "conditional": (COUNTED, f'var.on ? {AUTH}[0].token : ""', f'var.on ? {AUTH}[0].name : ""'),
        "try": (COUNTED, f'try({AUTH}[0].token, "")', f'try({AUTH}[0].name, "")'),
        "join": (COUNTED, f'join("", {AUTH}[*].token)', f'join("", {AUTH}[*].name)'),
        "legacy splat": (COUNTED, f'join("", {AUTH}.*.token)', f'join("", {AUTH}[*].name)'),
        "element": (
            COUNTED,
            f'element(concat({AUTH}[*].token, [""]), 0)',
            f'try({AUTH}[0].name, "")',
        ),
        "count.index": (auth("count = 2", name="var.names[count.index]"), f"{AUTH}[1].token", f"{AUTH}[1].name"),
        "legacy index": (auth("count = 2", name="var.names[count.index]"), f"{AUTH}.1.token", f"{AUTH}[1].name"),
        "each.value": (EACH, f'{AUTH}["blue"].token', f'{AUTH}["blue"].name'),
        "count.index in a condition": (
            auth("count = 2", name='count.index == 0 ? "a" : "b"'),
            f"{AUTH}[1].token",
            f"{AUTH}[1].name",
        ),
        "each in a condition": (
            auth("for_each = var.c", name="each.value ? var.a : var.b"),
            f'{AUTH}["a"].token',
            f'{AUTH}["a"].name',
        ),
        "computed key": (EACH, f"{AUTH}[var.colour].token", f"{AUTH}[var.colour].name"),
        "each in a template": (
            auth("for_each = var.c", name='"x-${each.key}"'),
            f'{AUTH}["a"].token',
            f'{AUTH}["a"].name',
        ),
    },
)
def test_a_name_that_is_not_valid_in_the_provider(project, source, token, name):
    text = fixed(project, tf(source, kube(token=token)))
    assert cluster_name(text) == name
    assert source in text


@cases(
    "token",
    {
        "one": f"one({AUTH}[*].token)",
        "conditional": f"var.on ? {AUTH}[0].token : null",
        "try": f"try({AUTH}[0].token, null)",
    },
)
def test_a_name_is_never_null_in_args(project, token):
    name = cluster_name(fixed(project, tf(COUNTED, kube(token=token))))
    assert AUTH in name
    assert '""' in name


def test_a_guard_in_a_local_moves_with_the_name(project):
    text = fixed(project, tf(COUNTED, local(f'token = var.on ? {AUTH}[0].token : ""'), kube(token="local.token")))
    assert cluster_name(text) == f'var.on ? {AUTH}[0].name : ""'


def test_a_region_that_uses_each_is_not_copied(project):
    source = auth("for_each = var.clusters", "region = each.value.region", name="each.key")
    project.write({"data.tf": source, "main.tf": kube(token=f'{AUTH}["blue"].token')}).fix()
    assert "each." not in project.read()


def test_a_pasted_snippet_names_the_hosts_cluster(project):
    assert cluster_name(fixed(project, kube(**through()))) == f"{LOOKUP}.name"


def test_a_pasted_snippet_without_a_lookup_uses_its_own_name(project):
    assert cluster_name(fixed(project, kube())) == f"{AUTH}.name"


@cases(
    "token",
    {
        "variable": f"var.on ? {TOKEN} : var.token",
        "coalesce": f"coalesce(var.token, {TOKEN})",
        "try": f"try({TOKEN}, var.token)",
        "literal": f'var.on ? {TOKEN} : "fixed"',
        "another cluster": f"var.on ? {TOKEN} : data.aws_eks_cluster_auth.pier.token",
        "nested": f"var.a ? null : (var.b ? var.token : {TOKEN})",
    },
)
def test_a_live_branch(project, token):
    stays(project, tf(auth(), auth().replace("quay", "pier"), kube(token=token)), "static-token:none:live-branch")


@cases(
    ("token", "rest"),
    {
        "prefixed": (f'"Bearer ${{{TOKEN}}}"', ""),
        "computed": (f'replace({TOKEN}, "a", "b")', ""),
        "for": (f"[for a in [{AUTH}] : a.token][0]", ""),
        "chosen key": ("local.k[var.which]", local(f"k = {{ a = {TOKEN}, b = var.token }}")),
        "merged": ("local.k.token", local(f"k = merge({{ token = {TOKEN} }}, var.extra)")),
        "local declared twice": ("local.t", tf(local(f"t = {TOKEN}"), local("t = var.token"))),
        "data source declared twice": (TOKEN, auth(name='"pier"')),
    },
)
def test_a_token_that_cannot_be_followed_is_reported(project, token, rest):
    report = project.write(tf(auth(), rest, kube(token=token))).fix(unsafe_fixes=True)
    assert [(finding.rule, finding.fix) for finding in report.findings] == [("static-token", "none")]


@cases(
    "files",
    {
        "variable": kube(token="var.token"),
        "secret": kube(token="data.aws_secretsmanager_secret_version.deployer.secret_string"),
        "script": kube(token="data.external.signer.result.token"),
        "literal": kube(token='"fixed"'),
        "null": kube(token="null"),
        "gke": kube(token="data.google_client_config.me.access_token"),
        "registry module": tf(call("example/platform/aws"), kube(token="module.eks.token")),
        "another provider": tf(auth(), kube(label="vault")),
        "another provider under our label": tf(requires("kubernetes", source="example/cubes"), PLAIN),
        "comment": f"{auth()}/*\n{kube()}*/\n",
        "heredoc": tf(auth(), local(f"text = <<EOT\n{kube()}EOT")),
        "another key of the local": tf(auth(), local(f"k = {{ a = {TOKEN}, b = var.t }}"), kube(token="local.k.b")),
        "kubeconfig only": block('provider "kubernetes"', 'config_path = "~/.kube/config"'),
        "empty provider": 'provider "kubernetes" {}\n',
    },
)
def test_other_tokens_are_no_finding(project, files):
    stays(project, files)


def test_an_ephemeral_token(project):
    files = tf(auth().replace("data", "ephemeral"), kube(token=TOKEN.replace("data", "ephemeral")))
    assert args(risked(project, files, "static-token:unsafe:ephemeral-token")) == get_token()


@cases(
    ("token", "child"),
    {
        "output": ("module.eks.token", output("token", TOKEN)),
        "through a local": ("module.eks.token", tf(local(f"t = {TOKEN}"), output("token", "local.t"))),
        "key of an output": ("module.eks.login.token", output("login", f"{{ token = {TOKEN} }}")),
        "the whole data source": ("module.eks.login.token", output("login", AUTH)),
        "indexed": ("module.eks[0].token", output("token", TOKEN)),
        "guarded": ('try(module.eks.token, "")', output("token", f"one({AUTH}[*].token)")),
        "grandchild": ("module.eks.token", tf(call("./inner"), output("token", "module.eks.token"))),
    },
)
def test_a_token_from_a_child(project, token, child):
    files = {"main.tf": tf(call("./eks"), kube(token=token)), "eks/main.tf": tf(auth(), child)}
    files["eks/inner/main.tf"] = tf(auth(), output("token", TOKEN))
    stays(project, files, "static-token:none:child-token")


def test_a_service_accounts_token_from_a_child_is_no_finding(project):
    child = tf(auth(), output("token", "kubernetes_secret.ci.data.token"), output("other", TOKEN))
    stays(project, {"main.tf": tf(call("./eks"), kube(token="module.eks.token")), "eks/main.tf": child})


@cases(
    "setting",
    {
        "config_path": 'config_path = "~/.kube/config"',
        "config_paths": "config_paths = var.paths",
        "load_config_file": "load_config_file = true",
        "variable load_config_file": "load_config_file = var.load",
        "client certificate": "client_certificate = var.cert\nclient_key = var.key",
        "password": 'username = "admin"\npassword = var.password',
    },
)
def test_other_credentials_beside_the_token(project, setting):
    assert setting.split()[-1] in risked(project, tf(auth(), kube(setting)), "static-token:unsafe:other-credentials")


@cases("setting", {"null path": "config_path = null", "insecure": "insecure = false", "proxy": "proxy_url = var.p"})
def test_harmless_settings_beside_the_token(project, setting):
    assert args(fixed(project, tf(auth(), kube(setting)))) == get_token()


@pytest.mark.parametrize("missing", ["host", "ca"])
def test_kubectl_that_takes_host_or_ca_from_a_kubeconfig(project, missing):
    stays(project, tf(auth(), kube(label="kubectl", **{missing: None})), "static-token:unsafe:other-credentials")


def test_an_override_that_replaces_the_token(project):
    stays(project, {"main.tf": PLAIN, "override.tf": block('provider "kubernetes"', "token = var.token")})


def test_an_override_of_the_name(project):
    assert cluster_name(fixed(project, {"main.tf": PLAIN, "override.tf": auth(name='"pier"')})) == '"pier"'


def test_an_override_of_the_local(project):
    stays(project, {"main.tf": tf(auth(), local(f"t = {TOKEN}"), kube(token="local.t")), "override.tf": local("t = 1")})


@cases("base", {"another token": "var.token", "the same token": TOKEN})
def test_removing_an_overrides_token_does_not_uncover_the_one_beneath(project, base):
    override = block('provider "kubernetes"', f"token = {TOKEN}")
    report = project.write({"main.tf": tf(auth(), kube(token=base)), "override.tf": override}).fix()
    tokens = values(project.read(), "token") + values(project.read("override.tf"), "token")
    assert (labels(report) and not report.changes) or tokens[-1:] in ([], ["null"])


def test_an_overrides_exec_is_not_doubled(project):
    project.write({"main.tf": PLAIN, "override.tf": block('provider "kubernetes"', run())}).fix()
    assert "exec" not in project.read()


def test_a_key_that_is_written_as_an_attribute(project):
    name = cluster_name(fixed(project, tf(EACH, kube(token=f"{AUTH}.blue.token"))))
    assert name in (f"{AUTH}.blue.name", f'{AUTH}["blue"].name')


def test_kubectl_that_verifies_with_the_kubeconfigs_ca(project):
    files = tf(auth(), kube("insecure = false", label="kubectl", ca=None))
    stays(project, files, "static-token:unsafe:other-credentials")
