"""Whether a provider's `config_path` is a file that the same configuration writes."""

import posixpath
import re

from tfrewrite.aws.cluster_modules import known_module
from tfrewrite.hcl import nodes
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.provider_users import is_switched_off
from tfrewrite.terraform.references import Reference, references_in
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.assignments import default_of
from tfrewrite.terraform.values.dependencies import computed_from
from tfrewrite.terraform.values.equality import same_value
from tfrewrite.terraform.values.following import follow, non_blank, resolve

_FILES = ("local_file", "local_sensitive_file")
_SAME_PATH = ("pathexpand", "abspath")
_DEFAULT = "~/.kube/config"
_OWN_FOLDER = re.compile(r"^\$\{path\.(?:module|root|cwd)\}/")
_NAMES_A_FILE = re.compile(r"--kubeconfig|\bKUBECONFIG\b")


def writer_of(paths: Expression) -> str | None:
    """The address of the resource or module that writes one of these files."""
    for value in computed_from(paths, into_modules=True):
        if reference := next(filter(_names_its_file, references_in(value)), None):
            return str(reference.address)
    return next(filter(None, (_writer_by_path(paths.module, path) for path in _each_path(paths))), None)


def _names_its_file(reference: Reference) -> bool:
    if reference.address.kind == "resource":
        return reference.address.type in _FILES and reference.path[-1:] == ("filename",)
    return reference.address.kind == "module" and reference.path == (_kubeconfig_output(reference.declaration),)


def _kubeconfig_output(call: Section | None) -> str:
    """Empty if the module writes no kubeconfig."""
    known = known_module(call)
    kubeconfig = known.kubeconfig if known else None
    if call is None or known is None or kubeconfig is None or not known.installs(kubeconfig.versions):
        return ""
    switch = call.value(kubeconfig.switch)
    return "" if switch and resolve(switch).literal is False else kubeconfig.output


def _each_path(paths: Expression) -> list[Expression]:
    found, pending, seen = list[Expression](), [paths], set[Expression]()
    while pending:
        for result in non_blank(follow(pending.pop())):
            value, node = result.expression, result.expression.node
            if value in seen:
                continue
            seen.add(value)
            if isinstance(node, nodes.Tuple) or (isinstance(node, nodes.Call) and node.function in _SAME_PATH):
                pending += map(value.at, node.items)
            else:
                found.append(value)
                pending += filter(None, [result.reference and default_of(result.reference)])
    return found


def _writer_by_path(module: Module, path: Expression) -> str | None:
    for address in module.addresses("resource"):
        is_candidate = address.type in (*_FILES, "null_resource", "terraform_data")
        block = module.declaration(address) if is_candidate else None
        if block and not is_switched_off(block) and (_is_file_at(block, path) or _updates_kubeconfig(block, path)):
            return str(address)
    if posixpath.basename(_normalised(path)).startswith("kubeconfig_"):
        return next(
            (str(it) for it in module.addresses("module") if _kubeconfig_output(module.declaration(it))),
            None,
        )
    return None


def _is_file_at(block: Section, path: Expression) -> bool:
    filename = block.value("filename")
    names = _each_path(filename) if filename else []
    return any(same_value(name, path) or _normalised(name) == _normalised(path) for name in names)


def _updates_kubeconfig(block: Section, path: Expression) -> bool:
    texts = [provisioner.whole.text for provisioner in block.blocks("provisioner")]
    wanted = _normalised(path)
    return any(
        wanted in text if _NAMES_A_FILE.search(text) else wanted == _DEFAULT
        for text in texts
        if "update-kubeconfig" in text
    )


def _normalised(path: Expression) -> str:
    return posixpath.normpath(_OWN_FOLDER.sub("", path.text.strip('"')))
