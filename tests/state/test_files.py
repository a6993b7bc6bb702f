import json
import os
import stat

import pytest

from tests.state.documents import SECRET, Upgrade, captured, state_of
from tfrewrite.terraform.state import files
from tfrewrite.terraform.state.files import StateError, write_document
from tfrewrite.terraform.state.plans import read_plan
from tfrewrite.terraform.state.states import read_state

STATE, PLAN = (json.dumps(captured(name)) for name in ("helm-2-state", "first-plan"))
LOG = '{"@level":"info","type":"version"}\n'


@pytest.mark.parametrize(
    ("read", "text", "said"),
    [
        (read_state, "", "is empty"),
        (read_state, PLAN, "is a plan"),
        (read_state, STATE[: STATE.index(SECRET) + 20], "is cut short"),
        (read_state, f"Acquiring state lock\n{STATE}", "is not JSON"),
        (read_state, '{"lineage": "a", "encrypted_data": "x", "encryption_version": "v0"}', "is encrypted"),
        (read_state, '{"version": 3, "lineage": "a", "backend": {}}', "a backend's settings"),
        (read_state, '{"version": 3, "lineage": "a", "modules": []}', "not in state format 4"),
        (read_state, state_of("a_b.c", "a_b.c"), "holds a_b.c twice"),
        (read_state, STATE.replace('"managed"', f'"{SECRET}"'), "not a valid state"),
        *(
            (read_state, state_of("a_b.c", records={"a_b.c": record}), "not a valid state")
            for record in ({"dependencies": "a_b.d"}, {"dependencies": [{}]}, {"sensitive_attributes": [SECRET]})
        ),
        (read_state, "[" * 200_000, "is not JSON"),
        (read_state, "[]", "is not a state"),
        (read_plan, STATE, "is a state"),
        (read_plan, '{"format_version": "1.0"}', "`terraform show -json` for a state"),
        (read_plan, LOG, "the log of `terraform plan -json`"),
        (read_plan, LOG * 2, "the log of `terraform plan -json`"),
        (read_plan, "PK\x03\x04", "a binary plan file"),
        (read_plan, '{"remote_plan_format": 1}', "HCP Terraform"),
        (read_plan, PLAN.replace('"1.2"', '"2.0"'), "plan format"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_file_is_named_with_the_right_command(tmp_path, read, text, said):
    (tmp_path / "file").write_text(text)

    with pytest.raises(StateError, match=said) as raised:
        read(str(tmp_path / "file"))

    assert ("state pull" if read is read_state else "show -json tfplan") in str(raised.value)
    assert SECRET not in str(raised.value)
    assert raised.value.__context__ is None or raised.value.__suppress_context__


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_file_that_powershell_saved_is_read(tmp_path, encoding):
    (tmp_path / "file").write_text(json.dumps(json.loads(STATE), indent=2), encoding=encoding, newline="\r\n")

    assert read_state(str(tmp_path / "file")).document == json.loads(STATE)


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", len(STATE) - 1)
    (tmp_path / "file").write_text(STATE)

    with pytest.raises(StateError, match="larger than the limit"):
        read_state(str(tmp_path / "file"))


def test_what_is_not_migrated_is_written_as_it_was_read(tmp_path):
    number = "0.10000000000000000000000000001"
    text = STATE.replace('"timeout": 120', f'"timeout": {number}, "later": "é"')
    (tmp_path / "old").write_text(text, encoding="utf-8")

    write_document(str(tmp_path / "new"), read_state(str(tmp_path / "old")).next_document({}))

    written = (tmp_path / "new").read_text(encoding="utf-8")
    assert f'"timeout": {number},' in written
    assert json.loads(written) == {**json.loads(text), "serial": json.loads(text)["serial"] + 1}
    assert os.name == "nt" or stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o600


def test_no_file_is_overwritten(tmp_path):
    (tmp_path / "new").write_text("mine")

    with pytest.raises(StateError, match="cannot be written"):
        write_document(str(tmp_path / "new"), {})

    assert (tmp_path / "new").read_text() == "mine"


def test_no_repr_shows_a_value(tmp_path):
    state_file, plan_file = Upgrade().write(tmp_path)
    state, plan = read_state(state_file), read_plan(plan_file)

    assert SECRET not in repr([state, state.instances, plan, plan.changes, [it.differences for it in plan.changes]])
