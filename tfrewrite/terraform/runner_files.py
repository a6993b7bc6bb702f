"""The files of a repository that say how Terraform is run: pipelines, scripts, images and environments."""

import os
import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from tfrewrite.terraform.files import CONFIGURATION, text_to_search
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

SCRIPT = re.compile(r"(?:GNUm|[Mm])akefile|Taskfile\.ya?ml|[Jj]ustfile|.+\.(?:sh|bash|mk|ps1)")
CONTAINER_FILE = re.compile(r"(?i:.*(?:docker|container)file.*)(?<!\.md)|(?:docker-)?compose.*\.ya?ml")
ENVIRONMENT_FILES = (".envrc", ".env", "mise.toml", ".mise.toml")
_READ_BY_A_RUNNER = re.compile(r"^/\.gitlab|/\.?ci/.*\.ya?ml$|(?:/atlantis\.ya?ml|\.env|/\.env\.[^/]+)$")
_HIDDEN_PIPELINES = re.compile(r"\.(git(hub|ea|lab)|forgejo|(circle)?ci|spacelift|buildkite|woodpecker|jenkins)")

_FILES = WeakKeyDictionary[Tree, dict[str, list[tuple[str, list[str]]]]]()


def may_start_terraform(path: str) -> bool:
    """Whether a file is of a kind that is read for its jobs or its variables."""
    name = os.path.basename(path)
    is_searched = SCRIPT.fullmatch(name) or CONTAINER_FILE.fullmatch(name) or name in ENVIRONMENT_FILES
    path = "/" + path.replace(os.sep, "/")
    return bool(is_searched or PIPELINE.search(path) or _READ_BY_A_RUNNER.search(path))


def files_by_folder(tree: Tree, top: str) -> list[tuple[str, list[str]]]:
    """Each folder of the repository with the names of its files, which a `Listing` has only a few of."""
    known = _FILES.setdefault(tree, {})
    if top not in known:
        known[top] = []
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if _is_entered(tree, top, os.path.join(folder, name)))
            known[top].append((folder, sorted(names)))
    return known[top]


def runner_texts(tree: Tree, top: str, *other_suffixes: str) -> Iterator[tuple[str, str]]:
    """The path and the text of each."""
    for folder, names in files_by_folder(tree, top):
        paths = (os.path.join(folder, name) for name in names if not name.endswith((".tf", ".hcl")))
        for path in paths:
            if path.endswith(other_suffixes) or may_start_terraform(path[len(top) :].lstrip(os.sep)):
                yield path, text_to_search(path)


def files_with_runner_resources(tree: Tree, top: str) -> Iterator[str]:
    """The Terraform files that may have one. Without this filter, every worker would read all of them again."""
    for folder, names in files_by_folder(tree, top):
        if folder not in tree.without_runner_resources:
            yield from (os.path.join(folder, name) for name in names if name.endswith(CONFIGURATION))


def _is_entered(tree: Tree, top: str, folder: str) -> bool:
    name = os.path.basename(folder)
    if name.startswith("."):
        # The run has listed the hidden folders that git does not ignore.
        return bool(_HIDDEN_PIPELINES.fullmatch(name)) or (folder in tree.listings and not name.startswith(".terra"))
    return name not in ("node_modules", "site-packages") and tree.repository_of(folder) in (None, top)
