"""A token from aws_eks_cluster_auth becomes an exec block."""

import re
from collections.abc import Iterator

from tfrewrite.aws import reasons
from tfrewrite.aws.arguments import NEEDS_THE_CLI, assumption_of
from tfrewrite.aws.cluster_names import (
    AUTH,
    CLUSTER,
)
from tfrewrite.aws.reasons import OTHER_CLUSTER, OTHER_IDENTITY
from tfrewrite.aws.token_fixes import (
    DYNAMIC_EXEC,
    EPHEMERAL_TOKEN,
    OTHER_CONFIGURATION,
    UNKNOWN_PROVIDER,
    UNKNOWN_TOKEN,
    exec_risks,
    fix_from_child,
    fix_from_data_source,
    leads_to_a_token,
)
from tfrewrite.kubernetes.checks import PROVIDERS, UNAUTHORIZED, each_connection, finding_on
from tfrewrite.kubernetes.connections import Connection, kind_of
from tfrewrite.kubernetes.reasons import (
    CALLER_TOKEN,
    CHILD_TOKEN,
    HELM_2_SYNTAX,
    HOSTED_RUNNER,
    KUBECONFIG_IN_USE,
    LOST_WAIT,
    NO_EXEC,
    OTHER_COMMAND,
    OTHER_CREDENTIALS,
)
from tfrewrite.kubernetes.tokens import replace_token, token_of
from tfrewrite.lint import (
    Context,
    Explanation,
    Finding,
    Fix,
    Hints,
    Risk,
    Rule,
    Trigger,
    Value,
    common_reasons,
)

_AUTH_BLOCKS = (Trigger("data", AUTH), Trigger("ephemeral", AUTH))
_EXPIRES = "the token expires after 15 minutes, so a long apply or a saved plan ends in Unauthorized"
_OVERRIDES = "the token overrides exec, which never runs"
_REPLACE = "Replace the token with an exec block that runs `aws eks get-token`."
_REMOVE = "Remove the token, so that exec runs."

_SETS_A_TOKEN = re.compile(r"\btoken\"?\s*[=:]")
_READS_A_TOKEN = re.compile(rf"\.{AUTH}\.(?:[^\n]{{1,200}}token|[\w-]++(?![.\[]))")
"""Or takes the whole data source."""


def check(context: Context) -> Iterator[Finding]:
    yield from each_connection(inspect)(context)
    module = context.module
    for block in module.blocks("provider") if any(module.addresses(kind, AUTH) for kind, _ in _AUTH_BLOCKS) else ():
        if block.labels and kind_of(module, block.labels[0]) is None:
            for value in filter(leads_to_a_token, block.expressions()):
                remedy = "If the provider can run a command, itself or in a kubeconfig, let it run `aws eks get-token`."
                yield Finding(block, value, _EXPIRES, remedy, Fix.by_hand(UNKNOWN_PROVIDER.at()))
                break


def inspect(connection: Connection) -> Finding | None:
    token, execs = token_of(connection), connection.exec_parts
    if token is None or (execs.is_dynamic and token.is_optional):
        return None
    auth = token.read_from(AUTH, "token")
    if auth is None and not execs:
        return None
    message = "; ".join(text for text, applies in ((_OVERRIDES, execs), (_EXPIRES, auth)) if applies)
    remedy = _REMOVE if execs else _REPLACE
    if execs.is_dynamic:
        fix = Fix.by_hand((common_reasons.UNFOLLOWABLE if execs.unreadable else DYNAMIC_EXEC).at())
    elif isinstance(auth, Risk):
        fix = (auth.reason is CHILD_TOKEN and fix_from_child(connection, token)) or Fix.by_hand(auth)
    elif auth is None or auth.reference is None:
        is_from_gke = isinstance(token.read_from("google_client_config", "access_token"), Value)
        message += "; it is a GKE token, which expires after about an hour" if is_from_gke else ""
        origin = UNKNOWN_TOKEN.at("it is the google provider's" if is_from_gke else "")
        fix = Fix(replace_token(connection, token, None, []), [origin, *exec_risks(connection)])
    else:
        fix, identity = fix_from_data_source(connection, token, auth, auth.reference)
        if identity.block is None and not identity.risks:
            remedy += " No aws provider was found: the ambient identity is assumed."
    finding = finding_on(connection, connection.section.place("token"), message, remedy, fix)
    return finding._replace(assumes=assumption_of(connection.exec))


RULE = Rule(
    "static-token",
    "A token from aws_eks_cluster_auth expires in the middle of an apply",
    (*PROVIDERS, *_AUTH_BLOCKS),
    check,
    Explanation(
        symptom="A long apply, or the apply of a saved plan, stops with `Unauthorized`. helm says `the server has "
        "asked for the client to provide credentials`. Running it again works.",
        cause="aws_eks_cluster_auth signs one token, when it is read, and EKS accepts it for 15 minutes. exec runs "
        "the AWS CLI whenever a new token is needed. A token beside exec wins, so it has to go. The fix carries the "
        "aws provider's region, profile and role, and whatever the provider waited for.",
        before="""\
provider "aws" {
  profile = "ops"
}

data "aws_eks_cluster_auth" "main" {
  name = var.cluster
}

provider "kubernetes" {
  host                   = var.endpoint
  cluster_ca_certificate = base64decode(var.ca)
  token                  = data.aws_eks_cluster_auth.main.token
}
""",
        after="""\
provider "aws" {
  profile = "ops"
}

provider "kubernetes" {
  host                   = var.endpoint
  cluster_ca_certificate = base64decode(var.ca)

  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", var.cluster, "--profile", "ops", "--output", "json"]
  }
}
""",
        not_safe="When exec might sign as someone else, lose to other credentials, or find no AWS CLI.",
        reasons=(
            *(HOSTED_RUNNER, EPHEMERAL_TOKEN, OTHER_CREDENTIALS, KUBECONFIG_IN_USE, UNKNOWN_TOKEN),
            *(OTHER_CLUSTER, OTHER_IDENTITY, OTHER_CONFIGURATION, OTHER_COMMAND, LOST_WAIT),
            *(
                CHILD_TOKEN,
                NO_EXEC,
                HELM_2_SYNTAX,
                DYNAMIC_EXEC,
                common_reasons.LIVE_BRANCH,
                common_reasons.SET_ELSEWHERE,
            ),
            *(
                CALLER_TOKEN,
                UNKNOWN_PROVIDER,
                common_reasons.MOCKED_VALUE,
                reasons.NOT_A_NAME,
                reasons.DEPENDENCY_CYCLE,
            ),
            *reasons.OF_THE_IDENTITY,
        ),
        errors=(UNAUTHORIZED, r"asked for the client to provide credentials", r"system:anonymous"),
        title="Replace expiring EKS tokens with exec",
        assumes=NEEDS_THE_CLI,
    ),
    order=20,
    deletes_unused=(AUTH, CLUSTER),
    hints=Hints(
        shows_in=lambda text: bool(_SETS_A_TOKEN.search(text) and _READS_A_TOKEN.search(text)),
        template_words=("kube", "helm", "k8s", "eks"),
    ),
)
