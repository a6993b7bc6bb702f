"""What a wrapper, a program such as Terragrunt that runs Terraform for a module, adds to that module."""

import os

from tfrewrite.terraform.files import ancestors, is_other_hcl, is_within
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.sections import Expression


def is_wrapped(module: Module | None) -> bool:
    return module is not None and module.terragrunt is not None


def is_set_by_a_wrapper(value: Expression) -> bool:
    return value.has_terragrunt_part or value.source.name.endswith(".hcl")


def may_add(module: Module, word: str) -> bool:
    """Whether something that it adds, and that was not read, may hold this word."""
    return module.terragrunt is not None and module.terragrunt.may_hold(word)


def unread_file_names(module: Module) -> list[str]:
    return [each.template.target for each in module.unread_templates]


def hooks_of(module: Module) -> dict[str, str]:
    """The text that holds the commands which it runs, by the path of its file."""
    files = module.terragrunt.unit.files if module.terragrunt else ()
    return {file.path: file.text_of_blocks("terraform") for file in files}


def runs_a_remote_root(module: Module) -> bool:
    """Whether these files join a module that cannot be read. One from a registry is a library, and does not count."""
    unit = module.terragrunt.unit if module.terragrunt else None
    return bool(unit and not unit.module_directory and unit.source != UNKNOWN and not unit.source.startswith("tfr:"))


def texts_around(module: Module) -> list[str]:
    """What a wrapper mostly takes its values from: its own path, and the files beside and above it."""
    if module.terragrunt is None:
        return []
    workspace, unit = module.workspace, module.terragrunt.unit
    top = workspace.tree.top_of(unit.directory)
    folders = [folder for folder in ancestors(unit.place.unit_directory) if is_within(folder, top)]
    paths = [
        os.path.join(at, name) for at in folders for name in filter(is_other_hcl, workspace.tree.listing(at).files)
    ]
    files = [*unit.files, *filter(None, map(workspace.terragrunt.file, paths))]
    return [unit.place.unit_directory.removeprefix(top), *(file.text for file in files)]
