"""A search of the text that spares most configurations a closer look. It may say yes too often, never too seldom."""

import re
from collections.abc import Iterator

from tfrewrite.kubernetes.helm.schema import NEW_ARGUMENT, OLD_BLOCK, OLD_INDEX
from tfrewrite.terraform import wrappers
from tfrewrite.terraform.files import LOCK_FILE, is_other_hcl
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.workspace import Workspace

_HOLDERS = ("provider", "resource", "data")
_VERSION_3 = re.compile(r'"(?:[^"\n]*,)?[~>= ]*v?(?:[3-9]|[1-9]\d+)(?:[-.,][^"\n]*)? *"')
_ABOUT_HELM = re.compile(r'helm["\s=]')
_READS_NO_VALUE = re.compile(r"depends_on\s*=\s*\[(?:[^\[\]]|\[[^\]]*\])*|\n\s*#[^$\n]*(?=\n)")
_PASSES_ON_A_RELEASE = re.compile(
    r"helm_release\.[\w-]++(?:\[[^\]]*+\])?+(?!\.(?!metadata|postrender)[a-z])"
    r'|helm_release[" ](?:[^\n]|\n(?!\}))*?(?:self\.metadata|ignore_changes[^\]]*[.\[]0)'
)


def may_be_broken_on_3(workspace: Workspace, directory: str) -> bool:
    """Whether the modules that calls join to this one seem to have both helm 3 and helm 2 syntax."""
    known: dict[str, bool] = workspace.on_disk.remember("signs of helm 3", dict)
    if directory not in known:
        related = _related(workspace.tree, directory)
        paths = {path for each in related for path in _files(workspace, each)}
        texts = [workspace.texts.get(path) or workspace.tree.files.text_to_search(path) for path in paths]
        known.update(dict.fromkeys(related, any(map(_names_version_3, texts)) and _may_have_old_syntax(texts)))
    return known[directory]


def may_have_new_syntax(module: Module) -> bool:
    blocks = (source.text_of_blocks(kind) for source in module.sources if "helm" in source.text for kind in _HOLDERS)
    return any(map(NEW_ARGUMENT.search, blocks))


def may_involve_helm(module: Module) -> bool:
    tree = module.workspace.tree
    is_joined = module.directory in tree.calls or module.directory in tree.callers or wrappers.is_wrapped(module)
    return is_joined or any(source.mentions("helm") for source in module.sources)


def stands_alone(workspace: Workspace, directory: str) -> bool:
    """Whether no call, link or Terragrunt file ties it to another directory. No file is read to tell."""
    listing = workspace.tree.listing(directory)
    if listing.links or any(map(is_other_hcl, listing.sources)) or wrappers.is_run_by_a_wrapper(workspace, directory):
        return False
    return _related(workspace.tree, directory) == [directory]


def _related(tree: Tree, directory: str) -> list[str]:
    found, seen = [directory], {directory}
    for each in found:
        new = {*tree.callers.get(each, ()), *tree.calls.get(each, ())} - seen
        seen |= new
        found += new
    return found


def _files(workspace: Workspace, directory: str) -> Iterator[str]:
    together = wrappers.run_with_directory(workspace, directory, "helm")
    yield from (file.path for file in together.files)
    for folder in {directory, *together.directories}:
        listing = workspace.tree.listing(folder)
        yield from listing.real_paths(folder, [*listing.sources, *listing.named(LOCK_FILE)])


def _may_have_old_syntax(texts: list[str]) -> bool:
    about_helm = [text for text in texts if "helm" in text]
    if any(map(OLD_BLOCK.search, about_helm)):
        return True
    # Kubernetes resources have a `metadata[0]` too.
    is_read = any(_PASSES_ON_A_RELEASE.search(_READS_NO_VALUE.sub("", text)) for text in about_helm)
    return is_read and any(map(OLD_INDEX.search, texts))


def _names_version_3(text: str) -> bool:
    if "helm" not in text or "provider" not in text:
        return False
    return any(_ABOUT_HELM.search(_block_around(text, each.start())) for each in _VERSION_3.finditer(text))


def _block_around(text: str, offset: int) -> str:
    """From the line that opens the innermost braces, to the first closing brace after the offset."""
    opening = text.rfind("{", 0, offset)
    while opening > 0 and text.count("}", opening, offset) >= text.count("{", opening, offset):
        opening = text.rfind("{", 0, opening)
    return text[text.rfind("\n", 0, max(opening, 0)) + 1 : text.find("}", offset)]
