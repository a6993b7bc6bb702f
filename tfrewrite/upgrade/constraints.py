"""The version constraints on a provider: where they are written, and what they become."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.entries import Entry, render_lines
from tfrewrite.lint.reasons import SET_ELSEWHERE, UNRESOLVED_USE, Risk
from tfrewrite.terraform import wrappers
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.nesting import nested
from tfrewrite.terraform.providers import label_for
from tfrewrite.terraform.requirements import string_of
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Origin, Source
from tfrewrite.terraform.uses.fragments import is_part_of_another
from tfrewrite.terraform.versions import Versions
from tfrewrite.upgrade.definition import ProviderUpgrade

_LICENCE = re.compile(r"copyright|licen[cs]e", re.IGNORECASE)


def requirements_of(module: Module, provider: str) -> Iterator[Expression]:
    """Each value that `required_providers` gives a provider: an object, or a constraint alone."""
    label = label_for(module, provider)
    for holder in required_providers(module):
        if label and (value := holder.value(label)):
            yield value


def required_providers(module: Module) -> list[Section]:
    return [each for block in module.blocks("terraform") for each in nested(block, "required_providers").sections]


def constraints_of(module: Module, provider: str) -> Iterator[Expression]:
    """Those that are written out, and so can be edited."""
    return (it for it in _versions_given(module, provider) if string_of(it.node).strip() and not it.has_terragrunt_part)


def generated_constraints_of(module: Module, provider: str) -> Iterator[Expression]:
    """Those that Terragrunt fills in."""
    return (
        it
        for it in _versions_given(module, provider)
        if it.has_terragrunt_part and not isinstance(it.node, nodes.Object)
    )


def _versions_given(module: Module, provider: str) -> Iterator[Expression]:
    for value in requirements_of(module, provider):
        version = value.node.attribute("version") if isinstance(value.node, nodes.Object) else None
        yield value.at(version.value) if version else value
    label = label_for(module, provider)
    yield from filter(None, (block.value("version") for block in (module.blocks("provider", label) if label else ())))


def generated_versions(constraint: Expression) -> Versions | None:
    generated = wrappers.as_generated(constraint)
    text = string_of(generated.node if generated else None)
    return Versions.parse(text) if text else None


def risks_of_generated(constraint: Expression, name: str, release: str) -> Iterator[tuple[Expression, Risk]]:
    """It is set elsewhere, perhaps for each unit, so it is never edited. It must admit the release, or a later one."""
    versions, detail = generated_versions(constraint), f"Terragrunt fills in the constraint on {name}"
    if versions is None:
        yield constraint, UNRESOLVED_USE.at(f"{detail}; check that it admits {release}")
    elif versions.within(f"< {release}"):
        yield constraint, SET_ELSEWHERE.at(f"{detail}; first raise it to {release}")


def versions_in(constraint: Expression) -> Versions:
    return Versions.parse(string_of(constraint.node)).as_released()


def exclusions_in(constraint: str) -> list[str]:
    return [part.strip() for part in constraint.split(",") if part.strip().startswith("!=")]


class Target(NamedTuple):
    """The releases that new constraints must leave room for."""

    upgrade: ProviderUpgrade
    pinned: Versions
    """What is allowed by the constraints and lock files that stay as they are."""
    excludes_tested_release: bool

    def raised(self, constraint: str) -> str:
        """The same style of constraint, on the new major version."""
        return ", ".join([self._bound(constraint.strip()), *exclusions_in(constraint)])

    def _bound(self, text: str) -> str:
        release, minor = self.upgrade.release, self.upgrade.minor_release
        if not self.pinned & Versions.parse(release):
            return f">= {self.upgrade.major}.0"
        is_exact = "," not in text and text[0] not in "~<>!"
        if is_exact and not self.excludes_tested_release:
            return f"= {release}" if text[0] == "=" else release
        return f"~> {minor}" if is_exact or "~" in text or "<" in text else f">= {minor}"


def edits_to_add_constraint(
    module: Module, provider: str, constraint: str, settings: Sequence[Entry] = ()
) -> tuple[Expression, list[Edit]] | None:
    """The place and the edits that add a constraint. None if there is one, or the place is not in its own files.

    `settings` go before a new `required_providers` block, if there is to be one.
    """
    views = module.workspace.views(module.directory)
    label = label_for(module, provider)
    if (
        label is None
        or not views
        or is_part_of_another(module)
        or not all(_can_get_a_constraint(it, provider) for it in views)
    ):
        return None
    version = Entry("version", f'"{constraint}"')
    entry = Entry(label, [Entry("source", f'"{provider}"'), version], always_object=True)
    for value in requirements_of(module, provider):
        if not isinstance(value.node, nodes.Object):
            return None
        if existing := value.node.attribute("version"):
            # It is blank, or is not a plain string.
            return value, value.source.writer.replace(existing.value, f'"{constraint}"')
        return value, value.source.writer.add(value.node, [version])
    for holder in required_providers(module):
        return holder.whole, holder.whole.source.writer.add(holder.layers[0].container, [entry])
    return edits_to_add_settings(module, [*settings, Entry("required_providers", [entry])], label)


def edits_to_add_settings(module: Module, entries: list[Entry], label: str) -> tuple[Expression, list[Edit]] | None:
    """Adds to one of the module's `terraform` blocks, or to a new one, preferably in a file that mentions `label`."""
    blocks = [block for block in module.blocks("terraform") if is_own(block.whole)]
    backends = [block.whole.source for block in blocks if _is_a_backend_file(block)]
    blocks.sort(key=lambda block: (_is_a_backend_file(block), not block.blocks("required_providers")))
    first = _first_block(module, backends, label)
    if blocks and (first is None or not _is_a_backend_file(blocks[0])):
        return blocks[0].whole, blocks[0].whole.source.writer.add(blocks[0].layers[0].container, entries)
    return (first, [_block_beside(first, entries)]) if first else None


