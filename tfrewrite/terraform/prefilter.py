"""Which kinds of block a directory declares, from the outlines of its files. It may list too many, never too few."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from tfrewrite.hcl.errors import HclSyntaxError
from tfrewrite.hcl.parser import parse
from tfrewrite.terraform.files import (
    CACHED_FILE_BYTES,
    CONFIGURATION,
    InputError,
    Listing,
    prefix_of,
    read_bytes,
)
from tfrewrite.terraform.module_sources import literal_source, public_sources_in
from tfrewrite.terraform.requirements import requirements_in
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.store import FileStore

BlockKind = tuple[str, str]
"""A block's type and first label.

A module has its source there, if that is a plain string, and a provider its type too."""

GENERATE = ("generate", "")
UNIT_SOURCE = "unit source"
"""In place of a block's type, for a public module that a Terragrunt file may run."""
IGNORE_COMMENT = ("comment", "tfrewrite:")
"""Not a block. A module with one is checked, as the comment may have outlived what it silenced."""
RUNNER_RESOURCE = ("resource", "runner")
"""Not a type. It stands for any resource that may set up a service which runs Terraform, or give it variables."""

_RUNNER_WORDS = ("tfe_", "spacelift_", "scalr_", "env0_", "TF_VAR_")
_LIKE_A_SOURCE = re.compile(rb'\bsource"?\s*[=:]\s*(?:"([^"$\n]*)"|["\w(])')
_LACKS_A_VALUE = re.compile(r"=(?<= =)[ \t]*+[\r\n}=](?<!==)")
_END_OF_A_STRING = re.compile(r'["/]([\w-]++)(?=")')
_LIKE_TERRAGRUNT = re.compile(r"\bgenerate\b|\bterraform *\{")


class Declared(NamedTuple):
    kinds: frozenset[BlockKind]
    errors: list[InputError]

    @property
    def module_sources(self) -> list[str]:
        return sorted(source for block_type, source in self.kinds if block_type == "module")


def declared_in(files: FileStore, directory: str, listing: Listing, only_calls: bool = False) -> Declared:
    kinds, errors = set[BlockKind](), list[InputError]()
    for name in listing.sources:
        path = prefix_of(directory) + name
        try:
            if not only_calls or name.endswith(".json") or "module" in _loose_text(files, path):
                kinds |= kinds_in(files, path)
        except InputError as error:
            errors.append(error.in_file(path))
            # A caller that cannot be read is still a caller.
            kinds.update(("module", source) for source in _sources_in_broken(path))
    if any(block_type == "provider" for block_type, _ in kinds):
        # A provider block may have any label, and its source address may be in another file.
        kinds.update([("provider", name) for block_type, name in kinds if block_type == "required_providers"])
    return Declared(frozenset(kinds), errors)


def kinds_in(files: FileStore, path: str) -> frozenset[BlockKind]:
    """Raises InputError if the file is broken."""
    suffix = path[path.rfind(".") :]
    # Packer, Nomad and others have .hcl files too.
    if (
        suffix == ".hcl"
        and not path.endswith("terragrunt.hcl")
        and not _LIKE_TERRAGRUNT.search(files.text_to_search(path).replace("\0", ""))
    ):
        return frozenset()
    text = files.text(path)
    return (_cached_kinds if len(text) < CACHED_FILE_BYTES else _kinds)(text, suffix)


def _kinds(text: str, suffix: str) -> frozenset[BlockKind]:
    file = Source.of_file("", suffix, text)
    kinds = {_kind_of(header.words) for header in file.headers}
    if _looks_mistyped(file.text):
        try:
            parse(file.text)
        except HclSyntaxError as error:
            raise file.error(error) from None
    if suffix == ".hcl":
        sources = public_sources_in(text) if file.headers_of("terraform") else []
        generates = any(block_type == "generate" for block_type, _ in kinds)
        return frozenset([*[GENERATE] * generates, *((UNIT_SOURCE, source) for source in sources)])
    kinds = {kind for kind in kinds if kind[0] != "module"}
    if IGNORE_COMMENT[1] in text:
        kinds.add(IGNORE_COMMENT)
    if any(word in text for word in _RUNNER_WORDS):
        kinds.add(RUNNER_RESOURCE)
    kinds.update(("module", literal_source(file, header) or "") for header in file.headers_of("module"))
    return frozenset(kinds.union(("required_providers", name) for name in _required_types(file)))


def _kind_of(words: tuple[str, ...]) -> BlockKind:
    return words[0], "" if len(words) < 3 and words[0] != "provider" else "".join(words[1:2])


def _required_types(file: Source) -> list[str]:
    """The last part of each string in its `terraform` blocks, and so the type of each provider that they require."""
    text = file.text_of_blocks("terraform")
    if "\\" in text:
        return [each.source.partition("/")[2] for each in requirements_in(file).values() if each.source]
    return _END_OF_A_STRING.findall(text.lower())


_cached_kinds = lru_cache(maxsize=2048)(_kinds)


def _looks_mistyped(text: str) -> bool:
    """The outline does not look inside blocks. These are signs only; the parser decides."""
    return text.count("[") > text.count("]") or text.count("(") > text.count(")") or bool(_LACKS_A_VALUE.search(text))


def _sources_in_broken(path: str) -> list[str]:
    may_be_a_file = os.path.isfile(path) or not os.access(os.path.dirname(path), os.X_OK)
    if not path.endswith(CONFIGURATION) or not may_be_a_file:
        return []
    try:
        data = read_bytes(path).replace(b"\0", b"")
    except InputError:
        return [""]
    return [source.decode(errors="replace") for source in _LIKE_A_SOURCE.findall(data)] if b"module" in data else []


def _loose_text(files: FileStore, path: str) -> str:
    """For a search that should work in a file which is not UTF-8, too. Raises InputError if it cannot be read."""
    with suppress(InputError):
        return files.text(path).replace("\0", "")
    return read_bytes(path).replace(b"\0", b"").decode(errors="replace")
