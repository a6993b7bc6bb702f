"""Terragrunt `generate` blocks, as the Terraform files that they will write.

A heredoc is masked into plain HCL of the same length, so a span in it is a span in the file:
Terragrunt's `${...}` becomes a run of one rare letter, and `$${` becomes Terraform's `${ `.
"""

import os
import re
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.errors import HclSyntaxError
from tfrewrite.hcl.nodes import Container, Node
from tfrewrite.hcl.parser import parse
from tfrewrite.hcl.strings import unescape_sequences
from tfrewrite.terraform.files import CONFIGURATION
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.source import FILLED_IN, Origin, Source
from tfrewrite.terraform.terragrunt.scope import evaluate_text

_ALONE_ON_A_LINE = re.compile(r"\n[ \t]*\$\{")


class GenerateBlock(NamedTuple):
    label: str
    target: str
    """The name of the file that it writes."""
    overwrites: bool
    is_optional: bool
    """`disable` is a condition, or `if_exists` is not known."""
    host: Source
    contents: Node
    source: Source | None
    """None if the contents are not a heredoc that reads as HCL."""

    @property
    def is_partial(self) -> bool:
        """Whether an interpolation stands on a line of its own, where it can bring whole blocks."""
        return bool(_ALONE_ON_A_LINE.search(self.host.text, self.contents.start, self.contents.end))


def templates_in(host: Source) -> list[GenerateBlock]:
    containers: list[tuple[str, Container]] = [("".join(block.labels), block.body) for block in host.blocks("generate")]
    if (attribute := host.attribute("generate")) and isinstance(attribute.value, nodes.Object):
        for entry in attribute.value.attributes():
            if isinstance(entry.value, nodes.Object):
                containers.append((entry.name or "", entry.value))
    templates = []
    for label, container in containers:
        if (contents := container.attribute("contents")) and _literal(container, "disable") is not True:
            path, if_exists = (_string(container, name, host) for name in ("path", "if_exists"))
            target = f"{label}.tf" if UNKNOWN in os.path.basename(path) or not path else _name_in_module(path)
            if target.endswith(CONFIGURATION):
                overwrites = if_exists != "skip"
                is_optional = bool(container.attribute("disable")) and _literal(container, "disable") is not False
                is_optional = is_optional or UNKNOWN in if_exists
                source = _read(host, target, contents.value)
                templates.append(GenerateBlock(label, target, overwrites, is_optional, host, contents.value, source))
    return templates


def files_removed_by(host: Source) -> list[str]:
    """Patterns for the names of the module's files that may not reach Terraform."""
    patterns = []
    for block in host.blocks("terraform") if host.mentions("exclude_from_copy") else ():
        if excluded := block.body.attribute("exclude_from_copy"):
            items = excluded.value.items if isinstance(excluded.value, nodes.Tuple) else [excluded.value]
            patterns += [evaluate_text(item, host, None) for item in items]
    for block in host.blocks("generate") if host.mentions("if_disabled") else ():
        is_ever_disabled = block.body.attribute("disable") and _literal(block.body, "disable") is not False
        if is_ever_disabled and _string(block.body, "if_disabled", host) not in ("", "skip", "remove_terragrunt"):
            patterns.append(_string(block.body, "path", host))
    return [re.sub(rf"{UNKNOWN}|\{{.*\}}", "*", os.path.basename(pattern)) for pattern in patterns]


def _name_in_module(path: str) -> str:
    return os.path.basename(path) if UNKNOWN in path else path.removeprefix("./")


def _string(container: Container, name: str, host: Source) -> str:
    attribute = container.attribute(name)
    return evaluate_text(attribute.value, host, None) if attribute else ""


def _literal(container: Container, name: str) -> object:
    attribute = container.attribute(name)
    return attribute.value.value if attribute and isinstance(attribute.value, nodes.Literal) else None


def _read(host: Source, target: str, contents: Node) -> Source | None:
    if not isinstance(contents, nodes.Template) or not contents.heredoc or target.endswith(".json"):
        return None
    start = contents.items[0].start if contents.items else contents.end
    end = contents.items[-1].end if contents.items else contents.end
    pieces = [host.text[:start]]
    for part in contents.items:
        if isinstance(part, nodes.Text):
            pieces.append(unescape_sequences(host.text[part.start : part.end]))
        elif isinstance(part, nodes.Interpolation):
            pieces.append(FILLED_IN * (part.end - part.start))
        else:
            return None
    masked = "".join(pieces) + host.text[end:]
    try:
        parse(masked, start, end)
    except HclSyntaxError:
        return None
    return Source(host.path, target, Origin.TEMPLATE, masked, start, end, host.text)
