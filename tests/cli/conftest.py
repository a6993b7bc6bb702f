import pytest

from tests.support import FIXABLE, Project


@pytest.fixture(scope="package", autouse=True)
def load_before_forking(tmp_path_factory):
    """The rules and both parsers are loaded once, and not by every fork."""
    Project(tmp_path_factory.mktemp("warm")).write(FIXABLE).diff()
