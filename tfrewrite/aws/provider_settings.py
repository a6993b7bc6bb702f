"""Whom an `aws` provider signs as, and whether `aws eks get-token` can sign the same way."""

from dataclasses import dataclass, field

from tfrewrite.aws import reasons
from tfrewrite.hcl import nodes
from tfrewrite.lint.reasons import UNFOLLOWABLE, UNRESOLVED_USE, Risk
from tfrewrite.terraform.nesting import nested
from tfrewrite.terraform.providers import ProviderName, versions_by_use
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.following import is_set, resolve, text_of

# Any setting that is not known to leave signing alone blocks the fix, so a new one is never guessed at.
_HARMLESS = {
    *("alias", "version", "for_each", "default_tags", "ignore_tags", "max_retries", "retry_mode", "user_agent"),
    *("allowed_account_ids", "forbidden_account_ids", "tag_policy_compliance", "token_bucket_rate_limiter_capacity"),
    *("region", "profile", "assume_role", "endpoints"),
}
_HARMLESS_PREFIXES = ("skip_", "s3_")
_KEYS = {"access_key": "AWS_ACCESS_KEY_ID", "secret_key": "AWS_SECRET_ACCESS_KEY", "token": "AWS_SESSION_TOKEN"}
_LISTS_OF_FILES = {"shared_credentials_files": "AWS_SHARED_CREDENTIALS_FILE", "shared_config_files": "AWS_CONFIG_FILE"}
_FILES = {"shared_credentials_file": "AWS_SHARED_CREDENTIALS_FILE", **_LISTS_OF_FILES}
_UNCERTAIN = (
    reasons.UNREAD_TERRAGRUNT,
    reasons.UNSEEN_PROVIDER,
    UNFOLLOWABLE,
    UNRESOLVED_USE,
    reasons.PUBLISHED_MODULE,
    reasons.OTHER_PARTITION,
)


@dataclass
class Identity:
    block: Section | None = None
    """The provider block, if it is in this module."""
    region: Expression | None = None
    profile: Expression | None = None
    role: Expression | None = None
    environment: dict[str, Expression] = field(default_factory=dict)
    risks: list[Risk] = field(default_factory=list)

    @property
    def is_ambient(self) -> bool:
        """Nothing shows that it signs as anyone but whoever runs Terraform."""
        is_uncertain = all(risk.reason in _UNCERTAIN for risk in self.risks)
        return not (self.profile or self.role or self.environment) and is_uncertain


def read_identity(block: Section, name: ProviderName) -> Identity:
    identity = Identity(block, _setting(block, "region"), _setting(block, "profile"))
    _read_role(block, identity)
    _read_keys(block, identity)
    _read_files(block, identity)
    if identity.profile and any(
        each.within("< 4") for each in versions_by_use(block.module, name.label, "hashicorp/aws")
    ):
        identity.risks.append(reasons.OLD_AWS_PROVIDER.at())
    if any(_setting(endpoints, "sts") for endpoints in nested(block, "endpoints").sections):
        identity.risks.append(reasons.CREDENTIAL_SETTING.at("it has its own STS endpoint"))
    for setting in block.names():
        if setting in (*_HARMLESS, *_KEYS, *_FILES) or setting.startswith(_HARMLESS_PREFIXES):
            continue
        if setting == "assume_role_with_web_identity":
            identity.risks.append(reasons.WEB_IDENTITY.at())
        elif block.blocks(setting) or ((value := _setting(block, setting)) and resolve(value).literal is not False):
            identity.risks.append(reasons.CREDENTIAL_SETTING.at(f"it sets `{setting}`"))
    return identity


def _setting(section: Section, name: str) -> Expression | None:
    value = section.value(name)
    return value if is_set(value) else None


def _read_role(block: Section, identity: Identity) -> None:
    roles = nested(block, "assume_role")
    if roles.is_dynamic or len(roles.sections) > 1:
        identity.risks.append(reasons.ROLE_CHAIN.at())
    elif roles.sections and (arn := _setting(roles.sections[0], "role_arn")):
        identity.role = arn
        for name in roles.sections[0].names():
            if name not in ("role_arn", "duration", "duration_seconds") and _setting(roles.sections[0], name):
                reason = {"session_name": reasons.SESSION_NAME, "external_id": reasons.EXTERNAL_ID}.get(name)
                identity.risks.append((reason or reasons.SESSION_SETTINGS).at(f"assume_role sets `{name}`"))


def _read_keys(block: Section, identity: Identity) -> None:
    keys = {variable: value for name, variable in _KEYS.items() if (value := _setting(block, name))}
    if not keys:
        return
    identity.environment |= keys
    identity.risks.append(reasons.PROVIDER_KEYS.at())
    if any(map(_holds_a_literal, keys.values())):
        identity.risks.append(reasons.LITERAL_KEYS.at())
    if identity.profile:
        identity.risks.append(reasons.KEYS_AND_PROFILE.at())
    if not {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} <= keys.keys():
        identity.risks.append(reasons.CREDENTIAL_SETTING.at("it sets only a part of a key pair"))


def _holds_a_literal(value: Expression) -> bool:
    """Whether a copy of this expression could spell out a secret."""
    keys = set[nodes.Node]()
    for node in value.node.walk():
        if isinstance(node, nodes.TraversalStep | nodes.Attribute):
            keys.update(node.children()[:1])
        elif isinstance(node, nodes.Call) and node.function == "lookup":
            keys.update(node.items[1:2])
        elif isinstance(node, nodes.Conditional):
            keys.update(node.items[0].walk())
        elif isinstance(node, nodes.Text) or (
            isinstance(node, nodes.Literal) and node not in keys and text_of(value.at(node))
        ):
            return True
    return False


def _read_files(block: Section, identity: Identity) -> None:
    for name, variable in _FILES.items():
        value = _setting(block, name)
        if value and name in _LISTS_OF_FILES:
            result = resolve(value)
            paths = (
                result.expression.node.items
                if isinstance(result.expression.node, nodes.Tuple) and not result.keys
                else None
            )
            if paths is None or len(paths) > 1:
                identity.risks.append(reasons.CREDENTIAL_SETTING.at(f"`{name}` may hold several files"))
            value = result.expression.at(paths[0]) if paths else None
        if value and not _is_default_file(value, variable):
            identity.environment[variable] = value
            identity.risks.append(reasons.CREDENTIALS_FILE.at(f"it sets `{name}`"))


def _is_default_file(path: Expression, variable: str) -> bool:
    """The AWS CLI reads that file anyway. The provider expands `~` and environment variables."""
    result = resolve(path)
    if isinstance(node := result.expression.node, nodes.Call) and node.function == "pathexpand" and node.items:
        path = result.expression.at(node.items[0])
    name = "config" if variable == "AWS_CONFIG_FILE" else "credentials"
    return text_of(path) in [f"{home}/.aws/{name}" for home in ("~", "$HOME", "${HOME}")]
