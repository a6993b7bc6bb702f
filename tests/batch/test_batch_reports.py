"""`--out`, `--shard` and `--merge`."""

import json

import pytest

from tests.batch.world import BRANCH, BROKEN, CLEAN, HOSTED, PR, PUSH, column
from tests.support import FIXABLE, read_tree
from tfrewrite.batch.report.results import Shard
from tfrewrite.report.wording import ASSUMPTIONS
from tfrewrite.version import __version__


def test_out_has_a_patch_that_applies_for_each_repository(world):
    projects = [
        world.repository(name, {"eks/main.tf": FIXABLE.replace("\n", "\r\n").encode()}) for name in ("a/b", "a-b")
    ]
    world.repository("clean", CLEAN)
    done = world.cli("a/b", "a-b", "clean", "--out", "out", "--format", "json")
    assert (world.root / "out/report.json").read_text() == done.stdout
    results = {result["name"]: result for result in json.loads(done.stdout)["repositories"]}
    patches = [results[name]["patch_file"] for name in ("a/b", "a-b")]
    assert sorted(read_tree(world.root / "out")) == sorted([*patches, "report.html", "report.json", "report.md"])
    for project, patch in zip(projects, patches, strict=True):
        world.git(project.root, "apply", world.root / "out" / patch)
    assert str(world.root) not in done.stdout

    (world.root / "out/mine.patch").write_text("")
    assert column(world.batch("a/b", "a-b", "--out", "out", status=0), "status") == ["clean", "clean"]
    assert [path.name for path in (world.root / "out").glob("*.patch")] == ["mine.patch"]


@pytest.mark.parametrize("steps", [(), PUSH])
def test_three_shards_merged_are_the_report_of_one_run(world, steps):
    remotes = [world.remote(f"r{number}", [FIXABLE, CLEAN, HOSTED, BROKEN][number % 4]) for number in range(12)]
    entries = [*remotes, (world.root / "missing.git").as_uri()]
    whole = world.cli(*entries, *steps, "--out", "whole", "--format", "json")
    for remote in remotes:
        remote.git("update-ref", "-d", "refs/heads/eks-exec")
    for number in (1, 2, 3):
        world.cli(*entries[::-1], *steps, "--shard", f"{number}/3", "--workdir", f"w{number}", "--out", f"s{number}")
    merged = world.cli("--merge", "s3", "s1/report.json", "s2", "--out", "merged", "--format", "json")
    assert (merged.returncode, merged.stdout, merged.stderr) == (2, whole.stdout, "")
    assert read_tree(world.root / "merged") == read_tree(world.root / "whole")
    assert len(json.loads(whole.stdout)["repositories"]) == 13


def test_a_name_s_shard_is_fixed_for_good_and_shards_are_even():
    shards = [Shard(number, 3) for number in (1, 2, 3)]
    owners = [[shard.number for shard in shards if shard.holds(f"github.com/acme/r{n}")] for n in range(900)]
    assert owners[:6] == [[1], [1], [3], [1], [1], [3]]
    assert all(270 < owners.count([shard.number]) < 330 for shard in shards)


def test_a_report_records_the_commit_the_version_and_the_options(world):
    remote, project, edited = world.remote(), world.repository("local"), world.repository("edited")
    edited.write({"more.tf": CLEAN})
    (world.root / "plain").mkdir()
    flags = ("--ignore", "output-json", "--allow", "hosted-runner", "--jobs", 1, "--out", "out")
    results = world.batch(remote, "local", "edited", "plain", *flags, status=1)
    heads = [world.git(each, "rev-parse", "HEAD") for each in (edited.root, remote.path, project.root)]
    assert column(results, "commit") == [*heads, None]
    assert column(results, "uncommitted_changes") == [True, False, False, False]
    options = {"ignore": ["output-json"], "allow": ["hosted-runner"], "branch": "tfrewrite/fixes"}
    runs = json.loads((world.root / "out/report.json").read_text())["runs"]
    assert (runs, column(results, "run")) == ([{"version": __version__, "options": options}], [0] * 4)
    for name in ("report.md", "report.html"):
        text = (world.root / "out" / name).read_text()
        assert f"tfrewrite {__version__} batch --ignore output-json --allow hosted-runner" in text
        assert f"{heads[0][:12]} with uncommitted changes" in text


