"""What helm 3 needs of one provider block, release or template, apart from its blocks becoming attributes."""

from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.hcl.edit.one_line import as_operand
from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.chart_version import names_one_chart, risks_of_version
from tfrewrite.kubernetes.helm.plan_risks import risks_of_planning
from tfrewrite.kubernetes.helm.release_settings import ignore_changes_of, ignores, may_be_on
from tfrewrite.kubernetes.helm.schema import IGNORED_BLOCK, KEYS, RELEASE, conversions_for
from tfrewrite.kubernetes.helm.set_risks import risks_of_entries
from tfrewrite.kubernetes.helm.subchart_nulls import risks_of_nulls
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.plan_time import may_be_unknown_at_plan
from tfrewrite.terraform.references import readers
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Origin
from tfrewrite.terraform.values.blanks import is_never_blank
from tfrewrite.terraform.values.every_use import possible_texts
from tfrewrite.terraform.values.following import is_set, resolve, text_of


class ArgumentFault(NamedTuple):
    message: str
    remedy: str
    edits: list[Edit]


def edits_to_lists(block: Section) -> Iterator[Edit]:
    """helm 2 dropped the empty strings in a `set_list` and in a post-renderer's `args`, as `compact` does."""
    for content in _contents(block, "set_list"):
        if (value := content.value("value")) and not _has_no_blanks(value):
            yield from _wrapped(value, "compact(", ")")
    for content in _contents(block, "postrender") if block.labels[0] == RELEASE[1] else ():
        if (args := content.value("args")) and is_set(args) and not _has_no_blanks(args):
            # `args` is optional, and `compact` refuses null.
            is_list = isinstance(resolve(args).expression.node, nodes.Tuple | nodes.For)
            yield from _wrapped(args, "compact(", ")") if is_list else _wrapped(args, "compact(coalesce(", ", []))")


def _wrapped(value: Expression, before: str, after: str) -> list[Edit]:
    return [Edit(value.node.start, value.node.start, before), Edit(value.node.end, value.node.end, after)]


def _has_no_blanks(value: Expression) -> bool:
    result = resolve(value)
    node = result.expression.node
    if result.keys:
        return False
    if isinstance(node, nodes.Tuple):
        return all(_is_filled(result.expression.at(item)) for item in node.items)
    return isinstance(node, nodes.Call) and node.function == "compact"


def _is_filled(item: Expression) -> bool:
    return is_never_blank(item) or isinstance(resolve(item).literal, float | bool)


def edits_to_template(template: Section) -> list[Edit]:
    return template.whole.source.writer.remove([block.whole.node for block in template.blocks(IGNORED_BLOCK)])


def edits_to_keep_notes(template: Section) -> list[Edit]:
    """`render_subchart_notes` was true by default, and matters only to what reads `notes`."""
    address, name = Address.of("data", *template.labels), "render_subchart_notes"
    merged = template.module.declaration(address) or template
    is_read = any(each.path[:1] in ((), ("notes",)) for each in readers(template.module, address))
    if not is_read or merged.value(name) or merged.whole.node is not template.whole.node:
        return []
    source, _, body = template.layers[0]
    return source.writer.add(body, [Entry(name, "true")])


def _edits_to_ignore_keyring(block: Section, release: Section) -> list[Edit]:
    """helm 2 stored an empty `keyring`, and helm 3 plans the stored one even where the configuration has null."""
    source, _, body = block.layers[0]
    if source.origin is Origin.JSON or not _needs_keyring_ignored(release) or len(release.layers) > 1:
        return []
    if (ignored := ignore_changes_of(release)) and isinstance(ignored.node, nodes.Tuple):
        return source.writer.append(ignored.node, ["keyring"])
    entry = Entry("ignore_changes", "[keyring]", comment='The state may hold `keyring = ""`, which helm 3 refuses.')
    for lifecycle in block.blocks("lifecycle"):
        return source.writer.add(lifecycle.layers[0].container, [entry])
    return source.writer.add(body, [Entry("lifecycle", [entry])])


def _needs_keyring_ignored(release: Section) -> bool:
    keyring = release.value("keyring")
    may_be_empty = keyring is not None and not {"", UNKNOWN}.isdisjoint(possible_texts(keyring))
    return may_be_empty and not ignores(release, "keyring")


def faults_of_arguments(block: Section, release: Section) -> Iterator[ArgumentFault]:
    """Arguments that did nothing on helm 2, and that helm 3 trips over. `release` is `block` with its overrides."""
    writer = block.whole.source.writer
    if (
        (keyring := block.value("keyring"))
        and _verifies(release) is False
        and resolve(keyring).expression.text != "null"
    ):
        edits = [*writer.replace(keyring.node, "null"), *_edits_to_ignore_keyring(block, release)]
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
    elif _needs_keyring_ignored(release) and _verifies(release) is False and len(release.layers) > 1:
        yield reasons.KEYRING.at("an override keeps `keyring` from being added to `ignore_changes`")
    yield from risks_of_planning(release)
    yield from risks_of_nulls(release)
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
    if may_be_on(block, "lint"):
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
