"""A rule that misbehaves writes nothing, and is reported as our bug."""

import hcl2
import pytest
from lark import LarkError

from tests.cli.forked import run
from tests.support import AUTH, FIXABLE
from tfrewrite.engine.results import Mode
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.lint.fix import Fix
from tfrewrite.rules.registry import RULES
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.sections import Change

MARKED = f"""\ufeff\
# Twice.
# Twice.
locals {{
  spare = "a" /* inner */
  used  = 1
}}

data "aws_region" "here" {{}}

{FIXABLE}"""
READERS = 'output "both" {\n  value = "${local.used} ${data.aws_region.here.name}"\n}\n'
# Valid HCL that python-hcl2 refuses.
REFUSED = '"%{ if true }${1}%{ else }%{ endif }" == <<_\n_\n'


def misbehave(monkeypatch, old, new, is_cured=True):
    """In a file that has `spare`, static-token replaces `old` with `new` as well as, or instead of, its fix."""
    rule = RULES["static-token"]

    def check(context):
        for finding in rule.check(context):
            source = finding.place.source
            if "spare" in source.raw:
                start = source.raw.index(old)
                extra = Change(source, Edit(start, start + len(old), new))
                finding = finding._replace(fix=Fix.safe([*(finding.fix.changes if is_cured else ()), extra]))
            yield finding

    monkeypatch.setitem(RULES, rule.name, rule._replace(check=check))


def assert_only_the_good_module_is_written(project, said):
    project.write({"bad/main.tf": MARKED, "bad/readers.tf": READERS, "good/main.tf": FIXABLE})
    for mode in (Mode.DIFF, Mode.FIX):
        report = project.run(mode, unsafe_fixes=True)
        [error] = report.errors
        assert (error.path.split("/")[0], report.exit_status) == ("bad", 2)
        assert said in error.message
        assert "bug in tfrewrite" in error.message
        assert [change.path for change in report.changes] == ["good/main.tf"]
        assert not any(finding.applied for finding in report.findings if finding.path.startswith("bad"))
    assert (project.read("bad/main.tf"), project.read("bad/readers.tf")) == (MARKED, READERS)
    assert "exec" in project.read("good/main.tf")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("# Twice.\n", "", "comment would be lost"),
        (" /* inner */", "", "comment would be lost"),
        ("\ufeff", "", "byte order mark"),
        ('"a"', '"a', "does not parse"),
        ('"a"', "1 +", "does not parse"),
        ("  token", "  /* overlaps the fix */ token", "does not parse"),
        ("  used  = 1\n", "", "local.used would be gone"),
        ('"here"', '"there"', "data.aws_region.here would be gone"),
    ],
)
def test_a_wrong_edit(project, monkeypatch, old, new, said):
    misbehave(monkeypatch, old, new)
    assert_only_the_good_module_is_written(project, said)


@pytest.mark.parametrize("new", ['"a"', '"a" '], ids=["no change", "endless"])
def test_no_fixed_point(project, monkeypatch, new):
    misbehave(monkeypatch, '"a"', new, is_cured=False)
    assert_only_the_good_module_is_written(project, "still made changes")


def test_text_that_the_second_parser_refuses(project, monkeypatch):
    with pytest.raises(LarkError):
        hcl2.loads(f"a = {REFUSED}\n")
    misbehave(monkeypatch, " 1\n", f" {REFUSED}")
    assert_only_the_good_module_is_written(project, "python-hcl2")


def test_a_block_that_the_second_parser_never_could_read_is_fixed(project):
    assert project.write(FIXABLE.replace("var.endpoint\n", REFUSED)).fix().exit_status == 0


def test_a_namesake_that_it_cannot_read_excuses_no_other_block(project, monkeypatch):
    misbehave(monkeypatch, " 1\n", f" {REFUSED}")
    token = "data.aws_eks_cluster_auth.quay.token"
    project.write(MARKED.replace(token, "local.token") + f"locals {{\n  token = {token}\n  odd = {REFUSED}}}\n")
    assert ["python-hcl2" in error.message for error in project.diff(unsafe_fixes=True).errors] == [True]


def test_a_rule_that_crashes(project, monkeypatch):
    def check(context):
        if context.module.is_declared(Address.of("local", "spare")):
            raise KeyError("hunter2")
        return rule.check(context)

    rule = RULES["static-token"]
    monkeypatch.setitem(RULES, rule.name, rule._replace(check=check))
    monkeypatch.delenv("TFREWRITE_DEBUG")
    result = run(project.write({"bad/main.tf": MARKED, "good/main.tf": FIXABLE}).root, "fix")
    assert (result.status, "bug in tfrewrite" in result.err, "hunter2" in result.err) == (2, True, False)
    assert (project.read("bad/main.tf"), AUTH in project.read("good/main.tf")) == (MARKED, False)


def test_the_users_own_code_is_not_our_bug_when_it_moves(project):
    """python-hcl2 refuses this valid name, which the fix copies into a block that it could read."""
    report = project.write(FIXABLE.replace('= "quay"', "= var.größe")).diff()
    assert (report.errors, len(report.changes)) == ((), 1)
