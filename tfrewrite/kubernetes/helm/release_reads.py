"""References to a release's `metadata` and `postrender`, which stop being lists, and to its `id`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.traversals import (
    NotConvertibleError,
    key_of,
    read_as_object,
    replace_span,
    takes_first_element,
)
from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.dependents import spread_of
from tfrewrite.kubernetes.helm.local_charts import files_at
from tfrewrite.kubernetes.helm.origins import Provenance, holds_a_release, may_be_a_release, provenance_before
from tfrewrite.kubernetes.helm.schema import CHANGED_ARGUMENTS, files_of
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.files import text_to_search
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression, Section

NOW_OBJECTS = ("metadata", "postrender")

_QUOTED_INDEX = re.compile(rf'"(?:{"|".join(NOW_OBJECTS)})(\[0\]|\.0\b)')
"""Terraform still takes the quoted references of 0.11 in `ignore_changes`."""
_READ_IN_A_TEMPLATE = re.compile(rf'[."](?:{"|".join(NOW_OBJECTS)})\b')
_MAY_COMPUTE_A_NAME = re.compile(r"[\w)\]]\[\s*[^\s\d*]|\b(?:for\s|lookup\(|values\()")
_CHANGE_WITH_EACH_UPDATE = ("revision", "last_deployed", None)


class ReleaseRead(NamedTuple):
    """A step that is taken from a release."""

    value: Expression
    traversal: nodes.Traversal
    position: int
    is_certain: bool
    """Otherwise it may also be taken from something else."""

    @property
    def attribute(self) -> str:
        return str(key_of(self.traversal.steps[self.position]))

    @property
    def is_indexed(self) -> bool:
        """Only helm 2 allows that."""
        return self.attribute != "id" and takes_first_element(self.value.source.text, self.traversal, self.position)

    @property
    def is_by_name(self) -> bool:
        """As in `metadata.name`, which only helm 3 allows."""
        following = self.traversal.steps[self.position + 1 : self.position + 2]
        return not self.is_indexed and any(isinstance(key_of(step), str) for step in following)

    @property
    def field_step(self) -> nodes.TraversalStep | None:
        """The step that takes one field of the object."""
        if not self.is_indexed and not self.is_by_name:
            return None
        return next(iter(self.traversal.steps[self.position + (2 if self.is_indexed else 1) :]), None)


def release_reads(module: Module, attributes: tuple[str, ...] = NOW_OBJECTS) -> list[ReleaseRead]:
    return module.remember(("release reads", attributes), lambda: list(_reads(module, attributes)))


def _reads(module: Module, attributes: tuple[str, ...]) -> Iterator[ReleaseRead]:
    for value in _nodes_near(module, re.compile(rf'[.\[]\s*"?(?:{"|".join(attributes)})\b')):
        if not isinstance(value.node, nodes.Traversal):
            continue
        for position, step in enumerate(value.node.steps):
            if key_of(step) in attributes and (found := provenance_before(value, position)) - {Provenance.OTHER}:
                yield ReleaseRead(value, value.node, position, found == {Provenance.RELEASE})


def _nodes_near(module: Module, pattern: re.Pattern[str]) -> Iterator[Expression]:
    """The nodes of each top-level block whose text matches."""
    for source in files_of(module):
        for header in source.headers if pattern.search(source.text, source.start, source.end) else ():
            if header.words[-1] != "=" and pattern.search(source.text, header.start, header.end):
                yield from (Expression(node, source, module) for node in source.item(header).walk())


def rewrite(read: ReleaseRead, is_for_helm_2: bool) -> tuple[list[Edit], list[Risk]]:
    """A read that is neither indexed nor by name means one thing or another, as `is_for_helm_2` says."""
    if not read.is_certain:
        return [], _risks_of_uncertain(read)
    try:
        own_name = _own_name(read)
        spread = spread_of([read.value] if read.attribute != "postrender" else [])
        # A data source that got a known value through a local would be read before a new release exists.
        if spread.dependents and own_name and not spread.reaches_a_data_source:
            return [own_name], []
        needs_edit = read.attribute != "id" and (read.is_indexed or (is_for_helm_2 and not read.is_by_name))
        layout = read.value.source.writer.layout(read.traversal)
        edits = read_as_object(layout, read.traversal, read.position) if needs_edit else []
    except NotConvertibleError as error:
        return [], [reasons.NOT_CONVERTIBLE.at(str(error))]
    field = key_of(read.field_step) if read.field_step else None
    is_stable = read.attribute == "id" or field not in _CHANGE_WITH_EACH_UPDATE
    harmed = [each for each in spread.dependents if not (is_stable and each.is_chart_value)]
    return edits, [reasons.DEPENDENT.at(f"{each} reads a release's `{read.attribute}`") for each in harmed[:1]]


def _risks_of_uncertain(read: ReleaseRead) -> list[Risk]:
    following = read.traversal.steps[read.position + 1 : read.position + 2]
    if read.attribute != "id" and not read.is_by_name and not any(step.key is None for step in following):
        return [reasons.RELEASE_REFERENCE.at(f"this `{read.attribute}` may be a release's, or something else's")]
    dependents = spread_of([read.value]).dependents
    return [reasons.DEPENDENT.at(f"{each} may read a release's `{read.attribute}`") for each in dependents[:1]]


def _own_name(read: ReleaseRead) -> Edit | None:
    """The edit that reads the same text from the release's own arguments, which stay known."""
    step, last = read.traversal.steps[read.position], read.field_step
    if read.attribute == "id":
        last, name = step, "name"
    elif last and key_of(last) in ("name", "namespace"):
        name = str(key_of(last))
    else:
        return None
    if isinstance(item := read.value.top_level_item, nodes.Block) and item.type == "provider":
        return None  # A provider that reads `id` is configured only once the release exists.
    return replace_span(read.value.source.writer.layout(read.traversal), nodes.Node(step.start, last.end), f".{name}")


