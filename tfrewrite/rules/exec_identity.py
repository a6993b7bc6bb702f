"""A hand-written exec gets the profile or role that the aws provider has."""

from tfrewrite.aws import identity_flags, reasons
from tfrewrite.aws.arguments import arguments_of, runs_get_token
from tfrewrite.aws.cluster_identity import HIDE_A_ROLE, identity_of_cluster
from tfrewrite.aws.provider_settings import Identity
from tfrewrite.kubernetes.checks import PROVIDERS, UNAUTHORIZED, each_exec, finding_on
from tfrewrite.kubernetes.connections import Connection, Exec
from tfrewrite.kubernetes.tokens import token_of
from tfrewrite.lint import Explanation, Finding, Fix, Reason, Risk, Rule, common_reasons

DELIBERATE_IDENTITY = Reason(
    "deliberate-identity",
    "unsafe",
    "The difference may be deliberate: the cluster may admit only the identity that exec uses now.",
    "Check that the cluster admits the aws provider's identity.",
)

_MESSAGE = "exec signs in as whoever runs Terraform, not as the aws provider does"
_REMEDY = "Give exec the aws provider's profile and role, with --profile and --role-arn."


def inspect(connection: Connection) -> Finding | None:
    existing, token = connection.exec, token_of(connection)
    if existing is None or not runs_get_token(existing) or (token and not token.is_optional):
        return None
    arguments = arguments_of(existing)
    if arguments.is_opaque or identity_flags.credential_variables(existing):
        return None
    identity = identity_of_cluster(connection, existing.section.whole.source)
    message = _difference(existing, identity)
    if message is None:
        return None
    return finding_on(connection, existing.section.place("args"), message, _REMEDY, _fix(existing, identity))


def _difference(existing: Exec, identity: Identity) -> str | None:
    has_profile, has_role = (bool(arguments_of(existing).options(flag)) for flag in ("--profile", "--role-arn"))
    found = {risk.reason for risk in identity.risks}
    if reasons.EXTERNAL_ID in found:
        # A profile of its own is how exec can send one.
        if has_profile and not has_role and identity_flags.has_own_profile(existing, identity):
            return None
        if has_role and identity_flags.has_role_of(existing, identity):
            return "exec assumes the aws provider's role without its external id"
    if has_role:
        return None
    if not identity_flags.missing_flags(existing, identity) and (found.isdisjoint(HIDE_A_ROLE) or has_profile):
        return None
    return "exec does not assume the aws provider's role" if has_profile else _MESSAGE


def _fix(existing: Exec, identity: Identity) -> Fix:
    risks = [DELIBERATE_IDENTITY.at(), *identity.risks]
    if Fix.by_hand(*risks).level == "none":
        return Fix.by_hand(*risks)
    added = identity_flags.add_identity(existing, identity)
    return Fix.by_hand(*risks, added) if isinstance(added, Risk) else Fix(added, risks)


RULE = Rule(
    "exec-identity",
    "exec lacks the profile or role that the aws provider has",
    PROVIDERS,
    each_exec(inspect),
    Explanation(
        symptom="AWS resources apply, but Kubernetes ones fail with `Unauthorized` or `You must be logged in to the "
        "server`, often only in CI or only for some people.",
        cause="exec starts the AWS CLI with Terraform's environment, and inherits nothing from the aws provider's "
        "block. The flags are used because AWS_PROFILE in `env` loses to keys in the environment.",
        before="""\
provider "aws" {
  profile = "ops"
}

provider "kubernetes" {
  host = var.endpoint

  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", var.cluster, "--output", "json"]
  }
}
""",
        after="""\
provider "aws" {
  profile = "ops"
}

provider "kubernetes" {
  host = var.endpoint

  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", var.cluster, "--output", "json", "--profile", "ops"]
  }
}
""",
        not_safe="Always: the cluster may admit only the identity that exec uses now.",
        reasons=(DELIBERATE_IDENTITY, common_reasons.SET_ELSEWHERE, *reasons.OF_THE_IDENTITY),
        errors=(
            UNAUTHORIZED,
            r"asked for the client to provide credentials",
            r"must be logged in to the server",
            r"executable aws failed with exit code",
        ),
        title="Give exec the aws provider's identity",
    ),
)
