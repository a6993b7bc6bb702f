"""Installed outside the checkout, tfrewrite fixes a fixture."""

import json
import shutil
import sys
import zipfile

import pytest

from tests.integration.tools import commit_all, installs_packages, run
from tests.support import ROOT, read_tree

pytestmark = installs_packages

FIXTURE = ROOT / "fixtures/data-indirection/managed-cluster"


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """With no other option, `build` makes the sdist, and then the wheel from that."""
    directory = tmp_path_factory.mktemp("dist")
    assert "wheel from sdist" in run(sys.executable, "-m", "build", "--outdir", directory, cwd=repository)
    (built,) = directory.glob("*.whl")
    return built


def with_pip(source, directory):
    run(sys.executable, "-m", "venv", directory, cwd=directory.parent)
    run(directory / "bin/pip", "install", source, cwd=directory)


def with_uv(source, directory):
    command = [sys.executable, "-m", "uv", "tool", "install", "--python", sys.executable, source]
    run(*command, cwd=directory.parent, UV_TOOL_DIR=directory / "tools", UV_TOOL_BIN_DIR=directory / "bin")


def test_the_wheel_holds_the_package_its_grammar_and_nothing_else(wheel, repository):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    tracked = run("git", "ls-files", "tfrewrite", cwd=repository).split()
    assert names == {*tracked, "tfrewrite/hcl/hcl.lark", "tfrewrite/py.typed"}


@pytest.mark.parametrize("install", [with_pip, with_uv])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_fixes_a_fixture(install, source, wheel, repository, project, tmp_path):
    install(wheel if source == "wheel" else f"git+{repository.as_uri()}", tmp_path / "installed")
    program = tmp_path / "installed/bin/tfrewrite"
    project.write(read_tree(FIXTURE / "before"))

    run(program, "fix", cwd=project.root, XDG_CACHE_HOME=tmp_path / "cache")

    assert project.files() == read_tree(FIXTURE / "after")
    assert "static-token" in run(program, "explain", "Unauthorized", cwd=project.root)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_users_rule_is_run_explained_and_rolled_out(source, wheel, repository, project, tmp_path):
    with_pip(wheel if source == "wheel" else f"git+{repository.as_uri()}", tmp_path / "installed")
    shutil.copytree(ROOT / "examples/rules", tmp_path / "examples/rules")
    volume = 'locals {\n  kind = "gp2"\n}\n\nresource "aws_ebs_volume" "a" {\n  type = local.kind\n}\n'
    project.write({f"{name}/main.tf": volume for name in ("module", "a", "b", "c")})

    def tfrewrite(command, *arguments, status=0):
        program, rules = tmp_path / "installed/bin/tfrewrite", ["--rules", "examples/rules/gp3_volumes.py"]
        return run(program, command, *rules, *arguments, cwd=tmp_path, status=status, XDG_CACHE_HOME=tmp_path / "cache")

    (sarif,) = json.loads(tfrewrite("check", "--format", "sarif", "project/module", status=1))["runs"]
    assert [sarif["tool"]["driver"]["rules"][it["ruleIndex"]]["id"] for it in sarif["results"]] == ["gp3-volumes"]
    assert "costs less" in tfrewrite("explain", "gp3-volumes")
    tfrewrite("fix", "project/module")
    assert project.read("module/main.tf") == volume.replace("gp2", "gp3")

    repositories = [project.root / name for name in "abc"]
    for each in repositories:
        commit_all(each)
    tfrewrite("batch", "--fix", "--commit", *repositories)
    for each in repositories:
        assert run("git", "show", "tfrewrite/fixes:main.tf", cwd=each) == volume.replace("gp2", "gp3")
        assert run("git", "log", "-1", "--format=%s", "tfrewrite/fixes", cwd=each) == "Move EBS volumes to gp3\n"
