"""Makes an existing `aws eks get-token` print JSON."""

import re
from collections import defaultdict

from tfrewrite.aws.arguments import AwsArguments
from tfrewrite.hcl.edit.long_lists import NewItems
from tfrewrite.kubernetes.arguments import new_items
from tfrewrite.kubernetes.connections import Exec
from tfrewrite.lint import Change, Fix, common_reasons
from tfrewrite.terraform.sections import changes
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.dependencies import text_computed_from

_GET_TOKEN = re.compile(r"(?s)\baws\b.{0,300}?\beks\W{1,20}get-token\b")
_CHOOSES_THE_OUTPUT = re.compile(r"(?:--output|AWS_DEFAULT_OUTPUT)\W{1,20}json|--query\b")
_FLAG = ['"--output"', '"json"']


def wraps_the_cli(existing: Exec) -> bool:
    """Whether a shell or another program is given `aws eks get-token`, and nothing that chooses its output."""
    parts = [existing.section.value(name) for name in ("args", "env")]
    text = "\n".join(text_computed_from(part) for part in parts if part)
    return bool(_GET_TOKEN.search(text)) and not _CHOOSES_THE_OUTPUT.search(text)


def json_output_fix(arguments: AwsArguments) -> Fix:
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
