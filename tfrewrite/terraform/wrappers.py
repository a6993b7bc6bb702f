"""What a wrapper, a program such as Terragrunt that runs Terraform for a module, adds to that module."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.files import VARIABLES, ancestors, is_other_hcl, is_within
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.references import expression
from tfrewrite.terraform.sections import Expression, Layer, Section
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.terragrunt.inputs import sets_variables
from tfrewrite.terraform.terragrunt.scope import TerragruntScope, evaluate_text
from tfrewrite.terraform.terragrunt.templates import templates_in
from tfrewrite.terraform.terragrunt.units import Unit, is_a_terraform_file
from tfrewrite.terraform.workspace import Workspace


def is_wrapped(module: Module | None) -> bool:
    return module is not None and module.terragrunt is not None


def is_set_by_a_wrapper(value: Expression) -> bool:
    return value.has_terragrunt_part or value.source.name.endswith(".hcl")


def as_generated(value: Expression) -> Expression | None:
    """An expression of a template, with what the unit fills in. None if that is not known."""
    module, path, code = value.module, value.source.path, value.text
    host, place = (
        module.workspace.source(path, os.path.basename(path)),
        module.terragrunt and module.terragrunt.unit.place,
    )
    for part in host.item(host.header_at(value.node.start)).walk():
        if isinstance(part, nodes.Interpolation) and value.node.contains(part):
            code = code.replace(host.text[part.start : part.end], evaluate_text(part.items[0], host, place))
    return None if UNKNOWN in code else expression(module, code, Source.of_code(path, ""))


def may_add(module: Module, word: str) -> bool:
    """Whether something that it adds, and that was not read, may hold this word."""
    return module.terragrunt is not None and module.terragrunt.may_hold(word)


def unread_file_names(module: Module) -> list[str]:
    return [each.template.target for each in module.unread_templates]


def hooks_of(module: Module) -> dict[str, str]:
    """The text that holds the commands which it runs, by the path of its file."""
    return {file.path: file.text_of_blocks("terraform") for file in files_of(module)}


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


def is_fully_read(module: Module) -> bool:
    return module.terragrunt is None or module.terragrunt.unit.fully_read


def run_directory(module: Module) -> str:
    """Where the wrapper is started."""
    return module.terragrunt.unit.place.unit_directory if module.terragrunt else module.directory


def files_of(module: Module) -> tuple[Source, ...]:
    return module.terragrunt.unit.files if module.terragrunt else ()


def source_file(module: Module) -> Source | None:
    """The file that names the module which the wrapper runs."""
    return module.terragrunt.unit.source_file if module.terragrunt else None


def inputs_in(file: Source, module: Module) -> Expression | None:
    """What one of the wrapper's files gives the module's variables."""
    inputs, unit = file.attribute("inputs"), module.terragrunt.unit if module.terragrunt else None
    return (
        Expression(inputs.value, file, TerragruntScope(file, unit.place if unit else None, module)) if inputs else None
    )


def has_variable_files(module: Module) -> bool:
    """Whether its variables may get values from elsewhere than the wrapper's inputs."""
    return bool(module.side_files(VARIABLES)) or any(map(sets_variables, files_of(module)))


def file_setting_a_backend(module: Module, backends: tuple[str, ...]) -> str | None:
    place = module.terragrunt.unit.place if module.terragrunt else None
    for file in files_of(module):
        for state in [*file.blocks("remote_state"), *filter(None, [file.attribute("remote_state")])]:
            given = (it.value for it in state.walk() if isinstance(it, nodes.Attribute) and it.name == "backend")
            if any(evaluate_text(backend, file, place) in backends for backend in given):
                return file.path
    return None


def unread_blocks(module: Module) -> Iterator[tuple[Section, Expression, str | None]]:
    """Each template that is not checked as HCL, here or where its text lies: as a block, its contents, and its text."""
    for template, text, _ in module.unread_templates:
        if not (module.terragrunt and is_a_terraform_file(template, module.terragrunt.unit)):
            block = Section(module, (Layer(template.host, template.contents, nodes.Body(0, 0, ())),), (template.label,))
            yield block, block.whole, text


def generated_sources(file: Source) -> list[Source]:
    """The templates in a wrapper's file that read as HCL."""
    return [template.source for template in templates_in(file) if template.source]


def wrapped_directories(workspace: Workspace) -> set[str]:
    """Those in which a wrapper is started."""
    return {unit.directory for unit in workspace.terragrunt.units}


def is_run_by_a_wrapper(workspace: Workspace, directory: str) -> bool:
    return bool(workspace.terragrunt.running(directory))


class RunTogether(NamedTuple):
    files: list[Source]
    directories: set[str]
    is_fully_read: bool


def run_with_file(workspace: Workspace, file: Source) -> RunTogether:
    """What belongs to the runs that merge one of a wrapper's files."""
    return _together(workspace.terragrunt.using(file))


def run_with_directory(workspace: Workspace, directory: str, word: str = "") -> RunTogether:
    """What belongs to the runs of a directory's module, and to those that merge a file there which has this word."""
    terragrunt = workspace.terragrunt
    hosts = (it for it in map(terragrunt.file, workspace.tree.other_hcl_in(directory)) if it and it.mentions(word))
    return _together([*terragrunt.running(directory), *(unit for host in hosts for unit in terragrunt.using(host))])


def _together(units: list[Unit]) -> RunTogether:
    files = {file.path: file for unit in units for file in unit.files}
    directories = {each for unit in units for each in (unit.directory, unit.module_directory) if each}
    return RunTogether(list(files.values()), directories, all(unit.fully_read for unit in units))
