"""Readiness, ranked blockers, progress and titles."""

import json
from datetime import UTC, datetime

import pytest

from tests.batch.released.make import HERE
from tests.batch.world import BROKEN, CLEAN, HOSTED
from tests.engine.test_engine_allow_comments import VERSIONS, release
from tests.support import FIXABLE, Project
from tfrewrite.batch.report import json_format, rollout
from tfrewrite.batch.report.proposal import title_for
from tfrewrite.engine.results import ReportedFinding
from tfrewrite.rules.registry import RULES

READY = VERSIONS + release("buoy", version='"1.0.0"')
UNPINNED = VERSIONS + release("buoy")
RANGE = release("quay", version='"~1.0"')
FLEET = {
    "ready": READY,
    "partly": {"a/main.tf": READY, "b/main.tf": UNPINNED},
    "unpinned": UNPINNED,
    "both": UNPINNED + RANGE,
    "unreadable": {"a/main.tf": READY, "b/main.tf": BROKEN},
    "hosted": HOSTED,
    "token": FIXABLE,
}
UPGRADE = ("--extend-select", "helm-upgrade")


def report(world, *arguments):
    return json.loads(world.cli(*arguments, "--format", "json").stdout)


@pytest.fixture
def fleet(world):
    return {name: Project(world.root / name).write(files) for name, files in FLEET.items()}


def test_who_is_ready_and_what_would_free_the_most(world, fleet):
    start = datetime.now(UTC).date().isoformat()
    made = report(world, *fleet, *UPGRADE, "--out", "out")
    assert start <= made["date"] <= datetime.now(UTC).date().isoformat()
    assert {state: names for state, names in made["upgrades"]["helm-upgrade"].items() if names} == {
        "ready": ["ready"],
        "partly ready": ["partly", "unreadable"],
        "held back": ["both", "unpinned"],
    }
    assert [(it["reason"], it["upgrade"], it["frees"], len(it["holds_back"])) for it in made["blockers"]] == [
        ("helm-unpinned-chart", "helm-upgrade", ["partly", "unpinned"], 3),
        ("hosted-runner", None, ["hosted"], 1),
        ("helm-chart-version", "helm-upgrade", [], 1),
    ]
    text = (world.root / "out/report.md").read_text()
    assert text.startswith(f"# tfrewrite report of {made['date']}\n")
    assert "| helm-upgrade | held back | 2 | `both`, `unpinned` |" in text
    assert report(world, "--merge", "out") == made


def test_a_type_that_stays_is_no_blocker(world):
    Project(world.root / "hosted").write(HOSTED).write({"edge.tf": 'resource "kubernetes_csi_driver" "edge" {}\n'})
    made = report(world, "hosted", "--select", "static-token,kubernetes-upgrade")
    assert "kubernetes-type-differs" in {it["reason"] for it in made["repositories"][0]["findings"]}
    assert [(it["reason"], it["frees"]) for it in made["blockers"] if not it["upgrade"]] == [
        ("hosted-runner", ["hosted"])
    ]


def test_an_upgrade_that_is_not_selected_is_not_called_ready(world, fleet):
    assert report(world, "ready", "token")["upgrades"]["helm-upgrade"]["not assessed"] == ["ready"]


def test_progress_since_the_report_that_it_replaces(world, fleet):
    earlier = report(world, *fleet, *UPGRADE, "--out", "out") | {"date": "2024-02-29"}
    (world.root / "out/report.json").write_text(json.dumps(earlier))
    for name, text in {"token": CLEAN, "unpinned": READY, "hosted": BROKEN, "ready": READY + RANGE}.items():
        fleet[name].write(text)
    progress = report(world, *fleet, *UPGRADE, "--out", "out", "--since", "out")["progress"]
    assert (progress["finished"], progress["worse"]) == (["token"], ["ready"])
    assert (progress["not_compared"], progress["same_options"]) == (["hosted", "unreadable"], True)
    assert (progress["newly_ready"], progress["left"]["static-token"]) == ({"helm-upgrade": ["unpinned"]}, [1, 0])
    for name in ("report.md", "report.html"):
        assert "Progress since 2024-02-29" in (world.root / "out" / name).read_text()
    assert "their options differ" in world.cli(*fleet, "--since", "out/report.json").stdout


def test_a_wrong_earlier_report_stops_the_run_before_any_work(world, fleet):
    done = world.cli("token", "--fix", "--since", "missing")
    assert (done.returncode, "missing: cannot be read" in done.stderr, fleet["token"].read()) == (2, True, FIXABLE)


def test_a_report_of_an_earlier_release_is_ranked_and_compared(world):
    assert [it.reason for it in rollout.ranked_blockers(json_format.parse((HERE / "report.json").read_bytes()))] == [
        "hosted-runner"
    ]
    progress = report(world, "--merge", HERE / "report.json", "--since", HERE / "report.json")["progress"]
    assert (progress["since"], progress["compared"], progress["finished"]) == (None, 4, [])


@pytest.mark.parametrize(
    ("rules", "title"),
    [
        ("static-token", "Replace expiring EKS tokens with exec"),
        ("output-json static-token static-token", "Replace expiring EKS tokens with exec; make get-token print JSON"),
        ("static-token static-token helm-upgrade", "Upgrade the helm provider to version 3; fix static-token"),
        (
            "static-token data-indirection output-json helm-upgrade",
            "Upgrade the helm provider to version 3, and 3 other changes",
        ),
    ],
)
def test_a_title_says_what_changed(rules, title):
    def finding(rule, fixable=True):
        return ReportedFinding(rule, "", 1, 1, 1, 1, "", "safe", (), "", "", fixable, unit="." * ("upgrade" in rule))

    assert title_for([*map(finding, rules.split()), finding("cluster-id", fixable=False)], RULES) == title
