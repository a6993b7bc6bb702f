"""`git apply` of what `diff` prints gives exactly the bytes that `fix` writes."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import AUTH, FIXABLE, TOKEN_PROVIDER, read_tree

from .forked import EXEC_PROVIDER, run

BOM = "\ufeff"
GIT_ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(directory, *arguments, **options):
    command = ["git", *arguments]
    return subprocess.run(command, cwd=directory, env=GIT_ENVIRONMENT, capture_output=True, check=False, **options)


def assert_patch_equals_fix(project, *paths, inside=".", in_repository=True, flags=()):
    if in_repository:
        git(project.root, "init")
    before = project.files()
    copy = shutil.copytree(project.root, project.root.with_name("copy"), symlinks=True)
    preview = run(copy / inside, "diff", *paths)
    applied = git(copy / inside, "apply", *flags, input=preview.stdout)
    assert applied.returncode == 0, applied.stderr
    assert run(project.root / inside, "fix", *paths).status == 0
    assert read_tree(copy) == project.files() != before
    return preview


SAVED_AS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mixed": lambda text: text.replace("{\n", "{\r\n"),
    "bom": lambda text: BOM + text,
    "no final newline": lambda text: text.rstrip(),
    "all three": lambda text: BOM + text.rstrip().replace("\n", "\r\n"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n") + "\n\n",
    "other line breaks": lambda text: text.replace("{\n", "{ # \f \x0b \x1c \x85 \u2028 \r é\n"),
    "lines like a patch": lambda text: text + "/*\n-- a/x\n++ b/x\n@@ -1 +1 @@\n\\ No newline at end of file\n*/\n",
}


@pytest.mark.parametrize("style", SAVED_AS)
def test_contents(project, style):
    far_apart = "".join(f'variable "v{number}" {{}}\n\n' for number in range(150))
    files = {
        "first/main.tf": FIXABLE,
        "last/main.tf": f"{TOKEN_PROVIDER}\n{AUTH}",
        "emptied/auth.tf": AUTH,
        "emptied/main.tf": TOKEN_PROVIDER,
        "hunks/main.tf": f"{AUTH}\n{far_apart}{TOKEN_PROVIDER}",
    }
    assert_patch_equals_fix(project.write({name: SAVED_AS[style](text).encode() for name, text in files.items()}))


@pytest.mark.parametrize("in_repository", [True, False])
def test_names(project, in_repository):
    names = ["two words", "two  spaces ", " lead", 'say "hi"', "it's", "back\\slash", "tab\there", "new\nline"]
    names += ["größe", "港 1", "-dash", "a/b", "dev/null", "at 2024-01-01 10:00:00", "*?[x]"]
    names += [os.fsdecode(b"caf\xe9")] * (sys.platform == "linux")
    project.write({path: FIXABLE for name in names for path in (f"{name}/main.tf", f"in/{name}/{name}.tf")})
    assert_patch_equals_fix(project, in_repository=in_repository)


@pytest.mark.parametrize("path", [".", "eks", "./eks/main.tf", "../live/eks"])
def test_from_a_subdirectory(project, path):
    project.write({"live/eks/main.tf": FIXABLE, "live/eks/more.tf": EXEC_PROVIDER.replace("kubernetes", "kubectl")})
    assert_patch_equals_fix(project, path, inside="live")


def link_to_one_file(project):
    project.write({"common/providers.tf": TOKEN_PROVIDER, "dev/auth.tf": AUTH, "prod/auth.tf": AUTH})
    links = [project.root / name / "providers.tf" for name in ("dev", "prod")]
    for link in links:
        link.symlink_to("../common/providers.tf")
    return links


@pytest.mark.parametrize("path", [".", "dev", "dev/providers.tf"])
def test_a_file_that_modules_link_to(project, path):
    links = link_to_one_file(project)
    assert_patch_equals_fix(project, path)
    assert [os.readlink(link) for link in links] == ["../common/providers.tf"] * 2


@pytest.mark.parametrize("path", [".", "../prod"])
def test_a_patch_that_leaves_the_working_directory_says_how_to_apply_it(project, path):
    """git refuses a path with `..` in it unless it is told not to."""
    link_to_one_file(project)
    preview = assert_patch_equals_fix(project, path, inside="dev", flags=["--unsafe-paths"])
    assert "git apply --unsafe-paths" in preview.err


def test_the_patch_is_the_same_in_any_locale(project):
    project.write({"größe/main.tf": FIXABLE.replace("{\n", "{ # größe\n")})
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = project.cli("diff", env=ascii_only, text=False)
    assert (result.returncode, git(project.root, "apply", input=result.stdout).returncode) == (1, 0)
    assert project.check().findings == ()
