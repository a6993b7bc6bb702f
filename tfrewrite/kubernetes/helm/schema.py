"""Which blocks of helm 2 are attributes in helm 3, from the provider's schemas at 2.17.0 and 3.1.2."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.conversion import Conversion
from tfrewrite.hcl.edit.scopes import generated_type
from tfrewrite.terraform.files import TESTS
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.nesting import nested
from tfrewrite.terraform.providers import label_for
from tfrewrite.terraform.sections import Layer, Section
from tfrewrite.terraform.source import Origin, Source

HELM = "hashicorp/helm"
RELEASE = ("resource", "helm_release")
TEMPLATE = ("data", "helm_template")
IGNORED_BLOCK = "set_string"
"""helm 2 took it in `helm_template`, and did nothing with it."""
CHART_VALUES = ("values", "set", "set_list", "set_sensitive")
CHANGED_ARGUMENTS = ("set", "set_list", "set_sensitive", "upgrade_install")
"""A reference to one of these gives another value on helm 3."""

_OF_A_PROVIDER = (
    Conversion("kubernetes", nested=(Conversion("exec"),)),
    Conversion("registry", is_list=True, new_name="registries"),
    Conversion("experiments"),
)
_OF_A_CHART = (
    Conversion("set", is_list=True),
    Conversion("set_list", is_list=True),
    Conversion("set_sensitive", is_list=True),
    Conversion("postrender"),
)

KEYS = {
    "kubernetes": {
        *("host", "username", "password", "insecure", "tls_server_name", "client_certificate", "client_key"),
        *("cluster_ca_certificate", "config_paths", "config_path", "config_context", "config_context_auth_info"),
        *("config_context_cluster", "token", "proxy_url", "exec"),
    },
    "exec": {"api_version", "command", "env", "args"},
    "registry": {"url", "username", "password"},
    "experiments": {"manifest"},
    "set": {"name", "value", "type"},
    "set_sensitive": {"name", "value", "type"},
    "set_list": {"name", "value"},
    "postrender": {"binary_path", "args"},
}

_OLD_NAME = r"(?<![\w./-])(?:set(?:_list|_sensitive|_string)?|postrender|kubernetes|registry|experiments)"
OLD_BLOCK = re.compile(rf'{_OLD_NAME}(?:[ \t]*+(?:\{{|/\*)|"\s*:)|dynamic"?\s*:|dynamic\s+"?{_OLD_NAME}\b')
OLD_INDEX = re.compile(r'(?:metadata|postrender)"?\]?\s*[.\[]\s*"?0')
"""Between them they match all text that has helm 2 syntax, and some that has not."""
NEW_ARGUMENT = re.compile(rf"(?:{_OLD_NAME}|registries)\s*(?:=|/\*)")


def conversions_for(block: Section) -> tuple[Conversion, ...]:
    return _OF_A_PROVIDER if block_type(block) == "provider" else _OF_A_CHART


def block_type(block: Section) -> str:
    node = block.layers[0].node
    return node.type if isinstance(node, nodes.Block) else ""


def files_of(module: Module) -> list[Source]:
    """Test files configure providers and read releases too."""
    return [*module.sources, *module.side_files(TESTS)]


def helm_blocks(module: Module) -> Iterator[Section]:
    """Each helm provider block, release and template, also in a `check` block, with no overrides merged."""
    label = label_for(module, HELM)
    if label is None:
        return
    for source in files_of(module):
        for words in (("provider", label), RELEASE, TEMPLATE):
            for block in source.blocks(*words):
                yield Section(module, (Layer(source, block, block.body),), block.labels)
        for check in source.blocks("check") if source.mentions(TEMPLATE[1]) else ():
            yield from _scoped_templates(Section(module, (Layer(source, check, check.body),)))


def _scoped_templates(check: Section) -> Iterator[Section]:
    yield from (block for block in check.blocks("data") if block.labels[:1] == TEMPLATE[1:])
    # JSON has an object where the native syntax has a label.
    for data in nested(check, "data").sections if check.value("data") else ():
        for holder in nested(data, TEMPLATE[1]).sections:
            for name in holder.names():
                yield from (replace(each, labels=(TEMPLATE[1], name)) for each in nested(holder, name).sections)


def calls_in(module: Module) -> list[Section]:
    return [call for call in module.blocks("module") if call.labels]


def old_parts(block: Section) -> list[nodes.Node]:
    """The nested blocks that helm 3 refuses, or their spellings in JSON."""
    source, _, body = block.layers[0]
    conversions = {conversion.block_type: conversion for conversion in conversions_for(block)}
    if source.origin is Origin.JSON:
        return [item for item in body.attributes() if _is_old_in_json(item, conversions)]
    types = {*conversions, IGNORED_BLOCK}
    return [item for item in body.items if isinstance(item, nodes.Block) and generated_type(item) in types]


def has_new_syntax(block: Section) -> bool:
    if block.layers[0].source.origin is Origin.JSON:
        return False
    return any(block.value(conversion.attribute_name) for conversion in conversions_for(block))


def _is_old_in_json(item: nodes.Attribute, conversions: dict[str, Conversion]) -> bool:
    """JSON spells a block as an object or as a list of them, and helm 3 takes only one of the two."""
    conversion = conversions.get(item.name or "")
    if conversion is None:
        return item.name in ("dynamic", IGNORED_BLOCK)
    wrong_type = nodes.Object if conversion.is_list else nodes.Tuple
    return conversion.new_name is not None or isinstance(item.value, wrong_type)


def seems_written_for_2(module: Module) -> bool:
    return any(map(old_parts, helm_blocks(module)))
