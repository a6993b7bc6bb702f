"""A write that spans directories, stopped at every step by a fault or by SIGKILL, and what the next run does."""

import errno
import itertools
import json
import os
import resource
import shutil
import signal
from contextlib import suppress

import pytest

import tfrewrite
from tests.engine.test_engine_writing import EDIT, before_calls, failing
from tests.support import FIXABLE, Project
from tfrewrite.engine.fix.journal import fingerprint
from tfrewrite.engine.fix.writing import Transaction, commit
from tfrewrite.engine.results import Mode
from tfrewrite.terraform.files import InputError, list_directory

# No rule has anything to say of these, so a fix changes them only to repair them.
OLD = {
    "live/main.tf": b'module "apps" {\n  source = "../modules/apps"\n}\n',
    "live/versions.tf": b"locals {\n  major = 2\n}\n",
    "modules/apps/main.tf": b"locals {\n  syntax = 2\n}\n",
    "modules/apps/outputs.tf": b"locals {\n  index = 2\n}\n",
    "other/main.tf": b'module "apps" {\n  source = "../modules/apps"\n}\n',
}
NEW = {name: data.replace(b"2", b"3") for name, data in OLD.items()}
CHANGED = [name for name in OLD if OLD[name] != NEW[name]]
MODULES = ["live", "modules/apps", "other"]
CALLS = ("open", "fsync", "chmod", "replace", "unlink")
WRITE_ID = "0123456789abcdef"


def write(project, old=OLD, new=NEW):
    before = {str(project.root / name): old[name].decode() for name in old if old[name] != new[name]}
    steps = [(str(project.root / name), new[name].decode()) for name in old if old[name] != new[name]]
    listed = {
        directory: list_directory(directory).files for directory in {str((project.root / it).parent) for it in old}
    }
    commit(Transaction(steps, before, {path: fingerprint(text.encode()) for path, text in before.items()}, listed))


def reset(project):
    shutil.rmtree(project.root)
    project.write(OLD | {".git/HEAD": b""})


def visible(project):
    return {name: data for name, data in project.files().items() if "/." not in name}


def is_killed(action, step, names=CALLS):
    """Runs the action in a child, which gets SIGKILL before that call. False if it ends first."""
    if not (child := os.fork()):
        try:
            with before_calls(names, lambda at: at == step and os.kill(os.getpid(), signal.SIGKILL)):
                action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def killed_writes(project):
    for step in itertools.count():
        reset(project)
        if not is_killed(lambda: write(project), step):
            assert step > len(CHANGED)
            return
        yield step


def half_write(project, count):
    """The first `count` of the changed files are new."""
    expected = OLD | {name: NEW[name] for name in CHANGED[:count]}
    reset(project)
    # The journal and its pointers are renamed into place first.
    assert is_killed(lambda: write(project), len(MODULES) + count, ["replace"])
    assert visible(project) == expected


def journal_of(project):
    (path,) = project.root.rglob("*.journal.*")
    return path


def test_a_fault_at_any_step_leaves_all_old_or_all_new(project):
    calls = []
    reset(project)
    with before_calls(CALLS, calls.append):
        write(project)
    assert project.files() == NEW
    for step in calls:
        reset(project)
        expected = OLD
        with before_calls(CALLS, failing(step)), suppress(InputError):
            write(project)
            expected = NEW
        assert visible(project) == expected, step
        assert (project.run(Mode.FIX).errors, project.files()) == ((), expected), step


def test_when_undoing_fails_too_that_is_said_and_the_next_run_repairs_it(project):
    reset(project)
    last = len(MODULES) + len(CHANGED) - 1
    with before_calls(["replace"], failing(last, last + 2, code=errno.EIO)), pytest.raises(InputError, match="half"):
        write(project)
    assert visible(project) not in (OLD, NEW)
    assert (project.run(Mode.FIX).errors, project.files()) == ((), OLD)


@pytest.mark.parametrize("module", MODULES)
def test_killed_at_any_step(project, module):
    outcomes = set()
    for step in killed_writes(project):
        left, is_whole = project.files(), visible(project) in (OLD, NEW)
        has_temporary_files = any(name.startswith(f"{module}/.") for name in left)
        for report in (project.check(module), project.diff(module)):
            assert [("half written" in it.message, it.path) for it in report.errors] == (
                [] if is_whole else [(True, module)]
            )
            assert any("interrupted" in it.message for it in (*report.errors, *report.notes)) == has_temporary_files
        assert project.files() == left
        expected = visible(project) if is_whole else OLD
        assert (project.run(Mode.FIX, module).errors, visible(project)) == ((), expected), step
        assert not any(name.startswith(f"{module}/.") for name in project.files())
        assert (project.run(Mode.FIX).errors, project.files()) == ((), expected), step
        outcomes.add((is_whole, expected == NEW))
    assert outcomes == {(True, False), (False, False), (True, True)}


