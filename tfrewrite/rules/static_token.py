"""A token from aws_eks_cluster_auth becomes an exec block."""

import re
from collections.abc import Iterator

from tfrewrite.aws import reasons
from tfrewrite.aws.arguments import NEEDS_THE_CLI, arguments_of, assumption_of
from tfrewrite.aws.child_tokens import ChildToken, child_token
from tfrewrite.aws.cluster_identity import identity_of_cluster, lacks_part_of
from tfrewrite.aws.cluster_name_arg import (
    data_source_of_host,
    keep_waits_in_exec,
    name_for_new_exec,
    name_from_child,
    names_cluster,
)
from tfrewrite.aws.cluster_names import (
    AUTH,
    CLUSTER,
    attribute_under_guard,
    null_cluster_ids,
)
from tfrewrite.aws.get_token_exec import add_exec, enable_existing_exec, flags_of
from tfrewrite.aws.identity import identity_of_data_source
from tfrewrite.aws.provider_settings import Identity
from tfrewrite.aws.reasons import OTHER_CLUSTER, OTHER_IDENTITY
from tfrewrite.aws.runners import hosted_runner
from tfrewrite.aws.waits import lost_waits
from tfrewrite.kubernetes.checks import PROVIDERS, UNAUTHORIZED, each_connection, finding_on
from tfrewrite.kubernetes.connections import Connection, Exec, kind_of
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
from tfrewrite.kubernetes.tokens import Token, removal_risks, replace_token, token_of
from tfrewrite.lint import (
    Context,
    Explanation,
    Expression,
    Finding,
    Fix,
    Hints,
    Reason,
    Reference,
    Risk,
    Rule,
    Trigger,
    Value,
    common_reasons,
)
from tfrewrite.lint.mocks import given_in_tests, mocked_in_tests, overridden_in_tests
from tfrewrite.terraform.references import expression
from tfrewrite.terraform.values.dependencies import references_leading_to

EPHEMERAL_TOKEN = Reason(
    "ephemeral-token",
    "unsafe",
    "An ephemeral token survives a saved plan but not a long apply, and is often chosen to avoid the AWS CLI.",
    "Check that the AWS CLI is installed wherever Terraform runs.",
)
UNKNOWN_TOKEN = Reason(
    "unknown-token",
    "unsafe",
    "The token's origin is unknown, so exec may sign in as someone else.",
    "Remove whichever of the two is not meant; check first that the exec command works.",
)
OTHER_CONFIGURATION = Reason(
    "other-configuration",
    "unsafe",
    "The cluster's aws configuration has a profile or a role that the token's lacks. exec would sign as the token "
    "does, and exec-identity would then report it.",
    "If the difference is meant, ignore exec-identity for this provider.",
)
UNKNOWN_PROVIDER = Reason(
    "unknown-provider",
    "none",
    "It is not known whether this provider can run a command for its token.",
    "See the provider's documentation. An ephemeral token cures a saved plan, but not an apply of over 15 minutes.",
)
DYNAMIC_EXEC = Reason(
    "dynamic-exec",
    "none",
    "exec is dynamic, so without the token the provider may have no credentials at all.",
    "Make the token null whenever exec is present, or make exec unconditional and remove the token.",
)

_AUTH_BLOCKS = (Trigger("data", AUTH), Trigger("ephemeral", AUTH))
_EXPIRES = "the token expires after 15 minutes, so a long apply or a saved plan ends in Unauthorized"
_OVERRIDES = "the token overrides exec, which never runs"
_REPLACE = "Replace the token with an exec block that runs `aws eks get-token`."
_REMOVE = "Remove the token, so that exec runs."

_OUTPUT = re.compile(r"\bmodule\.([\w-]+)(?:\[[^]]*\])?\.[\w-]+")
_SETS_A_TOKEN = re.compile(r"\btoken\"?\s*[=:]")
_READS_A_TOKEN = re.compile(rf"\.{AUTH}\.(?:[^\n]{{1,200}}token|[\w-]++(?![.\[]))")
"""Or takes the whole data source."""


def check(context: Context) -> Iterator[Finding]:
    yield from each_connection(inspect)(context)
    module = context.module
    for block in module.blocks("provider") if any(module.addresses(kind, AUTH) for kind, _ in _AUTH_BLOCKS) else ():
        if block.labels and kind_of(module, block.labels[0]) is None:
            for value in filter(_leads_to_a_token, block.expressions()):
                remedy = "If the provider can run a command, itself or in a kubeconfig, let it run `aws eks get-token`."
                yield Finding(block, value, _EXPIRES, remedy, Fix.by_hand(UNKNOWN_PROVIDER.at()))
                break


