"""`--rules`: a user's rule gets what ours get, and its faults harm nothing."""

import json
import os
import subprocess
import sys

import pytest

import tfrewrite
from tests.support import FIXABLE, ROOT
from tests.test_completion import completions

GP3, NETWORK = (str(ROOT / "examples/rules" / name) for name in ("gp3_volumes.py", "network_module.py"))
VOLUME = 'resource "aws_ebs_volume" "a" {\n  type = "gp2" # Cheap.\n}\n'
FIXED = VOLUME.replace("gp2", "gp3")
CALL = 'module "a" {\n  source = "app.terraform.io/example/network/aws"\n  version = "2.1.0"\n  nat_gateway = true\n}\n'
RULE = """\
from tfrewrite.lint import *
from tfrewrite.hcl.edit.edits import Edit
def check(context):
    for block in context.module.blocks("resource", "aws_ebs_volume"):
        found = lambda edits: Finding(block, block.whole, "wrong", "Mend it.", Fix.safe(edits))
        {body}

RULE = Rule("{name}", "A trial", Trigger("resource", "aws_ebs_volume"), check)
"""


@pytest.fixture(autouse=True)
def as_a_user(monkeypatch, project, show_our_own_crashes):
    monkeypatch.delenv("TFREWRITE_DEBUG")
    monkeypatch.chdir(project.root)


@pytest.fixture
def rule_file(tmp_path):
    def write(body="yield from ()", name="trial", text=RULE):
        (tmp_path / "trial.py").write_text(text.replace("{body}", body).replace("{name}", name))
        return tmp_path / "trial.py"

    return write


def test_many_modules_are_fixed_by_workers(project):
    project.write({f"m{number}/main.tf": VOLUME for number in range(20)})
    assert project.cli("fix", "--rules", GP3, "--rules", NETWORK, "--rules", GP3, "--jobs", "2").returncode == 0
    assert set(project.files().values()) == {FIXED.encode()}


@pytest.mark.parametrize("name", ["text", "concise", "json", "github", "github-summary", "gitlab", "markdown"])
def test_every_format(project, name):
    done = project.write(VOLUME).cli("check", "--rules", GP3, "--format", name)
    assert (done.returncode, "gp3-volumes" in done.stdout) == (1, True)


def test_sarif_describes_a_rule_that_prints_and_has_no_explanation(project, rule_file):
    rule = rule_file('print("here"); yield Finding(block, block.whole, "wrong")')
    (run,) = json.loads(project.write(VOLUME).cli("check", "--rules", rule, "--format", "sarif").stdout)["runs"]
    described = run["tool"]["driver"]["rules"][run["results"][0]["ruleIndex"]]
    assert (described["id"], described["fullDescription"]["text"]) == ("trial", "A trial")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--rules", GP3], "gp3-volumes"),
        (["--rules", GP3, "gp3-volumes"], "costs less"),
        (["gp3-volumes", "--rules", GP3, f"--rules={NETWORK}"], "costs less"),
        (["nat-replaced", "--rules", NETWORK], "Given by `network-3`"),
    ],
)
def test_explain(project, words, said):
    assert said in project.cli("explain", *words).stdout


def test_the_commands_for_an_error_load_the_rule(project, rule_file):
    rule = rule_file(
        text="from tfrewrite.lint import *\n"
        'RULE = Rule("trial", "A trial", [Trigger("resource")], lambda _: (), Explanation(errors=["Quay is full"]))'
    )
    assert f"check --rules {rule} --select trial" in project.cli("explain", "--rules", rule, "Quay is full").stdout


def test_a_pasted_message_loads_nothing(project, rule_file):
    done = project.cli("explain", "Error:", "try", "--rules", rule_file(text="print('loaded')"))
    assert (done.returncode, done.stderr) == (1, "")


def test_completion():
    assert completions(f"check --rules {GP3} --select gp") == ["gp3-volumes"]
    assert completions(f"batch --rules {NETWORK} --allow nat") == ["nat-replaced"]
    assert completions(f"explain --rules {GP3} gp") == ["gp3-volumes"]
    assert completions("check --rules missing.py --select gke") == ["gke-token"]


def test_its_reason_is_allowed_by_a_flag_or_a_comment(project):
    project.write(CALL)
    assert [it.reasons for it in tfrewrite.plan(rules=NETWORK).findings if not it.fixable] == [("nat-replaced",)]
    assert "3.0.0" in project.cli("diff", "--rules", NETWORK, "--allow", "nat-replaced").stdout
    project.write("# tfrewrite: allow[nat-replaced]\n" + CALL)
    assert tfrewrite.plan(rules=NETWORK).files == ("main.tf",)


def test_it_is_ignored_and_baselined(project):
    project.write({"a/main.tf": "# tfrewrite: ignore[gp3-volumes]\n" + VOLUME, "b/main.tf": VOLUME})
    assert tfrewrite.plan(rules=GP3).files == ("b/main.tf",)
    assert tfrewrite.plan(rules=GP3, ignore="gp3-volumes").files == ()
    project.cli("check", "--rules", GP3, "--baseline", "known.json", "--update-baseline")
    project.cli("check", "--baseline", "known.json", "--update-baseline")
    project.write({"c/main.tf": VOLUME}).cli("fix", "--rules", GP3, "--baseline", "known.json")
    assert (project.read("b/main.tf"), project.read("c/main.tf")) == (VOLUME, FIXED)


