"""A token that is a child module's output: the cluster's name and the identity, as the caller can write them."""

from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.aws.cluster_names import AUTH, instance_code, null_cluster_ids, same_cluster
from tfrewrite.aws.identity import identity_of
from tfrewrite.aws.provider_settings import Identity
from tfrewrite.hcl import nodes
from tfrewrite.kubernetes.tokens import Token
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.providers import ProviderName, is_configured, passed_by, provider_blocks, provider_of
from tfrewrite.terraform.references import Reference, expression, uses_instance
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.blanks import may_be_null
from tfrewrite.terraform.values.conditions import Condition, branches_taken
from tfrewrite.terraform.values.equality import same_value
from tfrewrite.terraform.values.following import follow, is_set, non_blank, resolve
from tfrewrite.terraform.values.model import Value
from tfrewrite.terraform.values.rebuilding import rebuild


class ChildToken(NamedTuple):
    auth: Reference
    """To the data source, in the child."""
    names: list[str]
    """Each way to write the cluster's name in the caller, the best first."""
    identity: Identity


def child_token(token: Token) -> ChildToken | None:
    """None unless the child also gives the name, and signs with an aws configuration of the caller's."""
    inner = non_blank(follow(token.value, into_modules=True))
    auth = inner[0].reference if len(inner) == len(token.branches) == 1 else None
    block = auth.declaration if auth and auth.address.type == AUTH and auth.path == ("token",) else None
    name = block.value("name") if block else None
    if auth is None or block is None or name is None or is_set(block.value("region")) or null_cluster_ids(name):
        return None
    if "base64decode" in inner[0].functions or uses_instance(name):
        return None
    provider = _as_known_in(token.value.module, block)
    given = _conditions_that_hold(inner[0], block, name)
    names = list(dict.fromkeys(_names(token.branches[0], name, given, token.value.source)))
    if provider is None or not names:
        return None
    return ChildToken(auth, names, identity_of(token.value.module, provider, token.value.source))


def _as_known_in(module: Module, data_source: Section) -> ProviderName | None:
    inner, name = data_source.module, provider_of(data_source)
    while inner is not module:
        if inner.call is None or any(map(is_configured, provider_blocks(inner, name.label).get(name, []))):
            return None
        if (passed := passed_by(inner.call, name)) is None:
            return None
        inner, name = inner.call.module, passed
    return name


def _conditions_that_hold(token: Value, data_source: Section, name: Expression) -> list[Condition]:
    """Whenever there is a token."""
    results = [token]
    for value in filter(None, [name, data_source.value("count")]):
        possible = [result for result in non_blank(follow(value, into_modules=True)) if result.literal != 0]
        results += possible if len(possible) == 1 else []
    return [condition for result in results for condition in branches_taken(result)]


def _is_set_given(output: Expression, given: list[Condition]) -> bool:
    needed = (
        condition for result in non_blank(follow(output, into_modules=True)) for condition in branches_taken(result)
    )
    return all(any(outcome is it.outcome and same_value(test, it.test) for it in given) for test, outcome in needed)


def _names(result: Value, name: Expression, given: list[Condition], target: Source) -> Iterator[str]:
    """The child's outputs that hold the name, under the index and the conditions that the token has."""
    call = result.reference
    child = result.expression.module.child(call.address.name) if call and call.address.kind == "module" else None
    instance = instance_code(call, target) if call else None
    if call is None or child is None or instance is None:
        return
    for path, output in _outputs(child):
        if same_cluster(output, name) and _is_set_given(output, given):
            code = f"{instance}.{path}"
            if may_be_null(output):
                code = f'({code} == null ? "" : {code})'
            if call.instance and call.instance.picks:
                code = f'try({code}, "")'
            whole = rebuild(result, code, target, never_null=True)
            if whole and expression(result.expression.module, whole, target):
                yield whole


def _outputs(child: Module) -> list[tuple[str, Expression]]:
    """Plain outputs first, and then the entries of those that are objects."""
    blocks = filter(None, map(child.declaration, child.addresses("output")))
    found = [(block.labels[0], value) for block in blocks if block.labels and (value := block.value("value"))]
    for name, value in list(found):
        result = resolve(value)
        if isinstance(result.expression.node, nodes.Object) and not result.keys:
            entries = [entry for entry in result.expression.node.attributes() if (entry.name or "").isidentifier()]
            found += [(f"{name}.{entry.name}", result.expression.at(entry.value)) for entry in entries]
    return found
