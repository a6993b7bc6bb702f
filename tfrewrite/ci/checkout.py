"""The files of a repository that may start Terraform, and the files that those name."""

import os
import re
from collections import defaultdict
from weakref import WeakKeyDictionary

from tfrewrite.ci.scripts import Script
from tfrewrite.decoding import decode_text
from tfrewrite.terraform.files import CONFIGURATION, VARIABLES, InputError, ancestors, is_within, read_bytes
from tfrewrite.terraform.tree import Tree

PIPELINE = re.compile(
    r"""/(?: (?P<github>\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml) | (?P<action>action\.ya?ml)
      | (?P<gitlab>\.gitlab-ci\.ya?ml) | (?P<circleci>\.circleci/[^/]+\.ya?ml)
      | (?P<bitbucket>bitbucket-pipelines\.yml) | (?P<spacelift>\.spacelift/config\.ya?ml) | (?P<env0>env0\.ya?ml)
      | (?P<other>[^/]*[Jj]enkinsfile[^/]*(?<!\.md) | [^/]+\.groovy
          | (?:\.(?:buildkite|woodpecker|semaphore|tekton|harness|azure[\w-]*)/[^/]+
              | \.?(?:azure-pipelines|buildspec|cloudbuild|codefresh|drone|travis|woodpecker)[^/]*)\.ya?ml)
    )$""",
    re.VERBOSE,
)
"""The name of the group that matches says which system reads the file."""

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

_SCRIPT = re.compile(r"(?:GNUm|[Mm])akefile|Taskfile\.ya?ml|[Jj]ustfile|.+\.(?:sh|bash|mk|ps1)")
_CONTAINER_FILE = re.compile(r"(?i:.*(?:docker|container)file.*)(?<!\.md)|(?:docker-)?compose.*\.ya?ml")
_ENVIRONMENT_FILES = (".envrc", ".env", "mise.toml", ".mise.toml")
_NEVER_RUN = (*CONFIGURATION, *VARIABLES, ".hcl", ".md", ".lock", "-lock.json")
_HIDDEN_PIPELINES = re.compile(r"\.(git(hub|ea|lab)|forgejo|(circle)?ci|spacelift|buildkite|woodpecker|jenkins)")
_MAX_NAMED_FILES = 200

_CHECKOUTS = WeakKeyDictionary[Tree, dict[str, "Checkout"]]()


def may_start_terraform(path: str) -> bool:
    """Whether a file is of a kind that is read for its jobs or its variables."""
    name = os.path.basename(path)
    is_searched = _SCRIPT.fullmatch(name) or _CONTAINER_FILE.fullmatch(name) or name in _ENVIRONMENT_FILES
    return bool(is_searched or PIPELINE.search("/" + path.replace(os.sep, "/")) or path.startswith(".gitlab"))


def checkout_at(tree: Tree, top: str) -> "Checkout":
    """One for each run."""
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
        self.terraform_files = list[str]()
        self.terraform_folders = set[str]()
        """Those with Terraform or Terragrunt files in or below them."""
        self._paths_by_name = defaultdict[str, list[str]](list)
        self._scripts_by_name: dict[str, Script] = {}
        self._names_in: dict[Script, list[str]] = {}
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if _is_entered(tree, top, os.path.join(folder, name)))
            if any(name.endswith((*CONFIGURATION, ".hcl")) for name in names):
                self.terraform_folders.update(ancestors(folder))
            for name in sorted(names):
                self._add(os.path.join(folder, name), name)

    def _add(self, path: str, name: str) -> None:
        if name.endswith(_NEVER_RUN):
            self.terraform_files += [path] if name.endswith(CONFIGURATION) else []
            return
        # A local action is named by its folder.
        is_an_action = name in ("action.yml", "action.yaml")
        self._paths_by_name[os.path.basename(os.path.dirname(path)) if is_an_action else name].append(path)
        if PIPELINE.search("/" + self.name_of(path)):
            self.pipelines.append(path)
        elif name in _ENVIRONMENT_FILES:
            self.environment_files.append(path)
        elif _SCRIPT.fullmatch(name):
            self.scripts.append(path)
        elif _CONTAINER_FILE.fullmatch(name):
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


def _is_entered(tree: Tree, top: str, folder: str) -> bool:
    name = os.path.basename(folder)
    if name.startswith("."):
        # The run has listed the hidden folders that git does not ignore.
        return bool(_HIDDEN_PIPELINES.fullmatch(name)) or (folder in tree.listings and not name.startswith(".terra"))
    return name not in ("node_modules", "site-packages") and tree.repository_of(folder) in (None, top)
