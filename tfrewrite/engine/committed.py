"""Whether a block is in the last commit."""

import os
from functools import cache

from tfrewrite.engine.select.git_repository import GitRepository
from tfrewrite.terraform.files import InputError, ancestors
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.source import Source

_DOWNLOADS = {".terraform", ".terragrunt-cache"}


def is_committed(block: Section) -> bool:
    """True too outside a repository, and in a downloaded module."""
    path = block.whole.source.path
    root = next((it for it in ancestors(os.path.dirname(path)) if os.path.exists(os.path.join(it, ".git"))), None)
    if root is None or _DOWNLOADS & set(os.path.relpath(path, root).split(os.sep)):
        return True
    return "".join(block.whole.text.split()) in _committed_text(root, path)


@cache
def _committed_text(root: str, path: str) -> str:
    """In native syntax, and without white space, which git may convert."""
    try:
        return "".join(
            Source.of_file(path, os.path.basename(path), GitRepository(root).committed_text(path)).raw.split()
        )
    except InputError:
        return ""
