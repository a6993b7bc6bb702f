import shutil

import pytest

from tests.integration.tools import commit_all
from tests.support import ROOT


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """This checkout as it stands, committed in a repository of its own."""
    copy = tmp_path_factory.mktemp("repository") / "tfrewrite"
    shutil.copytree(
        ROOT, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__")
    )
    commit_all(copy)
    return copy