def _is_a_backend_file(block: Section) -> bool:
    """A file with nothing but the backend is often written by a script, or swapped for each environment."""
    source, _, body = block.layers[0]
    backends = [*block.blocks("backend"), *block.blocks("cloud")]
    return len(source.headers) == len(body.items) == len(backends) == 1 and not _has_a_usual_name(source)


def _has_a_usual_name(source: Source) -> bool:
    return source.name.startswith(("version", "provider", "terraform"))


def _can_get_a_constraint(view: Module, provider: str) -> bool:
    """A module may have only one `required_providers` block, so one that may be generated rules out another."""
    if any(constraints_of(view, provider)) or wrappers.may_add(view, "required_providers"):
        return False
    return all(is_own(holder.whole) for holder in required_providers(view))


def is_own(place: Expression) -> bool:
    source = place.source
    is_here = os.path.dirname(source.path) == place.module.directory
    return is_here and source.origin is Origin.NATIVE and not source.is_override


def _first_block(module: Module, left_out: list[Source], label: str) -> Expression | None:
    """The first block of the file that best suits a new `terraform` block."""
    firsts = [
        Expression(it.item(it.headers[0]), it, module) for it in module.sources if it.headers and it not in left_out
    ]

    def rank(place: Expression) -> tuple[bool, ...]:
        source = place.source
        is_usual = _has_a_usual_name(source)
        return not is_usual, not source.headers_of("provider"), source.name != "main.tf", not source.mentions(label)

    return min((it for it in firsts if is_own(it) and isinstance(it.node, nodes.Block)), key=rank, default=None)


def _block_beside(first: Expression, entries: list[Entry]) -> Edit:
    """Above the block and its comments; below, if those are a licence, which must stay at the top of the file."""
    layout = first.source.writer.layout(first.node)
    start = layout.before_comment_lines(layout.line_start(first.node.start))
    unit = layout.unit()
    rows = [row for it in entries for row in ("", *(unit + line for line in render_lines([it], True, unit)))]
    lines, newline = ["terraform {", *rows[1:], "}"], layout.newline(start)
    rest = layout.rest_of_line(first.node.end)
    if rest and any(map(_LICENCE.search, layout.comments(start, first.node.start))):
        lines = ["", "", *lines] if layout.lacks_newline(rest.end) else ["", *lines, ""]
        return Edit(rest.end, rest.end, newline.join(lines))
    return Edit(start, start, newline.join([*lines, "", ""]))
