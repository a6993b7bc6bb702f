"""`helm-upgrade` with `--state`."""

import json

import pytest

import tfrewrite
from tests.state.documents import SECRET, setting, state_of

RELEASE = """\
resource "helm_release" "a" {
  name       = "a"
  repository = "https://charts.example.test"
  chart      = "demo"
%s}
"""
A = "helm_release.a"


def installed(address=A, lineage="one", record=None, **attributes):
    attributes = {"chart": "demo", "version": "1.2.3", "metadata": [{"values": "{}"}], **attributes}
    return state_of(address, lineage=lineage, records={address: {"attributes": attributes, **(record or {})}})


def upgrade(project, files, state=("old.tfstate",), **options):
    """The reasons that hold it back."""
    project.write({"old.tfstate": installed(), **files})
    report = project.fix(select=("helm-upgrade",), state=state, **options)
    assert report.findings and SECRET not in repr(report)
    return {reason for finding in report.findings if not finding.applied for reason in finding.reasons}


@pytest.mark.parametrize(
    ("argument", "declared", "pinned"),
    [
        ("", "", '  chart      = "demo"\n  version    = "1.2.3"\n}'),
        ('  version    = "~> 1.0" # why\n', "", '  version    = "1.2.3" # why\n'),
        ("  version    = null\n", "", '  version    = "1.2.3"\n'),
        ("  version    = var.v\n", 'variable "v" {\n  default = null\n}\n', 'version    = coalesce(var.v, "1.2.3")\n'),
        ("  version    = var.v\n", 'variable "v" {\n  default = "1.x"\n}\n', '  default = "1.2.3"\n'),
        (
            "  version    = local.v.a\n",
            'locals {\n  v = { a = "^1", b = "^1" }\n  w = local.v.b\n}\n',
            '{ a = "1.2.3", b = "^1" }',
        ),
    ],
)
def test_a_chart_is_pinned_to_what_is_installed(project, argument, declared, pinned):
    assert upgrade(project, {"main.tf": RELEASE % argument + declared}) == set()
    assert pinned in project.read()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("above", "below"),
    [
        ('  keyring = ""\n', ""),
        ("", '  postrender {\n    binary_path = "./p"\n  }\n'),
        ("", '  # why\n  set {\n    name  = "a"\n    value = 1\n  }\n'),
        ('  set {\n    name  = "a"\n    value = 1\n  }\n', '\n  set {\n    name  = "b"\n    value = 1\n  }\n'),
    ],
)
def test_the_pin_goes_beside_any_other_edit(project, above, below, newline):
    text = f'resource "helm_release" "a" {{\n{above}  name  = "a"\n  chart = "oci://r.test/demo" # which\n{below}}}\n'

    assert upgrade(project, {"main.tf": text.replace("\n", newline).encode()}) == set()
    assert f'# which{newline}  version = "1.2.3"{newline}' in project.read()


@pytest.mark.parametrize(
    ("argument", "declared"),
    [
        ("  version = var.v\n", 'variable "v" {}\n'),
        ("  version = local.v\n", 'locals {\n  v = "^1"\n  w = local.v\n}\n'),
    ],
)
def test_a_version_that_one_edit_cannot_set_is_held_back(project, argument, declared):
    assert upgrade(project, {"main.tf": RELEASE % argument + declared}) == {"helm-chart-version"}
    assert "the state has 1.2.3" in project.cli("check", "--select", "helm-upgrade", "--state", "old.tfstate").stdout


@pytest.mark.parametrize(
    "state",
    [
        installed(version=f'1.2.3" ${{file("{SECRET}")}}'),
        installed(
            version=f"1.2.3-{SECRET}", record={"sensitive_attributes": [[{"type": "get_attr", "value": "version"}]]}
        ),
    ],
)
def test_only_a_plain_version_leaves_the_state(project, state):
    assert upgrade(project, {"main.tf": RELEASE % "", "old.tfstate": state}) == {"helm-unpinned-chart"}


@pytest.mark.parametrize(
    ("file", "text", "address"),
    [
        ("main.tf", 'module "m" {\n  source = "../app"\n}\n', f'module.m["x"].{A}[0]'),
        ("terragrunt.hcl", 'terraform {\n  source = "../app"\n}\n', A),
    ],
)
def test_shared_code_is_pinned_only_if_every_use_has_a_state_and_they_agree(project, file, text, address):
    files = {"app/main.tf": RELEASE % "", f"dev/{file}": text, f"prod/{file}": text, "dev.json": installed(address)}
    both = ("dev=dev.json", "prod=prod.json")

    assert upgrade(project, files, both[:1]) == {"helm-unpinned-chart"}
    assert upgrade(project, {"prod.json": installed(address, "two", version="1.0.0")}, both) == {"helm-unpinned-chart"}
    assert upgrade(project, {"prod.json": installed(address, "two")}, both) == set()
    assert 'version    = "1.2.3"' in project.read("app/main.tf")


