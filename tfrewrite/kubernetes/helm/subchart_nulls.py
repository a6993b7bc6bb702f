"""A null for a subchart's value: helm 2.17 ignores it, and helm 3 removes the subchart's default."""

import re
from collections.abc import Iterator
from contextlib import suppress
from textwrap import dedent, indent

from tfrewrite.hcl import nodes
from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.local_charts import files_at, local_charts
from tfrewrite.kubernetes.helm.set_entries import entries_of
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.files import text_to_search
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.conversion import NotKnownError
from tfrewrite.terraform.values.declared_types import by_its_type
from tfrewrite.terraform.values.decoding import from_yaml
from tfrewrite.terraform.values.dependencies import computed_from
from tfrewrite.terraform.values.every_use import elements, evaluate
from tfrewrite.terraform.values.model import MAX_ELEMENTS, Collection, NoData, Value

_ENCODERS = ("yamlencode", "jsonencode")
_MAKERS_OF_MAPS = ("yamldecode", "jsondecode", "merge", "zipmap", "tomap")
_ANY_TYPE = re.compile(r"\bany\b")
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#|//).*\n?", re.MULTILINE)
_HEREDOC = re.compile(r"<<-?(\w+)\n(.*?)^[ \t]*\1\b", re.MULTILINE | re.DOTALL)
_NULL = re.compile(r"(?:(?<![=!])=|[:?]|\A)\s*(?:(?:!!)?null|Null|NULL|~)(?![\w>-])")
_TOP_LEVEL_KEY = re.compile(r"""^(?=[\w"'])""", re.MULTILINE)
_UNKNOWN_LINE = re.compile(rf"^[ \t]*{UNKNOWN}[ \t{UNKNOWN}]*\r?$", re.MULTILINE)
_TOP_LEVEL_NULL = re.compile(r"^[\w.-]+:[ \t]*(?:null|~)", re.MULTILINE)
_KEY_WITHOUT_A_VALUE = re.compile(
    r"^([ ]+)[\w\"'./-]+:[ \t]*(?:#.*)?\r?$(?!\s*^\1(?:[ ]+\S|-)|\s*[$%]\{)", re.MULTILINE
)


def risks_of_nulls(release: Section) -> Iterator[Risk]:
    """Any key of a chart that cannot be read may be a subchart's."""
    charts = local_charts(release)
    subcharts = {name for chart in charts for name in chart.subcharts}
    if charts and not subcharts:
        return
    keys = subcharts | {"global"} if charts else {""}
    for name in _names_set_to_null(release):
        if UNKNOWN in name or ("." in name and name.startswith(tuple(keys))):
            yield reasons.SUBCHART_NULL.at(f"`{name.replace(UNKNOWN, '*')}` may be set to null")
    values = release.value("values")
    texts = [_COMMENT_LINE.sub("", text) for text in _code_and_files_read(values)] if values else []
    if any("indent(" in text for text in texts):  # The top of one text may then lie under a key of another.
        texts = [indent(text, " ") for text in texts]
    has_null = any(_NULL.search(_TOP_LEVEL_NULL.sub("", text)) or _KEY_WITHOUT_A_VALUE.search(text) for text in texts)
    if (has_null and any(key in text for key in keys for text in texts)) or (
        values and any(key.startswith(tuple(keys)) for key in _keys_above_a_null(values))
    ):
        yield reasons.SUBCHART_NULL.at("`values` may hold a null")
    elif values and any(map(_has_unknown_keys, _documents(values))):
        yield reasons.SUBCHART_NULL.at("the files do not show all the keys of `values`, and one may be null")


def _names_set_to_null(release: Section) -> Iterator[str]:
    for block_type in ("set", "set_sensitive"):
        for entry in entries_of(release, block_type):
            if not entry.is_string and any(value and value.lower() == "null" for value in entry.values):
                yield from entry.names


def _documents(values: Expression) -> list[Value]:
    return [it for each in evaluate(values) for element in elements(each) for it in element.value()]


def _has_unknown_keys(document: Value) -> bool:
    node = document.expression.node
    if document.is_known or not (isinstance(node, nodes.Call) and node.function in _ENCODERS):
        return bool(_UNKNOWN_LINE.search(document.text or ""))
    encoded = [it for argument in node.items for it in evaluate(document.expression.at(argument))]
    maps = _maps_in(encoded)
    if len(maps) == MAX_ELEMENTS or not all(it.is_known for it in encoded):
        return True
    return any(each.others or any(map(_may_be_an_unknown_map, each.elements())) for each in maps)


def _may_be_an_unknown_map(value: Value) -> bool:
    """A resource's attribute, or an output that cannot be read, is taken for a string or a number."""
    if value.data is not NoData.UNKNOWN:
        return False
    node, reference = value.expression.node, value.reference
    if reference and reference.address.kind == "variable" and reference.declaration:
        type_ = reference.declaration.value("type")
        return type_ is None or bool(_ANY_TYPE.search(type_.text))
    return value.is_cut_off or (isinstance(node, nodes.Call) and node.function in _MAKERS_OF_MAPS)


def _keys_above_a_null(values: Expression) -> Iterator[str]:
    """The top-level keys that hold a null which no text shows, such as an unset `optional()` attribute."""
    for document in _documents(values):
        if isinstance(document.data, str):
            with suppress(NotKnownError):
                yield from _keys_holding_a_null(from_yaml(document.data.replace(UNKNOWN, "x"), document.expression))
            # A document that is only partly known may not parse. Each top-level key starts a part.
            for text in _TOP_LEVEL_KEY.split(_COMMENT_LINE.sub("", document.data))[1:]:
                if _KEY_WITHOUT_A_VALUE.search(text) or _NULL.search(text.partition("\n")[2]):
                    yield text.lstrip("\"'")
    for part in computed_from(values, into_modules=True):
        for node in part.node.walk():
            if isinstance(node, nodes.Call) and node.function in _ENCODERS and node.items:
                for value in evaluate(part.at(node.items[0])):
                    yield from _keys_holding_a_null(value)


def _keys_holding_a_null(document: Value) -> Iterator[str]:
    entries = document.data.entries if isinstance(document.data, Collection) else {}
    return (str(key) for key, below in entries.items() if _holds_a_null(below()))


def _holds_a_null(values: list[Value]) -> bool:
    return any(it.data is None for each in _maps_in(values) for it in _typed(each.elements()))


def _maps_in(values: list[Value]) -> set[Collection]:
    """Up to MAX_ELEMENTS of them. Helm merges maps, and replaces a list whole."""
    pending, found = _typed(values), set[Collection]()
    while pending and len(found) < MAX_ELEMENTS:
        data = pending.pop().data
        if isinstance(data, Collection) and data.is_mapping and data not in found:
            found.add(data)
            pending += _typed(data.elements())
    return found


def _typed(values: list[Value]) -> list[Value]:
    return [typed for it in values for typed in by_its_type(it)]


def _code_and_files_read(values: Expression) -> Iterator[str]:
    """The code that it is computed from, and the files that this code reads."""
    for part in computed_from(values, into_modules=True):
        code = part.text.replace("\r\n", "\n")
        yield _HEREDOC.sub("", code).replace("\\n", "\n")
        yield from (dedent(heredoc[2]) for heredoc in _HEREDOC.finditer(code))
        for node in part.node.walk():
            if isinstance(node, nodes.Call) and node.function in ("file", "templatefile") and node.items:
                yield from map(text_to_search, files_at(part.at(node.items[0])))
