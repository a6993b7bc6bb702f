"""The `source` of a module call, and the directory that it names."""

import os
import posixpath
import re

from tfrewrite.hcl import nodes
from tfrewrite.hcl.lexer import COMMENT, REPEATED
from tfrewrite.hcl.outline import Header
from tfrewrite.terraform.source import Source

UNKNOWN = "\0"
"""Stands for a part of a source or a path that the files do not settle."""

_PUBLIC_SOURCE = re.compile(r'"((?:tfr:|[\w:/@]{0,20}github\.com[:/])[^"\n]*)"')
_PLAIN_LINE = r'(?!source )[\w-]++ *+=(?:[\w .?:!=&|-]|"[\w .~>=-]*+"|\[[\w ., ]*+\])++\r?\n'
_SOURCE_COMES_EARLY = re.compile(
    rf'module[\w" -]++\{{(?:\s++|{COMMENT}|{_PLAIN_LINE}{REPEATED}source *+= *+"([^"\\$%\n]*+)" *+[\r\n#]'
)


def literal_source(file: Source, header: Header) -> str | None:
    """The source of a `module` block, if it is a plain string. Calls are long, and most need no parse for this."""
    if first := _SOURCE_COMES_EARLY.match(file.text, header.start, header.end):
        return first[1]
    block = file.item(header)
    source = block.body.attribute("source") if isinstance(block, nodes.Block) else None
    value = source.value.value if source and isinstance(source.value, nodes.Literal) else None
    return value if isinstance(value, str) else None


def public_sources_in(text: str) -> list[str]:
    """The strings of a Terragrunt file that may be, or may start, the source of a module in a registry or on GitHub."""
    return _PUBLIC_SOURCE.findall(text) if "source" in text else []


def local_source(directory: str, source: str) -> str | None:
    """The directory that a module's `source` names, if it is a path."""
    source = source.replace("\\", "/")
    if source in (".", "..") or source.startswith(("./", "../", "/")):
        # `directory` is real already, so only what the source adds to it can hold a link.
        path = "/" if source.startswith("/") else directory
        for name in source.replace("\0", "").split("/"):
            path = os.path.normpath(os.path.join(path, name))
            path = os.path.realpath(path) if name.strip(".") and os.path.islink(path) else path
        return path
    return None


def is_git_url(source: str) -> bool:
    return source.startswith(("git::", "git@", "github.com/", "bitbucket.org/"))


def folder_in_git(source: str) -> str | None:
    """The folder that a source such as `git::https://host/repository.git//modules/eks?ref=v1` names."""
    address = source.split("://")[-1].partition("?")[0]
    folder = address.partition("//")[2]
    if source.startswith("github.com/") and not folder:
        folder = "/".join(address.split("/")[3:])
    folder = posixpath.normpath(folder).strip("/")
    return folder if is_git_url(source) and folder not in ("", ".") else None
