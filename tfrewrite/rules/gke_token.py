"""GKE's expiring token becomes an exec block that runs gke-gcloud-auth-plugin."""

import re

from tfrewrite.aws.runners import hosted_runner
from tfrewrite.aws.waits import lost_waits
from tfrewrite.kubernetes.checks import PROVIDERS, UNAUTHORIZED, each_connection, finding_on
from tfrewrite.kubernetes.connections import Connection
from tfrewrite.kubernetes.reasons import (
    CALLER_TOKEN,
    CHILD_TOKEN,
    HELM_2_SYNTAX,
    HOSTED_RUNNER,
    KUBECONFIG_IN_USE,
    LOST_WAIT,
    NO_EXEC,
    OTHER_CREDENTIALS,
)
from tfrewrite.kubernetes.tokens import Token, removal_risks, replace_token, token_of
from tfrewrite.lint import Explanation, Finding, Fix, Hints, Reason, Risk, Rule, common_reasons

GKE_IDENTITY = Reason(
    "gke-identity",
    "unsafe",
    "gke-gcloud-auth-plugin does not inherit the google provider's credentials or impersonation.",
    "Check that the plugin is installed, and that gcloud's active account may use the cluster.",
)

_DATA_SOURCE = "google_client_config"
_MESSAGE = "the token expires after about an hour, so a long apply or a saved plan ends in Unauthorized"
_REMEDY = "Replace the token with an exec block that runs gke-gcloud-auth-plugin."


def inspect(connection: Connection) -> Finding | None:
    token = token_of(connection)
    # Beside an exec, any token is static-token's to report.
    if token is None or connection.exec_parts or any(result.is_cut_off for result in token.branches):
        return None
    source = token.read_from(_DATA_SOURCE, "access_token")
    if source is None:
        return None
    fix = Fix.by_hand(source) if isinstance(source, Risk) else _fix(connection, token)
    return finding_on(connection, connection.section.place("token"), _MESSAGE, _REMEDY, fix)


def _fix(connection: Connection, token: Token) -> Fix:
    risks = [GKE_IDENTITY.at(), *hosted_runner(connection.module, for_the_aws_cli=False), *removal_risks(connection)]
    if lost := lost_waits(connection.provider.block, [token.value], []):
        risks.append(LOST_WAIT.at(f"it would no longer wait for {', '.join(lost)}"))
    return Fix(replace_token(connection, token, "gke-gcloud-auth-plugin", []), risks)


RULE = Rule(
    "gke-token",
    "A token from google_client_config expires in the middle of an apply",
    PROVIDERS,
    each_connection(inspect),
    Explanation(
        symptom="On GKE, an apply of more than an hour, or of an old saved plan, stops with `Unauthorized`.",
        cause="google_client_config reads one access token, when the plan is made. The plugin gets a new one whenever "
        "it is needed.",
        before="""\
data "google_client_config" "main" {}

provider "kubernetes" {
  host  = var.endpoint
  token = data.google_client_config.main.access_token
}
""",
        after="""\
provider "kubernetes" {
  host = var.endpoint

  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "gke-gcloud-auth-plugin"
  }
}
""",
        not_safe="Always: the plugin signs in as gcloud's active account, not as the google provider does.",
        reasons=(
            *(GKE_IDENTITY, HOSTED_RUNNER, OTHER_CREDENTIALS, KUBECONFIG_IN_USE, LOST_WAIT),
            *(
                CHILD_TOKEN,
                CALLER_TOKEN,
                NO_EXEC,
                HELM_2_SYNTAX,
                common_reasons.LIVE_BRANCH,
                common_reasons.SET_ELSEWHERE,
            ),
        ),
        errors=(UNAUTHORIZED,),
        title="Replace expiring GKE tokens with exec",
    ),
    on_by_default=False,
    order=20,
    deletes_unused=(_DATA_SOURCE,),
    hints=Hints(shows_in=re.compile(r"\btoken\"?\s*[=:][^\n]*google_client_config\b").search),
)
