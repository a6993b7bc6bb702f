"""An exec api_version that the provider refuses becomes v1beta1."""

from tfrewrite.aws.arguments import NEEDS_THE_CLI, assumption_of
from tfrewrite.kubernetes.checks import PROVIDERS, each_exec, finding_on
from tfrewrite.kubernetes.connections import Connection, Exec, Provider
from tfrewrite.kubernetes.exec_versions import api_versions, may_hide
from tfrewrite.kubernetes.reasons import OTHER_COMMAND
from tfrewrite.kubernetes.tokens import API_GROUP, BETA
from tfrewrite.lint import Explanation, Expression, Finding, Fix, Hints, Rule, Value, common_reasons, follow

_ALPHA = "v1alpha1"
_ANSWER_AS_ASKED = ("aws", "aws-iam-authenticator")
_REMEDY = "Change api_version to v1beta1, which every provider release accepts."


def inspect(connection: Connection) -> Finding | None:
    existing = connection.exec
    value = existing.section.value("api_version") if existing else None
    if existing is None or value is None:
        return None
    place, versions = existing.section.place("api_version"), dict(api_versions(value))
    refused = {result: version for result, version in versions.items() if _is_refused(version, connection.provider)}
    if refused:
        is_alpha = next(iter(refused.values())) == _ALPHA
        cause = "current providers refuse v1alpha1" if is_alpha else "the pinned provider is too old for v1"
        message = f"{cause}, so exec fails with `invalid apiVersion`"
        finding = finding_on(connection, place, message, _REMEDY, _fix(connection, existing, value, refused))
        return finding._replace(assumes=assumption_of(existing))
    if any(may_hide(each, _ALPHA) for each in versions):
        message = "api_version may be one that the provider refuses"
        return finding_on(connection, place, message, _REMEDY, Fix.by_hand(common_reasons.UNFOLLOWABLE.at()))
    return None


def _is_refused(version: str, provider: Provider) -> bool:
    return version == _ALPHA or (version == "v1" and provider.is_one_of(provider.kind.refuses_v1))


def _fix(connection: Connection, existing: Exec, value: Expression, refused: dict[Value, str]) -> Fix:
    if any(result.expression.module is not connection.module for result in refused):
        return Fix.by_hand(common_reasons.SET_ELSEWHERE.at("api_version is a variable"))
    if sum(not each.is_blank for each in follow(value)) > 1:
        return Fix.by_hand(common_reasons.LIVE_BRANCH.at())
    (result, version), provider = next(iter(refused.items())), connection.provider
    edits = result.expression.replace(f'"{str(result.literal).removesuffix(version)}{BETA}"')
    answers_as_asked = existing.program in _ANSWER_AS_ASKED and not existing.is_command_overridden
    if answers_as_asked or version != _ALPHA or provider.is_one_of(provider.kind.refuses_v1alpha1):
        return Fix.safe(edits)
    return Fix.unsafe(edits, OTHER_COMMAND.at("its reply may still say v1alpha1"))


RULE = Rule(
    "exec-api-version",
    "exec asks for an API version that the provider refuses",
    PROVIDERS,
    each_exec(inspect),
    Explanation(
        symptom='`exec plugin: invalid apiVersion "client.authentication.k8s.io/v1alpha1"`, after a provider upgrade.',
        cause="v1alpha1 was removed from the Kubernetes client in kubernetes 2.17 and helm 2.6. v1 needs kubernetes "
        "2.8, helm 2.4.1 or gavinbunney/kubectl 1.17, and stays wherever it works. v1beta1 works everywhere.",
        before="""\
provider "kubernetes" {
  host = var.endpoint

  exec {
    api_version = "client.authentication.k8s.io/v1alpha1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", var.cluster, "--output", "json"]
  }
}
""",
        after="""\
provider "kubernetes" {
  host = var.endpoint

  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", var.cluster, "--output", "json"]
  }
}
""",
        not_safe="When the command is not aws or aws-iam-authenticator: its reply must name the same version.",
        reasons=(
            *(OTHER_COMMAND, common_reasons.VARIABLE_DEFAULT, common_reasons.SHARED_LOCAL),
            *(common_reasons.LIVE_BRANCH, common_reasons.SET_ELSEWHERE),
        ),
        errors=(
            r"exec plugin: invalid apiVersion",
            r"client\.authentication\.k8s\.io/v1alpha1",
            r"exec plugin is configured to use API version",
        ),
        title="Update exec's API version",
        assumes=NEEDS_THE_CLI,
    ),
    hints=Hints(shows_in=lambda text: f"{API_GROUP}v1alpha1" in text),
)
