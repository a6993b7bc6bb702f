"""The edits that make a provider read an ephemeral token in place of the data source's."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tfrewrite.aws.cluster_attributes import cluster_attribute_of
from tfrewrite.aws.cluster_names import AUTH, attribute_under_guard
from tfrewrite.aws.reasons import NOT_A_NAME
from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.kubernetes.connections import Connection
from tfrewrite.kubernetes.tokens import token_of
from tfrewrite.lint.reasons import JSON_FILE, SET_ELSEWHERE, UNFOLLOWABLE, Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.mentions import is_named_elsewhere, texts_of_tests
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import Reference, as_reference, readers, references_in
from tfrewrite.terraform.sections import Change, Expression, Section
from tfrewrite.terraform.source import Origin
from tfrewrite.terraform.values.dependencies import computed_from
from tfrewrite.terraform.values.equality import same_value
from tfrewrite.terraform.values.following import follow
from tfrewrite.terraform.values.model import Value

_DATA, _EPHEMERAL = "data", "ephemeral"


class TokenRead(NamedTuple):
    """A provider's token that is the `token` of a data source in the same module."""

    connection: Connection
    value: Expression
    followed: Value
    reference: Reference


def direct_read(connection: Connection) -> TokenRead | None:
    token = token_of(connection)
    result = token.read_from(AUTH, "token") if token else None
    if token is None or not isinstance(result, Value) or result.expression.module is not connection.module:
        return None
    reference = result.reference
    return (
        TokenRead(connection, token.value, result, reference) if reference and reference.address.kind == _DATA else None
    )


def saved_read(connection: Connection) -> TokenRead | Risk | None:
    """A Risk if the token comes from the data source in a way that cannot be rewritten."""
    token = token_of(connection)
    if token is None:
        return None
    if read := direct_read(connection):
        return read
    modules = {
        reference.value.module
        for value in computed_from(token.value, into_modules=True)
        for reference in references_in(value)
        if reference.address.is_a(_DATA, AUTH) and reference.path in ((), ("token",))
    }
    if not modules:
        return None
    if connection.module not in modules:
        return SET_ELSEWHERE.at("another module reads it, and each output or variable on its way must be `ephemeral`")
    risk = token.read_from(AUTH, "token")
    return risk if isinstance(risk, Risk) else None


def make_ephemeral(read: TokenRead, all_reads: Sequence[TokenRead]) -> list[Change] | Risk:
    """`all_reads` are all that are to be changed. The data source stays if anything else needs it."""
    block = read.reference.declaration
    if block is None:
        return UNFOLLOWABLE.at(f"{read.reference.address} is not declared here exactly once")
    if risk := _obstacle(read, block):
        return risk
    own = _in_place(read, all_reads) or _in_the_provider(read)
    if isinstance(own, Risk):
        return own
    if block.module.is_declared(Address.of(_EPHEMERAL, *block.labels)):
        return own if _has_equal_ephemeral(block) else UNFOLLOWABLE.at("another ephemeral resource has its name")
    sharing = [each for each in all_reads if each.reference.address == read.reference.address]
    together = [_in_place(each, all_reads) for each in sharing]
    if None in together or _has_other_readers(block, sharing):
        return [_copy_as_ephemeral(block.whole), *own]
    return [_rename_keyword(block.whole), *(change for changes in together for change in changes or ())]


def _obstacle(read: TokenRead, block: Section) -> Risk | None:
    if any(part.source.origin is Origin.JSON for part in (*block.parts, read.value, read.followed.expression)):
        return JSON_FILE.at()
    if len(block.layers) > 1:
        return SET_ELSEWHERE.at("an override file changes the data source")
    name = block.value("name")
    if name and (given := cluster_attribute_of(follow(name))) and given.aspect == "former name":
        return NOT_A_NAME.at(f"the data source is named by `{given.cluster.path[0]}`")
    if any(each.address == Address.of("self", "id") for each in references_in(block.whole)):
        return UNFOLLOWABLE.at("a postcondition reads `self.id`, which the ephemeral resource lacks")
    return None


