from tests.cli.conftest import load_before_forking

__all__ = ["load_before_forking"]
