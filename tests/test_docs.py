"""The tutorial runs as it is written, and every link of the manual leads somewhere."""

import os
import re
import shutil
import subprocess
import sysconfig

import pytest

from tests.support import ROOT
from tfrewrite.rules.registry import RULES

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def code_blocks(page, language):
    return re.findall(f"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall("(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_tutorial(tmp_path):
    page = ROOT / "docs/tutorial.md"
    shutil.copytree(ROOT / "examples", tmp_path / "clone/examples")
    lines = "".join(code_blocks(page, "sh")).splitlines()
    script = "".join(f"{line}\n[ $? = {int(line.endswith('# exits 1'))} ] || exit 9\n" for line in lines)
    environment = {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]), "HOME": str(tmp_path)}
    done = subprocess.run(
        ["sh", "-xc", script], cwd=tmp_path / "clone", env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    (shown,) = code_blocks(page, "text")
    assert shown in done.stdout
    assert "4 findings." in done.stdout
    assert "--allow hosted-runner" in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_no_upgrade_overwrites_the_state_that_another_goes_back_to():
    pages = [(ROOT / "docs" / name).read_text() for name in ("helm.md", "kubernetes.md", "eks-module.md")]
    steps = [RULES[name].explanation.assumes for name in ("helm-upgrade", "kubernetes-upgrade")]
    for texts in (pages, steps):
        written = [name for text in texts for name in set(re.findall(r"(?:pull >|--out) (\S+\.tfstate)", text))]
        assert len(written) == len(set(written)) >= 4
