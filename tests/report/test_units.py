"""Findings that are fixed together are reported as one entry."""

import re

import pytest

from tests.cli.forked import run
from tests.engine.test_engine_allow_comments import VERSIONS, release
from tests.report.test_markdown import rendered, tags_in
from tfrewrite.engine.results import Blocker, ReportedFinding
from tfrewrite.kubernetes.helm.reasons import UNPINNED_CHART
from tfrewrite.report.markdown import unit_item
from tfrewrite.report.units import Unit

PINNED = release("pinned", version='"1.0.0"')
CALL = 'module "apps" {\n  source = "../modules/apps"\n}\n'


def output(project, *arguments):
    return run(project.root, *arguments, "--select", "helm-upgrade").out


@pytest.mark.parametrize("name", ["text", "markdown"])
def test_blockers_are_listed_with_their_cure_and_what_waits_is_counted(project, name):
    project.write({"live/main.tf": VERSIONS + CALL + PINNED, "modules/apps/main.tf": release("buoy") + release("quay")})
    shown = output(project, "check", "--format", name)
    assert "(4 blocks in 2 modules, of which 2 hold it back)" in shown
    assert re.findall(r"modules/apps/main.tf:\d+\W+(\S+)", shown) == [
        f"resource.helm_release.{it}" for it in ("buoy", "quay")
    ]
    assert (shown.count(UNPINNED_CHART.advice), "live/main.tf" in shown) == (1, False)
    assert "`--allow helm-unpinned-chart`" in shown


def test_github_annotates_only_the_blocks_that_hold_a_unit_back(project):
    project.write({"live/main.tf": VERSIONS + CALL + PINNED, "modules/apps/main.tf": release("buoy")})
    shown = output(project, "check", "--format", "github")
    assert re.findall(r"(?m)^::.*file=([^,]+)", shown) == ["modules/apps/main.tf"]


def test_each_unit_has_an_entry_and_a_cure_is_given_once(project):
    shown = output(project.write({f"{it}/main.tf": VERSIONS + release("buoy") for it in "abc"}), "check")
    assert (re.findall(r"(?m)^(\w)\S*: helm-upgrade", shown), shown.count(UNPINNED_CHART.advice)) == (
        ["a", "b", "c"],
        1,
    )
    assert re.search(r"(?m)^c/main.tf:8: .*helm-unpinned-chart. resource.helm_release.buoy.* of 2 blocks$", shown)


def test_a_long_list_is_cut_and_json_has_it_all(project):
    project.write(VERSIONS + "".join(release(f"r{number}") for number in range(40)))
    shown = output(project, "check")
    assert ("and 30 more" in shown, shown.count("\n") < 25) == (True, True)
    findings = run(project.root, "check", "--select", "helm-upgrade", "--format", "json").json["findings"]
    assert [(it["unit"], it["blockers"][0]["inherited"]) for it in findings] == [(".", True), *[(".", False)] * 40]


def test_a_blocker_with_no_finding_of_its_own_is_named(project):
    shown = output(project.write(VERSIONS + release("buoy", "# tfrewrite: ignore", version='"1.0.0"')), "check")
    assert ("protected-file" in shown, "waits for resource.helm_release.buoy" in shown) == (True, True)
    assert "--allow" not in shown


def test_a_unit_that_is_fixed_says_what_changed(project):
    shown = output(project.write(VERSIONS + PINNED + PINNED.replace("pinned", "other")), "fix")
    assert shown.startswith(".: helm-upgrade [fixed] ")
    assert re.search(r"main.tf:8: .*`set`.* \(and 1 more\)\n", shown)


def test_text_from_the_files_stays_text():
    blocker = Blocker("own-reason", "unsafe", "<img src=x> [a](b)\n# c", "Why.", "Cure.", inherited=False)
    finding = ReportedFinding(
        "own", "<b>/a.tf", 1, 1, 1, 1, "", "unsafe", (), "", "", False, blockers=(blocker,), unit="<b>"
    )
    assert tags_in(rendered(unit_item(Unit([finding]), with_help=True))) == {"ul", "li", "code", "strong"}
