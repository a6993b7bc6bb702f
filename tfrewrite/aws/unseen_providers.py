"""Signs that another program puts an aws provider into a module."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tfrewrite.aws import reasons
from tfrewrite.aws.copied_files import files_in_copied_folders, names_written_by
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.files import CONFIGURATION, is_within, text_to_search
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import ProviderName
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.uses.copies import scripts_in
from tfrewrite.terraform.uses.model import name_from
from tfrewrite.terraform.uses.other_programs import TERRAMATE
from tfrewrite.terraform.wrappers import hooks_of, may_add

_SETS_AN_IDENTITY = re.compile(r"assume_role|profile|access_key|shared_(credentials|config)_file")
_ATMOS_PROVIDERS = re.compile(r"^ *providers:", re.MULTILINE)


class _Evidence(NamedTuple):
    path: str
    text: str
    overrides: bool
    origin: str | None = None
    """The folder that the file comes from. It is no news to the module there."""
    within: str = os.sep


def unseen_in(module: Module, name: ProviderName) -> list[Risk]:
    """For a module whose own files do not configure aws."""
    risks = [
        reasons.CALLER_IDENTITY.at(f"{file_name} configures the aws provider")
        for file_name, text in module.pipeline_templates.items()
        if _configures_an_identity(text, name.label)
    ]
    if may_add(module, f'"{name.label}"'):
        risks.append(reasons.UNREAD_TERRAGRUNT.at())
    return risks + _risks(module, only_overrides=False)


def unseen_overrides_in(module: Module) -> list[Risk]:
    """For a module that does configure aws."""
    return _risks(module, only_overrides=True)


def _risks(module: Module, only_overrides: bool) -> list[Risk]:
    workspace = module.workspace.on_disk
    tree, top = workspace.tree, workspace.tree.top_of(module.directory)
    evidence = workspace.remember((_in_repository, top), lambda: list(_in_repository(tree, top)))
    if not only_overrides and tree.listing(module.directory).named(TERRAMATE):
        evidence = evidence + workspace.remember((_by_terramate, top), lambda: list(_by_terramate(tree, top)))
    return [
        reason.at(f"{name_from(module, each.path)} {each.text}")
        for reason, found in ((reasons.UNREAD_TERRAGRUNT, _by_hooks(module)), (reasons.UNSEEN_PROVIDER, evidence))
        for each in found
        if (each.overrides or not only_overrides) and each.origin != module.directory
        if is_within(module.directory, each.within)
    ]


def _configures_an_identity(text: str, label: str) -> bool:
    block = re.search(rf'provider\s+"?{re.escape(label)}\b', text)
    return bool(block and _SETS_AN_IDENTITY.search(text, block.end()))


def _by_hooks(module: Module) -> Iterator[_Evidence]:
    workspace = module.workspace.on_disk
    top = workspace.tree.top_of(module.directory)
    for path, script in hooks_of(module).items():
        search = partial(_by_script, path, script, workspace.tree, top)
        yield from workspace.remember((_by_hooks, path, top), search)


def _by_script(path: str, script: str, tree: Tree, top: str) -> list[_Evidence]:
    def is_harmless(source: str) -> bool:
        name = os.path.basename(source)
        folders = tree.walk(top) if name.endswith(CONFIGURATION) else ()
        files = [os.path.join(folder, name) for folder in folders if name in tree.listing(folder).files]
        return bool(files) and not any(_configures_an_identity(text_to_search(file), "aws") for file in files)

    names = names_written_by(script, is_harmless)
    evidence = [_Evidence(path, f"writes {name}.tf", overrides=name.endswith("override")) for name in names]
    for file in files_in_copied_folders(script, tree, top):
        if _configures_an_identity(text_to_search(file), "aws"):
            text = f"may copy {os.path.relpath(file, top).replace(os.sep, '/')}"
            evidence.append(_Evidence(path, text, "override." in os.path.basename(file), os.path.dirname(file)))
    return evidence


def _in_repository(tree: Tree, top: str) -> Iterator[_Evidence]:
    for path in scripts_in(tree, top):
        evidence = _by_script(path, text_to_search(path), tree, top)
        yield from (each._replace(within=_reach_of(path, tree, top)) for each in evidence)
    if os.path.exists(os.path.join(top, "atmos.yaml")):
        for path in sorted(map(str, Path(top).rglob("*.y*ml"))):
            if _ATMOS_PROVIDERS.search(text := text_to_search(path)) and _SETS_AN_IDENTITY.search(text):
                yield _Evidence(path, "has Atmos override a provider", overrides=True)


def _reach_of(script: str, tree: Tree, top: str) -> str:
    """A script in a module's folder works on that folder and those below it. Any other may work anywhere."""
    folder = os.path.dirname(script)
    return folder if tree.listing(folder).named(CONFIGURATION) else top


def _by_terramate(tree: Tree, top: str) -> Iterator[_Evidence]:
    """A stack can import a `generate_hcl` block from anywhere, and its output may not be committed."""
    for directory in tree.walk(top):
        for path in (os.path.join(directory, name) for name in tree.listing(directory).named(TERRAMATE)):
            if _configures_an_identity(text_to_search(path), "aws"):
                yield _Evidence(path, "generates one", overrides=False)
