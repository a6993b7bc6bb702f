"""The .tfvars files of a whole repository. `-var-file` can give any of them to any root."""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from tfrewrite.terraform.expressions.references import Reference
from tfrewrite.terraform.files import VARIABLES, InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.workspace import Workspace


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


def _files_by_name(workspace: Workspace, top: str) -> dict[str, list[Source]]:
    found = defaultdict(list)
    for directory in workspace.tree.walk(top):
        for name in workspace.tree.listing(directory).named(VARIABLES):
            with suppress(InputError):
                file = workspace.source(os.path.join(directory, name), name)
                for header in file.headers:
                    found[header.words[0]].append(file)
    return found
