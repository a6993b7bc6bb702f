"""Faults at every step of a write. A module ends wholly old or wholly new, with no temporary file."""

import errno
import fcntl
import itertools
import os
import resource
import shutil
import signal
import stat
from contextlib import contextmanager

import pytest

from tests.cli.forked import FORBIDDEN_TO_ROOT_TOO, obey_permissions, run, start
from tests.support import AUTH, FIXABLE, TOKEN_PROVIDER, Project
from tfrewrite.engine.results import Mode
from tfrewrite.rules.registry import RULES
from tfrewrite.terraform.addresses import Address

TOKEN = "data.aws_eks_cluster_auth.quay.token"
PROVIDER = TOKEN_PROVIDER.replace(TOKEN, "local.token")
OLD = {
    "main.tf": f"{AUTH}\n{PROVIDER}".encode(),
    "kubectl.tf": PROVIDER.replace("kubernetes", "kubectl").encode(),
    "locals.tf": f"locals {{\n  token = {TOKEN}\n}}\n".encode(),
    "variables.tf": b'variable "endpoint" {}\nvariable "ca" {}\n',
}
CHANGED = ["main.tf", "kubectl.tf", "locals.tf"]
CALLS = ("open", "fsync", "chmod", "replace")
EDIT = b"# Saved meanwhile.\n"


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("new")).write(OLD)
    assert sorted(change.path for change in project.fix().changes) == sorted(CHANGED)
    return project.files()


@contextmanager
def before_calls(names, action):
    """Calls `action(number)` before each of these `os` functions; for `open`, only when it creates a file."""
    numbers = itertools.count()

    def wrap(name, function):
        def wrapped(*arguments, **options):
            if name != "open" or arguments[1] & os.O_CREAT:
                action(next(numbers))
            return function(*arguments, **options)

        return wrapped

    with pytest.MonkeyPatch.context() as patch:
        for name in names:
            patch.setattr(os, name, wrap(name, getattr(os, name)))
        yield


def steps(project, names=CALLS):
    """The number of each such call that a fix makes, with the module set back before each."""
    numbers = []
    project.write(OLD)
    with before_calls(names, numbers.append):
        project.run(Mode.FIX)
    assert len(numbers) > len(CHANGED)
    for number in numbers:
        shutil.rmtree(project.root)
        project.write(OLD)
        yield number


def failing(*numbers, code=errno.ENOSPC):
    def action(number):
        if number in numbers:
            raise OSError(code, os.strerror(code))

    return action


def test_a_failure_at_any_step_leaves_the_module_whole(project, new):
    for step in steps(project):
        with before_calls(CALLS, failing(step)):
            report = project.run(Mode.FIX)
        if not report.errors:
            # Only syncing a directory may fail unnoticed: some file systems cannot do it.
            assert project.files() == new, step
            continue
        assert (project.files(), report.changes, report.exit_status) == (OLD, (), 2), step
        assert "No space left" in report.errors[0].message
        assert not any(finding.applied for finding in report.findings)


@pytest.mark.parametrize("name", CHANGED)
def test_a_file_that_outgrows_the_disk(project, name):
    before = project.write(OLD | {name: OLD[name] + b"#" * 20_000 + b"\n"}).files()
    result = run(project.root, "fix", prepare=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)))
    assert (result.status, project.files()) == (2, before)
    assert f"{name}: cannot be written" in result.err


@FORBIDDEN_TO_ROOT_TOO
@pytest.mark.parametrize("name", [*CHANGED, "."])
def test_a_read_only_file_or_folder(project, new, name):
    locked, free = (Project(project.root / folder).write(OLD) for folder in ("locked", "free"))
    (locked.root / name).chmod(0o555)
    result = run(project.root, "fix", prepare=obey_permissions)
    (locked.root / name).chmod(0o755)
    assert (result.status, locked.files(), free.files()) == (2, OLD, new)
    assert "cannot be written" in result.err


@pytest.mark.parametrize("name", [*CHANGED, "variables.tf", "added.tf"])
def test_a_file_saved_while_the_drafts_are_written(project, name):
    def save(number):
        if number == 0:
            project.write({name: OLD.get(name, b"") + EDIT})

    project.write(OLD)
    with before_calls(["fsync"], save):
        [error] = project.run(Mode.FIX).errors
    assert project.files() == OLD | {name: OLD.get(name, b"") + EDIT}
    assert "changed since it was read" in error.message


@pytest.mark.parametrize("name", CHANGED)
def test_a_file_saved_between_two_renames_is_never_overwritten(project, monkeypatch, new, name):
    def replace(source, target, real=os.replace):
        real(source, target)
        if next(count) == 0:
            (project.root / name).write_bytes((project.root / name).read_bytes() + EDIT)

    count = itertools.count()
    for step in steps(project, ["replace"]):
        count = itertools.count(-step)
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", replace)
            project.run(Mode.FIX)
        assert project.files() in [files | {name: files[name] + EDIT} for files in (OLD, new)], step


def test_a_file_deleted_meanwhile_is_not_brought_back(project):
    project.write(OLD)
    with before_calls(["replace"], lambda _: (project.root / "locals.tf").unlink(missing_ok=True)):
        assert project.run(Mode.FIX).exit_status == 2
    assert project.files() == {name: data for name, data in OLD.items() if name != "locals.tf"}


