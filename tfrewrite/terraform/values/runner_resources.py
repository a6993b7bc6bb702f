"""The resources that give a root its variables where it is run: those of HCP Terraform, Spacelift, env0 and Scalr."""

import os
from collections.abc import Iterator

from tfrewrite.hcl import nodes
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.runner_files import files_with_runner_resources
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.tree import Tree

_NAMING_ARGUMENTS = {
    "tfe_variable": "key",
    "scalr_variable": "key",
    "spacelift_environment_variable": "name",
    "env0_configuration_variable": "name",
}
_WITH_A_BLOCK_FOR_EACH = ("env0_environment", "env0_variable_set")
_MOUNTED_FILE = "spacelift_mounted_file"
_WORDS = ("TF_VAR_", *_NAMING_ARGUMENTS, *_WITH_A_BLOCK_FOR_EACH, _MOUNTED_FILE)


def runner_resources(tree: Tree, top: str) -> Iterator[tuple[str, list[str | None]]]:
    """The code of each, and the variables that it names. None stands for any variable."""
    for path in files_with_runner_resources(tree, top):
        text = tree.files.text_to_search(path)
        if any(word in text for word in _WORDS):
            try:
                yield from _resources_in(tree.files.source(path, os.path.basename(path)))
            except InputError:
                yield text, [None]


def _resources_in(file: Source) -> Iterator[tuple[str, list[str | None]]]:
    for header in file.headers_of("resource"):
        code = file.text[header.start : header.end]
        if (
            any(word in code for word in _WORDS)
            and isinstance(block := file.item(header), nodes.Block)
            and block.labels
        ):
            may_set_any = block.labels[0] == _MOUNTED_FILE and ".tfvars" in code
            yield code, [None] if may_set_any else [_name_in(it.value) for it in _naming_attributes(block)]


def _naming_attributes(resource: nodes.Block) -> list[nodes.Attribute]:
    """The category is not read: an environment variable is seldom named like an input."""
    own, kind = resource.body.attributes(), resource.labels[0]
    if kind in _WITH_A_BLOCK_FOR_EACH:
        return [it for it in resource.walk() if isinstance(it, nodes.Attribute) and it.name == "name" and it not in own]
    return [it for it in own if it.name == _NAMING_ARGUMENTS.get(kind)]


def _name_in(value: nodes.Node) -> str | None:
    return str(value.value) if isinstance(value, nodes.Literal) else None
