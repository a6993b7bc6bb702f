"""What a Terragrunt unit passes to a variable."""

import re

from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import Key
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.terragrunt.scope import TerragruntScope
from tfrewrite.terraform.values.evaluator import evaluator_for, values_of, without_errors
from tfrewrite.terraform.values.following import WITHOUT_USES
from tfrewrite.terraform.values.model import Collection

_SETS_VARIABLES = re.compile(r'\.tfvars|_var_files|"-var|TF_VAR_')
"""In a generated file, or in `extra_arguments`."""


def sets_variables(file: Source) -> bool:
    return bool(_SETS_VARIABLES.search(file.text_of_blocks("generate") + file.text_of_blocks("terraform")))


def inputs_named(module: Module, name: str) -> tuple[list[Expression], bool, bool]:
    """The expressions that its unit may pass, whether it may pass none, and whether there can be no other."""
    assert module.terragrunt
    unit, given, is_omitted = module.terragrunt.unit, list[Expression](), True
    is_all = unit.fully_read
    for file in unit.files:
        is_all &= not sets_variables(file)
        if inputs := file.attribute("inputs"):
            scope = module.remember(file, lambda: TerragruntScope(file, unit.place, module))  # noqa: B023
            mappings = values_of(Expression(inputs.value, file, scope), WITHOUT_USES)
            found = [it for each in mappings for it in evaluator_for(WITHOUT_USES).select(each, Key(name))]
            values = without_errors(found)
            given += dict.fromkeys(value.sites[0] for value in values if value.sites)
            is_all &= all(value.sites for value in values)
            is_omitted &= len(values) < len(found) or not all(value.sites for value in values)
    # A deep merge joins the lists and maps of several files into one that none of them shows.
    if len({it.source.path for it in given}) > 1 and any("deep" in it.text_of_blocks("include") for it in unit.files):
        is_all &= not any(isinstance(it.data, Collection) for each in given for it in values_of(each, WITHOUT_USES))
    return given, is_omitted, is_all
