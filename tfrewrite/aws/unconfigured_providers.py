"""Resources whose provider has no configuration at all, and the block that would give it one."""

from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.aws.arguments import runs_get_token
from tfrewrite.aws.cluster_modules import ClusterModule, cluster_modules_in, known_module
from tfrewrite.aws.cluster_names import AUTH, CLUSTER
from tfrewrite.hcl.edit.entries import Entry, render_lines
from tfrewrite.kubernetes.connections import CA, HOST, SWITCH, Connection, connections_in
from tfrewrite.kubernetes.tokens import exec_fields
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.provider_users import configures, is_switched_off, users_of
from tfrewrite.terraform.providers import ProviderName, passed_by, versions_of
from tfrewrite.terraform.references import reached_from, references_in
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.uses.model import is_only_a_root
from tfrewrite.terraform.values.every_use import evaluate
from tfrewrite.terraform.wrappers import may_add

_GET_TOKEN = '["eks", "get-token", "--cluster-name", {}, "--output", "json"]'


class MissingProvider(NamedTuple):
    label: str
    user: Section
    """A resource, or a module call."""
    block: str
    """The provider block to add."""


def missing_beside_kubernetes(module: Module) -> Iterator[MissingProvider]:
    """helm and kubectl do not share the configuration of kubernetes."""
    model = next((each for each in connections_in(module) if each.provider.kind.name == "kubernetes"), None)
    for label in ("helm", "kubectl"):
        name = ProviderName(label)
        if model is None or _may_configure(module, name):
            continue
        user = next((each for each in users_of(module, f"{label}_") if each.provider == name), None)
        if user and _aims_at_eks(model) and is_only_a_root(module):
            yield MissingProvider(label, user.block, _block_like(model, label))


def missing_for_cluster_modules(module: Module) -> Iterator[MissingProvider]:
    """Some cluster modules write the aws-auth ConfigMap, through their caller's provider."""
    if _may_configure(module, ProviderName("kubernetes")):
        return
    for call, known in cluster_modules_in(module):
        if not _has_kubernetes_resources(call, known):
            continue
        name = passed_by(call, ProviderName("kubernetes"))
        if name and _is_missing_in_some_root(module, name, frozenset()):
            yield MissingProvider("kubernetes", call, _block_for(call, known))


def _may_configure(module: Module, name: ProviderName) -> bool:
    return configures(module, name) or may_add(module, name.label)


def _is_missing_in_some_root(module: Module, name: ProviderName, seen: frozenset[str]) -> bool:
    if module.directory in seen or _may_configure(module, name):
        return False
    if not module.callers:
        return is_only_a_root(module)
    passed = ((call.module, passed_by(call, name)) for call in module.callers)
    return any(above and _is_missing_in_some_root(caller, above, seen | {module.directory}) for caller, above in passed)


def _has_kubernetes_resources(call: Section, known: ClusterModule) -> bool:
    own = next((each for each in known.kubernetes_resources if known.installs(each.versions)), None)
    if own is None or is_switched_off(call) or not all(_may_be_on(call, name, True) for name in known.switches):
        return False
    return not own.switches or any(_may_be_on(call, name, own.on_by_default) for name in own.switches)


def _may_be_on(call: Section, switch: str, default: bool) -> bool:
    """A variable is taken to have the values that the files give it."""
    value = call.value(switch)
    if value is None:
        return default
    literals = [result.literal for result in evaluate(value, all_branches=True) if result.is_literal]
    return not literals or any(each in (True, "true") for each in literals)


def _aims_at_eks(connection: Connection) -> bool:
    if connection.exec and (runs_get_token(connection.exec) or connection.exec.program == "aws-iam-authenticator"):
        return True
    return any(
        reference.address.type in (CLUSTER, AUTH)
        or (reference.address.kind == "module" and known_module(reference.declaration))
        for reference in reached_from(connection.section.expressions())
    )


def _block_like(model: Connection, label: str) -> str:
    """With the host and the CA of the kubernetes provider. No credential is ever copied."""
    entries = []
    for name in (HOST, CA):
        value = model.section.value(name)
        code = value.code_for(value.source) if value and references_in(value) else None
        entries.append(Entry(name, code or "..."))
    if label == "kubectl":
        entries.append(Entry(SWITCH, "false"))
    args = model.exec.section.value("args") if model.exec and runs_get_token(model.exec) else None
    entries.append(_exec((args and args.code_for(args.source)) or _GET_TOKEN.format("...")))
    if label == "helm":
        is_object = not versions_of(model.module, label, "hashicorp/helm").within("< 3")
        entries = [Entry("kubernetes", entries, always_object=is_object)]
    return _provider_block(label, entries)


def _block_for(call: Section, known: ClusterModule) -> str:
    owner = f"module.{call.labels[0]}"
    if call.value("count") or call.value("for_each"):
        owner += "[0]" if call.value("count") else "[...]"
    name = f"{owner}.{known.generations[-1].name_outputs[0]}"
    entries = [Entry(HOST, f"{owner}.{known.endpoint}"), Entry(CA, f"base64decode({owner}.{known.ca})")]
    if versions_of(call.module, "kubernetes", "hashicorp/kubernetes").within("< 2"):
        entries.append(Entry(SWITCH, "false"))
    return _provider_block("kubernetes", [*entries, _exec(_GET_TOKEN.format(name))])


def _exec(args: str) -> Entry:
    return Entry("exec", [*exec_fields("aws"), Entry("args", args)])


def _provider_block(label: str, entries: list[Entry]) -> str:
    return "\n".join(render_lines([Entry(f'provider "{label}"', entries)], True, "  "))
