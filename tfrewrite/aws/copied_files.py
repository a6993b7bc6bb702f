"""The Terraform files that a script may put into any module. The script is only searched."""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from tfrewrite.terraform.files import CONFIGURATION
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.uses.copies import copy_commands

_REDIRECTS_TO_A_FILE = re.compile(r"(?:\btee\b[^\n]{0,300}?|>\s*\S{0,200}?)([\w*-]+)\.(?:tf|tofu)\b")
_NAMES_A_FILE = re.compile(r"([\w*-]+)\.(?:tf|tofu)\b")
_HOLDS_NO_PROVIDER = re.compile(r"backend|state|version|variable|output|local|import|module")
_ALL_ITS_FILES = re.compile(r"/(?:\.|[^/]*\*[^/]*)?$")
_RELATIVE_START = re.compile(r"^(?:[.*]*/)+")


def names_written_by(script: str, is_harmless: Callable[[str], bool]) -> list[str]:
    """The names, without their suffix, of the files that may hold a provider. `is_harmless` judges a copy's source."""
    names = _REDIRECTS_TO_A_FILE.findall(script)
    for *sources, target in copy_commands(script):
        if not all(map(is_harmless, sources)):
            names += _NAMES_A_FILE.findall(" ".join([target, *sources]))[:1]
    return [name for name in names if not _HOLDS_NO_PROVIDER.search(name)]


def files_in_copied_folders(script: str, tree: Tree, top: str) -> Iterator[str]:
    """Those of each folder that is copied from or to, as either may be the one whose provider then counts."""
    patterns = set(_folders_in(script))
    for folder in tree.walk(top) if patterns else ():
        if any(fnmatchcase(folder, pattern) for pattern in patterns):
            yield from (os.path.join(folder, name) for name in tree.listing(folder).named(CONFIGURATION))


def _folders_in(script: str) -> Iterator[str]:
    """Where the command runs is not known, so only the end of each path is."""
    for operand in (operand for operands in copy_commands(script) for operand in operands):
        folder = _RELATIVE_START.sub("", _ALL_ITS_FILES.sub("", operand))
        # A bare variable could be any file, but in `$ENV/*.tf` it is a folder of Terraform.
        if folder.strip(".*") or operand.endswith(("*.tf", "*.tofu")):
            yield f"*{os.sep}{folder.lstrip('.') or '*'}"
