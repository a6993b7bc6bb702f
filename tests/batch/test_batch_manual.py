"""The commands in examples/batch, run as their platforms would run them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support import ROOT

RECIPES = ROOT / "examples/batch"
WORKFLOW, JOB = (yaml.safe_load((RECIPES / it).read_text()) for it in ("github-actions.yml", "kubernetes-job.yaml"))


def shell(world, script, **variables):
    path = f"{Path(sys.executable).parent}:{world.environment['PATH']}"
    environment = world.environment | variables | {"PATH": path}
    subprocess.run(["sh", "-ec", script], cwd=world.root, env=environment, check=True)


def statuses(path):
    return [result["status"] for result in json.loads(path.read_text())["repositories"]]


def test_the_github_actions_matrix(world, github):
    (world.root / "repos.txt").write_text("\n".join(github.add(f"acme/r{number}").url for number in range(3)))
    steps = [step.get("run", "") for job in WORKFLOW["jobs"].values() for step in job["steps"]]
    shard, merge = (command for command in steps if command.startswith("tfrewrite"))
    for number in WORKFLOW["jobs"]["shard"]["strategy"]["matrix"]["shard"]:
        shell(world, shard, SHARD=str(number))
    shell(world, merge)
    assert (statuses(world.root / "report/report.json"), len(github.pulls)) == (["fixed"] * 3, 3)


def test_each_multi_gitter_command_sees_only_its_own_token(world):
    stub = world.script("bin/multi-gitter", "env | grep _TOKEN= >>tokens")
    world.environment["PATH"] = f"{stub.parent}:{world.environment['PATH']}"
    tokens = {f"{host}_TOKEN": "dummy" for host in ("GITHUB", "GITLAB", "GITEA", "BITBUCKET_SERVER")}
    shell(world, (RECIPES / "multi-gitter.sh").read_text(), **tokens)
    assert (world.root / "tokens").read_text() == "BITBUCKET_SERVER_TOKEN=dummy\nGITEA_TOKEN=dummy\n"


def test_the_kubernetes_job(world):
    (world.root / "repos.txt").write_text(f"{world.remote()}\nmissing\n")
    [script] = JOB["spec"]["template"]["spec"]["containers"][0]["args"]
    script = re.sub("/(list|reports|tmp)/", "./", script.replace("gh auth setup-git", ""))
    for index in range(JOB["spec"]["completions"]):
        shell(world, script, JOB_COMPLETION_INDEX=str(index))
    world.cli("--merge", *world.root.glob("shard-*"), "--out", "all")
    assert statuses(world.root / "all/report.json") == ["fixable", "error"]
