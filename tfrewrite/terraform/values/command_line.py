"""The variables that pipelines, scripts and services set, as with `TF_VAR_` or `-var`. Commands are only searched."""

import re
from itertools import chain
from typing import NamedTuple

from tfrewrite.terraform.files import VARIABLES
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.runner_files import files_by_folder, runner_texts
from tfrewrite.terraform.values.runner_resources import runner_resources

_NAMED = re.compile(r"""TF_VAR_([\w-]+)|-var[\s=,"'\\-]{1,80}([\w-]+)=""")
_COMPUTED_NAME = re.compile(r"""(?:TF_VAR_|\s-var[ ="']+)[$%{]""")
_FILE = re.compile(r"""-var-file[ =,"'\\]+([^\s"'\\]+)""")


class CommandLine(NamedTuple):
    """Which root a command is for is not read."""

    names: set[str]
    may_set_any: bool
    """It computes a variable's name, or passes a file that is no .tfvars file of the repository."""


def command_line_of(root: Module) -> CommandLine:
    workspace = root.workspace.on_disk
    top = workspace.tree.top_of(root.directory)

    def search() -> CommandLine:
        resources = list(runner_resources(workspace.tree, top))
        # A pipeline may include YAML files of any name.
        texts = (text for _, text in runner_texts(workspace.tree, top, ".yml", ".yaml"))
        text = "\n".join(
            text for text in chain(texts, (code for code, _ in resources)) if "-var" in text or "TF_VAR_" in text
        )
        files = tuple(it for _, names in files_by_folder(workspace.tree, top) for it in names if it.endswith(VARIABLES))
        is_read = all(path.endswith(files) or (files and "$" in path) for path in _FILE.findall(text))
        names = {*map("".join, _NAMED.findall(text)), *(name for _, named in resources for name in named)}
        return CommandLine(set(filter(None, names)), not is_read or None in names or bool(_COMPUTED_NAME.search(text)))

    return workspace.remember((CommandLine, top), search)
