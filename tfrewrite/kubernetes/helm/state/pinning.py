"""Pins a chart to the version that is installed."""

from typing import NamedTuple

from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.kubernetes.helm.chart_version import is_exact
from tfrewrite.kubernetes.helm.local_charts import local_charts
from tfrewrite.kubernetes.helm.state.installed import installed_for, installed_versions
from tfrewrite.terraform.references import Reference, readers
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.every_use import evaluate, possible_texts
from tfrewrite.terraform.values.model import Value


class Pin(NamedTuple):
    place: Expression
    edits: list[Edit]


def pin_of(release: Section) -> Pin | None:
    """None unless every use has a state, they agree, and one edit in this module sets the version."""
    versions = installed_versions(release)
    if len(versions) != 1 or not _has_one_chart(release):
        return None
    [version] = versions
    if any(chart.version.removeprefix("v") != version.removeprefix("v") for chart in local_charts(release)):
        return None
    code, argument = f'"{version}"', release.value("version")
    if argument is None:
        source, _, body = release.layers[0]
        edits = source.writer.add(body, [Entry("version", code)], body.attribute("chart"))
        return Pin(release.whole, [_with_the_line_above(edit, source.text) for edit in edits])
    values = evaluate(argument)
    if not local_charts(release) and all(is_exact(it.text or "") for it in values):
        # Another exact version may be a change that is yet to be applied.
        return None
    if len(values) == 1 and _is_only_this_version(values[0], argument):
        place = values[0].expression
        return Pin(place, place.source.writer.replace(place.node, code))
    given = argument.code_for(argument.source)
    if given and any(it.is_blank for it in values) and all(it.is_blank or is_exact(it.text or "") for it in values):
        return Pin(argument, argument.source.writer.replace(argument.node, f"coalesce({given}, {code})"))
    return None


def _with_the_line_above(edit: Edit, text: str) -> Edit:
    """Another edit may start where a line is inserted, and then their order would be open."""
    inserts_a_line = edit.start == edit.end and text[edit.start - 1] == "\n"
    return Edit(edit.start - 1, edit.end, f"\n{edit.text}") if inserts_a_line else edit


def _has_one_chart(release: Section) -> bool:
    """A use that installs nothing today may name another chart."""
    arguments = filter(None, map(release.value, ("chart", "repository")))
    is_installed = installed_for(release).agreed("chart") is not None
    return is_installed and all(len(possible_texts(argument)) == 1 for argument in arguments)


def _is_only_this_version(value: Value, argument: Expression) -> bool:
    """Whether it is a literal in the release, or one in this module that nothing else reads."""
    if value.expression.node is argument.node:
        return value.is_literal
    is_here = value.is_literal and value.expression.source in argument.module.sources and not value.functions
    return is_here and not value.is_blank and all(map(_has_no_other_reader, value.route))


def _has_no_other_reader(reference: Reference) -> bool:
    """One that reads another key of the same object does not count."""
    others = [
        it for it in readers(reference.value.module, reference.address) if it.value.node is not reference.value.node
    ]
    keys = [it.path[0] if it.path else None for it in (reference, *others)]
    return not others or (None not in keys and keys.count(keys[0]) == 1)
