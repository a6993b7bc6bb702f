"""`# tfrewrite: allow[REASON]` accepts one risk for one block."""

import pytest

from tests.support import AUTH, TOKEN_PROVIDER

UPGRADE = {"select": ("helm-upgrade",)}
VERSIONS = (
    'terraform {\n  required_providers {\n    helm = { source = "hashicorp/helm", version = "~> 2.17" }\n  }\n}\n'
)
UNPINNED = "# tfrewrite: allow[helm-unpinned-chart]"
HOSTED = f"terraform {{\n  cloud {{}}\n}}\n{AUTH}"


def release(name, above="", inside="", version="null"):
    return f"""
{above}
resource "helm_release" "{name}" {{
  name       = "{name}"
  repository = "https://charts.example.com"
  chart      = "{name}"
  version    = {version} {inside}

  set {{
    name  = "size"
    value = 2
  }}
}}
"""


def notes(report):
    return [note.message for note in report.notes]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "comments",
    [
        {"above": UNPINNED},
        {"above": f"{UNPINNED} We follow the newest.\n# Another line."},
        {"above": "/* tfrewrite: allow[ helm-unpinned-chart ] */"},
        {"inside": UNPINNED},
    ],
)
def test_it_frees_the_whole_unit(project, comments, newline):
    text = (VERSIONS + release("buoy", **comments)).replace("\n", newline)
    report = project.write(text.encode()).diff(**UPGRADE)
    assert ({(it.fix, it.reasons, it.fixable) for it in report.findings}, notes(report)) == (
        {("unsafe", ("helm-unpinned-chart",), True)},
        [],
    )
    project.fix(**UPGRADE)
    assert ("set = [" in project.read(), "helm-unpinned-chart" in project.read()) == (True, True)


def test_another_block_with_the_same_risk_still_holds_the_unit_back(project):
    report = project.write(VERSIONS + release("buoy", UNPINNED) + release("quay")).diff(**UPGRADE)
    assert (report.changes, notes(report), any(it.fixable for it in report.findings)) == ((), [], False)
    holding = [it.address for it in report.findings if any(not blocker.inherited for blocker in it.blockers)]
    assert holding == ["resource.helm_release.quay"]


@pytest.mark.parametrize(
    "text", [f"{UNPINNED}\n{VERSIONS}{release('buoy')}", VERSIONS + release("buoy", UNPINNED + "\n")]
)
def test_a_comment_that_is_not_on_the_block_accepts_nothing(project, text):
    report = project.write(text).diff(**UPGRADE)
    assert (report.changes, "which its block does not have" in notes(report)[0]) == ((), True)


@pytest.mark.parametrize(
    ("names", "flags", "left"),
    [
        ("hosted-runner, session-name", (), None),
        ("hosted-runner", ("session-name",), None),
        ("hosted-runner", (), ("session-name",)),
    ],
)
def test_each_reason_has_to_be_accepted(project, names, flags, left):
    aws = 'provider "aws" {\n  assume_role {\n    role_arn = "arn:aws:iam::1:role/a"\n    session_name = "a"\n  }\n}\n'
    [finding] = project.write(f"{HOSTED}{aws}# tfrewrite: allow[{names}]\n{TOKEN_PROVIDER}").diff(allow=flags).findings
    assert (None if finding.fixable else finding.reasons) == left


def test_outside_a_unit_only_that_block_is_fixed(project):
    other = TOKEN_PROVIDER.replace("kubernetes", "kubectl")
    report = project.write(f"{HOSTED}# tfrewrite: allow[hosted-runner]\n{TOKEN_PROVIDER}{other}").fix()
    assert {it.address: it.applied for it in report.findings} == {
        "provider.kubernetes": True,
        "provider.kubectl": False,
    }


def test_a_shared_value_is_not_changed_for_a_block_that_accepts_nothing(project):
    provider = 'provider "%s" {\n  exec {\n    api_version = local.api\n    command = "login"\n  }\n}\n'
    text = 'locals {\n  api = "client.authentication.k8s.io/v1alpha1"\n}\n' + provider % "kubectl"
    reason = project.write(text).check().findings[0].reason
    report = project.write(f"{text}# tfrewrite: allow[{reason}]\n{provider % 'kubernetes'}").diff()
    assert (report.changes, report.findings[1].reasons) == ((), ("shared-local",))


@pytest.mark.parametrize(
    ("comment", "said"),
    [
        ("allow[helm-unpined-chart]", "not a reason; did you mean 'helm-unpinned-chart'?"),
        ("allow[helm-upgrade]", "not a reason"),
        ("allow[helm-too-old]", "no comment can accept"),
        ("allow[opted-out]", "no comment can accept"),
        ("allow", "accepts nothing"),
        ("allow[]", "accepts nothing"),
        ("allow-file[helm-unpinned-chart]", "accepts nothing"),
    ],
)
def test_a_wrong_comment_gets_a_note(project, comment, said):
    report = project.write(VERSIONS + release("buoy", f"# tfrewrite: {comment}")).diff(**UPGRADE)
    [note] = notes(report)
    assert (report.changes, report.ignored, "line 7" in note, said in note) == ((), 0, True, True)


def test_a_comment_is_called_unused_only_if_its_rule_ran(project):
    project.write(VERSIONS + release("buoy", UNPINNED, version='"1.0.0"'))
    assert (notes(project.check()), len(notes(project.check(**UPGRADE)))) == ([], 1)
