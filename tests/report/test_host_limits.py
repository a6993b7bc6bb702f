"""Each CI format fits what GitHub takes, and says how much it cut."""

import json
import re
from collections import Counter

import pytest

from tests.report.test_github import commands_in
from tests.report.test_markdown import rendered
from tests.support import FIXABLE
from tfrewrite.engine.results import Error, FileChange, Mode, Note, Report, ReportedFinding
from tfrewrite.report.formats import FORMATS
from tfrewrite.rules.registry import RULES


def findings(count, severity="error", help="Do this."):
    first = ReportedFinding("static-token", "", 1, 1, 1, 2, "it expires 😀", "safe", (), help, "", True)
    return tuple(first._replace(path=f"{severity}{number}/main.tf", severity=severity) for number in range(count))


def render(name, report, mode=Mode.CHECK):
    options = {"rules": RULES} if FORMATS[name].needs_rules else {}
    return FORMATS[name].render(FORMATS[name].within_limit(report), mode, **options)


def test_ten_annotations_of_each_level_are_not_cut():
    log = render("github", Report(findings(10) + findings(10, "warning"), notes=(Note("a", "b"),) * 10))
    assert Counter(name for name, _, _ in commands_in(log)) == {"error": 10, "warning": 10, "notice": 10}


def test_further_annotations_are_counted_and_logged():
    report = Report(
        findings(25) + findings(11, "warning"), (Error("old.tf", "broken"),), (Note("a", "::error::"),) * 10
    )
    log = render("github", report)
    commands = commands_in(log)
    counts = Counter(name for name, _, _ in commands)
    assert counts == {"error": 10, "warning": 10, "notice": 10, "group": 1, "endgroup": 1}
    assert commands[0][2] == "old.tf: broken"
    assert commands[-3][2].endswith("16 more errors, 1 more warning, 1 more notice.")
    assert all(f"{finding.path}:1:1: it expires" in log for finding in report.findings)


def test_a_long_annotation_is_cut_before_the_runner_would_cut_it():
    ((_, _, message),) = commands_in(render("github", Report(findings(1, help="😀" * 5000))))
    assert len(message.encode("utf-16-le")) <= 2 * 4096
    assert re.search(r"\(3\d\d\d more characters", message)


@pytest.mark.parametrize(("name", "limit"), [("markdown", 65_536), ("github-summary", 1 << 20)])
def test_markdown_fits_and_counts_what_it_leaves_out(name, limit):
    changes = tuple(FileChange(f"m{number}/main.tf", "a\n", "```ü\n" * 200) for number in range(1500))
    page = render(name, Report(findings(20_000), (Error("old.tf", "broken"),), changes=changes), Mode.DIFF)
    assert 0.75 * limit < len(page.encode()) <= limit
    assert f"{20_000 - page.count('**static-token**')} of 20000 findings." in page
    assert f"{1500 - page.count('+++ b/')} of 1500 files.</p>" in rendered(page)
    assert "`old.tf` broken" in page


def test_help_is_left_out_before_findings_are():
    report = Report(findings(300, help="Long advice. " * 30))
    page = render("markdown", report)
    assert (page.count("**static-token**"), "Long advice" in page, "help is left out" in page) == (300, False, True)
    assert render("github-summary", report).count("Long advice") == 300 * 30


def test_one_huge_item_does_not_crowd_out_the_others():
    page = render("markdown", Report(errors=(Error("a.tf", "x" * 70_000), Error("b.tf", "broken"))))
    assert ("`b.tf` broken" in page, "1 of 2 errors" in page) == (True, True)


def test_an_unreadable_file_does_not_get_the_other_results_rejected(project):
    done = project.write({"a/main.tf": FIXABLE, "b/main.tf": "locals {\n"}).cli("check", "--format", "sarif")
    (run,) = json.loads(done.stdout)["runs"]
    (invocation,) = run["invocations"]
    assert (done.returncode, invocation["executionSuccessful"], len(run["results"])) == (2, True, 1)
    assert [it["level"] for it in invocation["toolExecutionNotifications"]] == ["error"]


def test_sarif_keeps_25000_results_and_errors_first():
    (run,) = json.loads(render("sarif", Report(findings(3, "warning") + findings(24_999))))["runs"]
    assert Counter(result["level"] for result in run["results"]) == {"error": 24_999, "warning": 1}
    assert "2 of 25,002 findings" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