def _leads_to_a_token(value: Expression) -> bool:
    return any(it.address.type == AUTH and it.path[-1:] in ((), ("token",)) for it in references_leading_to(value))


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
        child = child_token(token) if auth.reason is CHILD_TOKEN else None
        fix = _from_child(connection, token, child) if child else Fix.by_hand(auth)
    elif auth is None or auth.reference is None:
        is_from_gke = isinstance(token.read_from("google_client_config", "access_token"), Value)
        message += "; it is a GKE token, which expires after about an hour" if is_from_gke else ""
        origin = UNKNOWN_TOKEN.at("it is the google provider's" if is_from_gke else "")
        fix = Fix(replace_token(connection, token, None, []), [origin, *_exec_risks(connection)])
    else:
        fix, identity = _from_data_source(connection, token, auth, auth.reference)
        if identity.block is None and not identity.risks:
            remedy += " No aws provider was found: the ambient identity is assumed."
    finding = finding_on(connection, connection.section.place("token"), message, remedy, fix)
    return finding._replace(assumes=assumption_of(connection.exec))


def _from_data_source(connection: Connection, token: Token, leaf: Value, auth: Reference) -> tuple[Fix, Identity]:
    # A data source that is declared nowhere, as in a pasted snippet, is taken to name the host's cluster.
    source = leaf if auth.declaration else data_source_of_host(connection) or leaf
    identity = identity_of_data_source(source, connection.provider.block, token.value.source)
    if connection.exec:
        own = attribute_under_guard(source, "name", source.expression.source) or "null"
        risks = _cluster_risks(connection.exec, expression(source.expression.module, own, source.expression.source))
        carried = keep_waits_in_exec(connection, [source], [token.value], [], must_replace=False)
        edits, risks = ([], [*risks, carried]) if isinstance(carried, Risk) else (carried, risks)
        fix = enable_existing_exec(connection, connection.exec, token, identity, edits, risks)
    elif name := name_for_new_exec(connection, token, source, flags_of(identity, token).codes):
        fix = add_exec(connection, token, name, identity)
    else:
        fix = Fix.by_hand(common_reasons.UNFOLLOWABLE.at("the cluster's name cannot be written here"))
    return _with_common_risks(fix, connection, auth, identity), identity


def _from_child(connection: Connection, token: Token, child: ChildToken) -> Fix:
    if connection.exec:
        risks = _cluster_risks(connection.exec, expression(connection.module, child.names[0], token.value.source))
        if lost := lost_waits(connection.provider.block, [token.value], []):
            risks.append(LOST_WAIT.at(f"it would no longer wait for {', '.join(lost)}"))
        fix = enable_existing_exec(connection, connection.exec, token, child.identity, [], risks)
    else:
        name = name_from_child(connection, token, child.names, flags_of(child.identity, token).codes)
        fix = add_exec(connection, token, name, child.identity)
    return _with_common_risks(fix, connection, child.auth, child.identity)


def _with_common_risks(fix: Fix, connection: Connection, auth: Reference, identity: Identity) -> Fix:
    risks, block = [*identity.risks, *_exec_risks(connection), *fix.risks], auth.declaration
    if auth.address.kind == "ephemeral":
        risks.append(EPHEMERAL_TOKEN.at())
    if lacks_part_of(identity, identity_of_cluster(connection, connection.section.whole.source)):
        risks.append(OTHER_CONFIGURATION.at())
    if block is None and auth.value.module.is_declared(auth.address):
        risks.append(common_reasons.UNFOLLOWABLE.at(f"{auth.address} is declared twice"))
    if block and (name := block.value("name")) and null_cluster_ids(name):
        risks.append(reasons.NOT_A_NAME.at(f"{auth.address} is named by `cluster_id`"))
    return Fix(fix.changes, risks + _mock_risks(connection, fix))


def _mock_risks(connection: Connection, fix: Fix) -> list[Risk]:
    """A test may give the real provider a token of its own, or leave out an output that exec is the first to read."""
    module, written = connection.module, " ".join(change.edit.text for change in fix.changes)
    if mocked_in_tests(module, connection.provider.name.label):
        return []
    outputs = (it for it in _OUTPUT.finditer(written) if not any(each.mentions(it[0]) for each in module.sources))
    calls = [address for output in outputs for address in module.addresses("module", output[1])]
    return given_in_tests(module, AUTH, "token") + overridden_in_tests(module, calls)


def _exec_risks(connection: Connection) -> list[Risk]:
    runs_aws = assumption_of(connection.exec) is None
    return [*hosted_runner(connection.module, for_the_aws_cli=runs_aws), *removal_risks(connection)]


def _cluster_risks(existing: Exec, name: Expression | None) -> list[Risk]:
    options = arguments_of(existing).options("--cluster-name")
    return [] if options and all(names_cluster(option, name) for option in options) else [OTHER_CLUSTER.at()]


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
