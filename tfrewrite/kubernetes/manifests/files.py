"""Manifests in files of their own. They are read, never edited, and never outside the repository."""

import os
from collections.abc import Callable

from tfrewrite.hcl import nodes
from tfrewrite.hcl.errors import BOM
from tfrewrite.kubernetes.manifests.data import ManifestValue, Unreadable
from tfrewrite.kubernetes.manifests.paths import boundary_of
from tfrewrite.kubernetes.manifests.text import ManifestText
from tfrewrite.terraform.files import InputError, read_text
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Origin, Source
from tfrewrite.terraform.tree import is_within

_END = "TFREWRITE_END_OF_FILE"


def load(
    path: str, module: Module, read: Callable[[Expression], list[ManifestValue]], is_template: bool
) -> ManifestValue | None:
    """None if there is no such file, which Terraform reports by itself. `read` gives a template's variables."""
    if not os.path.lexists(path):
        return None
    name, path = os.path.relpath(path, module.directory).replace(os.sep, "/"), os.path.realpath(path)
    if not is_within(path, boundary_of(module)):
        return Unreadable(f"{name} is outside the repository, and is not read")
    try:
        text = read_text(path).removeprefix(BOM)
    except InputError as error:
        return Unreadable(f"{name} {error.message}")
    if not is_template or ("${" not in text and "%{" not in text):
        return ManifestText(Expression(nodes.Text(0, len(text)), _source(path, text), module), read, name)
    source = _source(path, f"_ = <<{_END}\n{text}\n{_END}\n")
    try:
        attribute = source.attribute("_")
    except InputError:
        attribute = None
    if attribute is None:
        return Unreadable(f"{name} does not parse as a template", text)
    return ManifestText(Expression(attribute.value, source, module), read, name)


def _source(path: str, text: str) -> Source:
    return Source(path, "", Origin.NATIVE, text, 0, len(text), text)
