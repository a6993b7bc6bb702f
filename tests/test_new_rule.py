"""A rule is one file: put into a copy of the package, it runs."""

import os
import shutil

from tests.support import ROOT


def test_it_is_found_and_fixed(project, tmp_path):
    for folder in ("tfrewrite", "grammar"):
        shutil.copytree(ROOT / folder, tmp_path / "copy" / folder)
    shutil.copy(ROOT / "examples/rules/gp3_volumes.py", tmp_path / "copy/tfrewrite/rules")
    project.write('resource "aws_ebs_volume" "a" {\n  type = "gp2"\n}\n')
    done = project.cli("fix", env=os.environ | {"PYTHONPATH": str(tmp_path / "copy")})
    assert (done.returncode, "gp3" in project.read()) == (0, True)
