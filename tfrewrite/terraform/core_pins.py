"""The releases of Terraform and OpenTofu that version managers and CI files choose. The files are only searched."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tfrewrite.terraform.files import CONFIGURATION, InputError, ancestors, is_within, read_bytes
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.runner_files import runner_texts
from tfrewrite.terraform.versions import NO_VERSION, Versions

_BARE_VERSION_FILES = {".terraform-version": "terraform", ".tfswitchrc": "terraform", ".opentofu-version": "tofu"}
_VERSION_FILES = (*_BARE_VERSION_FILES, ".tool-versions", "mise.toml", ".mise.toml", ".config/mise.toml")
_CI_FILES = (
    *(".github/workflows/*.y*ml", ".github/actions/*/action.y*ml", ".gitlab-ci.yml", ".gitlab/*.yml", ".gitlab/ci/*"),
    *(".circleci/*.y*ml", "bitbucket-pipelines.yml", ".spacelift/config.yml", "atlantis.y*ml", "azure-pipelines*.y*ml"),
    *("buildspec*.y*ml", "Jenkinsfile", "Dockerfile*", "*compose.y*ml", "Makefile", "ci/*", ".ci/*"),
)

_NUMBER = r"(?<![\d.])(\d+\.\d+)(\.\d+)?"
_VALUE = rf"""(?:\s+-\s[^\n:]*(?=\n|\Z))+|[ \t]*(?:\{{ *version *=)?["'\[ ]*(?:\$|latest|[<>=~^ ]*v?{_NUMBER})[^\n]*"""
_PIN = re.compile(
    rf"""(?P<name>(?:terraform|tofu|(?<![a-z])tf)[-_]?(?:actions_)?version(?:_constraint)?["']?[ \t]*[:?]?[:=]
          | (?<![\w-])(?:terraform|(?:open)?tofu)(?:["']?[ \t]*=|[:@]|(?:[ \t]++|/)(?=v?\d))
          | (?:alpine/terragrunt:(?:tf)?|terraform-images/releases/)
          | (?:tf|tofu)(?:env[ \t]++(?:install|use)|switch)[ \t]
        )(?P<value>{_VALUE.replace(" *", "[ ]*")})""",
    re.IGNORECASE | re.VERBOSE,
)
_VARIABLE = re.compile(r"\$[{( ]*(?:[\w-]+\.)*([\w-]+)")
_USES_TOFU = re.compile(r"(?<![a-z])(?:open)?tofu(?![a-z])", re.IGNORECASE)
_COMMENT = re.compile(r"(?m)(?:^|[ \t])#.*")
_LATEST = Versions.parse(">= 999")


class Pin(NamedTuple):
    path: str
    is_tofu: bool
    versions: Versions
    """All of them, if the file does not settle it."""


def pins_of(root: Module) -> tuple[Pin, ...]:
    """The nearest version file of each name counts, and every CI file but those that lie in another module."""
    start = root.terragrunt.unit.directory if root.terragrunt else root.directory
    top = root.workspace.tree.top_of(start)
    folders = [folder for folder in ancestors(start) if is_within(folder, top)]
    texts = {file.path: _COMMENT.sub("", file.text) for file in root.terragrunt.unit.files} if root.terragrunt else {}
    pins = [pin for path, text in texts.items() for pin in _pins_in(path, text) if pin.versions != Versions()]
    for name in _VERSION_FILES:
        pins += next(filter(None, (_found(root, folder, (name,)) for folder in folders)), [])
    pins += [pin for folder in folders for pin in _found(root, folder, _CI_FILES)]
    pins += [pin for pin in _outside_modules(root, top) if pin not in pins]
    # A file that runs OpenTofu, and names no release, gets the one that another file pins.
    is_tofu_pinned = any(pin.is_tofu and pin.versions for pin in pins)
    unpinned = [] if is_tofu_pinned else [pin._replace(versions=Versions()) for pin in pins if not pin.versions]
    return (*(pin for pin in pins if pin.versions), *unpinned)


def _found(root: Module, folder: str, patterns: tuple[str, ...]) -> list[Pin]:
    def search() -> Iterator[Pin]:
        for name in sorted(name for pattern in patterns for name in glob.glob(pattern, root_dir=folder)):
            with suppress(InputError):
                text = read_bytes(path := os.path.join(folder, name)).decode("utf-8-sig", "replace")
                if program := _BARE_VERSION_FILES.get(name):
                    text = f"{program}_version: {_COMMENT.sub('', text).strip().removeprefix('latest:')}"
                yield from _pins_in(path, _COMMENT.sub("", text.replace("\r", "")))

    return root.workspace.on_disk.remember(("pins", folder, patterns), lambda: list(search()))


def _outside_modules(root: Module, top: str) -> list[Pin]:
    workspace = root.workspace.on_disk

    def search() -> Iterator[Pin]:
        for path, text in runner_texts(workspace.tree, top):
            folders = [folder for folder in ancestors(os.path.dirname(path)) if is_within(folder, top)][:-1]
            is_in_a_module = any(workspace.tree.listing(folder).named((*CONFIGURATION, ".hcl")) for folder in folders)
            if not is_in_a_module and not path.endswith(_VERSION_FILES):
                yield from _pins_in(path, _COMMENT.sub("", text.replace("\r", "")))

    return workspace.remember(("pins outside modules", top), lambda: list(search()))


def _pins_in(path: str, text: str) -> Iterator[Pin]:
    for match in _PIN.finditer(text):
        values = [match["value"]]
        if variable := _VARIABLE.search(match["value"]):
            settings = re.finditer(rf"(?<![\w-]){variable[1]}[ \t]*[:?]?[:=]({_VALUE})", text)
            values = [setting[1] for setting in settings if "$" not in setting[1]]
        for versions in [each for value in values for each in _versions_in(value)] or [Versions()]:
            yield Pin(path, "tofu" in match["name"].lower(), versions)
    if _USES_TOFU.search(text):
        yield Pin(path, True, NO_VERSION)


def _versions_in(value: str) -> list[Versions]:
    """One for each release of a list. `1.10` is any 1.10.x."""
    if re.search("[<>]", value):
        return [Versions.parse(re.sub(r"[^\d.,<>=~ ]|(?<=\d) +(?=[<>])", ",", value))]
    found = [Versions.parse(minor + patch if patch else f"~> {minor}.0") for minor, patch in re.findall(_NUMBER, value)]
    return found or ([_LATEST] if "latest" in value else [])
