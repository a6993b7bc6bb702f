"""What applied before a default `fix` applies after it, as the same identity. See docs/end-to-end.md."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from .generator.choices import Choices
from .generator.trial import Result, run_trial, shrink
from .lab.applier import Applier, running_applier
from .lab.cluster import Cluster
from .seeds import seeds

if not os.environ.get("TFREWRITE_E2E"):
    pytest.skip("end-to-end tests skipped; run them with scripts/e2e [--quick]", allow_module_level=True)

pytestmark = pytest.mark.quick

PLAIN_EXEC = """exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", "demo", "--output", "json"]
  }"""


@pytest.fixture(scope="module")
def applier(cluster: Cluster, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Applier]:
    with running_applier(tmp_path_factory.mktemp("home"), cluster) as running:
        yield running


@pytest.mark.parametrize("seed", seeds("0-7"))
def test_seed(seed: int, applier: Applier, tmp_path: Path, record_property: Callable[[str, object], None]) -> None:
    trial = run_trial(Choices(seed), tmp_path, applier)
    record_property("seed result", trial.result.value)
    for fix in trial.held_back_without_risk:
        record_property("seed result", f"also: held back with no known risk: {fix}")

    if trial.result not in (Result.HELD, Result.UNCHANGED):
        files = tmp_path
        if os.environ.get("TFREWRITE_SHRINK"):
            files = tmp_path / "smallest"
            trial = run_trial(shrink(trial, tmp_path / "tried", applier), files, applier)
        pytest.fail(
            f"{trial.result}: {trial.detail}\n{trial.config.choices.made}\nThe files are in {files}", pytrace=False
        )
    assert applier.mocks.blocker.requests == []


def fix_carelessly(repository: Path) -> dict[str, Any]:
    """Puts in an exec block that knows nothing of identities or waits."""
    path = repository / "apps/providers.tf"
    path.write_text(path.read_text().replace("token = data.aws_eks_cluster_auth.this.token", PLAIN_EXEC))
    return {"errors": [], "findings": [{"rule": "static-token", "applied": True}]}


@pytest.mark.parametrize(
    ("given", "result", "detail"),
    [
        ({}, Result.HELD, ""),
        ({"own identity": "profile"}, Result.OTHER_IDENTITY, "user/deploy'} became {'kubernetes': 'aws:user/ambient"),
        ({"own identity": "role", "aws provider": "own_alias"}, Result.OTHER_IDENTITY, "role/own assumed by"),
        ({"aws provider": "own_alias", "unused identity": "role"}, Result.HELD, ""),
        ({"own region": "govcloud"}, Result.OTHER_IDENTITY, "aws-us-gov:user/ambient"),
        ({"wait": "auth_depends_on"}, Result.BROKEN, "Error: local-exec provisioner error"),
    ],
    ids=["right", "profile", "aliased-role", "unused-role", "partition", "wait"],
)
def test_the_lab_sees_what_a_careless_fix_loses(
    given: dict[str, str], result: Result, detail: str, applier: Applier, tmp_path: Path
) -> None:
    trial = run_trial(Choices(given=given), tmp_path, applier, fix_carelessly)
    assert trial.result == result
    assert detail in trial.detail
