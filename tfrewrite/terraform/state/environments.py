"""How many states a root has, as far as its files show. To suspect one more, a word or a file's name is enough."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from tfrewrite.terraform.files import CONFIGURATION, text_to_search
from tfrewrite.terraform.module import Module

_SEVERAL_WORKSPACES = re.compile(
    r"\bterraform\.workspace\b|\bworkspace_key_prefix\b|\bworkspaces\s*\{[^}]*\b(?:tags|prefix)\b"
)
_BACKEND_FILE = re.compile(r"\.tfbackend\Z|backend.*\.(?:hcl|conf|config|tfvars)\Z")
_VARIABLES_FILE = re.compile(r"(?<!\.auto)\.tfvars(?:\.json)?\Z")
_FOR_EVERY_ENVIRONMENT = re.compile(r"(?:terraform|common|globals?|shared|defaults?|secrets?)\.|.*(?:example|sample)")


def environments_of(root: Module, directory: str) -> tuple[int, str]:
    """The least number of workspaces or backends, with what shows it."""
    return root.remember(environments_of, lambda: max([(1, ""), *_signs(root, directory)]))


def _signs(root: Module, directory: str) -> Iterator[tuple[int, str]]:
    paths = list(_side_files(directory))
    backends = [path for path in paths if _BACKEND_FILE.search(path)]
    yield len(backends), f"{len(backends)} backend files"
    names = {path: os.path.basename(path) for path in paths if _VARIABLES_FILE.search(path) and path not in backends}
    variables = [
        path for path, name in names.items() if not _FOR_EVERY_ENVIRONMENT.match(name) or _is_in_a_folder(path, name)
    ]
    yield len(variables), f"{len(variables)} .tfvars files"
    with suppress(OSError):
        count = len(os.listdir(os.path.join(directory, "terraform.tfstate.d")))
        count += os.path.exists(os.path.join(directory, "terraform.tfstate"))
        yield count, f"{count} local workspaces"
    if any(_SEVERAL_WORKSPACES.search(source.text) for source in root.sources):
        yield 2, "settings for several workspaces"
    if atlantis := root.workspace.tree.atlantis_file(directory):
        folder = re.escape(os.path.relpath(directory, os.path.dirname(atlantis)).replace(os.sep, "/"))
        count = len(
            re.findall(rf"""\bdir:\s*["']?(?:\./)?{folder}/?["']?\s*(?:#.*)?$""", text_to_search(atlantis), re.M)
        )
        yield count, f"{count} Atlantis projects"


def _is_in_a_folder(path: str, name: str) -> bool:
    """As in envs/dev/terraform.tfvars."""
    return path != name and name.startswith("terraform.")


def _side_files(directory: str) -> Iterator[str]:
    """The paths, from the root, of its files and of those in the folders below it that are no modules or units."""
    for folder, folders, names in os.walk(directory):
        if folder != directory and any(name.endswith((*CONFIGURATION, "terragrunt.hcl")) for name in names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".") and name != "tests"]
        yield from (os.path.relpath(os.path.join(folder, name), directory) for name in names)
