"""What a folder shows of how it is meant to be used: as a root, or as a module for other repositories."""

import os
import re
from contextlib import suppress
from functools import lru_cache

from tfrewrite.hcl.errors import HclSyntaxError
from tfrewrite.hcl.lexer import COMMENT
from tfrewrite.hcl.outline import outline_inside
from tfrewrite.terraform.files import LOCK_FILE, VARIABLES, text_to_search
from tfrewrite.terraform.module_sources import literal_source
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.tree import Tree

_EXAMPLES = re.compile(r"_?(?:examples?|samples?|tests?|testing|fixtures?|e2e)(?:[-_].*)?", re.IGNORECASE)
_EMPTY_BACKEND = re.compile(rf'\bbackend\s+"?\w+"?\s*\{{(?:\s|{COMMENT})*\}}')
_OF_A_LIBRARY = re.compile(
    r"(?im)^\W*terraform-aws-[\w-]+\W*$|BEGIN_TF_DOCS|BEGINNING OF PRE-COMMIT-(?:TERRAFORM|OPENTOFU) DOCS"
)
_SHOWN_SOURCE = re.compile(r'(?:\bmodule\s+"?[^\s{]+|\bterraform)\s*\{[^{}]{0,2000}?\bsource\s*=\s*"([^"\n]*)"')


def has_backend(files: list[Source]) -> bool:
    blocks = (file.text[header.start : header.end] for file in files for header in file.headers_of("terraform"))
    return any(map(_names_a_backend, blocks))


@lru_cache(maxsize=256)
def _names_a_backend(block: str) -> bool:
    if "backend" in block or "cloud" in block:
        with suppress(HclSyntaxError):
            return any(item.words[0] in ("backend", "cloud") for item in outline_inside(block))
    return False


def has_complete_backend(files: list[Source]) -> bool:
    """Not the empty block that Terragrunt's `remote_state` fills in."""
    return has_backend(files) and not any(_EMPTY_BACKEND.search(file.text_of_blocks("terraform")) for file in files)


def has_root_files(tree: Tree, directory: str) -> bool:
    return bool(tree.listing(directory).named((*VARIABLES, LOCK_FILE)))


def is_example_of(caller: str, directory: str) -> bool:
    """Whether a caller lies in an examples or tests folder that the called directory is not in."""
    below = caller.removeprefix(os.path.commonpath([caller, directory]))
    return any(map(_EXAMPLES.fullmatch, below.split(os.sep)))


def sign_of_publishing(tree: Tree, directory: str, files: list[Source]) -> str | None:
    """The folder or file which shows that a module is meant to be called."""
    names = os.path.relpath(directory, tree.repository_of(directory) or _above(tree, directory)).split(os.sep)
    for name in reversed(names):
        if _EXAMPLES.fullmatch(name):
            break
        if name == "modules":
            return "it lies under modules/"
    called = {_address(literal_source(file, it) or "") for file in files for it in file.headers_of("module")}
    is_top = tree.repository_of(directory) in (None, directory)
    for name, text in _readmes(directory):
        shown = {_address(source) for source in _SHOWN_SOURCE.findall(text)} - called
        if any(_may_be(source, directory, tree) for source in shown):
            return f"{name} shows it as a `source`"
        if is_top and _OF_A_LIBRARY.search(text) and not has_root_files(tree, directory):
            return f"{name} has a registry module's name or generated documentation"
    return None


def _above(tree: Tree, directory: str) -> str:
    """Outside a repository, the given directory may itself be `modules` or a folder in it."""
    return os.path.dirname(os.path.dirname(tree.top_of(directory)))


def _readmes(directory: str) -> list[tuple[str, str]]:
    with suppress(OSError):
        names = sorted(name for name in os.listdir(directory) if name.lower().startswith("readme"))
        return [(name, text_to_search(os.path.join(directory, name))) for name in names]
    return []


def _address(source: str) -> str:
    return source.split("://")[-1].partition("?")[0].rstrip("/")


def _may_be(source: str, directory: str, tree: Tree) -> bool:
    # A whole repository can be cloned under any name, and a README shows it by whatever path its reader may use.
    is_whole = tree.repository_of(directory) in (None, directory) and "//" not in source
    return is_whole or os.path.basename(source) in (os.path.basename(directory), ".", "..") or "<" in source
