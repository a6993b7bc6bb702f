"""What can give any root its variables: a repository's .tfvars files, through `-var-file`, and Atmos stacks."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tfrewrite.terraform.expressions.references import Reference
from tfrewrite.terraform.files import ATMOS, VARIABLES, InputError, text_to_search
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.workspace import Workspace

_YAML_KEY = re.compile(r"""(?<![\w-])([\w-]++)["']?:(?!\S)""")


def values_in_repository(reference: Reference, is_wanted: Callable[[Expression], bool]) -> list[Expression]:
    """The wanted ones among the values that any such file gives a variable of this name."""
    module, name = reference.value.module, reference.address.name
    if reference.address.kind != "variable" or module.call:
        return []
    workspace = module.workspace.on_disk
    top = workspace.tree.top_of(module.directory)

    def find() -> list[Expression]:
        found, outside = [], Module(workspace, top, [])
        for file in workspace.remember((VARIABLES, top), lambda: _files_by_name(workspace, top)).get(name, ()):
            with suppress(InputError):
                if (attribute := file.attribute(name)) and is_wanted(
                    value := Expression(attribute.value, file, outside)
                ):
                    found.append(value)
        return found

    return workspace.remember((top, name, is_wanted), find)


def is_set_by_atmos(module: Module, name: str) -> bool:
    """Whether an Atmos stack may give a root's variable a value. The stacks are only searched for its name."""
    workspace = module.workspace.on_disk
    top = workspace.tree.top_of(module.directory)

    def keys() -> set[str]:
        has_atmos = any(workspace.tree.listing(folder).named(ATMOS) for folder in workspace.tree.walk(top))
        stacks = Path(top).rglob("*.y*ml*") if has_atmos else ()
        return {key for path in stacks for key in _YAML_KEY.findall(text_to_search(str(path)))}

    return name in workspace.remember((ATMOS, top), keys)


def _files_by_name(workspace: Workspace, top: str) -> dict[str, list[Source]]:
    found = defaultdict(list)
    for directory in workspace.tree.walk(top):
        for name in workspace.tree.listing(directory).named(VARIABLES):
            with suppress(InputError):
                file = workspace.source(os.path.join(directory, name), name)
                for header in file.headers:
                    found[header.words[0]].append(file)
    return found
