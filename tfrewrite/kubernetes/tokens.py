"""Where a provider's token comes from, and what else changes when it goes."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.kubernetes import kubeconfig
from tfrewrite.kubernetes.connections import CA, HOST, Connection
from tfrewrite.kubernetes.reasons import CALLER_TOKEN, CHILD_TOKEN, HELM_2_SYNTAX, NO_EXEC, OTHER_CREDENTIALS
from tfrewrite.lint.reasons import LIVE_BRANCH, SET_ELSEWHERE, UNFOLLOWABLE, Risk
from tfrewrite.terraform.providers import provider_blocks
from tfrewrite.terraform.references import Reference, reached_from
from tfrewrite.terraform.remote_states import values_across_roots
from tfrewrite.terraform.sections import Change, Expression, Setting, changes
from tfrewrite.terraform.uses.model import UseKind, known_uses, name_from
from tfrewrite.terraform.values.blanks import may_be_blank
from tfrewrite.terraform.values.following import follow, non_blank
from tfrewrite.terraform.values.model import Value

API_GROUP, BETA = "client.authentication.k8s.io/", "v1beta1"

_BEAT_EXEC = (*kubeconfig.PATHS, "client_certificate", "client_key", "username", "password")
_WORD = re.compile(r"[\w-]+")


class Token(NamedTuple):
    setting: Setting
    branches: list[Value]
    """Its branches that are not blank."""

    @property
    def value(self) -> Expression:
        return self.setting.value

    @property
    def is_optional(self) -> bool:
        return any(result.is_conditional for result in self.branches) or may_be_blank(self.value)

    def read_from(self, data_source: str, attribute: str) -> Value | Risk | None:
        """The branch that reads this attribute of this data source, or why it is read but cannot be replaced."""
        direct = [result for result in self.branches if _reads(result, data_source, attribute)]
        if direct:
            return direct[0] if len(self.branches) == 1 else LIVE_BRANCH.at("the token may be another one")
        if any(result.is_cut_off for result in self.branches):
            return UNFOLLOWABLE.at("the token comes from a cycle or too long a chain of locals")
        starts = follow(self.value, into_modules=True)
        for reference in _reached_through_children(starts):
            if _is_token_of(reference, data_source):
                if reference.value.module is self.value.module:
                    return UNFOLLOWABLE.at(f"the token is computed from {reference.address}")
                return CHILD_TOKEN.at(f"it leads to {reference.address}")
        return self._passed_by_a_caller(data_source)

    def _passed_by_a_caller(self, data_source: str) -> Risk | None:
        for result in values_across_roots(self.value):
            direct = result.reference if result.reference and result.reference.address.kind != "module" else None
            for reference in [direct] if direct else _reached_through_children([result]):
                if _is_token_of(reference, data_source) and reference.value.module is not self.value.module:
                    file = name_from(self.value.module, reference.value.source.path)
                    return CALLER_TOKEN.at(f"it comes from {reference.address} in {file}")
        return None


def token_of(connection: Connection) -> Token | None:
    settings = connection.section.settings("token")
    results = non_blank(follow(settings[-1].value)) if settings else []
    return Token(settings[-1], results) if results else None


def removal_risks(connection: Connection) -> list[Risk]:
    """The ways in which relying on exec could go wrong, whoever issued the token."""
    provider, risks = connection.provider, list[Risk]()
    risks += [OTHER_CREDENTIALS.at(f"`{name}` is set") for name in _BEAT_EXEC if connection.has(name)]
    if connection.load_config_file:
        risks.append(OTHER_CREDENTIALS.at("`load_config_file` is not false"))
    if connection.load_config_file is None and provider.is_one_of_in_some_use(provider.kind.loads_kubeconfig):
        risks += _risks_of_not_loading(connection)
    if provider.is_one_of_in_some_use(provider.kind.no_exec):
        risks.append(NO_EXEC.at())
    if provider.has_refused_block:
        risks.append(HELM_2_SYNTAX.at())
    if len(connection.section.settings("token")) > 1:
        risks.append(SET_ELSEWHERE.at("an override file and the block that it overrides both set a token"))
    return risks + _risks_of_copied_overrides(connection)


def _risks_of_copied_overrides(connection: Connection) -> list[Risk]:
    """Once files are copied together, the block may override one that is not read here, or be overridden by it."""
    name, own = connection.provider.name, [layer.source for layer in connection.provider.block.layers]
    copies = (use.module for use in known_uses(connection.module) if use.kind is UseKind.COPY and use.module)
    blocks = (block for other in copies for block in provider_blocks(other, name.label).get(name, []))
    return [
        OTHER_CREDENTIALS.at(f"a copy merges this block with one in {name_from(connection.module, source.path)}")
        for source in (layer.source for block in blocks for layer in block.layers)
        if (source.is_override or own[0].is_override) and all(source.path != it.path for it in own)
    ]


def _risks_of_not_loading(connection: Connection) -> list[Risk]:
    if not connection.names_its_cluster:
        return [OTHER_CREDENTIALS.at("the host or the CA comes from a kubeconfig")]
    provider = connection.provider
    loading = provider.kind.loads_kubeconfig_with_exec
    if provider.is_one_of_in_some_use(loading) and not provider.is_one_of(loading):
        return [OTHER_CREDENTIALS.at("one use of the module pins a release that loads ~/.kube/config")]
    chosen = [OTHER_CREDENTIALS.at(f"`{name}` is set") for name in kubeconfig.CONTEXTS if connection.has(name)]
    return chosen + kubeconfig.fallback_risks(connection, [HOST, CA])


def exec_fields(command: str) -> list[Entry]:
    return [Entry("api_version", f'"{API_GROUP}{BETA}"'), Entry("command", f'"{command}"')]


def replace_token(connection: Connection, token: Token, command: str | None, more: list[Entry]) -> list[Change]:
    """Remove the token and, given a command, add an exec that runs it, with `more` as its other fields."""
    provider, switched, entries = connection.provider, list[Change](), list[Entry]()
    needs_switch = connection.names_its_cluster and connection.load_config_file is None
    if needs_switch and provider.is_one_of(provider.kind.loads_kubeconfig_with_exec):
        switched, entries = kubeconfig.turn_off(connection)
    entries += kubeconfig.lazy_load(connection)
    if command:
        fields = [*exec_fields(command), *more]
        if provider.kind.exec_is_typed_object:
            given = {field.name for field in fields}
            fields += [Entry(name, empty) for name, empty in (("args", "[]"), ("env", "{}")) if name not in given]
        entries.append(Entry("exec", fields, always_object=provider.kind.exec_is_typed_object))
    return switched + _in_place_of(token, entries, has_exec=bool(command))


def _in_place_of(token: Token, entries: list[Entry], has_exec: bool) -> list[Change]:
    attribute, container, value = token.setting
    writer = value.source.writer
    if not entries:
        return token.setting.remove()
    if has_exec and (unset := container.attribute("exec")):
        return token.setting.remove() + changes(value.source, writer.substitute(container, unset, entries))
    is_crowded = any("\n" not in value.source.text[a.end : b.start] for a, b in pairwise(container.items))
    # A block reads best after the attributes, but a comment on the token should stay with what replaces it.
    if attribute is container.items[-1] or not has_exec or writer.has_comments(attribute) or is_crowded:
        return changes(value.source, writer.substitute(container, attribute, entries))
    return token.setting.remove() + changes(value.source, writer.add(container, entries))


def _is_token_of(reference: Reference, data_source: str) -> bool:
    return reference.address.type == data_source and reference.path[-1:] not in (("name",), ("id",))


def _reads(result: Value, data_source: str, attribute: str) -> bool:
    reference = result.reference
    if reference is None or reference.address.type != data_source or reference.address.kind == "resource":
        return False
    return reference.path == (attribute,) and "base64decode" not in result.functions


def _reached_through_children(starts: list[Value]) -> Iterator[Reference]:
    """Of a module that is read whole, as in `values(module.eks)[*].token`, each output that is named on the way."""
    pending, seen = [result.expression for result in starts], {result.expression for result in starts}
    words = {str(key.constant) for result in starts for key in result.keys}
    while pending:
        value = pending.pop()
        references = list(reached_from([value]))
        yield from references
        local_values = (it.value.module.local(it.address.name) for it in references if it.address.kind == "local")
        words.update(word for each in filter(None, [value, *local_values]) for word in _WORD.findall(each.text))
        for call in (reference for reference in references if reference.address.kind == "module"):
            named = [call.path[0]] if call.keys and isinstance(call.path[0], str) else sorted(words)
            outputs = filter(None, (call.value.module.output_of(call.address.name, name) for name in named))
            new = [output for output in outputs if output not in seen]
            seen.update(new)
            pending += new
