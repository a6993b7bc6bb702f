"""Each scenario fails without `tfrewrite fix` and succeeds with it. See docs/end-to-end.md."""

import os
from pathlib import Path

import pytest

from .lab.cluster import Cluster
from .lab.product import fix
from .lab.run import run_scenario
from .lab.scenario import Scenario, load_scenarios

if not os.environ.get("TFREWRITE_E2E"):
    pytest.skip("end-to-end tests skipped; run them with scripts/e2e [--quick]", allow_module_level=True)

pytestmark = pytest.mark.parametrize(
    "scenario",
    [pytest.param(each, id=each.name, marks=[pytest.mark.quick] if each.quick else []) for each in load_scenarios()],
)


def test_fails_without_tfrewrite(scenario: Scenario, cluster: Cluster, tmp_path: Path) -> None:
    work = tmp_path / "work"
    scenario.write_input(work)
    scenario.write_careless_rewrite(work)

    outcome = run_scenario(scenario, work, tmp_path / "home", cluster)

    assert outcome.failure is not None
    for error in scenario.errors:
        assert unwrapped(error) in unwrapped(outcome.failure)
    if scenario.login:  # "Unauthorized" alone does not say why
        assert scenario.login in outcome.logins
    assert outcome.blocked_requests == []


def test_succeeds_after_fix(scenario: Scenario, cluster: Cluster, tmp_path: Path) -> None:
    work = tmp_path / "work"
    scenario.write_input(work)

    report = fix(work / scenario.fix_in, *scenario.flags)
    print(report)
    findings = report["findings"]
    assert report["errors"] == []
    assert {finding["rule"] for finding in findings if finding["applied"]} >= set(scenario.fixes)
    assert {finding["rule"] for finding in findings if not finding["applied"]} == set(scenario.leaves)

    outcome = run_scenario(scenario, work, tmp_path / "home", cluster)

    assert outcome.failure is None
    # A client certificate needs no token check.
    assert any(login.endswith("accepted") for login in outcome.logins) == (scenario.signs_in_with != "certificate")
    # Unless the token was left in place, the login went through exec.
    assert bool(outcome.exec_calls) == (scenario.signs_in_with == "exec" and "static-token" not in scenario.leaves)
    assert outcome.blocked_requests == []


def unwrapped(text: str) -> str:
    """Terraform wraps its messages."""
    return " ".join(text.split())
