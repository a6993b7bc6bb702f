"""Which providers are ours, and the form that exec takes in each."""

from tests.rules.pieces import (
    TOKEN,
    args,
    auth,
    block,
    cases,
    connection,
    fixed,
    get_token,
    helm,
    kube,
    local,
    output,
    requires,
    squeeze,
    stays,
    tf,
    values,
)


def nested(label, header, *lines):
    return block(f'provider "{label}"', *lines, block(header, *connection()))


FLUX = nested("flux", "kubernetes =", "git = { url = var.url }")
ARGOCD = nested("argocd", "kubernetes", "auth_token = var.argo", "port_forward = true")


@cases(
    ("files", "form"),
    {
        "kubernetes 3": (tf(requires("kubernetes", "~> 3.0"), kube()), "exec {"),
        "OpenTofu's name for it": (tf(requires("k8s", source="opentofu/kubernetes"), kube(label="k8s")), "exec {"),
        "another label": (tf(requires("k8s", source="hashicorp/kubernetes"), kube(label="k8s")), "exec {"),
        "full address": (
            tf(requires("k", source="registry.terraform.io/HashiCorp/kubernetes"), kube(label="k")),
            "exec {",
        ),
        "unquoted label": (kube().replace('"kubernetes"', "kubernetes"), "exec {"),
        "helm block": (helm(), "exec {"),
        "helm block under a newer pin": (tf(requires("helm", ">= 2.0"), helm()), "exec {"),
        "helm object": (helm(header="kubernetes ="), "exec = {"),
        "kubectl": (kube("load_config_file = false", label="kubectl"), "exec {"),
        "alekc": (tf(requires("kubectl", ">= 2.0.1", "alekc/kubectl"), kube(label="kubectl")), "exec {"),
        "flux": (tf(requires("flux", "~> 1.3", "fluxcd/flux"), FLUX), "exec = {"),
        "argocd": (tf(requires("argocd", "~> 7.0", "argoproj-labs/argocd"), ARGOCD), "exec {"),
        "argocd at its old address": (tf(requires("argocd", "~> 6.0", "oboukili/argocd"), ARGOCD), "exec {"),
        "kubernetes-alpha": (tf(requires("kubernetes-alpha"), kube(label="kubernetes-alpha")), "exec = {"),
    },
)
def test_exec_takes_the_providers_form(project, files, form):
    text = fixed(project, tf(auth(), files))
    assert form in squeeze(text)
    assert (args(text), values(text, "token")) == (get_token(), [])


def test_the_object_of_kubernetes_alpha_has_all_its_attributes(project):
    text = fixed(project, tf(auth(), requires("kubernetes-alpha"), kube(label="kubernetes-alpha")))
    assert values(text, "env") == ["{}"]


@cases(
    "files",
    {
        "kubernetes 1.6": tf(requires("kubernetes", "1.6.2"), kube("load_config_file = false")),
        "helm 0.10": tf(requires("helm", "~> 0.10"), helm("load_config_file = false")),
        "helm 2.4.0": tf(requires("helm", "2.4.0"), helm()),
        "gavinbunney 1.15": tf(
            requires("kubectl", "1.15.0", "gavinbunney/kubectl"), kube("load_config_file = false", label="kubectl")
        ),
        "alekc 2.0.0": tf(
            requires("kubectl", "= 2.0.0", "alekc/kubectl"), kube("load_config_file = false", label="kubectl")
        ),
        "flux 0.25": tf(requires("flux", "~> 0.25.0", "fluxcd/flux"), FLUX),
        "flux release candidate": tf(requires("flux", "1.0.0-rc.3", "fluxcd/flux"), FLUX),
        "argocd 1": tf(requires("argocd", "~> 1.2", "argoproj-labs/argocd"), ARGOCD),
    },
)
def test_a_pinned_provider_without_exec(project, files):
    stays(project, tf(auth(), files), "static-token:none:no-exec")


@cases(
    "files",
    {
        "an object in a local": tf(
            local(block("k =", *connection())), block('provider "helm"', "kubernetes = local.k")
        ),
        "a merged object": block('provider "helm"', f"kubernetes = merge(var.k, {{ token = {TOKEN} }})"),
        "a merged local": tf(
            local(f"t = {TOKEN}"), block('provider "helm"', "kubernetes = merge(var.k, { token = local.t })")
        ),
        "a conditional object": block('provider "helm"', f"kubernetes = var.on ? {{ token = {TOKEN} }} : null"),
        "a dynamic block": block(
            'provider "helm"', block('dynamic "kubernetes"', "for_each = var.on", block("content", *connection()))
        ),
        "a dynamic block's own value": block(
            'provider "helm"',
            block('dynamic "kubernetes"', f"for_each = [{TOKEN}]", block("content", "token = kubernetes.value")),
        ),
        "quoted keys and colons": block('provider "helm"', f'kubernetes = {{ "host" : var.h, "token" : {TOKEN} }}'),
    },
)
def test_a_token_in_an_unusual_place_is_not_passed_over(project, files):
    assert [finding.rule for finding in project.write(tf(auth(), files)).fix().findings] == ["static-token"]


def test_an_object_that_an_output_shares_keeps_its_token(project):
    shared = tf(local(block("k =", *connection())), output("token", "local.k.token"))
    project.write(tf(auth(), shared, block('provider "helm"', "kubernetes = local.k"))).fix()
    assert values(project.read(), "token") == [TOKEN]


def test_an_object_that_another_provider_reads_by_key_stays_readable(project):
    shared = local(block("k =", *connection()))
    project.write(tf(auth(), shared, block('provider "helm"', "kubernetes = local.k"), kube(token="local.k.token")))
    project.fix(unsafe_fixes=True)
    assert "local.k.token" not in project.read() or TOKEN in project.read()


def test_a_registrys_password_is_no_credential_of_the_cluster(project):
    registry = block("registry", "url = var.url", 'username = "AWS"', "password = var.password")
    assert args(fixed(project, tf(auth(), nested("helm", "kubernetes", registry)))) == get_token()


def test_a_finding_is_placed_in_its_provider_block(project):
    (finding,) = project.write(
        {"data.tf": tf(auth(), local(f"t = {TOKEN}")), "main.tf": kube(token="local.t")}
    ).check()[0]
    assert (finding.path, finding.line, finding.column) == ("main.tf", 4, 3)


def test_argocd_in_core_mode_ignores_the_block(project):
    argocd = requires("argocd", "~> 7.0", "argoproj-labs/argocd")
    stays(project, tf(auth(), argocd, nested("argocd", "kubernetes", "core = true")))
