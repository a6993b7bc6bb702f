"""`tfrewrite: ignore` comments."""

import pytest

from tests.cli.forked import EXEC_PROVIDER
from tests.support import AUTH, FIXABLE, TOKEN_PROVIDER, labels

FORMS = {"hash": "# {}", "slashes": "//{}", "stars": "/* {} */"}
API, JSON = "exec-api-version:safe", "output-json:safe"
LINES = {"provider": 0, "host": 1, "exec": 3, "api_version": 4, "command": 5, "args": 6}
DEFERRED = """\
resource "aws_eks_cluster" "port" {
  name = "quay"
}

data "aws_eks_cluster" "quay" {
  name = aws_eks_cluster.port.name
}

data "aws_eks_cluster_auth" "quay" {
  name = aws_eks_cluster.port.name
}

provider "kubernetes" {
  host  = data.aws_eks_cluster.quay.endpoint
  token = data.aws_eks_cluster_auth.quay.token
}
"""


def commented(comment, line, where="on"):
    lines = EXEC_PROVIDER.splitlines()
    lines[LINES[line]] = ("{0} {1}" if where == "on" else "{1}\n{0}").format(lines[LINES[line]], comment)
    return "\n".join(lines) + "\n"


def in_template(text):
    return {"terragrunt.hcl": f'generate "k8s" {{\n  path     = "k8s.tf"\n  contents = <<TF\n{text}TF\n}}\n'}


HOLDERS = {"tf": lambda text: text, "crlf": lambda text: text.replace("\n", "\r\n").encode(), "template": in_template}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("where", ["on", "above"])
@pytest.mark.parametrize("form", FORMS)
def test_a_comment_covers_its_line_or_block(project, form, where, holder):
    comment = FORMS[form].format("tfrewrite: ignore[exec-api-version, output-json] we know")
    left = {line: labels(project.write(HOLDERS[holder](commented(comment, line, where))).check()) for line in LINES}
    both = [API, JSON]
    assert left == {"provider": [], "host": both, "exec": [], "api_version": [JSON], "command": both, "args": [API]}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("form", FORMS)
def test_ignore_file(project, form, holder):
    before = project.write(HOLDERS[holder](EXEC_PROVIDER + FORMS[form].format("tfrewrite: ignore-file") + "\n")).files()
    report = project.fix()
    assert (report.findings, report.ignored, project.files()) == ((), 2, before)


@pytest.mark.parametrize("comment", ["# tfrewrite: ignore-file\n\n", "# tfrewrite: ignore\n"])
def test_a_comment_outside_a_template_covers_it(project, comment):
    files = {name: comment + text for name, text in in_template(EXEC_PROVIDER).items()}
    assert project.write(files).check().ignored == 2


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (commented("# tfrewrite: ignore[output-json]", "provider"), [API]),
        (commented("# tfrewrite: ignore", "provider"), []),
        (commented("# tfrewrite: ignore[output-json]\n# Because.\n# tflint-ignore: x", "exec", "above"), [API]),
        (commented("/*\n * tfrewrite: ignore[output-json]\n */", "args", "above"), [API]),
        ("\ufeff" + commented("# tfrewrite: ignore[output-json]", "provider", "above"), [API]),
        ("# tfrewrite: ignore-file[output-json]\n\n" + EXEC_PROVIDER, [API]),
        ("# tfrewrite: ignore\n\n" + EXEC_PROVIDER, [API, JSON]),
        (commented("# tfrewrite: ignored this once", "provider"), [API, JSON]),
        (EXEC_PROVIDER.replace("var.endpoint", '"# tfrewrite: ignore-file"'), [API, JSON]),
        ("locals {\n  a = <<A\n# tfrewrite: ignore-file\nA\n}\n" + EXEC_PROVIDER, [API, JSON]),
        (EXEC_PROVIDER.replace('"quay"]', '\n"quay", # tfrewrite: ignore\n]'), [API]),
    ],
    ids=range(11),
)
def test_spellings(project, text, left):
    assert labels(project.write(text).check()) == left


def test_the_rest_is_fixed_and_the_comment_goes_on_working(project):
    report = project.write(commented("# tfrewrite: ignore[output-json]", "args", "above")).fix()
    assert (report.exit_status, report.ignored) == (0, 1)
    assert ("v1beta1" in project.read(), "--output" in project.read()) == (True, False)


def test_a_name_that_is_no_rule_is_noted(project):
    report = project.write(commented("# tfrewrite: ignore[output_json]", "args")).check()
    assert (labels(report), ["output_json" in note.message for note in report.notes]) == ([API, JSON], [True])


@pytest.mark.parametrize("comment", ["# tfrewrite: ignore-file\n\n", "# tfrewrite: ignore\n"])
def test_an_ignored_declaration_is_not_removed(project, comment):
    assert labels(project.write({"auth.tf": comment + AUTH, "main.tf": TOKEN_PROVIDER}).fix()) == []
    assert project.read("auth.tf") == comment + AUTH


def test_an_ignored_provider_keeps_what_it_reads(project):
    ignored = "# tfrewrite: ignore[static-token]\n" + TOKEN_PROVIDER.replace("{", '{\n  alias = "old"')
    assert labels(project.write({"main.tf": FIXABLE, "old.tf": ignored}).fix()) == []
    assert (project.read().startswith(AUTH), project.read("old.tf")) == (True, ignored)


@pytest.mark.parametrize("by_comment", [True, False])
def test_a_fix_that_needs_an_ignored_one_is_held_back(project, by_comment):
    assert labels(project.write(DEFERRED).check()) == ["data-indirection:safe", "static-token:safe"]
    text = DEFERRED.replace(".token", ".token # tfrewrite: ignore[static-token]") if by_comment else DEFERRED
    report = project.write(text).fix(ignore=() if by_comment else ("static-token",))
    assert [(finding.rule, finding.fixable) for finding in report.findings] == [("data-indirection", False)]
    assert project.read() == text


@pytest.mark.parametrize("ignored", ["local", "other reader"])
def test_a_shared_value_is_not_edited_against_a_comment(project, ignored):
    arguments, comment = '["eks", "get-token", "--cluster-name", "quay"]', "# tfrewrite: ignore\n"
    provider = EXEC_PROVIDER.replace(arguments, "local.args")
    parts = {
        "local": f"locals {{\n  args = {arguments}\n}}\n",
        "other reader": provider.replace("kubernetes", "kubectl"),
    }
    before = project.write(
        provider + "".join(comment * (name == ignored) + part for name, part in parts.items())
    ).read()
    assert project.fix(select=("output-json",)).exit_status == 1
    assert project.read() == before
