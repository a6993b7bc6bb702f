"""Signs in a configuration that HCP Terraform, Scalr or their kind run it. Each is a phrase that names the file."""

import re

from tfrewrite.hcl import nodes
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.nesting import nested
from tfrewrite.terraform.terragrunt.scope import evaluate_text
from tfrewrite.terraform.terragrunt.units import Unit
from tfrewrite.terraform.uses.model import name_from

_HOSTED_IN_TEXT = re.compile(r'\bcloud\s*\{|\bbackend\s+"?remote\b')


def hosted_sign_in_files(module: Module) -> str | None:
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


def hosted_sign_in_terragrunt(module: Module) -> str | None:
    for template, text, _ in module.unread_templates:
        if _HOSTED_IN_TEXT.search(text or ""):
            return f"a template in {name_from(module, template.host.path)} has a `cloud` block or a `remote` backend"
    if module.terragrunt and (path := _remote_backend_in(module.terragrunt.unit)):
        return f"{name_from(module, path)} sets a `remote` backend"
    return None


def _remote_backend_in(unit: Unit) -> str | None:
    for file in unit.files:
        as_attribute = file.attribute("remote_state")
        for state in [*file.blocks("remote_state"), *filter(None, [as_attribute])]:
            backends = (it for it in state.walk() if isinstance(it, nodes.Attribute) and it.name == "backend")
            if any(evaluate_text(backend.value, file, unit.place) in ("remote", "cloud") for backend in backends):
                return file.path
    return None