def test_a_configuration_may_name_a_rule_that_is_not_loaded_only_as_external(project):
    project.write({"main.tf": VOLUME, "tfrewrite.toml": 'select = ["gp3-volumes"]'})
    assert tfrewrite.plan(rules=GP3).files == ("main.tf",)
    with pytest.raises(tfrewrite.UsageError, match="--rules FILE"):
        tfrewrite.plan()
    project.write({"tfrewrite.toml": 'extend-select = ["gp3-volumes"]\nexternal = ["gp3-volumes"]'})
    project.write("# tfrewrite: ignore[gp3-volumes]\n" + FIXABLE)
    plan = tfrewrite.plan()
    assert (plan.files, ["gp3-volumes, which did not run" in it.message for it in plan.notes]) == (("main.tf",), [True])


def test_no_file_of_the_repository_is_loaded(project, rule_file, tmp_path):
    marker = "open('loaded', 'w')"
    project.write({"main.tf": VOLUME, **dict.fromkeys(["trial.py", "click.py", "typing.py", "colorsys.py"], marker)})
    assert "not searched" in project.cli("check", "--rules", "trial").stderr
    rule_file('yield Finding(block, block.whole, "wrong")', text="import colorsys\n" + RULE)
    installed = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert "trial" in project.cli("check", "--rules", "trial", env=installed).stdout
    for name in ("click.py", "typing.py"):
        (project.root / name).unlink()
    script = "import tfrewrite; print(tfrewrite.plan(rules='trial').findings[0].rule)"
    assert subprocess.check_output([sys.executable, "-c", script], env=installed, text=True) == "trial\n"
    assert "cannot load code" in project.write({"tfrewrite.toml": 'rules = ["trial.py"]'}).cli("check").stderr
    assert "loaded" not in project.files()


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"name": "static-token"}, "'static-token' is taken by a rule of tfrewrite"),
        ({"name": "gp3-volumes"}, "is taken by a rule of .*gp3_volumes.py"),
        ({"name": "hosted-runner"}, "is taken"),
        ({"name": "My Rule"}, "lower-case"),
        ({"text": "x = 1"}, "must define `RULE"),
        ({"text": "\ndef f(:"}, "SyntaxError at trial.py:2"),
        ({"text": "import not_there"}, "trial.py:1: No module named 'not_there'"),
        ({"text": "raise ValueError('hunter2')"}, "ValueError at trial.py:1"),
        ({"text": "raise SystemExit(0)"}, "SystemExit at trial.py:1"),
        ({"text": RULE.replace(", check)", ")")}, "missing 1 required positional argument: 'check'"),
        (
            {"text": RULE.replace("check)", "check, Explanation(reasons=[Reason('reverted', 'none', '', '')]))")},
            "taken",
        ),
    ],
)
def test_a_file_that_cannot_be_loaded(rule_file, given, said):
    with pytest.raises(tfrewrite.UsageError, match=f"trial.py: .*{said}") as caught:
        tfrewrite.plan(rules=[GP3, rule_file(**given)])
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("raise KeyError('hunter2')", "KeyError at trial.py:6"),
        ("raise SystemExit('hunter2')", "SystemExit at trial.py:6"),
        ("check(context)", "RecursionError at trial.py"),
        ("block.value('size').text", "'NoneType' object has no attribute 'text'"),
        ("yield 'hunter2'", "gave a str"),
        ("yield Finding(block, block.value('size'), 'wrong')", "`place` must be"),
        ("yield found([])", "no edits"),
        ("yield found([block.set('size', '1')])", "flat list"),
        ("yield found(block.set('size', 'hunter2 hunter2'))", "not one HCL expression at trial.py:6"),
        ("yield found(block.set('size', True))", "a value is HCL code in a string"),
        ("yield Finding(block, block.whole, 'a', 'b', Fix.by_hand(Reason('odd', 'none', '', '').at()))", "must list"),
        ("yield found(block.value('type').replace('1 hunter2'))", "does not parse"),
        ("yield found([Change(block.whole.source, Edit(0, len(block.whole.text), ''))])", "a comment would be lost"),
        ("yield from [] if block.value('size') else [found(block.set('size', 'var.no'))]", "var.no would be read"),
        ("yield from [] if block.value('a') else [found(block.set('a', '1') + block.set('a', '2'))]", "bad edit"),
        ("yield Finding(block, block.whole, 'a', 'b', Fix.unsafe([], common_reasons.SHARED_LOCAL.at()))", "no edits"),
        ("yield found(block.set('size', '1'))", "again after it was made"),
        ("yield found(block.append_block(f'resource aws_ebs_volume {block.labels[1]}x', []))", "again after it"),
    ],
)
def test_a_faulty_rule_is_left_out_and_the_others_run(project, rule_file, body, said):
    project.write({"main.tf": VOLUME, "providers.tf": FIXABLE})
    result = tfrewrite.apply(tfrewrite.plan(rules=[rule_file(body), GP3]))
    (error,) = result.errors
    assert error.message.startswith("the rule trial of ")
    assert (said in error.message, "hunter2" in error.message) == (True, False), error.message
    assert (project.read(), "exec" in project.read("providers.tf")) == (FIXED, True)


def test_a_fault_fails_the_run(project, rule_file):
    done = project.write(VOLUME).cli("check", "--exit-zero", "--rules", rule_file("raise KeyError('hunter2')"))
    assert (done.returncode, "the rule trial" in done.stderr, "hunter2" in done.stderr) == (2, True, False)
