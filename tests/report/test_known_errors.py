import re
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest

from tfrewrite.report.explain.diagnosis import diagnose
from tfrewrite.report.explain.known_errors import known_errors
from tfrewrite.rules.registry import REASONS, RULES

ERRORS = known_errors()
SAMPLES = tomllib.loads(Path(__file__).with_name("error_messages.toml").read_text(encoding="utf-8"))
each_error = pytest.mark.parametrize("error", ERRORS, ids=lambda error: error.title)


def titles(log):
    diagnosis = diagnose(log, RULES.values())
    return [error.title for error in diagnosis.errors] if diagnosis else None


def boxed(message):
    lines = textwrap.wrap(f"Error: {message}", 40, break_long_words=False, break_on_hyphens=False)
    return "".join(f"2025-03-04T05:06:07Z {line}\r\n" for line in ["╷", *(f"│ {it}" for it in lines), "╵"])


def test_every_rule_and_reason_that_the_table_names_exists():
    assert {name for error in ERRORS for name in error.rules} - RULES.keys() == set()
    assert set(re.findall(r"tfrewrite explain ([\w-]+)", repr(ERRORS))) - {*RULES, *REASONS} == set()


def test_titles_are_distinct():
    assert len({error.title for error in ERRORS}) == len(ERRORS)


@each_error
def test_an_example_leads_to_its_own_entry_alone(error):
    assert titles(error.example) == [error.title]
    assert titles(boxed(error.example)) == [error.title]


@pytest.mark.parametrize(
    ("title", "message"), [(title, message) for title, messages in SAMPLES["known"].items() for message in messages]
)
def test_a_message_leads_to_its_entry(title, message):
    assert titles(message) == [title]


@pytest.mark.parametrize("message", SAMPLES["about_something_else"])
def test_an_error_about_something_else_is_no_match(message):
    assert titles(message) is None


def test_a_log_gives_each_error_once_in_its_own_order():
    messages = ["has no deployed releases", "Unauthorized", "Kubernetes cluster unreachable: Unauthorized"]
    assert titles("".join(map(boxed, messages))) == ["The release is stuck", "Unauthorized"]


def test_one_message_lends_no_context_to_the_next():
    log = (
        "helm_release.web: Creating...\n"
        + boxed("reading bucket: context deadline exceeded")
        + "helm_release.web: Done"
    )
    assert titles(log) is None


def test_progress_lines_lend_no_context():
    assert titles("Error: reading bucket: context deadline exceeded\nhelm_release.web: Still creating... [9s]") is None


def test_a_rule_that_the_table_does_not_know_is_found_by_its_own_patterns():
    model = RULES["output-json"]
    rule = model._replace(name="bucket-acl", explanation=model.explanation._replace(errors=("ACLs|Unauthorized",)))
    rules = [*RULES.values(), rule]
    assert diagnose('Error: ACLs are off, in resource "aws_s3_bucket" "logs"', rules).rules == ["bucket-acl"]
    assert diagnose("Error: Unauthorized", rules).rules[-1] == "bucket-acl"


def test_other_commands_do_not_load_the_table(tmp_path):
    (tmp_path / "main.tf").write_text(RULES["output-json"].explanation.before)
    command = [sys.executable, "-X", "importtime", "-m", "tfrewrite", "check", "--format", "sarif"]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stderr
    assert "explain.explanations" in imports
    assert "known_errors" not in imports


@each_error
def test_the_evidence_of_each_cause_is_well_formed(error):
    for cause in error.causes:
        assert not cause.finding or cause.rules
        assert cause.cloud in ("", "aws", "azure", "google")
        for pattern in (cause.cue, cause.finding, cause.in_files):
            re.compile(pattern)