@pytest.mark.parametrize(("edited", "whole"), [(CHANGED[0], NEW), (CHANGED[2], OLD)], ids=["written", "unwritten"])
def test_a_repair_keeps_a_later_edit_even_if_it_is_killed_at_any_step(project, edited, whole):
    for step in itertools.count():
        half_write(project, 2 if whole is OLD else 1)
        project.write({edited: project.files()[edited] + EDIT})
        was_killed = is_killed(lambda: project.run(Mode.FIX), step)
        assert (project.run(Mode.FIX).errors, project.files()) == ((), whole | {edited: whole[edited] + EDIT}), step
        if not was_killed:
            break
    assert step > 2


def test_edits_on_both_sides_are_left_to_a_person(project):
    half_write(project, 1)
    project.write({name: project.files()[name] + EDIT for name in CHANGED[:2]} | {"other/eks.tf": FIXABLE})
    left, journal = project.files(), journal_of(project)
    errors = project.run(Mode.FIX).errors
    assert project.files() == left
    assert [error.path for error in errors] == ["live", "other"]
    assert "cannot be undone, as versions.tf was edited since" in errors[0].message
    assert errors[0].message.endswith(f"delete {journal.name}")
    journal.unlink()
    assert [change.path for change in project.fix().changes] == ["other/eks.tf"]
    assert project.files() == visible(project)


def test_a_fix_that_was_abandoned_is_not_finished_after_an_edit(project):
    half_write(project, 1)
    edited = OLD | {CHANGED[0]: OLD[CHANGED[0]] + EDIT}
    project.write(edited)
    assert (project.check().errors, project.run(Mode.FIX).errors, project.files()) == ((), (), edited)


def test_what_is_left_of_an_abandoned_fix_is_undone(project):
    half_write(project, 2)
    edit = {CHANGED[0]: OLD[CHANGED[0]].replace(b" = ", b"=").replace(b"\n", b"\r\n") + EDIT}
    assert (project.write(edit).run(Mode.FIX).errors, project.files()) == ((), OLD | edit)


@pytest.mark.parametrize("count", [1, 2])
def test_a_file_that_does_not_show_whether_it_has_the_fix_is_left_to_a_person(project, count):
    half_write(project, count)
    left = project.write({CHANGED[0]: b"locals {\n  major = 4\n}\n"}).files()
    assert "with or without the fix: versions.tf" in project.run(Mode.FIX).errors[0].message
    assert project.files() == left


RELEASE_0_2 = {
    "a/main.tf": b"a = 2\n",
    "b/main.tf": b"a = 1\n",
    f"a/.{WRITE_ID}.0.main.tf.old.tfrewrite-tmp": b"a = 1\n",
    f"b/.{WRITE_ID}.1.main.tf.old.tfrewrite-tmp": b"a = 1\n",
    f"b/.{WRITE_ID}.1.main.tf.new.tfrewrite-tmp": b"a = 2\n",
    f"b/.{WRITE_ID}.pointer.tfrewrite-tmp": b'{"format": 1, "home": "../a"}',
    f"a/.{WRITE_ID}.journal.tfrewrite-tmp": b'{"format": 1, "others": ["../b"], "files": ['
    b'[0, "main.tf", "fa5ab3875330ec562eb5dc4f67761bab", "ff20599289dd07afd9256b1b0db3556a"], '
    b'[1, "main.tf", "fa5ab3875330ec562eb5dc4f67761bab", "ff20599289dd07afd9256b1b0db3556a"]]}',
}


def test_a_journal_of_release_0_2_is_undone(project):
    assert project.write(RELEASE_0_2).run(Mode.FIX).errors == ()
    assert project.files() == {"a/main.tf": b"a = 1\n", "b/main.tf": b"a = 1\n"}


def test_a_journal_of_release_0_2_is_not_finished_on_a_guess(project):
    left = project.write(RELEASE_0_2 | {"a/main.tf": b"a = 1\n" + EDIT}).files()
    assert ("may be half written" in project.run(Mode.FIX).errors[0].message, project.files()) == (True, left)


def test_files_that_were_restored_with_git(project):
    half_write(project, 2)
    project.write(OLD)
    assert (project.check().errors, project.run(Mode.FIX).errors, project.files()) == ((), (), OLD)


