"""`aws eks get-token` is told to print JSON."""

import re
from collections import defaultdict

from tfrewrite.aws.arguments import NEEDS_THE_CLI, AwsArguments, arguments_of, prints_json
from tfrewrite.hcl.edit.long_lists import NewItems
from tfrewrite.kubernetes.arguments import new_items
from tfrewrite.kubernetes.checks import PROVIDERS, each_exec, finding_on
from tfrewrite.kubernetes.connections import Connection, Exec
from tfrewrite.lint import Change, Explanation, Finding, Fix, Hints, Reason, Rule, common_reasons
from tfrewrite.terraform.sections import changes
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.dependencies import text_computed_from

WRAPPED_CLI = Reason(
    "wrapped-cli",
    "none",
    "A shell or another program runs the AWS CLI, and its command line is not edited.",
    'Or give exec `env = { AWS_DEFAULT_OUTPUT = "json" }`.',
)

_GET_TOKEN = re.compile(r"(?s)\baws\b.{0,300}?\beks\W{1,20}get-token\b")
_CHOOSES_THE_OUTPUT = re.compile(r"(?:--output|AWS_DEFAULT_OUTPUT)\W{1,20}json|--query\b")
_FLAG = ['"--output"', '"json"']
_MESSAGE = "exec fails for anyone whose AWS CLI is set to print text, table or yaml"
_REMEDY = 'Pass `"--output", "json"` to `aws eks get-token`.'


def inspect(connection: Connection) -> Finding | None:
    existing = connection.exec
    if existing and existing.program != "aws" and _wraps_the_cli(existing):
        remedy = "Add `--output json` to `aws eks get-token`."
        return finding_on(connection, existing.section.place("args"), _MESSAGE, remedy, Fix.by_hand(WRAPPED_CLI.at()))
    if existing is None or existing.program != "aws" or prints_json(existing):
        return None
    return finding_on(connection, existing.section.place("args"), _MESSAGE, _REMEDY, _fix(arguments_of(existing)))


def _wraps_the_cli(existing: Exec) -> bool:
    """Whether a shell or another program is given `aws eks get-token`, and nothing that chooses its output."""
    parts = [existing.section.value(name) for name in ("args", "env")]
    text = "\n".join(text_computed_from(part) for part in parts if part)
    return bool(_GET_TOKEN.search(text)) and not _CHOOSES_THE_OUTPUT.search(text)


def _fix(arguments: AwsArguments) -> Fix:
    if not arguments.gets_token or arguments.is_endless:
        return Fix.by_hand(common_reasons.UNFOLLOWABLE.at("`args` cannot be read, so it may lack the flag"))
    if arguments.is_set_elsewhere and not arguments.is_opaque:
        return Fix.by_hand(common_reasons.SET_ELSEWHERE.at("`args` is a variable"))
    edits, lists = list[Change](), defaultdict[Source, list[NewItems]](list)
    for branch in [AwsArguments(each) for each in arguments.branches] or [arguments]:
        if branch.asks_for_json(default_is_json=False):
            continue
        last = next(reversed(branch.options("--output")), None)
        if last and last.flag.is_certain and not arguments.is_set_elsewhere:
            edits += last.replace(_FLAG[1])
        elif branch.last_list:
            lists[branch.last_list.source].append(new_items(branch.last_list, _FLAG))
        elif appended := branch.append(_FLAG):
            edits += appended
        else:
            return Fix.by_hand(common_reasons.LIVE_BRANCH.at())
    # Lists that share a line are laid out together.
    for source, additions in lists.items():
        edits += changes(source, source.writer.append_in_rows(additions))
    return Fix.safe(edits)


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
