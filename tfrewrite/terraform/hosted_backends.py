"""Signs in a configuration that HCP Terraform, Scalr or their kind run it. Each is a phrase that names the file."""

import re

from tfrewrite.terraform import wrappers
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.nesting import nested
from tfrewrite.terraform.uses.model import name_from

_HOSTED_IN_TEXT = re.compile(r'\bcloud\s*\{|\bbackend\s+"?remote\b')


def hosted_backend_in_files(module: Module) -> str | None:
    for outputs in module.blocks("data", "tfe_outputs"):
        return f"{name_from(module, outputs.whole.source.path)} reads `tfe_outputs`"
    headers = module.headers("terraform")
    if not any(source.mentions(word, header) for source, header in headers for word in ("cloud", "remote")):
        return None
    for terraform in module.blocks("terraform"):
        file = name_from(module, terraform.whole.source.path)
        if nested(terraform, "cloud"):
            return f"{file} has a `cloud` block"
        # JSON has an object where the native syntax has a label.
        in_json = terraform.value("backend") and any(
            "remote" in it.names() for it in nested(terraform, "backend").sections
        )
        if in_json or any(backend.labels == ("remote",) for backend in terraform.blocks("backend")):
            return f"{file} has a `remote` backend"
    return None


def hosted_backend_in_wrapper(module: Module) -> str | None:
    for template in module.unread_files if wrappers.is_wrapped(module) else ():
        if _HOSTED_IN_TEXT.search(template.text or ""):
            return f"a template in {name_from(module, template.path)} has a `cloud` block or a `remote` backend"
    if path := wrappers.file_setting_a_backend(module, ("remote", "cloud")):
        return f"{name_from(module, path)} sets a `remote` backend"
    return None
