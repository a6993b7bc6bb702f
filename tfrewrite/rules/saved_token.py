"""`data "aws_eks_cluster_auth"` becomes `ephemeral`, so that a saved plan holds no token."""

import re
from collections.abc import Iterable

from tfrewrite.aws.cluster_names import AUTH
from tfrewrite.aws.ephemeral_token import TokenRead, direct_read, is_mocked, make_ephemeral, saved_read
from tfrewrite.aws.identity import identity_of_data_source
from tfrewrite.aws.reasons import NOT_A_NAME
from tfrewrite.aws.runners import hosted_runner
from tfrewrite.kubernetes.checks import PROVIDERS, each_connection, finding_on
from tfrewrite.kubernetes.connections import Connection, connections_in
from tfrewrite.kubernetes.reasons import OR_SAVED_TOKEN
from tfrewrite.lint import (
    Change,
    Context,
    Explanation,
    Finding,
    Fix,
    Hints,
    Module,
    Reason,
    Risk,
    Rule,
    common_reasons,
    needs_core,
    needs_provider,
)

MOCKED_TOKEN = Reason(
    "mocked-token",
    "unsafe",
    "A test mocks the aws provider or the token, and `terraform test` cannot mock an ephemeral resource.",
    "Run the tests after the change, and give them a real aws provider where they fail.",
)

_SHOWS = re.compile(rf"\btoken\"?\s*[=:][^\n]*\bdata\.{AUTH}\.")
_MESSAGE = "a saved plan keeps this token, which expires after 15 minutes"
_REMEDY = "Read it from an ephemeral resource. That fixes a saved plan, but not an apply of over 15 minutes."


def check(context: Context) -> Iterable[Finding]:
    reads = {connection: saved_read(connection) for connection in connections_in(context.module)}
    to_change = [
        read
        for connection, read in reads.items()
        if isinstance(read, TokenRead)
        and not context.is_ignored(RULE.name, _finding(connection, common_reasons.UNFOLLOWABLE.at()))
    ]

    def inspect(connection: Connection) -> Finding | None:
        if (read := reads[connection]) is None:
            return None
        changes = read if isinstance(read, Risk) else make_ephemeral(read, to_change)
        return _finding(connection, changes).with_risks(*_risks(context.module))

    return each_connection(inspect)(context)


def _finding(connection: Connection, changes: list[Change] | Risk) -> Finding:
    fix = Fix.by_hand(changes) if isinstance(changes, Risk) else Fix(changes, updates_readers=True)
    return finding_on(connection, connection.section.place("token"), _MESSAGE, _REMEDY, fix)


def _risks(module: Module) -> list[Risk]:
    risks = [*needs_provider(module, "hashicorp/aws", "5.84"), *needs_core(module, terraform="1.10", tofu="1.11")]
    if is_mocked(module):
        risks.append(MOCKED_TOKEN.at())
    return risks


def _exec_is_held_back(module: Module) -> bool:
    """Elsewhere static-token is the better cure, and this rule is not worth a hint."""
    for read in filter(None, map(direct_read, connections_in(module))):
        identity = identity_of_data_source(read.followed, read.connection.provider.block, read.value.source)
        if any(OR_SAVED_TOKEN in risk.reason.advice for risk in (*hosted_runner(module), *identity.risks)):
            return True
    return False


_VERSIONS = """\
terraform {
  required_version = ">= 1.11"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.0"
    }
  }
}
"""

RULE = Rule(
    "saved-token",
    "A saved plan keeps a token from aws_eks_cluster_auth until it has expired",
    PROVIDERS,
    check,
    Explanation(
        symptom="The apply of a saved plan stops with `Unauthorized`, and exec is no way out: the runner has no AWS "
        "CLI, or the identity needs something that the CLI cannot send, such as an external id.",
        cause="A data source is read at plan, and its token is saved with it. An ephemeral resource signs again at "
        "apply, as the aws provider itself. It signs only once, so an apply of over 15 minutes still fails; only "
        "`static-token` fixes that, and it wins where both apply. A data source with other readers stays for them. "
        "If you mean to keep the token, ignore `static-token`.",
        before=f"""\
{_VERSIONS}
data "aws_eks_cluster_auth" "main" {{
  name = var.cluster
}}

provider "kubernetes" {{
  host  = var.endpoint
  token = data.aws_eks_cluster_auth.main.token
}}
""",
        after=f"""\
{_VERSIONS}
ephemeral "aws_eks_cluster_auth" "main" {{
  name = var.cluster
}}

provider "kubernetes" {{
  host  = var.endpoint
  token = ephemeral.aws_eks_cluster_auth.main.token
}}
""",
        not_safe="Unless every use has the aws provider 5.84 and Terraform 1.10 (OpenTofu 1.11), or later ones.",
        reasons=(
            common_reasons.OPEN_VERSION,
            MOCKED_TOKEN,
            common_reasons.OLD_VERSION,
            NOT_A_NAME,
            common_reasons.LIVE_BRANCH,
            common_reasons.SET_ELSEWHERE,
        ),
        title="Keep EKS tokens out of saved plans",
    ),
    on_by_default=False,
    deletes_unused=(AUTH,),
    order=1000,
    hints=Hints(shows_in=_SHOWS.search, seems_to_apply=_exec_is_held_back),
)