def _in_place(read: TokenRead, all_reads: Sequence[TokenRead]) -> list[Change] | None:
    """The edit of the reference where it stands. None if a local would take the value to where it may not go."""
    site, written = read.followed.expression, as_reference(read.followed.expression)
    if written is None or not isinstance(site.node, nodes.Traversal):
        return None
    # A local that holds the whole data source may be asked for its `id`.
    if read.followed.route and "token" not in written.path:
        return None
    providers = [each.connection.provider.block for each in all_reads]
    return site.at(site.node.base).replace(_EPHEMERAL) if _reaches_only(providers, site) else None


def _reaches_only(providers: Sequence[Section], site: Expression) -> bool:
    """Most places refuse an ephemeral value, and so does a provider's `for_each`."""
    module = site.module
    settings = [value for block in providers for value in block.expressions() if value != block.value("for_each")]
    reached, seen = [site], set[str]()
    for place in reached:
        if any(setting.holds(place) for setting in settings):
            continue
        holder = next((name for name, all_ in module.locals.items() if any(it.value.holds(place) for it in all_)), None)
        if holder is None or is_named_elsewhere(module, Address.of("local", holder), place.source):
            return False
        if holder not in seen:
            seen.add(holder)
            reached += [reader.value for reader in readers(module, Address.of("local", holder))]
    return True


def _in_the_provider(read: TokenRead) -> list[Change] | Risk:
    """The provider reads the ephemeral token itself, and the local stays for its other readers."""
    code = None if read.connection.section.route else attribute_under_guard(read.followed, "token", read.value.source)
    if code is None:
        return UNFOLLOWABLE.at("the token is in a local whose other readers may refuse an ephemeral value")
    old, new = (str(Address.of(kind, *read.reference.address.labels)) for kind in (_DATA, _EPHEMERAL))
    return read.value.replace(re.sub(rf"\b{re.escape(old)}(?![\w-])", new, code))


def _has_other_readers(block: Section, sharing: Sequence[TokenRead]) -> bool:
    module, address, source = block.module, Address.of(_DATA, *block.labels), block.whole.source
    sites = {each.followed.expression for each in sharing}
    if not sites.issuperset(reader.value for reader in readers(module, address)):
        return True
    # Other units run the module with other templates, and other folders may link to its file.
    is_apart = any(site.source is not source for site in sites)
    if is_apart and (
        _is_linked(block.whole) or any(it.source.origin is Origin.TEMPLATE for it in (*sites, block.whole))
    ):
        return True
    return is_named_elsewhere(module, address, source)


def _is_linked(block: Expression) -> bool:
    return any(block.source.path in each.links.values() for each in block.module.workspace.tree.listings.values())


def _has_equal_ephemeral(block: Section) -> bool:
    existing = block.module.declaration(Address.of(_EPHEMERAL, *block.labels))
    if existing is None or existing.names() != block.names():
        return False
    return all(
        ours.text == theirs.text or same_value(ours, theirs)
        for ours, theirs in zip(block.expressions(), existing.expressions(), strict=False)
    )


def _rename_keyword(block: Expression) -> Change:
    return Change(block.source, Edit(block.node.start, block.node.start + len(_DATA), _EPHEMERAL))


def _copy_as_ephemeral(block: Expression) -> Change:
    """A copy keeps the count, the provider, the waits and the layout."""
    raw, (start, end) = block.source.raw, (block.node.start, block.node.end)
    newline = "\r\n" if "\r\n" in raw else "\n"
    before = raw[raw.rfind("\n", 0, start) + 1 : start]
    indent = before if before.isspace() else ""
    return Change(block.source, Edit(end, end, f"{newline * 2}{indent}{_EPHEMERAL}{block.text.removeprefix(_DATA)}"))


_MOCKS = re.compile(rf'\bmock_provider\s+"?aws\b|\btarget\s*=.*\bdata\.{AUTH}\.')


def is_mocked(module: Module) -> bool:
    return any(map(_MOCKS.search, texts_of_tests(module)))
