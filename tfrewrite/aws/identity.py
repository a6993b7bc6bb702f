"""Finds the `aws` provider behind a data source: here, in a caller, or in a Terragrunt template."""

from collections.abc import Iterator
from dataclasses import replace

from tfrewrite.aws import reasons
from tfrewrite.aws.cluster_names import attribute_under_guard
from tfrewrite.aws.partitions import separate_region
from tfrewrite.aws.provider_settings import Identity, read_identity
from tfrewrite.aws.unseen_providers import unseen_in, unseen_overrides_in
from tfrewrite.lint.reasons import UNFOLLOWABLE, UNRESOLVED_USE, Reason, Risk
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.provider_users import is_counted
from tfrewrite.terraform.providers import (
    ProviderName,
    default_provider,
    is_configured,
    passed_by,
    provider_blocks,
    provider_of,
)
from tfrewrite.terraform.references import Reference, expression, uses_instance
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.uses.model import Answer, AskFurther, Use, UseKind, ask_uses, is_copied, name_from
from tfrewrite.terraform.values.blanks import may_be_blank
from tfrewrite.terraform.values.equality import same_value
from tfrewrite.terraform.values.following import is_set
from tfrewrite.terraform.values.model import Value
from tfrewrite.terraform.wrappers import is_wrapped, may_add, runs_a_remote_root, unread_file_names


def identity_of(module: Module, name: ProviderName, target: Source) -> Identity:
    """The identity behind an aws configuration, as far as code in `target` can name it."""
    return module.remember(("identity", name, target.path), lambda: _find(module, name, target))


def identity_of_data_source(source: Value, provider: Section, target: Source) -> Identity:
    """The identity and region that a data source is read with, for use in a provider block."""
    reference = source.reference
    block = reference.declaration if reference else None
    identity = identity_of(
        provider.module, provider_of(block) if block else default_provider(provider.module, "aws"), target
    )
    if reference is None or block is None:
        return identity
    settings = [identity.region, identity.profile, identity.role, *identity.environment.values()]
    if is_set(region := block.value("region")) and region:
        identity = replace(identity, region=_own_region(source, block, region, identity.region, target))
        settings[0] = None
    if any(map(uses_instance, filter(None, settings))) and not _shares_each(reference, block, identity, provider):
        risk = UNFOLLOWABLE.at("the aws provider's settings depend on its own for_each")
        return replace(identity, risks=[*identity.risks, risk])
    return identity


def _own_region(
    source: Value, block: Section, region: Expression, inherited: Expression | None, target: Source
) -> Expression:
    """A data source's own region comes first, and the provider's when that is blank."""
    code = attribute_under_guard(source, "region", target) if is_counted(block) else None
    if code is None and inherited and may_be_blank(region) and not uses_instance(inherited):
        own, fallback = region.code_for(target), inherited.code_for(target)
        code = f"coalesce({own}, {fallback})" if own and fallback else None
        code = f'try({code}, "")' if code and may_be_blank(inherited) else code
    return (code and expression(block.module, code, target)) or region


def _shares_each(reference: Reference, block: Section, identity: Identity, provider: Section) -> bool:
    """Whether `each` means the same in an OpenTofu provider block as in the aws provider that signs for it."""
    index, chosen = reference.instance and reference.instance.expression, block.value("provider")
    if not (index and chosen and identity.block and index.text == "each.key" and chosen.text.endswith("[each.key]")):
        return False
    return same_value(identity.block.value("for_each"), provider.value("for_each"))


def _find(module: Module, name: ProviderName, target: Source) -> Identity:
    identity = _configured_in(module, name)
    if identity is None:
        has_placeholder = name in provider_blocks(module, name.label)
        risks = _risks_from(module, ask_uses(module, _inherited_from, (name, has_placeholder)))
        if module.workspace.tree.calls_itself(module.directory):
            risks.append(UNFOLLOWABLE.at("the module calls form a cycle"))
        # With a block here, a remote module cannot have one too.
        return Identity(risks=risks + unseen_in(module, name) + ([] if has_placeholder else _in_remote_module(module)))
    _keep_in_scope(identity, target)
    if identity.block:
        file = identity.block.whole.source.name
        identity.risks += _risks_from(module, ask_uses(module, _overridden_by, (name, file)))
        if identity.block.whole.source.is_override:
            # The block that it overrides may be one that another program puts here.
            identity.risks += _risks_from(module, ask_uses(module, _added_by, name))
            identity.risks += unseen_in(module, name) + _in_remote_module(module)
        else:
            identity.risks += unseen_overrides_in(module)
        if is_copied(target, module) and not is_copied(identity.block.whole.source, module):
            identity.risks.append(reasons.UNSEEN_PROVIDER.at(f"{target.name} is copied elsewhere without {file}"))
    return identity


def _configured_in(module: Module, name: ProviderName) -> Identity | None:
    blocks = provider_blocks(module, name.label).get(name, [])
    if len(blocks) > 1:
        return Identity(risks=[UNFOLLOWABLE.at(f"the provider {name} is declared twice")])
    if not blocks or not is_configured(blocks[0]):
        return None
    identity = read_identity(blocks[0], name)
    # Only an override could add to a block that is already here.
    is_overridden = any("override" in file for file in unread_file_names(module))
    if is_overridden and may_add(module, f'"{name.label}"'):
        identity.risks.append(reasons.UNREAD_TERRAGRUNT.at())
    return identity