def edits_to_ignore_changes(release: Section) -> list[Edit]:
    source, edits = release.whole.source, list[Edit]()
    for lifecycle in release.blocks("lifecycle"):
        ignored = lifecycle.value("ignore_changes")
        for node in ignored.node.children() if ignored else ():
            match node:
                case nodes.Traversal(base=nodes.Name(name=name), steps=[first, *_]):
                    if name in NOW_OBJECTS and key_of(first) == 0:
                        edits.append(replace_span(source.writer.layout(node), first, ""))
                case nodes.Literal() if index := _QUOTED_INDEX.match(source.text, node.start, node.end):
                    edits.append(Edit(*index.span(1), ""))
    return edits


def risks_of_lookups(module: Module) -> Iterator[tuple[Expression, Risk]]:
    """`lookup(release, "metadata", ...)` has no step to rewrite."""
    names = (*NOW_OBJECTS, *CHANGED_ARGUMENTS, "id")
    for value in _nodes_near(module, re.compile(f'"(?:{"|".join(names)})"')):
        match value.node:
            case nodes.Call(function="lookup", items=[holder, nodes.Literal(value=name), *_]) if name in names:
                if holds_a_release(value.at(holder)) and (name != "id" or spread_of([value]).dependents):
                    yield value, reasons.RELEASE_REFERENCE.at(f"`{name}` is read with `lookup`")


def risks_of_computed_names(module: Module) -> Iterator[tuple[Expression, Risk]]:
    """`release[key]`, `lookup(release, key)` and a loop over a release may read any of its attributes."""
    for value in _nodes_near(module, _MAY_COMPUTE_A_NAME):
        match value.node:
            case nodes.Traversal(steps=steps):
                computed = (at for at, step in enumerate(steps) if step.key and key_of(step) is None)
                is_found = any(Provenance.RELEASE in provenance_before(value, at) for at in computed)
            case nodes.Call(function="lookup", items=[holder, key, *_]):
                is_found = not isinstance(key, nodes.Literal) and may_be_a_release(value.at(holder))
            case nodes.For(items=[holder, *_]) | nodes.Call(function="values", items=[holder]):
                is_found = may_be_a_release(value.at(holder))
            case _:
                is_found = False
        if is_found:
            yield value, reasons.RELEASE_REFERENCE.at("the attribute that is read from a release is computed")


def risks_of_templates(module: Module) -> Iterator[tuple[Expression, Risk]]:
    """A template file is not rewritten."""
    for value in _nodes_near(module, re.compile("templatefile")):
        match value.node:
            case nodes.Call(function="templatefile", items=[path, variables]) if holds_a_release(value.at(variables)):
                texts = [text_to_search(each) for each in files_at(value.at(path))]
                if not texts or any(map(_READ_IN_A_TEMPLATE.search, texts)):
                    yield value, reasons.RELEASE_REFERENCE.at("this template is given a whole release")


def risks_of_outputs(module: Module) -> Iterator[tuple[Expression, Risk]]:
    """For a module whose outputs are read by others than its callers here."""
    for output in module.blocks("output"):
        if (value := output.value("value")) and holds_a_release(value):
            yield value, reasons.RELEASE_REFERENCE.at("this output holds a whole release, for readers elsewhere")
