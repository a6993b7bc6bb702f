"""The rules in examples/rules and in the manual, and the helper that tests them."""

import re
import runpy
import shlex
import sys

import pytest

from tests.support import ROOT
from tfrewrite import lint
from tfrewrite.lint import Finding, Fix, Rule, Trigger, evaluate
from tfrewrite.testing import assert_fix

GP3, NETWORK, CORS = (
    runpy.run_path(ROOT / f"examples/rules/{name}.py")["RULE"]
    for name in ("gp3_volumes", "network_module", "bucket_cors")
)
MANUAL = (ROOT / "docs/own-rules.md").read_text(encoding="utf-8")
LOCAL = 'locals {\n  kind = "gp2"\n}\n'


def volume(value, name="a"):
    return f'resource "aws_ebs_volume" "{name}" {{\n  type = {value}\n}}\n'


@pytest.mark.parametrize(
    "before",
    [
        volume('"gp2" # Why.'),
        LOCAL + volume("local.kind"),
        LOCAL + volume("local.kind") + volume('"${local.kind}"', "b"),
        'locals {\n  kinds = { a = "gp2", b = "io1" }\n}\n' + volume("local.kinds.a") + volume("local.kinds.b", "b"),
        volume('"io1"') + 'resource "aws_ebs_volume" "b" {}\n',
    ],
)
def test_gp3(before):
    assert_fix(GP3, before, before.replace("gp2", "gp3"))


def test_gp3_is_short_and_does_what_it_says():
    assert len((ROOT / "examples/rules/gp3_volumes.py").read_text().splitlines()) <= 40
    assert_fix(GP3, GP3.explanation.before, GP3.explanation.after)


def test_gp3_leaves_a_local_that_something_else_reads():
    others = LOCAL + 'resource "aws_db_instance" "a" {\n  storage_type = local.kind\n}\n'
    assert_fix(GP3, others + volume("local.kind"), others + volume('"gp3"'))
    ignored = LOCAL + "# tfrewrite: ignore\n" + volume("local.kind", "b")
    assert_fix(GP3, ignored + volume("local.kind"), ignored + volume('"gp3"'))


def test_gp3_edits_the_override_that_wins():
    assert_fix(GP3, {"main.tf": volume('"io1"'), "override.tf": volume('"gp2"')}, {"override.tf": volume('"gp3"')})


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (volume('var.fast ? "io1" : "gp2"'), "no-fix"),
        ('variable "kind" {\n  default = "gp2"\n}\n' + volume("var.kind"), "no-fix"),
        ({"main.tf.json": '{"resource": {"aws_ebs_volume": {"a": {"type": "gp2"}}}}'}, "json-file"),
    ],
)
def test_gp3_reports_what_it_cannot_fix(files, reason):
    assert [it.reasons for it in assert_fix(GP3, files, left=1)] == [(reason,)]


def test_a_module_is_raised_and_its_input_renamed():
    before = """
        module "network" {
          source  = "app.terraform.io/example/network/aws"
          version = "~> 2.4" # Keep in step.

          cidr = "10.0.0.0/16"
          name = "quay"
        }
        """
    after = before.replace("2.4", "3.0").replace("cidr", "cidr_block").replace("name", "name      ")
    assert_fix(NETWORK, before, after)
    assert_fix(NETWORK, before.replace("aws", "aws-edge"))


PINNED = 'terraform {\n  required_providers {\n    aws = { source = "hashicorp/aws", version = "~> 5.0" }\n  }\n}\n'
BUCKET = """\
resource "aws_s3_bucket" "site" {
  provider = aws.west

  # For the shop.
  cors_rule {
    # Read only.
    allowed_methods = ["GET"]
  } # Until May.

  cors_rule {
    allowed_methods = ["PUT"]
  }
}
output "name" {
  value = aws_s3_bucket.site.id
}
"""
MOVED = BUCKET.replace(
    "aws.west\n",
    """aws.west
}

resource "aws_s3_bucket_cors_configuration" "site" {
  provider = aws.west
  bucket   = aws_s3_bucket.site.id
""",
).replace("output", "\noutput")


def test_a_block_moves_with_its_comments():
    assert_fix(CORS, PINNED + BUCKET, PINNED + MOVED)
    assert_fix(CORS, BUCKET, left=1)
    assert_fix(CORS, BUCKET, MOVED, allow=["open-version"])