def _risks_from(module: Module, answers: dict[Reason, tuple[str, str]]) -> list[Risk]:
    return [
        reason.at(f"{name_from(module, path)} {text}".removeprefix(". ")) for reason, (path, text) in answers.items()
    ]


def _inherited_from(use: Use, state: tuple[ProviderName, bool]) -> Iterator[Answer | AskFurther]:
    """Why a module that does not configure aws may not sign as whoever runs Terraform, in this use."""
    name, has_placeholder = state
    if use.kind is UseKind.ELSEWHERE:
        yield reasons.PUBLISHED_MODULE, (use.path, f"configures no aws provider, and {use.sign}")
    elif use.kind is UseKind.COPY:
        yield from _of_copy(use, name)
    elif use.module is None:
        yield UNRESOLVED_USE, (use.path, "cannot be read")
    elif use.call:
        passed = passed_by(use.call, name) or name
        identity = _configured_in(use.module, passed)
        yield from _set_by(use, identity or Identity(risks=unseen_in(use.module, passed)))
        if identity is None:
            yield AskFurther(use.module, (passed, passed in provider_blocks(use.module, passed.label)))
    elif use.kind is UseKind.UNIT and not use.is_certain:
        identity = _configured_in(use.module, name) or _configured_in(use.module, name._replace(alias=None))
        yield from _set_by(use, identity or Identity(risks=unseen_in(use.module, name)))
    elif name.alias and not has_placeholder and use.is_certain:
        yield reasons.UNSEEN_PROVIDER, (use.path, f"does not configure {name}")


def _added_by(use: Use, name: ProviderName) -> Iterator[Answer | AskFurther]:
    if use.kind in (UseKind.COPY, UseKind.UNIT):
        yield from _inherited_from(use, (name, True))


def _of_copy(use: Use, name: ProviderName) -> Iterator[Answer]:
    """The files on the other side may configure aws, or their callers may."""
    other = use.module
    identity = _configured_in(other, name) if other else None
    if other and identity is None:
        is_called = other.directory in other.workspace.tree.callers
        identity = None if is_called else Identity(risks=unseen_in(other, name) + _in_remote_module(other))
    if identity is None or any(_set_by(use, identity)):
        yield reasons.UNREAD_TERRAGRUNT if is_wrapped(other) else reasons.UNSEEN_PROVIDER, (use.path, use.sign)


def _set_by(use: Use, identity: Identity) -> Iterator[Answer]:
    if not identity.is_ambient and use.is_certain:
        yield reasons.CALLER_IDENTITY, (use.path, "calls this module, and sets an identity")
    elif not identity.is_ambient:
        reason = reasons.UNREAD_TERRAGRUNT if use.kind is UseKind.UNIT else UNRESOLVED_USE
        yield reason, (use.path, "may use this module, and sets an identity")
    for risk in identity.risks if identity.is_ambient else []:
        is_unsure = risk.reason.level == "none" and not use.is_certain
        yield (
            UNRESOLVED_USE if is_unsure else risk.reason,
            (use.path, f"may use this module: {risk.detail}".rstrip(": ")),
        )
    if identity.region and (region := separate_region(identity.region)):
        yield reasons.OTHER_PARTITION, (use.path, f"uses this module in {region}")


def _overridden_by(use: Use, state: tuple[ProviderName, str]) -> Iterator[Answer]:
    """A unit that may run a module can override its aws provider, or replace the file that holds it."""
    name, file = state
    if use.kind not in (UseKind.UNIT, UseKind.COPY) or use.is_certain or use.module is None:
        return
    blocks = provider_blocks(use.module, name.label).get(name, [])
    written = [block.whole.source for block in blocks]
    unread = unread_file_names(use.module)
    if any(source.is_override or source.name == file for source in written) or any(
        "override" in target or target == file for target in unread
    ):
        reason = reasons.UNREAD_TERRAGRUNT if is_wrapped(use.module) else reasons.UNSEEN_PROVIDER
        yield reason, (use.path, f"{use.sign or 'may run this module'}, and changes its aws provider")


def _in_remote_module(module: Module) -> list[Risk]:
    """A module from git may configure aws itself; one from a registry is a library, and does not."""
    return [reasons.UNSEEN_PROVIDER.at("it may be in the unit's remote module")] if runs_a_remote_root(module) else []


def _keep_in_scope(identity: Identity, target: Source) -> None:
    """What a template sets can be named only in the file that holds the template."""

    def generator_of(value: Expression | None) -> str | None:
        return value.source.generator if value and value.source.path != target.path else None

    # Terramate's file is this module's own, where Terragrunt's may differ for each unit that runs the module.
    if generator_of(identity.region) == "Terragrunt" and identity.region:
        if region := separate_region(identity.region):
            identity.risks.append(reasons.OTHER_PARTITION.at(f"a Terragrunt template sets {region}"))
        identity.region = None
    signing = [identity.profile, identity.role, *identity.environment.values()]
    if generator := next(filter(None, map(generator_of, signing)), None):
        identity.risks.insert(0, reasons.CALLER_IDENTITY.at(f"a {generator} template configures the aws provider"))
