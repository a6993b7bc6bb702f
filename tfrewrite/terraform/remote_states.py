"""The outputs of other roots that a value reads from their state."""

import os
from contextlib import suppress

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import CONFIGURATION, InputError, text_to_search
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.terragrunt.dependencies import dependency_outputs_read
from tfrewrite.terraform.values.every_use import evaluate, select
from tfrewrite.terraform.values.model import Value

_DATA_SOURCES = ("terraform_remote_state", "tfe_outputs")
_HOLD_OUTPUTS = ("outputs", "values", "nonsensitive_values")


def values_across_roots(value: Expression) -> list[Value]:
    """What it can be, also through the outputs of other roots and Terragrunt units."""
    starts = [value, *dependency_outputs_read(value)]
    values = [each for start in starts for each in evaluate(start, all_branches=True)]
    return values + _remote_state_outputs(values)


def _remote_state_outputs(values: list[Value]) -> list[Value]:
    """Backends are often set outside the files, so every output of that name in the repository counts."""
    found = list[Value]()
    for reference in filter(None, (value.reference for value in values)):
        # A module that wraps the data source gives them as `outputs` too.
        is_state = reference.address.is_a("data", *_DATA_SOURCES) or reference.address.kind == "module"
        match reference.path:
            case (holder, str(name), *rest) if is_state and holder in _HOLD_OUTPUTS:
                for output in _outputs_named(name, reference.value.module):
                    found += select(evaluate(output, all_branches=True), *(key for key in rest if key is not None))
    return found


def _outputs_named(name: str, module: Module) -> list[Expression]:
    workspace = module.workspace.on_disk
    tree, top = workspace.tree, workspace.tree.top_of(module.directory)

    def find() -> list[Expression]:
        outputs = list[Expression]()
        for folder in tree.walk(top):
            texts = (text_to_search(os.path.join(folder, it)) for it in tree.listing(folder).named(CONFIGURATION))
            with suppress(InputError):
                for view in workspace.views(folder) if any(f'"{name}"' in text for text in texts) else ():
                    block = view.declaration(Address.of("output", name))
                    outputs += filter(None, [block.value("value") if block else None])
        return outputs

    outputs = workspace.remember(("outputs", top, name), find)
    return [output for output in outputs if output.module.directory != module.directory]
