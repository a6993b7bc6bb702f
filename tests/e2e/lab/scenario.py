"""Finds and reads the scenarios. tests/e2e/README.md describes the keys of scenario.toml."""

import shutil
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Setup:
    providers: dict[str, str] = field(default_factory=dict)
    cluster_exists: bool = True
    admins: list[str] = field(default_factory=list)
    needs_grant: bool = False
    external_id: str | None = None
    aws_output: str | None = None
    kubeconfig: bool = False
    short_expiry: bool = False


@dataclass(frozen=True)
class Scenario:
    directory: Path
    setup: Setup
    about: str
    errors: list[str]
    login: str | None = None
    fixes: list[str] = field(default_factory=list)
    leaves: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    fix_in: str = "."
    program: str = "terraform"
    steps: list[str] = field(default_factory=lambda: ["apply -auto-approve"])
    signs_in_with: str = "exec"
    quick: bool = False

    def __post_init__(self) -> None:
        if not self.errors or not (self.fixes or self.leaves):
            raise ValueError(f"{self.name} proves nothing: it needs errors, and fixes or leaves")

    @property
    def name(self) -> str:
        return self.directory.name

    def write_input(self, target: Path) -> None:
        shutil.copytree(self.directory / "input", target)
        shutil.copy(_HERE / "lab.tf", target)

    def write_careless_rewrite(self, target: Path) -> None:
        """Copy the careless rewrite, if the scenario has one, over the input."""
        careless = self.directory / "careless"
        if careless.is_dir():
            shutil.copytree(careless, target, dirs_exist_ok=True)


def load_scenarios() -> list[Scenario]:
    return [_load(directory) for directory in sorted((_HERE.parent / "scenarios").iterdir()) if directory.is_dir()]


def _load(directory: Path) -> Scenario:
    settings = tomllib.loads((directory / "scenario.toml").read_text(encoding="utf-8"))
    setup = Setup(**settings.pop("setup", {}))
    return Scenario(directory, setup, **settings)
