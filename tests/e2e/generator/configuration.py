"""What the generator makes: files, and the ways in which people apply them."""

import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from .choices import Choices
from .module import Module

REPOSITORY = "infra.git"  # tfrewrite runs here, and sees nothing beside it
REPOSITORY_URL = f"git::https://git.lab.test/{REPOSITORY}"


@dataclass(frozen=True)
class Apply:
    directory: str  # from the repository's root
    arguments: tuple[str, ...] = ()
    terragrunt: bool = False
    fresh_clone: bool = False  # without the files that git ignores
    turned_off: bool = False  # with var.create false
    copies: tuple[tuple[str, str], ...] = ()  # the files that another program copies first, each with its folder
    then: str | None = None  # a command that must succeed after the apply: plan or test


@dataclass
class Configuration:
    choices: Choices
    program: str
    files: dict[str, str] = field(default_factory=dict)  # by path from the repository's root
    links: dict[str, str] = field(default_factory=dict)
    applies: list[Apply] = field(default_factory=list)
    creates_cluster: bool = False
    needs_grant: bool = False
    has_static_token: bool = False
    needs_kubeconfig: bool = False  # ~/.kube/config names the cluster, and a second plan uses it
    risks: list[str] = field(default_factory=list)  # good reasons to hold a fix back

    def place(self, module: Module, directory: str) -> None:
        for name in module.files:
            self.add_file(f"{directory}/{name}", module.text_of(name))

    def add_file(self, path: str, text: str) -> None:
        path = posixpath.normpath(path)
        self.files[path] = self.files.get(path, "") + text

    def write(self, repository: Path) -> None:
        repository.mkdir(parents=True)
        for name, text in self.files.items():
            path = Path(posixpath.normpath(repository / name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        for name, target in self.links.items():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            (repository / name).symlink_to(relative_path(target, posixpath.dirname(name)))


def relative_path(target: str, start: str) -> str:
    """As a module source needs it: starting with ./ or ../"""
    path = posixpath.relpath(f"/{REPOSITORY}/{target}", f"/{REPOSITORY}/{start}")
    return f"{path}/" if path in (".", "..") else path if path.startswith("../") else f"./{path}"
