"""Which files make a module, and reading them."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from tfrewrite.hcl.errors import HclSyntaxError

MAX_FILE_BYTES = 8 << 20
CACHED_FILE_BYTES = 16 << 10
"""Environments are mostly copies of each other, so what was learnt of a small file is kept by its content."""

TERRAFORM, TOFU = (".tf", ".tf.json"), (".tofu", ".tofu.json")
CONFIGURATION = (*TERRAFORM, *TOFU)
VARIABLES = (".tfvars", ".tfvars.json")
TESTS = (".tftest.hcl", ".tofutest.hcl", ".tftest.json", ".tofutest.json")
MOCKS = (".tfmock.hcl", ".tfmock.json")
LOCK_FILE = ".terraform.lock.hcl"
PIPELINE_TEMPLATES = (".jinja", ".jinja2", ".j2", ".tf.tpl", ".tf.tmpl", ".tf.template", ".tf.in", ".tf.erb")
"""Files that a pipeline renders into the module before Terraform runs, as AWS Account Factory does."""
ATLANTIS = ("atlantis.yaml", "atlantis.yml")
ATMOS = ("atmos.yaml", "atmos.yml")
TERRAGRUNT_JSON = "terragrunt.hcl.json"
CONFIG_FILE = "tfrewrite.toml"
SCRIPTS = ("akefile", ".mk", ".sh", ".bash", "ustfile", "askfile.yml", "askfile.yaml", "Jenkinsfile", "Dockerfile")
"""How their names end, in either case."""
ALSO_OF_INTEREST = (
    *VARIABLES,
    *TESTS,
    *MOCKS,
    ".hcl",
    *PIPELINE_TEMPLATES,
    *ATLANTIS,
    *ATMOS,
    *SCRIPTS,
    TERRAGRUNT_JSON,
    CONFIG_FILE,
)

# Not blocking, or opening a FIFO would wait for a writer.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class InputError(Exception):
    """A file or folder that cannot be read. `text` is the file's, if the line can be quoted from it."""

    def __init__(self, path: str, message: str, line: int | None = None, column: int = 1, text: str = "") -> None:
        super().__init__(path, message, line, column, text)
        self.path, self.message, self.line, self.column, self.text = path, message, line, column, text

    def in_file(self, path: str) -> "InputError":
        return InputError(path, self.message, self.line, self.column, self.text)

    @classmethod
    def from_syntax(cls, path: str, error: HclSyntaxError) -> "InputError":
        return cls(path, f"syntax error: {error.message}", error.line, error.column, error.text)


class Listing(NamedTuple):
    """What matters in one directory, by name."""

    files: tuple[str, ...]
    sources: tuple[str, ...]
    """The files that can hold a provider: Terraform's own, and Terragrunt's."""
    links: dict[str, str]
    """The real path of each file that is a symbolic link."""
    directories: tuple[str, ...]
    hidden: tuple[str, ...]

    def named(self, suffixes: str | tuple[str, ...]) -> list[str]:
        return [name for name in self.files if name.endswith(suffixes)]

    def real_paths(self, directory: str, names: Iterable[str]) -> list[str]:
        prefix = prefix_of(directory)
        return [self.links.get(name) or prefix + name for name in names]


def prefix_of(directory: str) -> str:
    """What a name is appended to. `os.path.join` takes several times as long, for each file."""
    return directory.rstrip(os.sep) + os.sep


def is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(prefix_of(directory))


def ancestors(directory: str) -> Iterator[str]:
    """The directory and each one above it."""
    yield directory
    while (parent := os.path.dirname(directory)) != directory:
        yield (directory := parent)


def is_other_hcl(name: str) -> bool:
    """An .hcl file that Terraform does not read, but Terragrunt may."""
    return name.endswith(".hcl") and not name.endswith(TESTS) and name != LOCK_FILE


def list_directory(directory: str) -> Listing:
    sources, others, links, directories, hidden = list[str](), list[str](), {}, [], []
    try:
        with os.scandir(directory) as entries:
            for entry in entries:
                name = entry.name
                if name[0] == "." and name != LOCK_FILE:
                    hidden.append(name)
                elif entry.is_dir(follow_symlinks=False):
                    directories.append(name)
                elif (is_configuration := name.endswith(CONFIGURATION)) or name.endswith(ALSO_OF_INTEREST):
                    if entry.is_symlink():
                        if os.path.isdir(entry.path):
                            continue
                        links[name] = os.path.realpath(entry.path)
                    (sources if is_configuration or is_other_hcl(name) else others).append(name)
    except OSError as error:
        raise InputError(directory, f"cannot be read: {error.strerror}") from None
    sources.sort()
    directories.sort()
    files = tuple(sorted(sources + others))
    return Listing(files, tuple(sources) if others else files, links, tuple(directories), tuple(hidden))


def read_bytes(path: str) -> bytes:
    try:
        descriptor = os.open(path, _READ_FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise InputError(path, "cannot be read: not a regular file")
            if status.st_size > MAX_FILE_BYTES:
                raise InputError(path, f"is larger than the limit of {MAX_FILE_BYTES >> 20} MiB; split it")
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from None


def read_text(path: str) -> str:
    try:
        return read_bytes(path).decode()
    except UnicodeDecodeError as error:
        raise InputError(
            path, "is not UTF-8; save it as UTF-8", error.object.count(b"\n", 0, error.start) + 1
        ) from None


def text_to_search(path: str) -> str:
    """For a file that is evidence and is not parsed. Empty if it cannot be read."""
    with suppress(InputError):
        return read_bytes(path).decode("utf-8-sig", "replace")
    return ""