def signalled_at(step, number, names=CALLS):
    """For `prepare`. The patch lasts as long as the child does."""
    patch = before_calls(names, lambda at: at == step and os.kill(os.getpid(), number))
    return patch.__enter__


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_signal_at_any_step(project, new, number):
    names = ["fsync", "replace"] if number == signal.SIGINT else ["replace"]
    for step in steps(project, names):
        result = run(project.root, "fix", prepare=signalled_at(step, number, names))
        assert result.status in (128 + number, -number)
        assert project.files() in (OLD, new), step


def test_a_second_run_that_starts_at_any_rename(project, new):
    for step in steps(project, ["replace"]):
        (paused, pause), (resumed, resume) = os.pipe(), os.pipe()

        def hold(number, step=step, pause=pause, resumed=resumed):
            if number == step:
                os.write(pause, b".")
                os.read(resumed, 1)

        def release(resume=resume):
            """The first run goes on only when the second waits for its lock."""
            flock = fcntl.flock
            fcntl.flock = lambda *arguments: os.write(resume, b".") and flock(*arguments)

        first = start(project.root, "fix", prepare=before_calls(["replace"], hold).__enter__)
        os.close(pause)
        os.read(paused, 1)
        second = run(project.root, "fix", prepare=release)
        assert (first().status, project.files()) == (0, new), step
        assert "interrupted" not in second.err
        assert second.status == 0 or "changed since it was read" in second.err
        for descriptor in (paused, resumed, resume):
            os.close(descriptor)


def test_two_runs_that_planned_the_same_change(project, new):
    def overtake(*_):
        patch.undo()
        assert run(project.root, "fix").status == 0

    project.write(OLD)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fcntl, "flock", overtake)
        [error] = project.run(Mode.FIX).errors
    assert ("changed since it was read" in error.message, project.files()) == (True, new)


def test_a_worker_that_dies(project, monkeypatch, new):
    def check(context):
        if context.module.is_declared(Address.of("local", "fatal")):
            os.kill(os.getpid(), signal.SIGKILL)
        return rule.check(context)

    rule = RULES["static-token"]
    monkeypatch.setitem(RULES, rule.name, rule._replace(check=check))
    modules = {f"m{number:02}": Project(project.root / f"m{number:02}").write(OLD) for number in range(20)}
    modules["m07"].write({"fatal.tf": "locals {\n  fatal = true\n}\n"})
    before = {name: module.files() for name, module in modules.items()}
    result = run(project.root, "fix", "--jobs", "2", "--format", "json")
    lost = result.listed("path", "errors")
    assert (result.status, "m07" in lost, len(lost) < len(modules)) == (2, True, True)
    assert all(module.files() == (before[name] if name in lost else new) for name, module in modules.items())


@pytest.mark.parametrize("fails", [False, True])
def test_modes_and_links_are_kept(project, new, fails):
    module = Project(project.root / "eks").write(OLD)
    (project.root / "shelf").mkdir()
    (module.root / "main.tf").rename(project.root / "shelf/main.tf")
    (module.root / "main.tf").symlink_to("../shelf/main.tf")
    modes = dict(zip(CHANGED, [0o600, 0o755, 0o664], strict=True))
    for name, mode in modes.items():
        (module.root / name).chmod(mode)
    with before_calls(["replace"], failing(3 if fails else None)):
        project.run(Mode.FIX)
    assert (module.files(), os.listdir(project.root / "shelf")) == (OLD if fails else new, ["main.tf"])
    assert os.readlink(module.root / "main.tf") == "../shelf/main.tf"
    assert {name: stat.S_IMODE((module.root / name).stat().st_mode) for name in modes} == modes


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept(project):
    path = project.write(FIXABLE).root / "main.tf"
    os.chown(path, 4321, 8765)
    assert project.fix().changes
    assert (path.stat().st_uid, path.stat().st_gid) == (4321, 8765)


@pytest.mark.parametrize("code", [errno.EPERM, errno.EINVAL, errno.ENOTSUP], ids=errno.errorcode.get)
def test_a_file_system_that_has_no_owners(project, new, code):
    with before_calls(["chown"], failing(*range(99), code=code)):
        assert project.write(OLD).fix().changes
    assert project.files() == new


def test_extended_attributes_are_kept(project):
    """An access control list is one. Without it, its mask would become the group's own permission."""
    path = project.write(FIXABLE).root / "main.tf"
    try:
        os.setxattr(path, "user.team", b"harbour")
    except (AttributeError, OSError):
        pytest.skip("no extended attributes here")
    assert project.fix().changes
    assert os.getxattr(path, "user.team") == b"harbour"


def test_the_longest_file_name(project):
    name = "港" * 84 + ".tf"
    assert project.write({name: FIXABLE}).fix().changes
    assert list(project.files()) == [name]


def test_nothing_is_said_to_follow_from_a_write_that_failed(project):
    project.write(FIXABLE.replace('  name = "quay"', '  # The old cluster.\n  name = "quay"'))
    planned = project.diff()
    assert (bool(planned.findings[0].assumes), len(planned.notes)) == (True, 1)
    with before_calls(["replace"], failing(0)):
        report = project.run(Mode.FIX)
    assert (len(report.errors), report.findings[0].assumes, report.notes) == (1, "", ())
