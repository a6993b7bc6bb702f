"""Regions outside the commercial partition, whose clusters refuse a token that was signed with no region."""

import re

from tfrewrite.ci.checkout import checkout_at
from tfrewrite.terraform.data_files import data_files_named_in
from tfrewrite.terraform.files import text_to_search
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import addresses_in
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.dependencies import computed_from
from tfrewrite.terraform.wrappers import is_set_by_a_wrapper, texts_around

_SEPARATE = re.compile(r"(?<![a-zA-Z0-9])(?:us-gov|cn|us-iso[a-z]?|eu-isoe|eusc-[a-z]+)-(?:[a-z]+-\d\b|(?=\$))")
_SETS_A_VARIABLE = re.compile(r"TF_VAR_|-var[ =]")


def separate_region(region: Expression) -> str | None:
    """Such a region, if the files show that this expression can be one."""
    parts = computed_from(region, into_modules=True)
    texts = [part.text for part in parts]
    if any(map(is_set_by_a_wrapper, parts)):
        texts += texts_around(region.module)
    texts += data_files_named_in("\n".join(texts), region.module)
    if any(address.kind == "variable" for part in parts for address in addresses_in(part)):
        texts += _texts_of_the_run(region.module)
    return next((match[0] for text in texts if (match := _SEPARATE.search(text))), None)


def _texts_of_the_run(module: Module) -> list[str]:
    """A variable may get its value in CI. The backend is mostly in the same partition."""
    workspace = module.workspace.on_disk
    top = workspace.tree.top_of(module.directory)

    def read() -> list[str]:
        checkout = checkout_at(workspace.tree, top)
        texts = map(text_to_search, checkout.pipelines + checkout.scripts + checkout.environment_files)
        return [text for text in texts if _SETS_A_VARIABLE.search(text)]

    backends = [source.text_of_blocks("terraform") for source in module.sources]
    return backends + workspace.remember(("CI files that set variables", top), read)
