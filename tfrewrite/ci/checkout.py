"""The files of a repository that may start Terraform, and the files that those name."""

import os
from collections import defaultdict
from weakref import WeakKeyDictionary

from tfrewrite.ci.scripts import Script
from tfrewrite.decoding import decode_text
from tfrewrite.terraform.files import CONFIGURATION, VARIABLES, InputError, ancestors, is_within, read_bytes
from tfrewrite.terraform.runner_files import CONTAINER_FILE, ENVIRONMENT_FILES, PIPELINE, SCRIPT, files_by_folder
from tfrewrite.terraform.tree import Tree

_TASK_FILES = {
    **dict.fromkeys(("make", "gmake", "MAKE"), ("Makefile", "makefile", "GNUmakefile")),
    **dict.fromkeys(("npm", "yarn", "pnpm"), ("package.json",)),
    **dict.fromkeys(("go", "gotestsum"), ("go.mod",)),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "just": ("justfile", "Justfile"),
    "rake": ("Rakefile",),
    "mise": ("mise.toml", ".mise.toml"),
}
"""What each program reads without being told to."""

_NEVER_RUN = (*CONFIGURATION, *VARIABLES, ".hcl", ".md", ".lock", "-lock.json")
_MAX_NAMED_FILES = 200

_CHECKOUTS = WeakKeyDictionary[Tree, dict[str, "Checkout"]]()


def checkout_at(tree: Tree, top: str) -> "Checkout":
    """Each repository is searched once in a run of tfrewrite."""
    known = _CHECKOUTS.setdefault(tree, {})
    if top not in known:
        known[top] = Checkout(tree, top)
    return known[top]


class Checkout:
    """All paths are absolute."""

    def __init__(self, tree: Tree, top: str) -> None:
        self.top = top
        self.pipelines, self.scripts = list[str](), list[str]()
        self.container_files, self.environment_files = list[str](), list[str]()
        self.terraform_folders = set[str]()
        """Those with Terraform or Terragrunt files in or below them."""
        self._paths_by_name = defaultdict[str, list[str]](list)
        self._scripts_by_name: dict[str, Script] = {}
        self._names_in: dict[Script, list[str]] = {}
        for folder, names in files_by_folder(tree, top):
            if any(name.endswith((*CONFIGURATION, ".hcl")) for name in names):
                self.terraform_folders.update(ancestors(folder))
            for name in (name for name in names if not name.endswith(_NEVER_RUN)):
                self._add(os.path.join(folder, name), name)

    def _add(self, path: str, name: str) -> None:
        # A local action is named by its folder.
        is_an_action = name in ("action.yml", "action.yaml")
        self._paths_by_name[os.path.basename(os.path.dirname(path)) if is_an_action else name].append(path)
        if PIPELINE.search("/" + self.name_of(path)):
            self.pipelines.append(path)
        elif name in ENVIRONMENT_FILES:
            self.environment_files.append(path)
        elif SCRIPT.fullmatch(name):
            self.scripts.append(path)
        elif CONTAINER_FILE.fullmatch(name):
            self.container_files.append(path)

    def name_of(self, path: str) -> str:
        return path.removeprefix(self.top).replace(os.sep, "/").lstrip("/")

    def has(self, name: str) -> bool:
        return name in self._paths_by_name

    def text(self, path: str) -> str:
        if not is_within(os.path.realpath(path), self.top):
            raise InputError(path, "is not a file of the repository")
        return decode_text(read_bytes(path), "replace")

    def text_to_search(self, path: str) -> str:
        """Empty if it cannot be read, or is no text."""
        try:
            text = self.text(path)
        except InputError:
            return ""
        return "" if "\0" in text else text

    def with_named_files(self, script: Script) -> list[Script] | None:
        """A script, the files that it names, and those that they name. None if there are too many."""
        found, seen = [script], set[str]()
        for each in found:
            for name in self._names(each):
                if name not in seen:
                    seen.add(name)
                    found.append(self._script(name))
                if len(found) > _MAX_NAMED_FILES:
                    return None
        return found

    def _names(self, script: Script) -> list[str]:
        if script not in self._names_in:
            words = {os.path.basename(word.rstrip("/")) for word in script.words}
            words.update(name for program in words & _TASK_FILES.keys() for name in _TASK_FILES[program])
            self._names_in[script] = sorted(filter(self.has, words))
        return self._names_in[script]

    def _script(self, name: str) -> Script:
        """Where a command runs is not known, so a name stands for every file that has it."""
        if name not in self._scripts_by_name:
            paths = self._paths_by_name[name]
            text = "\n".join(map(self.text_to_search, paths))
            self._scripts_by_name[name] = Script(name if paths[1:] else self.name_of(paths[0]), text)
        return self._scripts_by_name[name]