@pytest.mark.parametrize(
    ("version", "chart_says", "left"),
    [
        ("1.2.3", None, set()),
        ("2.0.0", None, {"helm-chart-version"}),
        ("2.0.0", "1.2.3", set()),
        ("~1", "1.3.0", {"helm-chart-version"}),
    ],
)
def test_the_version_of_a_local_chart(project, version, chart_says, left):
    files = {"main.tf": f'resource "helm_release" "a" {{\n  chart   = "./chart"\n  version = "{version}"\n}}\n'}
    files |= {"chart/Chart.yaml": f"name: demo\nversion: {chart_says}\n"} if chart_says else {}

    assert upgrade(project, files) == left
    assert f'"{version if left else "1.2.3"}"' in project.read()


def test_a_release_that_is_installed_nowhere_needs_no_pin(project):
    files = {"main.tf": RELEASE % "  count = 0\n" + 'resource "a_b" "c" {}\n', "old.tfstate": state_of("a_b.c")}

    assert upgrade(project, files) == set()
    assert "1.2.3" not in project.read()


def test_a_state_of_helm_2_8_is_refused_whatever_is_allowed(project):
    files = {"main.tf": RELEASE % "", "old.tfstate": installed(record={"schema_version": 0})}

    assert upgrade(project, files, unsafe_fixes=True) == {"helm-old-state"}


def entry(name, value):
    return f"  set {{\n    name  = {name}\n    value = {value}\n  }}\n"


@pytest.mark.parametrize(
    ("code", "reason", "harmless", "harmful"),
    [
        (
            entry("var.x", '"1"') + entry('"a"', '"2"'),
            "helm-set-order",
            {"set": [setting("a", "2"), setting("b", SECRET)]},
            {"set": [setting("a", "2"), setting("a", SECRET)]},
        ),
        (
            entry('"a[0].b"', 'var.x == "" ? "" : "c"'),
            "helm-blank-element",
            {"set": [setting("a[0].b", "c")]},
            {"set": [setting("a[0].b", "")]},
        ),
        (
            '  values = [yamlencode({ a = { b = var.x == "" ? null : 1 } })]\n',
            "helm-subchart-null",
            {"metadata": [{"values": json.dumps({"a": {"b": 1}})}]},
            {"metadata": [{"values": json.dumps({"a": {"b": None}})}]},
        ),
        (
            "  values = [var.x]\n",
            "helm-subchart-null",
            {"metadata": [{"values": json.dumps({"a": {"b": 1}})}]},
            {"metadata": [{"values": json.dumps({"a": {"b": None}})}]},
        ),
        ("  recreate_pods = var.x\n", "state-migration", {"recreate_pods": False}, {"recreate_pods": True}),
    ],
)
def test_the_state_shows_whether_a_risk_is_real(project, code, reason, harmless, harmful):
    main = RELEASE % code + 'variable "x" {}\n'

    assert upgrade(project, {"main.tf": main, "old.tfstate": installed(**harmful)}) == {reason}
    assert upgrade(project, {"old.tfstate": installed(**harmless)}) == set()


def test_the_python_api_takes_a_state(project, monkeypatch):
    monkeypatch.chdir(project.write({"main.tf": RELEASE % "", "old.tfstate": installed()}).root)

    assert '+  version    = "1.2.3"' in tfrewrite.plan(select="helm-upgrade", state=project.root / "old.tfstate").patch


def test_attributes_of_the_wrong_shape_settle_nothing(project):
    code = RELEASE % '  version    = "1.2.3"\n  set {\n    name  = "a.b"\n    value = "null"\n  }\n'

    assert "helm-subchart-null" in upgrade(project, {"main.tf": code, "old.tfstate": installed(metadata=[SECRET])})


@pytest.mark.parametrize(
    ("code", "state", "said", "left_out"),
    [
        (RELEASE % '  version    = "1.2.3"\n', (), "state pull > helm-2.tfstate", "STATE"),
        (RELEASE % "", ("old.tfstate",), "  4. `tfrewrite migrate-state old.tfstate --plan", "state pull"),
        ('provider "helm" {\n  kubernetes {}\n}\n', (), "terraform init -upgrade", "migrate-state"),
    ],
)
def test_the_next_steps_are_only_those_that_are_left(project, code, state, said, left_out):
    project.write({"old.tfstate": installed(), "main.tf": code})
    [steps] = {finding.assumes for finding in project.fix(select=("helm-upgrade",), state=state).findings}
    assert said in steps and left_out not in steps


@pytest.mark.parametrize(
    ("states", "named"),
    [
        (["prod/old state.json"], "'old state.json'"),
        (["old.tfstate"], "{root}/old.tfstate"),
        (["one.tfstate", "two.tfstate"], "STATE"),
    ],
)
def test_the_next_steps_name_the_state_as_seen_from_the_root(project, states, named):
    project.write({"prod/main.tf": RELEASE % "", **{name: installed(lineage=name) for name in states}})
    report = project.fix(select=("helm-upgrade",), state=tuple(f"prod={name}" for name in states))

    [steps] = {finding.assumes for finding in report.findings}
    assert f"migrate-state {named.format(root=project.root.resolve())} --plan" in steps


@pytest.mark.parametrize(("format_", "between"), [("text", "\n  "), ("github", "\n  "), ("markdown", " ")])
def test_the_next_steps_are_numbered(project, format_, between):
    project.write({"main.tf": RELEASE % '  version    = "1.2.3"\n'})
    result = project.cli("fix", "--select", "helm-upgrade", "--format", format_)

    assert f"{between}2. `terraform init -upgrade`{between}3. `terraform plan" in result.stdout + result.stderr
