"""Writes an identity as the flags and environment of `aws eks get-token`, and compares it with an existing exec's."""

from typing import NamedTuple

from tfrewrite.aws.arguments import Option, arguments_of
from tfrewrite.aws.provider_settings import Identity
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.hcl.edit.one_line import as_operand
from tfrewrite.hcl.nodes import Literal
from tfrewrite.kubernetes.connections import Exec
from tfrewrite.lint.reasons import SET_ELSEWHERE, UNFOLLOWABLE, Risk
from tfrewrite.terraform.sections import Change, Expression, changes
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.uses.views import in_other_views
from tfrewrite.terraform.values.blanks import is_never_blank, may_be_blank, may_be_blank_when_copied
from tfrewrite.terraform.values.equality import same_value
from tfrewrite.terraform.values.following import text_of

_REGION_VARIABLES = ("AWS_REGION", "AWS_DEFAULT_REGION")
_NOT_CREDENTIALS = {*_REGION_VARIABLES, "AWS_DEFAULT_OUTPUT", "AWS_PAGER", "AWS_STS_REGIONAL_ENDPOINTS"}
_PROFILE_VARIABLES = ("AWS_PROFILE", "AWS_DEFAULT_PROFILE")


class Flags(NamedTuple):
    words: list[str]
    guarded: list[str]
    """Expressions that give a flag and its value, or nothing when the value is blank."""
    risks: list[Risk]

    @property
    def codes(self) -> list[str]:
        return [*self.words, *self.guarded]


def flags_for(settings: dict[str, Expression | None], target: Source) -> Flags:
    flags = Flags([], [], [])
    for flag, value in settings.items():
        code = value.code_for(target) if value else None
        if value and code is None:
            flags.risks.append(UNFOLLOWABLE.at(f"the value for {flag} cannot be copied here"))
        # An empty role is an error in the CLI; an empty region or profile is rare enough to need evidence.
        elif (
            value
            and code
            and (not is_never_blank(value) if flag == "--role-arn" else _may_be_blank_in_some_view(value))
        ):
            operand = as_operand(value.node, code)
            flags.guarded.append(f'{operand} == null || {operand} == "" ? [] : ["{flag}", {code}]')
        elif code:
            flags.words.extend((f'"{flag}"', code))
    return flags


def _may_be_blank_in_some_view(value: Expression) -> bool:
    """The guarded form suits every configuration that the file is part of, so one that needs it decides for all."""

    def find() -> bool:
        return any(map(may_be_blank_when_copied, in_other_views(value)))

    key = "may be blank", value.source.path, value.node.start, value.text
    return not is_never_blank(value) and (may_be_blank_when_copied(value) or value.module.workspace.remember(key, find))


def environment_for(identity: Identity, target: Source) -> Entry | Risk | None:
    if not identity.environment:
        return None
    codes = {name: value.code_for(target) for name, value in identity.environment.items()}
    if None in codes.values():
        return UNFOLLOWABLE.at("a credential setting cannot be copied here")
    if any(map(may_be_blank, identity.environment.values())):
        pairs = ", ".join(f"{name} = {code}" for name, code in codes.items())
        return Entry("env", f'{{ for name, value in {{ {pairs} }} : name => value if value != null && value != "" }}')
    return Entry("env", [Entry(name, str(code)) for name, code in codes.items()], always_object=True)


def credential_variables(existing: Exec) -> list[str]:
    """The variables in `env` that may choose an identity."""
    names = existing.environment
    if names is None:
        return ["an `env` that cannot be read"]
    return [name for name in names if name == "HOME" or (name.startswith("AWS_") and name not in _NOT_CREDENTIALS)]


def missing_flags(existing: Exec, identity: Identity) -> dict[str, Expression | None]:
    wanted = {"--profile": identity.profile, "--role-arn": identity.role}
    return {flag: value for flag, value in wanted.items() if value and not arguments_of(existing).options(flag)}


def regions_of(existing: Exec) -> list[Expression]:
    """Those that it is given, by a flag or in `env`."""
    given = [option.value or option.word.value for option in arguments_of(existing).options("--region")]
    return given or [value for name, value in (existing.environment or {}).items() if name in _REGION_VARIABLES]


def add_identity(existing: Exec, identity: Identity, with_region: bool = False) -> list[Change] | Risk:
    """Give an exec the profile, role and environment that it lacks."""
    args = existing.section.settings("args")[-1]
    missing = missing_flags(existing, identity)
    if with_region:
        missing = {"--region": identity.region, **missing}
    flags = flags_for(missing, args.value.source)
    edits = arguments_of(existing).append(flags.words, flags.guarded) if flags.words or flags.guarded else []
    if flags.risks or edits is None:
        return flags.risks[0] if flags.risks else UNFOLLOWABLE.at("`args` is not one list")
    is_constant = not flags.guarded and all(value and isinstance(value.node, Literal) for value in missing.values())
    if edits and not arguments_of(existing).can_refer and not is_constant:
        return SET_ELSEWHERE.at("`args` is a variable")
    if identity.environment.keys() <= (existing.environment or {}).keys():
        return edits
    environment = environment_for(identity, args.value.source)
    if not isinstance(environment, Entry) or existing.section.value("env"):
        return UNFOLLOWABLE.at("the aws provider's credentials would have to be merged into `env`")
    return edits + changes(args.value.source, args.value.source.writer.add(args.container, [environment]))


def differences(existing: Exec, identity: Identity) -> list[str]:
    """What an exec says of its identity that the aws provider does not provably say too."""
    found = ["a part of `args` cannot be read"] if arguments_of(existing).is_opaque else []
    for flag, value in (("--profile", identity.profile), ("--role-arn", identity.role)):
        if not all(_is(option, value) for option in arguments_of(existing).options(flag)):
            found.append(f"its {flag} is not the aws provider's")
    expected = identity.environment | dict.fromkeys(_PROFILE_VARIABLES, identity.profile)
    for name in credential_variables(existing):
        given = (existing.environment or {}).get(name)
        if given is None or not same_value(given, expected.get(name)):
            found.append(f"it has {name}")
    return found


def has_own_profile(existing: Exec, identity: Identity) -> bool:
    return not any(_is(option, identity.profile) for option in arguments_of(existing).options("--profile"))


def has_role_of(existing: Exec, identity: Identity) -> bool:
    return any(_is(option, identity.role) for option in arguments_of(existing).options("--role-arn"))


def _is(option: Option, value: Expression | None) -> bool:
    if value is None:
        return False
    # The usual guard leaves a flag out only when its own value is blank.
    if not all(condition.holds_given(value) for condition in (*option.flag.conditions, *option.word.conditions)):
        return False
    return (option.text is not None and option.text == text_of(value)) or same_value(option.value, value)
