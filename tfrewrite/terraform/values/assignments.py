"""What a module's uses give its variables: callers, .tfvars files, Terragrunt inputs and tests."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.files import ATMOS, CONFIGURATION, TESTS, VARIABLES, InputError, text_to_search
from tfrewrite.terraform.hosted_backends import hosted_backend_in_files, hosted_backend_in_wrapper
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import Reference
from tfrewrite.terraform.runner_files import files_by_folder
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.terragrunt.inputs import inputs_named
from tfrewrite.terraform.uses.model import Answer, Use, UseKind, ask_uses
from tfrewrite.terraform.values.command_line import command_line_of
from tfrewrite.terraform.wrappers import run_directory

_YAML_KEY = re.compile(r"""(?<![\w-])([\w-]++)["']?:(?!\S)""")


class _UseAnswer(Enum):
    OMITS_IT = auto()
    READS_TFVARS = auto()
    CANNOT_BE_READ = auto()
    MAY_BE_OVERRIDDEN = auto()


class Assigned(NamedTuple):
    expressions: list[Expression]
    distant: list[Expression]
    """From .tfvars files in other folders. `-var-file` can give any of them to any root."""
    is_omitted: bool
    """Whether some use may leave it unset."""
    is_unread: bool
    """Whether some use may pass a value that cannot be read."""
    may_be_overridden: bool
    """Whether some root takes values, of any variable, from a hosted workspace or a file that cannot be read."""


def default_of(reference: Reference) -> Expression | None:
    declaration = reference.declaration if reference.address.kind == "variable" else None
    return declaration.value("default") if declaration else None


def assignments(reference: Reference) -> list[Expression]:
    if reference.address.kind != "variable":
        return []
    assigned = assigned_to(reference.value.module, reference.address.name)
    return assigned.expressions + assigned.distant


def assigned_to(module: Module, name: str) -> Assigned:
    return module.remember((Assigned, name), lambda: _assigned_to(module, name))


def _assigned_to(module: Module, name: str) -> Assigned:
    answers = ask_uses(module, _input_of_use, name)
    passed = [value for value in answers.values() if value]
    # These files have no locals of the module's, so they get an empty scope.
    outside = module.remember("empty scope", lambda: Module(module.workspace, module.directory, []))
    own = [Expression(it.value, file, outside) for file in module.side_files(VARIABLES) if (it := file.attribute(name))]
    tested = [Expression(node, file, outside) for file in module.side_files(TESTS) for node in _in_test(file, name)]
    is_a_root = _UseAnswer.READS_TFVARS in answers
    paths = {file.path for file in module.side_files(VARIABLES)} | module.workspace.left_out
    distant = [it for it in _in_repository(module, name) if it.source.path not in paths] if is_a_root else []
    is_omitted = _UseAnswer.OMITS_IT in answers or (is_a_root and not own)
    is_unread, may_be_overridden = _UseAnswer.CANNOT_BE_READ in answers, _UseAnswer.MAY_BE_OVERRIDDEN in answers
    may_be_overridden |= is_a_root and _variable_files(module).has_unreadable
    return Assigned([*passed, *own, *tested], distant, is_omitted, is_unread, may_be_overridden)


def _in_test(file: Source, name: str) -> Iterator[nodes.Node]:
    for header in file.headers_with(name):
        for node in file.item(header).walk():
            if isinstance(node, nodes.Block) and node.type == "variables" and (given := node.body.attribute(name)):
                yield given.value


def _input_of_use(use: Use, name: str) -> Iterator[Answer]:
    if use.kind in (UseKind.UNREADABLE, UseKind.ELSEWHERE, UseKind.COPY):
        yield _UseAnswer.CANNOT_BE_READ, None
    elif use.call:
        value = use.call.value(name)
        yield (_key_of(value, use), value) if value else (_UseAnswer.OMITS_IT, None)
    elif use.module and use.module.terragrunt:
        given, is_omitted, is_all = inputs_named(use.module, name)
        yield from ((_key_of(value, use), value) for value in given)
        if not is_all:
            yield _UseAnswer.CANNOT_BE_READ, None
        # Inputs are passed in the environment, so a file that is copied from the unit's folder overrides them.
        files = use.module.workspace.tree.listing(run_directory(use.module)).named(VARIABLES)
        if is_omitted or not is_all or files:
            yield _UseAnswer.READS_TFVARS, None
        yield from _set_by_the_runner(use.module, name)
    else:
        yield _UseAnswer.READS_TFVARS, None
        yield from _set_by_the_runner(use.module, name) if use.module else ()


def _set_by_the_runner(root: Module, name: str) -> Iterator[Answer]:
    command_line = command_line_of(root)
    if name in command_line.names or (not root.terragrunt and _is_set_by_atmos(root, name)):
        yield _UseAnswer.CANNOT_BE_READ, None
    if command_line.may_set_any or hosted_backend_in_files(root) or hosted_backend_in_wrapper(root):
        yield _UseAnswer.MAY_BE_OVERRIDDEN, None


def _key_of(value: Expression, use: Use) -> Hashable:
    # A thousand possible uses mostly pass a few different things.
    return value if use.is_certain else value.text


def _in_repository(module: Module, name: str) -> list[Expression]:
    workspace = module.workspace.on_disk
    top = workspace.tree.top_of(module.directory)

    def find() -> list[Expression]:
        found, outside = [], Module(workspace, top, [])
        for file in _variable_files(module).by_name.get(name, ()):
            with suppress(InputError):
                found += [Expression(it.value, file, outside) for it in [file.attribute(name)] if it]
        # A thousand environments mostly set a few different values.
        return list({value.text: value for value in reversed(found)}.values())

    return workspace.remember((VARIABLES, top, name), find)


def _is_set_by_atmos(module: Module, name: str) -> bool:
    """Whether an Atmos stack may give a root's variable a value. The stacks are only searched for its name."""
    workspace = module.workspace.on_disk
    top = workspace.tree.top_of(module.directory)

    def keys() -> set[str]:
        has_atmos = any(workspace.tree.listing(folder).named(ATMOS) for folder in workspace.tree.walk(top))
        stacks = Path(top).rglob("*.y*ml*") if has_atmos else ()
        return {key for path in stacks for key in _YAML_KEY.findall(text_to_search(str(path)))}

    return name in workspace.remember((ATMOS, top), keys)


class _VariableFiles(NamedTuple):
    """The .tfvars files of a repository."""

    by_name: dict[str, list[Source]]
    """By each variable that they set."""
    has_unreadable: bool
    """Such as an encrypted one. One that lies beside Terraform files counts only for their module."""


def _variable_files(module: Module) -> _VariableFiles:
    workspace = module.workspace.on_disk
    top = workspace.tree.top_of(module.directory)

    def find() -> _VariableFiles:
        by_name, has_unreadable = defaultdict(list), False
        for directory, names in files_by_folder(workspace.tree, top):
            for name in (name for name in names if name.endswith(VARIABLES)):
                try:
                    file = workspace.source(os.path.join(directory, name), name)
                    for header in file.headers:
                        by_name[header.words[0]].append(file)
                except InputError:
                    has_unreadable |= not any(it.endswith(CONFIGURATION) for it in names)
        return _VariableFiles(by_name, has_unreadable)

    return workspace.remember((VARIABLES, top), find)