def test_the_same_change_by_a_person_is_not_undone(project):
    half_write(project, 1)
    project.write({CHANGED[1]: NEW[CHANGED[1]]})
    assert (project.run(Mode.FIX).errors, project.files()) == ((), NEW)


def test_a_copy_of_the_repository_is_repaired_and_not_the_original(project, tmp_path_factory):
    half_write(project, 2)
    left, copy = project.files(), Project(shutil.copytree(project.root, tmp_path_factory.mktemp("copy") / "it"))
    assert "now undone" in copy.run(Mode.FIX).notes[0].message
    assert (copy.files(), project.files()) == (OLD, left)


def test_fix_plans_on_the_repaired_files(project):
    old = {"a/main.tf": FIXABLE.encode(), "b/main.tf": FIXABLE.encode()}
    project.write(old)
    assert is_killed(lambda: write(project, old, dict.fromkeys(old, b"")), 3, ["replace"])
    assert project.read("a/main.tf") == ""
    assert [change.path for change in project.fix().changes] == list(old)


def test_the_python_api_reports_and_does_not_repair(project, monkeypatch):
    half_write(project, 1)
    left = project.files()
    monkeypatch.chdir(project.root)
    assert "half written" in tfrewrite.apply(tfrewrite.plan()).errors[0].message
    assert project.files() == left


def plant_journal(project, directory, name):
    """In clone/, a journal that has all it needs to undo a write to that file."""
    old, new = fingerprint(b"planted").hex(), fingerprint(b"mine").hex()
    record = {"format": 1, "others": [directory], "files": [[1, name, old, new], [0, "main.tf", old, new]]}
    project.write({"clone/main.tf": b"planted", f"clone/.{WRITE_ID}.journal.tfrewrite-tmp": json.dumps(record)})
    target = (project.root / "clone" / directory / name).resolve()
    project.write({target: b"mine", target.with_name(f".{WRITE_ID}.0.{target.name}.old.tfrewrite-tmp"): b"planted"})
    return target


def test_the_planted_journal_works_inside_the_repository(project):
    target = plant_journal(project.write({"clone/.git/HEAD": b""}), "inside", "a.tf")
    project.run(Mode.FIX, "clone")
    assert target.read_bytes() == b"planted"


@pytest.mark.parametrize(
    ("directory", "name", "message"),
    [
        ("../outside", "a.tf", "out of the repository"),
        ("link", "a.tf", "out of the repository"),
        (".", "../outside/a.tf", "damaged"),
        ("inside", ".envrc", "damaged"),
        (".", "link.tf", None),
    ],
)
def test_a_journal_from_a_clone_reaches_nothing_else(project, directory, name, message):
    project.write({"clone/.git/HEAD": b"", "outside/a.tf": b""})
    project.link("clone/link", "../outside").link("clone/link.tf", "../outside/a.tf")
    target = plant_journal(project, directory, name)
    errors = project.run(Mode.FIX, "clone").errors
    assert target.read_bytes() == b"mine"
    assert message is None or message in errors[0].message


@pytest.mark.parametrize("content", [b"", b"\xff", b"[" * 100_000, b'{"format": 2}', b'{"format": 1, "files": 3}'])
@pytest.mark.parametrize("kind", ["journal", "pointer"])
def test_a_damaged_record_is_an_error_that_names_it(project, kind, content):
    name = f".{WRITE_ID}.{kind}.tfrewrite-tmp"
    before = project.write({"main.tf": FIXABLE, name: content}).files()
    assert (project.run(Mode.FIX).errors[0].path, project.files()) == (name, before)


def test_a_pointer_out_of_the_repository_is_not_followed(project):
    half_write(project, 1)
    left = project.write({"other/.git/HEAD": b""}).files()
    (error,) = project.run(Mode.FIX, "other").errors
    assert ("out of the repository" in error.message, error.path in left, project.files()) == (True, True, left)


def test_temporary_files_of_the_first_release(project):
    name = ".main.tf.0a1b2c3d.tfrewrite-tmp"
    project.write({"main.tf": FIXABLE, name: b"half a te"})
    assert (name in project.check().notes[0].message, name in project.files()) == (True, True)
    assert project.fix().changes
    assert list(project.files()) == ["main.tf"]


def test_more_directories_than_files_may_be_open(project):
    old = {f"m{number}/main.tf": b"a = 1\n" for number in range(150)}
    new = dict.fromkeys(old, b"a = 2\n")

    def write_with_few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (140, 140))
        write(project, old, new)

    project.write(old)
    assert not is_killed(write_with_few_files, None)
    assert project.files() == new
