"""Runs the tfrewrite that is being tested."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

TFREWRITE = os.environ.get("TFREWRITE") or Path(sys.executable).with_name("tfrewrite")


def fix(directory: Path, *flags: str) -> dict[str, Any]:
    """The JSON report of `tfrewrite fix`."""
    argv = [TFREWRITE, "fix", "--format", "json", "--exit-zero", *flags]
    result = subprocess.run(argv, cwd=directory, capture_output=True, text=True)
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


def run(directory: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([TFREWRITE, *arguments], cwd=directory, capture_output=True, text=True)
