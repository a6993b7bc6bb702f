"""Puts `aws eks get-token` in the place of a token: in a new exec, or in the one that is there."""

import re
from collections.abc import Iterator, Sequence

from tfrewrite.aws import identity_flags, reasons
from tfrewrite.aws.arguments import arguments_of, prints_json, runs_get_token
from tfrewrite.aws.cluster_name_arg import KEEPS_A_WAIT, ClusterName
from tfrewrite.aws.partitions import separate_region
from tfrewrite.aws.provider_settings import Identity
from tfrewrite.hcl.edit.entries import Entry, Invocation, WordList
from tfrewrite.kubernetes.arguments import in_rows
from tfrewrite.kubernetes.connections import Connection, Exec
from tfrewrite.kubernetes.reasons import OTHER_COMMAND
from tfrewrite.kubernetes.tokens import API_GROUP, Token, replace_token
from tfrewrite.lint.fix import Fix
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.sections import Change, Expression
from tfrewrite.terraform.values.blanks import may_be_blank, may_be_blank_when_copied
from tfrewrite.terraform.values.equality import same_value
from tfrewrite.terraform.values.following import text_of

_ON_EVERY_MACHINE = re.compile(r"(?:/usr(?:/local)?/bin/)?aws")
_API_VERSIONS = ("v1alpha1", "v1beta1", "v1")


def flags_of(identity: Identity, token: Token) -> identity_flags.Flags:
    settings = {"--region": identity.region, "--profile": identity.profile, "--role-arn": identity.role}
    key, target = (*settings.values(), token.value.source), token.value.source
    return token.value.module.remember(key, lambda: identity_flags.flags_for(settings, target))


def add_exec(connection: Connection, token: Token, name: ClusterName, identity: Identity) -> Fix:
    flags = flags_of(identity, token)
    words = WordList(
        in_rows(['"eks"', '"get-token"', '"--cluster-name"', name.code, *flags.words, '"--output"', '"json"'])
    )
    args = Invocation("concat", [words, *flags.guarded]) if flags.guarded else words
    fields, risks = [Entry("args", args, comment=KEEPS_A_WAIT if name.is_for_a_wait else "")], list(flags.risks)
    environment = identity_flags.environment_for(identity, token.value.source)
    if isinstance(environment, Risk):
        risks.append(environment)
    elif environment:
        fields.append(environment)
    return Fix(replace_token(connection, token, "aws", fields), [*risks, *name.risks])


def enable_existing_exec(
    connection: Connection, existing: Exec, token: Token, identity: Identity, name: Sequence[Change], risks: list[Risk]
) -> Fix:
    """The exec beside a token has never run, so nothing shows that it works. `name` are the edits of its name."""
    edits = [*replace_token(connection, token, None, []), *name]
    if not runs_get_token(existing):
        others = [risk for risk in risks if risk.reason is not reasons.OTHER_CLUSTER]
        return Fix(edits, [OTHER_COMMAND.at("it is not `aws eks get-token`"), *others])
    risks = [*risks, *map(OTHER_COMMAND.at, _faults_of(existing))]
    if differences := identity_flags.differences(existing, identity):
        return Fix(edits, [*risks, reasons.OTHER_IDENTITY.at(differences[0])])
    regions = identity_flags.regions_of(existing)
    if any(not same_value(it, identity.region) and _is_separate(it, identity.region) for it in regions):
        risks.append(reasons.OTHER_PARTITION.at("the region of exec may not be the aws provider's"))
    added = identity_flags.add_identity(existing, identity, with_region=not regions and _is_separate(identity.region))
    return Fix.by_hand(*risks, added) if isinstance(added, Risk) else Fix(edits + added, risks)


def _faults_of(existing: Exec) -> Iterator[str]:
    arguments, section = arguments_of(existing), existing.section
    if arguments.options("--query") or (arguments.options("--output") and not prints_json(existing)):
        yield "its --output or --query changes what it prints"
    if arguments.unknown_words and not arguments.is_opaque:
        yield "`args` has a word that get-token does not take"
    # The aws provider ignores a blank setting, where the CLI fails.
    for flag in ("--region", "--role-arn"):
        if any(it.flag.is_certain and it.value and may_be_blank(it.value) for it in arguments.options(flag)):
            yield f"its {flag} may be empty"
    for name, value in (existing.environment or {}).items():
        if name.startswith("AWS_") and name != "AWS_PAGER" and may_be_blank_when_copied(value):
            yield f"its {name} may be empty"
        elif name == "PATH" or (name == "AWS_DEFAULT_OUTPUT" and not prints_json(existing)):
            yield f"it sets {name}"
    if (command := text_of(section.value("command"))) and not _ON_EVERY_MACHINE.fullmatch(command):
        yield "its command is a path that other machines may not have"
    if (version := text_of(section.value("api_version"))) and version.removeprefix(API_GROUP) not in _API_VERSIONS:
        yield "its api_version does not exist"


def _is_separate(*regions: Expression | None) -> bool:
    return any(map(separate_region, filter(None, regions)))
