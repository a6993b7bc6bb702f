"""How many states a root has, as far as its files show. To suspect one more, a word or a file's name is enough."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import CONFIGURATION, text_to_search
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.uses.copies import scripts_in
from tfrewrite.terraform.values.every_use import evaluate, select
from tfrewrite.terraform.values.model import Collection

_WORKSPACE = r"terraform\.workspace\b"
_WORKSPACE_SETTING = re.compile(rf"{_WORKSPACE}|\bworkspace_key_prefix\b|\bworkspaces\s*\{{[^}}]*\b(?:tags|prefix)\b")
_CHOSEN_STATE = re.compile(r"\bworkspace (?:select|new)\b|\bTF_WORKSPACE\b|-backend-config[= ]\W?(?:key|prefix)=\S*\$")
_BACKEND_FILE = re.compile(r"\.tfbackend\Z|backend.*\.(?:hcl|conf|config|tfvars)\Z")
_VARIABLES_FILE = re.compile(r"(?<!\.auto)\.tfvars(?:\.json)?\Z")
_FOR_EVERY_ENVIRONMENT = re.compile(r"\Aterraform\.|\b(?:common|globals?|shared|defaults?|secrets?|example|sample)\.")

CountAndEvidence = tuple[int, str]


def environments_of(root: Module, directory: str) -> CountAndEvidence:
    """The least number of workspaces or backends, with what shows it."""
    searches = (_in_files, _in_the_configuration, _in_pipelines)
    return root.remember(
        environments_of, lambda: max([(1, ""), *(it for of in searches for it in of(root, directory))])
    )


def _in_files(root: Module, directory: str) -> Iterator[CountAndEvidence]:
    with suppress(OSError):
        count = len(os.listdir(os.path.join(directory, "terraform.tfstate.d")))
        count += os.path.exists(os.path.join(directory, "terraform.tfstate"))
        yield count, f"{count} local workspaces"
    top = root.workspace.tree.top_of(directory)
    # `-var-file` and `-backend-config` may name a file that lies in no module.
    for folder in {directory} if root.terragrunt else {directory, top}:
        paths = root.workspace.on_disk.remember((_side_files, folder), partial(_side_files, folder))
        backends = [path for path in paths if _BACKEND_FILE.search(path)]
        yield len(backends), f"{len(backends)} backend files"
        variables = [os.path.join(folder, path) for path in paths if path not in backends]
        count = sum(folder == directory or _sets_a_variable(path, root) for path in variables)
        yield count, f"{count} .tfvars files"


def _in_the_configuration(root: Module, _directory: str) -> Iterator[CountAndEvidence]:
    text = "\n".join(source.text for source in root.sources)
    if not _WORKSPACE_SETTING.search(text):
        return
    yield 2, "settings for several workspaces"
    key = "|".join([_WORKSPACE, *(rf"local\.{name}\b" for name in re.findall(rf"(\w+)\s*=\s*\W*{_WORKSPACE}", text))])
    for kind, name, path in set(re.findall(rf"\b(var|local)\.([\w-]+)([\w.-]*)\s*[\[,]\s*\W?\W?\W?(?:{key})", text)):
        variable = root.declaration(Address.of("variable", name))
        table = root.local(name) if kind == "local" else variable and variable.value("default")
        for value in select(evaluate(table), *path.split(".")[1:]) if table else ():
            if isinstance(value.data, Collection) and value.data.is_mapping:
                count = len(value.data.entries.keys() - {"default"})
                yield count, f"{count} workspaces in {kind}.{name}"


def _in_pipelines(root: Module, directory: str) -> Iterator[CountAndEvidence]:
    tree = root.workspace.tree
    if atlantis := tree.atlantis_file(directory):
        folder = re.escape(os.path.relpath(directory, os.path.dirname(atlantis)).replace(os.sep, "/"))
        count = len(re.findall(rf"""\bdir:\s*["']?(?:\./)?{folder}/?["']?(?=\s|\Z)""", text_to_search(atlantis)))
        yield count, f"{count} Atlantis projects"
    top = tree.top_of(directory)

    def choosing() -> dict[str, str]:
        return {path: text for path in scripts_in(tree, top) if _CHOSEN_STATE.search(text := text_to_search(path))}

    for path, text in root.workspace.on_disk.remember((_CHOSEN_STATE, top), choosing).items():
        if directory in (top, os.path.dirname(path)) or os.path.basename(directory) in text:
            yield 2, f"its workspace or backend chosen by {os.path.basename(path)}"


def _sets_a_variable(path: str, root: Module) -> bool:
    names = re.findall(r'^\s*"?([\w-]+)"?\s*[=:]', text_to_search(path), re.MULTILINE)
    return any(root.is_declared(Address.of("variable", name)) for name in names)


def _side_files(directory: str) -> list[str]:
    """The paths of the backend and .tfvars files for one environment, here and below, outside other modules."""
    paths = list[str]()
    for folder, folders, names in os.walk(directory):
        if folder != directory and any(name.endswith((*CONFIGURATION, "terragrunt.hcl")) for name in names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".") and name != "tests"]
        paths += [os.path.normpath(os.path.join(os.path.relpath(folder, directory), name)) for name in names]
    is_for_one = (it for it in paths if not _FOR_EVERY_ENVIRONMENT.search(it))
    return [path for path in is_for_one if _BACKEND_FILE.search(path) or _VARIABLES_FILE.search(path)]
