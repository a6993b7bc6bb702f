"""The commands that name an old address, as `-target` and `state rm` do. Which root a command is for is not asked."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from tfrewrite.ci.checkout import checkout_at
from tfrewrite.hcl import nodes
from tfrewrite.kubernetes.upgrade.unit import OLD_TYPE
from tfrewrite.lint.text_search import without_comment_lines
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import CONFIGURATION, SCRIPTS, InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.runner_files import files_by_folder, may_start_terraform
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.dependencies import computed_from
from tfrewrite.terraform.workspace import Workspace

_OLD_ADDRESS = re.compile(rf"(?:\bdata\.)?{OLD_TYPE}\.(?:[\w-]*[$%{{]|[\w-]+)")
_PROGRAM = re.compile(
    r"(?:\.(?:(?:ba|z|k|fi)?sh|psm?1|bat|cmd|py|rb|pl|php|[cm]?[jt]s|go|gradle|kts|nix|just|ya?ml)"
    r"|^package\.json|^Rakefile|^Earthfile|^Tiltfile)(?:\.(?:tftpl|tpl|tmpl|j2))?$"
)
_RUNS_A_COMMAND = ("provisioner", '"external"')


def scripts_naming(module: Module, address: Address) -> list[str]:
    workspace = module.workspace.on_disk
    top = workspace.tree.top_of(module.directory)
    in_repository = workspace.remember(
        (scripts_naming, top), lambda: _addresses_in([*_scripts(workspace, top), *_commands(workspace, top)])
    )
    in_terragrunt = module.remember(scripts_naming, lambda: _addresses_in(_terragrunt_code(module)))
    # A script may fill in the end of a name.
    name = str(address)
    spellings = [name, *(name[:end] + sign for end in range(name.rindex(".") + 1, len(name) + 1) for sign in "$%{")]
    return list(dict.fromkeys(found[it] for found in (in_repository, in_terragrunt) for it in spellings if it in found))


def _addresses_in(texts: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each with a file that has it."""
    code = ((path, without_comment_lines(text)) for path, text in texts if "kubernetes_" in text)
    return {address: path for path, text in code for address in _OLD_ADDRESS.findall(text)}


def _scripts(workspace: Workspace, top: str) -> Iterator[tuple[str, str]]:
    checkout = checkout_at(workspace.tree, top)
    for folder, names in files_by_folder(workspace.tree, top):
        for name in names:
            path = os.path.join(folder, name)
            is_a_script = name.endswith(SCRIPTS) or _PROGRAM.search(name) or may_start_terraform(checkout.name_of(path))
            text = checkout.text_to_search(path) if is_a_script or "." not in name else ""
            if is_a_script or text.startswith("#!"):
                yield path, text


def _commands(workspace: Workspace, top: str) -> Iterator[tuple[str, str]]:
    """The strings behind each block that has a provisioner or an external program. References are no strings."""
    for folder, names in files_by_folder(workspace.tree, top):
        paths = (os.path.join(folder, name) for name in names if name.endswith(CONFIGURATION))
        if not any(
            word in text for text in map(workspace.tree.files.text_to_search, paths) for word in _RUNS_A_COMMAND
        ):
            continue
        # A folder that cannot be read is reported, or is a possible use, already.
        with suppress(InputError):
            for part in (it for module in workspace.views(folder) for it in _parts_of_commands(module)):
                strings = (node for node in part.node.walk() if isinstance(node, nodes.Literal | nodes.Text))
                # With the next character, which shows whether an interpolation completes the name.
                yield from ((part.source.path, part.source.text[it.start : it.end + 1]) for it in strings)


def _parts_of_commands(module: Module) -> Iterator[Expression]:
    for source in module.sources:
        for header in (header for word in _RUNS_A_COMMAND for header in source.headers_with(word)):
            block = source.item(header)
            if isinstance(block, nodes.Block) and (block.body.blocks("provisioner") or "external" in block.labels[:1]):
                yield from computed_from(Expression(block, source, module))


def _terragrunt_code(module: Module) -> Iterator[tuple[str, str]]:
    """Hooks, `extra_arguments` and locals. A `generate` block is read as code."""
    for file in (file for it in module.with_callers() if it.terragrunt for file in it.terragrunt.unit.files):
        yield from ((file.path, file.text[it.start : it.end]) for it in file.headers if it.words[0] != "generate")
