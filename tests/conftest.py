import pytest

from tests.support import Project


@pytest.fixture(autouse=True)
def show_our_own_crashes(monkeypatch):
    monkeypatch.setenv("TFREWRITE_DEBUG", "1")


@pytest.fixture
def project(tmp_path):
    """An empty directory to put Terraform in."""
    root = tmp_path / "project"
    root.mkdir()
    return Project(root)
