"""Manifests in files of their own. They are read, never edited, and never outside the repository."""

import os
from collections.abc import Callable

from tfrewrite.hcl import nodes
from tfrewrite.hcl.errors import BOM
from tfrewrite.kubernetes.manifests.data import ManifestValue, Unreadable
from tfrewrite.kubernetes.manifests.text import ManifestText
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.file_functions import as_template
from tfrewrite.terraform.values.paths import is_in_repository


def load(
    path: str, module: Module, read: Callable[[Expression], list[ManifestValue]], is_template: bool
) -> ManifestValue | None:
    """None if there is no such file, which Terraform reports by itself. `read` gives a template's variables."""
    if not os.path.lexists(path):
        return None
    name, path = os.path.relpath(path, module.directory).replace(os.sep, "/"), os.path.realpath(path)
    if not is_in_repository(path, module):
        return Unreadable(f"{name} is outside the repository, and is not read")
    try:
        text = module.workspace.text(path).removeprefix(BOM)
    except InputError as error:
        return Unreadable(f"{name} {error.message}")
    if not is_template or ("${" not in text and "%{" not in text):
        return ManifestText(Expression(nodes.Text(0, len(text)), Source.of_code(path, text), module), read, name)
    template = as_template(path, text, module)
    return ManifestText(template, read, name) if template else Unreadable(f"{name} does not parse as a template", text)