def test_the_blocks_of_an_override_are_those_that_move():
    def bucket(method, kind="aws_s3_bucket", first=""):
        return f'resource "{kind}" "a" {{\n{first}  cors_rule {{\n    allowed_methods = ["{method}"]\n  }}\n}}\n'

    empty = 'resource "aws_s3_bucket" "a" {\n}\n'
    new = bucket("PUT", "aws_s3_bucket_cors_configuration", "  bucket = aws_s3_bucket.a.id\n\n")
    before = {"main.tf": PINNED + bucket("GET"), "override.tf": bucket("PUT")}
    assert_fix(CORS, before, {"main.tf": f"{PINNED}{empty}\n{new}", "override.tf": empty})


@pytest.mark.parametrize(
    "text",
    [
        BUCKET.replace("provider = aws.west", "count = 2"),
        BUCKET.replace("cors_rule", 'dynamic "cors_rule"', 1),
        BUCKET + 'resource "aws_s3_bucket_cors_configuration" "site" {}\n',
    ],
)
def test_a_block_that_cannot_move(text):
    assert_fix(CORS, PINNED + text, left=1)


@pytest.mark.parametrize("body", ["{}", "{\n  size = 1\n}"])
def test_a_new_value_of_several_lines_is_indented(body):
    def check(context):
        for block in context.module.blocks("resource"):
            if not block.value("tags"):
                yield Finding(block, block.whole, "no tags", "", Fix.safe(block.set("tags", "{\na = 1\n}")))

    after = body.removesuffix("}").rstrip() + "\n  tags = {\n    a = 1\n  }\n}"
    assert_fix(Rule("trial", "Tags", [Trigger("resource")], check), f"resource a b {body}\n", f"resource a b {after}\n")


def test_each_of_several_findings_in_a_block_is_reported_and_fixed():
    def check(context):
        for block in context.module.blocks("locals"):
            for name in block.names():
                if block.literal(name) in ("old", "odd"):
                    fix = Fix.safe(block.set(name, '"new"')) if block.literal(name) == "old" else Fix.by_hand()
                    yield Finding(block, block.place(name), name, "", fix)

    text = 'locals {\n  a = "old"\n  b = "odd"\n  c = "old"\n  d = "odd"\n}\n'
    findings = assert_fix(Rule("trial", "Old", [Trigger("locals")], check), text, text.replace("old", "new"), left=2)
    assert [(it.message, it.line, it.applied) for it in findings] == [
        *(("a", 2, True), ("b", 3, False), ("c", 4, True), ("d", 5, False))
    ]


@pytest.mark.parametrize(
    ("code", "keys"), [("merge({ a = 1 }, { b = var.x })", "a b"), ("merge({ a = 1 }, var.x)", "?"), ('"a"', "?")]
)
def test_the_entries_of_a_value(code, keys):
    def check(context):
        for block in context.module.blocks("output"):
            (value,) = evaluate(block.value("value"))
            yield Finding(block, block.whole, " ".join(value.entries or "?"))

    rule = Rule("trial", "Keys", [Trigger("output")], check)
    assert assert_fix(rule, f'output "a" {{\n  value = {code}\n}}\n', left=1)[0].message == keys


def test_the_helper_fails_on_a_wrong_text_a_finding_that_is_left_and_crlf():
    with pytest.raises(AssertionError, match=r'\+  type = "gp3"'):
        assert_fix(GP3, volume('"gp2"'))
    with pytest.raises(AssertionError, match="findings left: 1"):
        assert_fix(GP3, volume('var.fast ? "io1" : "gp2"'))

    def check(context):
        return [it for it in GP3.check(context) if it.block.whole.text.endswith('"\n}')]

    with pytest.raises(AssertionError, match="with CRLF"):
        assert_fix(GP3._replace(check=check), volume('"gp2"'), volume('"gp3"'))


def test_the_manual_as_it_is_written(project, monkeypatch):
    project.write(dict(re.findall(r"```python\n# (\S+)\n(.*?)```", MANUAL, re.DOTALL)))
    monkeypatch.setattr(sys, "path", [str(project.root), *sys.path])
    tests = runpy.run_path(project.root / "test_key_rotation.py")
    assert len([test() for name, test in tests.items() if name.startswith("test_")]) == 2
    project.write({"main.tf": 'resource "aws_kms_key" "a" {}\n', "tfrewrite.toml": MANUAL.split("```")[-2][4:]})
    for command in re.findall(r"(?m)^tfrewrite (.*)", MANUAL):
        done = project.cli(*shlex.split(command))
        assert (done.returncode, "rotation" in done.stdout) == (0, True), done.stderr


def test_the_manual_has_every_public_name():
    assert {name for row in re.findall(r"(?m)^\| (`.*?) \|", MANUAL) for name in re.findall(r"\w+", row)} == {
        *lint.__all__
    }
