"""gke-token: only when selected, and never safe."""

from tests.rules.pieces import (
    API,
    PLAIN,
    block,
    call,
    cases,
    fixed,
    helm,
    kube,
    local,
    output,
    requires,
    risked,
    run,
    stays,
    tf,
    values,
)

CONFIG = 'data "google_client_config" "me" {}\n'
GKE = {"token": "data.google_client_config.me.access_token"}
SELECTED = {"extend_select": ("gke-token",)}
FINDING = "gke-token:unsafe:gke-identity"


def test_it_is_off_by_default(project):
    stays(project, tf(CONFIG, kube(**GKE)))


@cases(
    "provider",
    {
        "kubernetes": kube(**GKE),
        "helm block": helm(**GKE),
        "helm object": helm(header="kubernetes =", **GKE),
        "local": tf(local(f"t = {GKE['token']}"), kube(token="local.t")),
    },
)
def test_the_token_becomes_the_plugin(project, provider):
    text = risked(project, tf(CONFIG, provider), FINDING, **SELECTED)
    assert values(text, "command") == ['"gke-gcloud-auth-plugin"']
    assert values(text, "api_version") == [f'"{API}/v1beta1"']
    assert "google_client_config" not in text
    assert "--output" not in text


def test_a_data_source_with_another_reader_stays(project):
    files = tf(CONFIG, kube(**GKE), output("project", "data.google_client_config.me.project"))
    assert CONFIG in risked(project, files, FINDING, **SELECTED)


def test_an_existing_plugin_is_not_doubled(project):
    files = tf(CONFIG, kube(run("[]", command='"gke-gcloud-auth-plugin"'), **GKE))
    text = fixed(project, files, unsafe_fixes=True, **SELECTED)
    assert (len(values(text, "command")), values(text, "token")) == (1, [])


def test_a_live_branch(project):
    files = tf(CONFIG, kube(token=f"var.gke ? {GKE['token']} : var.token"))
    stays(project, files, "gke-token:none:live-branch", **SELECTED)


def test_a_provider_without_exec(project):
    stays(project, tf(requires("helm", "2.4.0"), CONFIG, helm(**GKE)), "gke-token:none:no-exec", **SELECTED)


def test_a_wait_is_a_risk_of_its_own(project):
    files = tf(block('data "google_client_config" "me"', "depends_on = [module.gke]"), call("a/b/c", label="gke"))
    (finding,) = project.write(tf(files, kube(**GKE))).check(**SELECTED).findings
    assert set(finding.reasons) == {"gke-identity", "lost-wait"}


def test_an_eks_token_is_not_its_business(project):
    stays(project, PLAIN, select=("gke-token",))
