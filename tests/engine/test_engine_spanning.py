"""A fix that spans modules is made whole or not at all."""

import pytest

from tests.support import labels
from tfrewrite.engine.results import Mode
from tfrewrite.lint import Explanation, Finding, Fix, Reason, Rule, Trigger
from tfrewrite.rules.registry import REASONS, RULES

BUCKET = 'resource "aws_s3_bucket" "logs" {\n  acl = "public-read"\n}\n'
FILES = {
    "root/main.tf": 'module "child" {\n  source = "../child"\n}\n\n' + BUCKET,
    "child/main.tf": BUCKET,
    ".git/HEAD": "",
}
PUBLIC_SITE = Reason("public-site", "unsafe", "The bucket serves a website.", "Check who must reach it.")


def check(context):
    for bucket in context.module.blocks("resource", "aws_s3_bucket"):
        if bucket.literal("acl") == "public-read":
            fix = Fix(bucket.set("acl", '"private"'), [PUBLIC_SITE.at()] if bucket.blocks("website") else [])
            yield Finding(bucket, bucket.place("acl"), "anyone can read this bucket", "Make it private.", fix)


RULE = Rule(
    "public-bucket", "Public", (Trigger("resource", "aws_s3_bucket"),), check, Explanation(reasons=[PUBLIC_SITE])
)


@pytest.fixture(autouse=True)
def child_values(monkeypatch):
    """Registers the rule, for a root and its child together. Gives each acl that the root saw in its child."""
    seen = []

    def check_together(context):
        if child := context.module.child("child"):
            seen.append(child.blocks("resource")[0].literal("acl"))
        return [finding._replace(group="all") for finding in check(context)]

    def together(workspace, directory):
        return [*workspace.tree.below(directory), *workspace.tree.callers.get(directory, ())]

    monkeypatch.setitem(RULES, RULE.name, RULE._replace(check=check_together, modules_together=together))
    monkeypatch.setitem(REASONS, PUBLIC_SITE.name, PUBLIC_SITE)
    return seen


def test_both_change_and_a_later_pass_sees_the_edited_child(project, child_values):
    report = project.write(FILES).run(Mode.FIX)
    assert [change.path for change in report.changes] == ["child/main.tf", "root/main.tf"]
    assert child_values == ["public-read", "private"]


def test_one_risk_holds_back_all_and_is_explained_at_its_cause(project):
    report = project.write(FILES | {"child/main.tf": BUCKET.replace("}\n", "  website {}\n}\n")}).fix()
    assert (labels(report), report.changes) == (["public-bucket:unsafe:public-site"] * 2, ())
    assert [PUBLIC_SITE.why in finding.help for finding in report.findings] == [True, False]
    assert "resource.aws_s3_bucket.logs in ../child/main.tf" in report.findings[1].help
    assert len(project.fix(allow=("public-site",)).changes) == 2


@pytest.mark.parametrize(
    ("more", "path"),
    [
        ({"child/main.tf": "# tfrewrite: ignore-file\n" + BUCKET}, "."),
        ({"child/tfrewrite.toml": 'ignore = ["public-bucket"]'}, "."),
        ({"tfrewrite.toml": 'exclude = ["child"]'}, "."),
        ({"child/broken.tf": "locals {"}, "."),
        ({}, "root"),
    ],
    ids=["ignored by a comment", "ignored by its configuration", "excluded", "broken", "outside the path"],
)
def test_a_part_that_cannot_be_fixed_holds_back_the_rest(project, more, path):
    report = project.write(FILES | more).run(Mode.FIX, path, unsafe_fixes=True)
    assert (labels(report), report.changes) == (["public-bucket:none:protected-file"], ())


def test_a_rule_that_is_off_is_suggested_unless_it_is_ignored(project, monkeypatch):
    monkeypatch.setitem(RULES, RULE.name, RULE._replace(on_by_default=False))
    report = project.write(BUCKET).check()
    assert (report.suggested_rules, report.exit_status) == ((RULE.name,), 0)
    assert project.check(ignore=(RULE.name,)).suggested_rules == ()
