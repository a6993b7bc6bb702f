"""Whole runs on awkward modules get an answer: findings, or a refusal that names its cause."""

import resource
import sys

import pytest

from tests.cli.forked import run
from tests.support import FIXABLE
from tfrewrite.engine.results import Mode
from tfrewrite.terraform.files import MAX_FILE_BYTES

from .awkward import FILES, LOCALS, REFUSED, SLOTS, with_expression, with_locals

PLACES = ["in place", "in a local", "beside"]


def limit_memory():
    """So that a runaway fails its test, and spares the machine."""
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


def answer(project, files):
    """Fixes a module, which must be refused for a cause of its own and untouched, or have findings."""
    before = project.write(files).files()
    result = run(project.root, "fix", "--format", "json", prepare=limit_memory)
    assert "bug in tfrewrite" not in result.out
    assert project.files() == before if result.json["errors"] else result.json["findings"]
    return result


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("kind", REFUSED)
def test_past_a_limit_of_the_syntax(project, kind, place):
    [error] = answer(project, with_expression(kind, "token", place)).json["errors"]
    assert error["path"] == ("main.tf" if place == "in place" else "locals.tf")
    assert REFUSED[kind] in error["message"]


@pytest.mark.parametrize("slot", SLOTS)
def test_the_deepest_nesting_is_followed(project, slot):
    result = answer(project, with_expression("deepest parentheses", slot, "in a local"))
    fixed = {finding["rule"] for finding in result.json["findings"] if finding["applied"]}
    assert fixed == {"static-token", "data-indirection", "exec-api-version", "output-json"}


@pytest.mark.parametrize(
    ("kind", "slot", "place"),
    [("sum", "token", "in place"), ("sum", "host", "in a local"), ("sum", "name", "beside")],
)
def test_a_long_expression(project, kind, slot, place):
    assert "static-token" in answer(project, with_expression(kind, slot, place)).listed("rule")


@pytest.mark.parametrize("slot", SLOTS)
@pytest.mark.parametrize("kind", LOCALS)
def test_locals_that_cycle_or_branch(project, kind, slot):
    result = answer(project, with_locals(kind, slot))
    assert result.json["errors"] == []
    if "cycle" not in kind:
        # However deep it lies, the fault behind the locals is still there.
        assert set(result.listed("rule")) >= {"static-token", "output-json"}


@pytest.mark.parametrize("has_providers", [False, True], ids=["alone", "beside providers"])
@pytest.mark.parametrize("kind", FILES)
def test_what_is_no_text_file(project, kind, has_providers):
    make, cause = FILES[kind]
    make(project.root / "main.tf")
    report = project.write({"providers.tf": FIXABLE} if has_providers else {}).run(Mode.FIX)
    assert [(error.path, cause in error.message) for error in report.errors] == [("main.tf", True)]
    assert report.changes == ()


@pytest.mark.parametrize("spare", [1000, 0])
def test_a_file_at_the_size_limit_is_never_fixed_past_it(project, spare):
    project.write(f"{FIXABLE}#".ljust(MAX_FILE_BYTES - spare, "x").encode())
    report = project.run(Mode.FIX)
    assert bool(report.changes) or (not spare and "limit" in report.errors[0].message)
    assert (project.root / "main.tf").stat().st_size <= MAX_FILE_BYTES
