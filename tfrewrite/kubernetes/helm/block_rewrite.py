"""What helm 3 needs of one provider block, release or template, apart from its blocks becoming attributes."""

from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.one_line import as_operand
from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.chart_version import names_one_chart, risks_of_version
from tfrewrite.kubernetes.helm.known_values import may_be_unknown_at_plan, possible_texts
from tfrewrite.kubernetes.helm.schema import IGNORED_BLOCK, KEYS, conversions_for
from tfrewrite.kubernetes.helm.set_risks import risks_of_entries
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.expressions.following import is_set, resolve, text_of
from tfrewrite.terraform.expressions.variables import is_never_blank
from tfrewrite.terraform.sections import Expression, Section


class ArgumentFault(NamedTuple):
    message: str
    remedy: str
    edits: list[Edit]


def edits_to_lists(block: Section) -> Iterator[Edit]:
    """helm 2 dropped the empty strings in a `set_list`, as `compact` does."""
    for content in _contents(block, "set_list"):
        value = content.value("value")
        if value is None or _has_no_blanks(value):
            continue
        yield Edit(value.node.start, value.node.start, "compact(")
        yield Edit(value.node.end, value.node.end, ")")


def _has_no_blanks(value: Expression) -> bool:
    leaf = resolve(value)
    node = leaf.value.node
    if leaf.keys:
        return False
    if isinstance(node, nodes.Tuple):
        return all(_is_filled(leaf.value.at(item)) for item in node.items)
    return isinstance(node, nodes.Call) and node.function == "compact"


def _is_filled(item: Expression) -> bool:
    return is_never_blank(item) or isinstance(resolve(item).literal, float | bool)


def edits_to_template(template: Section) -> list[Edit]:
    return template.whole.source.writer.remove([block.whole.node for block in template.blocks(IGNORED_BLOCK)])


def faults_of_arguments(block: Section, release: Section) -> Iterator[ArgumentFault]:
    """Arguments that did nothing on helm 2, and that helm 3 trips over. `release` is `block` with its overrides."""
    writer = block.whole.source.writer
    if (keyring := block.value("keyring")) and _verifies(release) is False and resolve(keyring).value.text != "null":
        edits = writer.replace(keyring.node, "null")
        yield ArgumentFault("helm 3 refuses a `keyring` without `verify`", "Make `keyring` null.", edits)
    if (version := block.value("version")) and text_of(version) == "" and names_one_chart(release):
        edits = writer.replace(version.node, "null")
        yield ArgumentFault("helm 3 refuses an empty `version`", "Make `version` null.", edits)
    if (description := block.value("description")) and (code := _null_if_empty(description)):
        edits = writer.replace(description.node, code)
        yield ArgumentFault("helm 3 refuses an empty `description`", "Make `description` null when it is empty.", edits)


def _null_if_empty(value: Expression) -> str | None:
    """The code to put in its place, if it may be empty."""
    if text_of(value) == "":
        return "null"
    if "" in possible_texts(value) and (code := value.code_for(value.source)):
        code = as_operand(value.node, code)
        return f'{code} == "" ? null : {code}'
    return None


def _verifies(release: Section) -> bool | None:
    verify = release.value("verify")
    if verify is None or not is_set(verify):
        return False
    return {True: True, "true": True, False: False, "false": False}.get(resolve(verify).literal)


def risks_of_release(release: Section) -> Iterator[Risk]:
    version = release.value("version")
    if not (version and text_of(version) == "" and names_one_chart(release)):
        yield from risks_of_version(release)
    keyring = release.value("keyring")
    if keyring and _verifies(release) is None and possible_texts(keyring) != [None]:
        yield reasons.KEYRING.at()
    if release.blocks(IGNORED_BLOCK):
        yield reasons.NOT_CONVERTIBLE.at(f"a release has had no `{IGNORED_BLOCK}` since helm 2.0")


def risks_of_nested_blocks(block: Section) -> Iterator[Risk]:
    yield from risks_of_entries(block)
    for conversion in conversions_for(block):
        yield from _unknown_keys(block, conversion.block_type)
    must_be_known = block.blocks("postrender")
    for connection in _contents(block, "kubernetes"):
        yield from _unknown_keys(connection, "exec")
        must_be_known += connection.blocks("exec")
    if (lint := block.value("lint")) and set(possible_texts(lint)) - {None, "false"}:
        must_be_known += [each for name in ("set", "set_list", "set_sensitive") for each in block.blocks(name)]
    for dynamic in must_be_known:
        if dynamic.labels and (for_each := dynamic.value("for_each")) and may_be_unknown_at_plan(for_each):
            yield reasons.UNKNOWN_AT_PLAN.at(f'`dynamic "{dynamic.labels[0]}"`')


def _contents(holder: Section, block_type: str) -> list[Section]:
    return [
        each for block in holder.blocks(block_type) for each in (block.blocks("content") if block.labels else [block])
    ]


def _unknown_keys(holder: Section, block_type: str) -> Iterator[Risk]:
    for content in _contents(holder, block_type):
        for name in content.names():
            if name not in KEYS[block_type] and content.value(name):
                yield reasons.UNKNOWN_KEY.at(f"`{name}` in `{block_type}`")
