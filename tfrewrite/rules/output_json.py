"""`aws eks get-token` is told to print JSON."""

from tfrewrite.aws.arguments import NEEDS_THE_CLI, arguments_of, prints_json
from tfrewrite.aws.json_output import json_output_fix, wraps_the_cli
from tfrewrite.kubernetes.checks import PROVIDERS, each_exec, finding_on
from tfrewrite.kubernetes.connections import Connection
from tfrewrite.lint import Explanation, Finding, Fix, Hints, Reason, Rule, common_reasons

WRAPPED_CLI = Reason(
    "wrapped-cli",
    "none",
    "A shell or another program runs the AWS CLI, and its command line is not edited.",
    'Edit that command by hand, or give exec `env = { AWS_DEFAULT_OUTPUT = "json" }`.',
)

_MESSAGE = "exec fails for anyone whose AWS CLI is set to print text, table or yaml"
_REMEDY = 'Pass `"--output", "json"` to `aws eks get-token`.'


def inspect(connection: Connection) -> Finding | None:
    existing = connection.exec
    if existing and existing.program != "aws" and wraps_the_cli(existing):
        remedy = "Add `--output json` to `aws eks get-token`."
        return finding_on(connection, existing.section.place("args"), _MESSAGE, remedy, Fix.by_hand(WRAPPED_CLI.at()))
    if existing is None or existing.program != "aws" or prints_json(existing):
        return None
    return finding_on(
        connection, existing.section.place("args"), _MESSAGE, _REMEDY, json_output_fix(arguments_of(existing))
    )


RULE = Rule(
    "output-json",
    "`aws eks get-token` may print something other than JSON",
    PROVIDERS,
    each_exec(inspect),
    Explanation(
        symptom="`decoding stdout: couldn't get version/kind; json parse error`, on some machines and not on others.",
        cause="Since 1.27.80 and 2.10.4, `aws eks get-token` prints in the format that the AWS config file or "
        "AWS_DEFAULT_OUTPUT asks for, and the providers read only JSON. Older releases accept the flag and ignore it.",
        before="""\
provider "kubernetes" {
  host = var.endpoint

  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", var.cluster]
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
        not_safe="When the list is a variable's default, or a local that something else reads.",
        reasons=(
            common_reasons.VARIABLE_DEFAULT,
            common_reasons.SHARED_LOCAL,
            common_reasons.LIVE_BRANCH,
            common_reasons.SET_ELSEWHERE,
            WRAPPED_CLI,
        ),
        errors=(r"decoding stdout", r"couldn't get version/kind"),
        title="Make get-token print JSON",
        assumes=NEEDS_THE_CLI,
    ),
    hints=Hints(shows_in=lambda text: text.count('"get-token"') > text.count('"--output')),
)
