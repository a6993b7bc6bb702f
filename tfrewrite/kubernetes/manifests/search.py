"""Finds what looks like a manifest in the inputs of an expression that cannot be followed exactly, such as a `for`."""

import os
from collections.abc import Iterator

from tfrewrite.hcl import nodes
from tfrewrite.kubernetes.manifests.data import Computed, ManifestValue, Unreadable
from tfrewrite.kubernetes.manifests.hcl_reader import HclReader, past_the_limit
from tfrewrite.kubernetes.manifests.text import ManifestText
from tfrewrite.kubernetes.removed_apis import VERSIONS
from tfrewrite.terraform.references import Reference
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.conversion import NotKnownError
from tfrewrite.terraform.values.every_use import evaluate, possible_texts
from tfrewrite.terraform.values.following import resolve
from tfrewrite.terraform.values.model import Value
from tfrewrite.terraform.values.paths import matching, paths_of

_CONTENT_OF = {"kubectl_file_documents": "content", "template_file": "template", "local_file": "content"}
_PATTERN_OF = {"kubectl_path_documents": "pattern", "kubectl_filename_list": "pattern", "local_file": "filename"}


def search(start: Expression, reader: HclReader) -> list[ManifestValue]:
    """Objects and texts that have an apiVersion, files that cannot be read, and strings that are a removed version."""
    found, pending, seen = list[ManifestValue](), [start], set[object]()
    while pending:
        values = evaluate(pending.pop(), all_branches=True)
        found += past_the_limit(values)
        for result in values:
            if (key := (result.expression, result.keys)) in seen:
                continue
            seen.add(key)
            try:
                inside = list(_inside(result, reader))
            except NotKnownError as limit:
                inside = [Unreadable(str(limit))]
            for each in inside:
                if isinstance(each, Expression):
                    pending.append(each)
                elif isinstance(each, Computed):
                    pending += [each.expression] if each.expression else []
                elif not isinstance(each, ManifestText) or "apiVersion" in each.value.text or is_bare_version(each):
                    found.append(each)
    return found


def is_bare_version(member: ManifestValue) -> bool:
    return isinstance(member, ManifestText) and member.value.text.strip('"') in VERSIONS


def _inside(result: Value, reader: HclReader) -> Iterator[ManifestValue | Expression]:
    value = result.expression
    if reference := result.reference:
        yield from _inputs_of(reference, reader)
        return
    match value.node:
        case nodes.Object() as entries if not entries.attribute("apiVersion"):
            yield from (value.at(entry.value) for entry in entries.attributes())
        case nodes.Template() if "apiVersion" not in value.text:
            yield from (value.at(item) for item in value.node.items)
        case nodes.Object() | nodes.Template() | nodes.Literal() | nodes.Call(function="file" | "templatefile"):
            # Only the outermost object is taken: one inside it is a reference, such as scaleTargetRef.
            yield from reader.read(value)
        case nodes.Call(function="fileset", items=[directory, pattern]):
            patterns = [
                os.path.join(top, glob)
                for top in _paths(value.at(directory))
                for glob in possible_texts(value.at(pattern))
                if glob
            ]
            yield from _files(patterns, value, None, reader)
        case nodes.Call(function="templatestring", items=[template, variables]):
            yield from _as_template(value.at(template), value.at(variables), reader)
        case node:
            yield from map(value.at, node.children())


def _inputs_of(reference: Reference, reader: HclReader) -> Iterator[ManifestValue | Expression]:
    kind, name = reference.address.kind, reference.address.type
    if kind in ("data", "resource") and name in (*_CONTENT_OF, *_PATTERN_OF) and (block := reference.declaration):
        if name == "template_file" and (template := block.value("template")):
            yield from _as_template(template, block.value("vars"), reader)
        elif content := block.value(_CONTENT_OF.get(name, "")):
            yield content
        elif pattern := block.value(_PATTERN_OF.get(name, "")):
            switch = block.value("disable_template")
            is_template = name != "local_file" and not (switch and resolve(switch).literal)
            yield from _files(_paths(pattern), pattern, block.value("vars"), reader, is_template)


def _as_template(
    template: Expression, variables: Expression | None, reader: HclReader
) -> Iterator[ManifestValue | Expression]:
    """A file that `file()` reads for a template has placeholders, as one that `templatefile()` reads has."""
    for result in evaluate(template, all_branches=True):
        match result.expression.node:
            case nodes.Call(function="file", items=[path]) if paths := _paths(result.expression.at(path)):
                yield from reader.files(paths, result.expression, variables, is_template=True)
            case _:
                yield result.expression


def _paths(expression: Expression) -> list[str]:
    return paths_of(evaluate(expression, all_branches=True), expression.module)


def _files(
    patterns: list[str], place: Expression, variables: Expression | None, reader: HclReader, is_template: bool = True
) -> list[ManifestValue]:
    paths = [path for pattern in patterns for path in matching(pattern, place.module)]
    return reader.files(paths, place, variables, is_template)
