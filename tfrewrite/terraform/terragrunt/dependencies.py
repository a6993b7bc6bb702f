"""The outputs of other units that a value reads, through Terragrunt's `dependency` blocks."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.references import addresses_in
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.terragrunt.scope import evaluate_text
from tfrewrite.terraform.terragrunt.units import Unit
from tfrewrite.terraform.values.dependencies import computed_from
from tfrewrite.terraform.workspace import Workspace

# Text is searched, because what Terragrunt fills into a template is masked in the template's tree.
_ONE_OUTPUT = re.compile(r'\bdependency\.([\w-]+)\.outputs(?:\.|\["|, *")([\w-]+)')
_ALL_OUTPUTS = re.compile(r'\bdependency\.([\w-]+)\.outputs\b(?![.\[]|, *")')


def dependency_outputs_read(value: Expression) -> list[Expression]:
    """The value of each such output, where the other unit's module can be read."""
    outputs = list[Expression]()
    for part in computed_from(value):
        if part.module.terragrunt:
            unit = part.module.terragrunt.unit
            for dependency, name in _outputs_read(part, unit):
                with suppress(InputError):
                    modules = _modules_of(dependency, unit, part.module.workspace)
                    blocks = filter(None, (module.declaration(Address.of("output", name)) for module in modules))
                    outputs += filter(None, (block.value("value") for block in blocks))
    return outputs


def _outputs_read(value: Expression, unit: Unit) -> Iterator[tuple[str, str]]:
    yield from _ONE_OUTPUT.findall(value.text)
    # With `inputs = dependency.eks.outputs`, each output goes to the variable of its name.
    variables = [address.name for address in addresses_in(value) if address.kind == "variable"]
    for file in unit.files:
        if variables and (inputs := file.attribute("inputs")):
            for dependency in _ALL_OUTPUTS.findall(file.text, inputs.start, inputs.end):
                yield from ((dependency, variable) for variable in variables)


def _modules_of(dependency: str, unit: Unit, workspace: Workspace) -> list[Module]:
    directory = _directory_of(dependency, unit)
    others = workspace.terragrunt.running(directory) if directory else []
    runs = {other.module_directory for other in others if other.directory == directory}
    return [view for each in runs if each for view in workspace.on_disk.views(each)]


def _directory_of(dependency: str, unit: Unit) -> str | None:
    for file in unit.files:
        for block in file.blocks("dependency", dependency):
            if config_path := block.body.attribute("config_path"):
                name = evaluate_text(config_path.value, file, unit.place)
                if UNKNOWN in name:
                    return None
                path = os.path.realpath(os.path.join(unit.place.unit_directory, name))
                return os.path.dirname(path) if path.endswith(".hcl") else path
    return None