def test_what_one_flag_would_fix_is_apart_from_what_needs_a_person(world):
    role = 'provider "aws" {\n  assume_role {\n    role_arn    = var.role\n    external_id = var.id\n  }\n}\n'
    remote = world.remote(files={"a/main.tf": FIXABLE, "b/main.tf": HOSTED, "c/main.tf": FIXABLE + role})
    done = world.cli(remote, *PUSH, "--out", "out")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[0].startswith("fixed")
    assert "1 fixed, 1 with --allow, 1 by hand" in lines[0]
    assert lines[0].endswith("needs --allow hosted-runner; needs a person for static-token")
    assert lines[lines.index("One flag would fix Repositories Findings") + 1] == "--allow hosted-runner 1 1"
    assert lines[lines.index("Needs a person Repositories Findings") + 1].startswith("static-token: ")
    assert "1 repository: 1 fixed. Findings are left in 1 of the fixed." in lines
    totals = json.loads((world.root / "out/report.json").read_text())["totals"]
    assert totals["allow"] == {"hosted-runner": {"repositories": 1, "findings": 1}}
    assert (totals["rules"]["static-token"]["manual"], totals["rules"]["static-token"]["allowable"]) == (2, 1)


def test_the_commit_message_states_the_assumptions_and_the_accepted_risks(world):
    remote = world.remote(files=HOSTED)
    world.one(remote, *PUSH, "--allow", "hosted-runner", status=0)
    message = " ".join(remote.git("log", "-1", "--format=%B", BRANCH).split())
    assert all(text in message for text in (*ASSUMPTIONS, "Risks that were accepted: - hosted-runner, in main.tf:8"))


def test_a_fix_that_needs_no_aws_cli_states_no_assumptions(world, github):
    manifest = {"apiVersion": "rbac.authorization.k8s.io/v1beta1", "kind": "Role", "metadata": {"name": "quay"}}
    remote = github.add(files=f'resource "kubernetes_manifest" "role" {{\n  manifest = {json.dumps(manifest)}\n}}\n')
    world.one(remote, *PR, "--unsafe-fixes", "--out", "out", status=0)
    pages = [(world.root / "out" / name).read_text() for name in ("report.md", "report.html")]
    for text in (remote.git("log", "-1", BRANCH), github.pulls[0]["body"], *pages):
        assert ("removed-api" in text, "AWS CLI" in text) == (True, False)


def test_a_missing_shard_is_an_error_and_can_be_added_later(world):
    world.repository("infra", CLEAN)
    for number in (1, 2, 3):
        assert world.cli("infra", "--shard", f"{number}/3", "--out", f"s{number}").returncode == 0
    partial = world.cli("--merge", "s1", "s3", "--out", "partial")
    assert (partial.returncode, "lacks shard 2/3" in partial.stderr) == (2, True)
    assert "in shards 1/3, 3/3" in (world.root / "partial/report.md").read_text()
    assert world.cli("--merge", "partial", "s2").returncode == 0


def test_reports_of_different_runs_are_not_merged(world):
    world.repository("infra")
    world.cli("infra", "--out", "before"), world.cli("infra", "--fix", "--out", "after")
    world.cli("infra", "--shard", "1/2", "--out", "half"), world.cli("infra", "--shard", "1/3", "--out", "third")
    assert "different results for infra" in world.cli("--merge", "before", "after").stderr
    assert "of two runs" in world.cli("--merge", "half", "third").stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"schema": 1, "repos', "is not a report"),
        ("[]", '"schema" is missing'),
        ('{"schema": 2, "repositories": []}', "its schema is 2"),
        ('{"schema": 1, "findings": [], "errors": []}', '"repositories" is missing'),
        ('{"schema": 1, "repositories": {}}', "wrong type"),
    ],
)
def test_merge_refuses_what_is_no_report(world, text, message):
    (world.root / "report.json").write_text(text)
    done = world.cli("--merge", "report.json")
    assert (done.returncode, message in done.stderr) == (2, True)


def test_markdown_keeps_a_repository_s_text_as_text_and_masks_secrets(world):
    text = FIXABLE.replace("  host", '  # ```\n  username = "u" # password = "hunter2"\n  host', 1)
    text = text.replace('  username = "u" ', "  ").replace("  cluster_ca_certificate = base64decode(var.ca)\n", "")
    world.repository("a|<b>@team", {"[x](y)/main.tf": text})
    world.cli("a|<b>@team", "--out", "out")
    markdown = (world.root / "out/report.md").read_text()
    assert "| `a\\|<b>@team` | fixable | 1 fixable |" in markdown
    assert "- `[x](y)/main.tf:9`" in markdown
    assert "\n````diff\n" in markdown
    assert 'password = "*******"' in markdown
    assert "hunter2" not in markdown + (world.root / "out/report.html").read_text()
