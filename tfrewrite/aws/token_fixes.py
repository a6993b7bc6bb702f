"""The fix for an EKS token, with all that could make exec behave differently."""

import re

from tfrewrite.aws import reasons
from tfrewrite.aws.arguments import arguments_of, assumption_of
from tfrewrite.aws.child_tokens import child_token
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
    attribute_under_guard,
    null_cluster_ids,
)
from tfrewrite.aws.get_token_exec import add_exec, enable_existing_exec, flags_of
from tfrewrite.aws.identity import identity_of_data_source
from tfrewrite.aws.provider_settings import Identity
from tfrewrite.aws.reasons import OTHER_CLUSTER
from tfrewrite.aws.runners import hosted_runner
from tfrewrite.aws.waits import lost_waits
from tfrewrite.kubernetes.connections import Connection, Exec
from tfrewrite.kubernetes.reasons import (
    LOST_WAIT,
)
from tfrewrite.kubernetes.tokens import Token, removal_risks
from tfrewrite.lint import (
    Expression,
    Fix,
    Reason,
    Reference,
    Risk,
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
    "Check that exec's command works, and then remove either the token or exec.",
)
OTHER_CONFIGURATION = Reason(
    "other-configuration",
    "unsafe",
    "The cluster's aws configuration has a profile or role that the token's lacks, and exec would lack it too.",
    "Give both the same `provider`. If the difference is meant, ignore exec-identity for this block.",
)
UNKNOWN_PROVIDER = Reason(
    "unknown-provider",
    "none",
    "It is not known whether this provider can run a command for its token.",
    "Look for `exec` in the provider's documentation. An ephemeral token fixes a saved plan, but not a long apply.",
)
DYNAMIC_EXEC = Reason(
    "dynamic-exec",
    "none",
    "exec is dynamic, so without the token the provider may have no credentials at all.",
    "Make the token null whenever exec is present, or make exec unconditional and remove the token.",
)
_OUTPUT = re.compile(r"\bmodule\.([\w-]+)(?:\[[^]]*\])?\.[\w-]+")


def leads_to_a_token(value: Expression) -> bool:
    return any(it.address.type == AUTH and it.path[-1:] in ((), ("token",)) for it in references_leading_to(value))


def fix_from_data_source(connection: Connection, token: Token, result: Value, auth: Reference) -> tuple[Fix, Identity]:
    # A data source that is declared nowhere, as in a pasted snippet, is taken to name the host's cluster.
    source = result if auth.declaration else data_source_of_host(connection) or result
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


def fix_from_child(connection: Connection, token: Token) -> Fix | None:
    if (child := child_token(token)) is None:
        return None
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
    risks, block = [*identity.risks, *exec_risks(connection), *fix.risks], auth.declaration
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


def exec_risks(connection: Connection) -> list[Risk]:
    runs_aws = assumption_of(connection.exec) is None
    return [*hosted_runner(connection.module, for_the_aws_cli=runs_aws), *removal_risks(connection)]


def _cluster_risks(existing: Exec, name: Expression | None) -> list[Risk]:
    options = arguments_of(existing).options("--cluster-name")
    return [] if options and all(names_cluster(option, name) for option in options) else [OTHER_CLUSTER.at()]
