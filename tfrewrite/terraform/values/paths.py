"""The files that a value names. None outside the repository is read."""

import os
import re
from collections.abc import Iterable

from tfrewrite.terraform.files import is_within
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.values.conversion import NotKnownError
from tfrewrite.terraform.values.model import UNKNOWN_PART, Value

FOLDER = f"{UNKNOWN_PART}\x01"
"""Starts `path.module` and the like: their text depends on where Terraform runs, but their folder does not."""

_KEPT_BY_PROGRAMS = (".git", ".terraform", ".terragrunt-cache")
_MAX_WILDCARDS = 6
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def folders_of(module: Module, name: str) -> list[str]:
    """What `path.module`, `path.root` or `path.cwd` may be."""
    if name == "module":
        return module.directories
    while module.call:
        module = module.call.module
    roots = (each for each in module.with_callers() if each is module or not each.callers)
    return list(dict.fromkeys(directory for root in roots for directory in root.directories))


def paths_of(values: Iterable[Value], module: Module) -> list[str]:
    """The absolute paths among these values. A relative one starts at the root module, as it does for Terraform."""
    texts = [value.data.removeprefix(FOLDER) for value in values if isinstance(value.data, str)]
    paths = (
        os.path.join(root, text)
        for text in texts
        if text and UNKNOWN_PART not in text
        for root in ([""] if os.path.isabs(text) else folders_of(module, "root"))
    )
    return list(dict.fromkeys(paths))


def is_in_repository(path: str, module: Module) -> bool:
    return is_within(os.path.realpath(path), module.workspace.tree.top_of(module.directory))


def matching(pattern: str, module: Module) -> list[str]:
    """The files that a glob matches. What git and Terraform keep for themselves is left out."""
    top = os.path.dirname(re.split(r"[*?{\[]", pattern)[0])
    rest = pattern[len(top) :].lstrip("/")
    if len(re.findall(r"\*+", rest)) > _MAX_WILDCARDS:
        raise NotKnownError(f"a file pattern has more than {_MAX_WILDCARDS} wildcards")
    if os.path.isdir(top) and not is_in_repository(top, module):
        raise NotKnownError(f"{os.path.relpath(top, module.directory)} is outside the repository, and is not read")
    pieces = re.split(r"(\*\*/|\*\*|[*?]|\{[^{}]*\}|\[[a-zA-Z0-9-]+\])", rest)
    found, glob = list[str](), re.compile("".join(map(_as_regex, pieces)))
    for directory, below, names in os.walk(top):
        prefix = os.path.join(directory, "")[len(os.path.join(top, "")) :].replace(os.sep, "/")
        goes_deeper = "**" in rest or prefix.count("/") < rest.count("/")
        below[:] = sorted(name for name in below if goes_deeper and name not in _KEPT_BY_PROGRAMS)
        if link := next((name for name in below if os.path.islink(os.path.join(directory, name))), None):
            raise NotKnownError(f"{prefix}{link} is a link to a directory, and is not read")
        found += [os.path.join(directory, name) for name in sorted(names) if glob.fullmatch(prefix + name)]
    return found


def _as_regex(piece: str) -> str:
    if piece.startswith("{") and piece.endswith("}"):
        return "(?:" + "|".join(re.escape(choice).replace(r"\*", "[^/]*") for choice in piece[1:-1].split(",")) + ")"
    if piece.startswith("[") and piece.endswith("]"):
        spans = re.findall(r"(\w)(?:-(\w))?", piece)
        members = "".join(chr(code) for low, high in spans for code in range(ord(low), ord(high or low) + 1))
        return f"[{re.escape(members)}]" if members else re.escape(piece)
    return _WILDCARDS.get(piece) or re.escape(piece)
