"""The `args` of an exec block as the AWS CLI reads them."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.kubernetes.arguments import Arguments, Word
from tfrewrite.kubernetes.connections import Exec
from tfrewrite.terraform.sections import Change, Expression
from tfrewrite.terraform.values.every_use import evaluate
from tfrewrite.terraform.values.following import resolve, text_of

NEEDS_THE_CLI = "The fixes assume that a current AWS CLI (or authenticator) is on the machine that runs Terraform."

_GLOBAL_FLAGS = (
    *("--region", "--profile", "--output", "--query", "--ca-bundle", "--endpoint-url", "--color"),
    *("--cli-read-timeout", "--cli-connect-timeout"),
)
_OWN_FLAGS = ("--cluster-name", "--cluster-id", "--role-arn")
"""These take a value, as the global ones above do."""
_OTHER_WORDS = (
    "eks",
    "get-token",
    "--debug",
    "--no-cli-pager",
    "--no-paginate",
    "--no-verify-ssl",
    "--no-cli-auto-prompt",
)


class Option(NamedTuple):
    flag: Word
    argument: Word | None
    """None for `--flag=value`."""

    @property
    def word(self) -> Word:
        return self.argument or self.flag

    @property
    def text(self) -> str | None:
        if not self.word.is_known:
            return None
        return self.argument.text if self.argument else self.flag.text.partition("=")[2]

    @property
    def value(self) -> Expression | None:
        if self.argument:
            return self.argument.value
        template = resolve(self.flag.value).expression
        match template.node:
            case nodes.Template(items=[_, nodes.Interpolation(items=[inner])]) if self.flag.text.endswith("="):
                return template.at(inner)
        return None

    def replace(self, code: str) -> list[Change]:
        if self.argument:
            return self.argument.value.replace(code)
        flag = self.flag.text.partition("=")[0]
        is_plain = code.startswith('"') and code[1:-1].isalnum()
        return self.flag.value.replace(f'"{flag}={code[1:]}' if is_plain else f'"{flag}", {code}')


class AwsArguments(Arguments):
    def __init__(self, value: Expression | None) -> None:
        super().__init__(value)
        self.unknown_words = list[str]()
        self._options = self._read_options()

    @property
    def gets_token(self) -> bool:
        return {"eks", "get-token"} <= {word.text for word in self.words if word.is_known}

    @property
    def cluster_names(self) -> list[Expression]:
        """What get-token, or aws-iam-authenticator, is given as the cluster's name."""
        given = [option.value for option in self.options("--cluster-name")]
        if not self.gets_token:
            given += [name.value for flag, name in pairwise(self.words) if flag.text in ("-i", "--cluster-id")]
        return list(filter(None, given))

    def options(self, flag: str) -> list[Option]:
        """Each use of a flag; the last one wins."""
        return self._options.get(flag, [])

    def asks_for_json(self, default_is_json: bool) -> bool:
        """True as well of a command line that is plainly not get-token's."""
        if not self.gets_token and not self.is_opaque:
            return True
        # The last flag wins, so one under a condition needs whatever comes before it to be right too.
        for option in reversed(self.options("--output")):
            results = evaluate(option.value, all_branches=True) if option.value and option.text is None else []
            formats = {option.text} if option.text else {result.literal for result in results if not result.reference}
            if formats != {"json"}:
                return False
            if option.flag.is_certain:
                return True
        return default_is_json

    def _read_options(self) -> dict[str, list[Option]]:
        found: dict[str, list[Option]] = {}
        words = iter(self.words)
        for word in words:
            spelling, equals, _ = word.text.partition("=")
            flags = _meanings(spelling) if spelling[:2] == "--" else []
            if not (word.is_known or equals):
                self.is_opaque = True
            elif len(flags) == 1 and equals:
                found.setdefault(flags[0], []).append(Option(word, None))
            elif len(flags) == 1 and (argument := next(words, None)) and not argument.is_list:
                found.setdefault(flags[0], []).append(Option(word, argument))
            elif word.text not in _OTHER_WORDS:
                self.unknown_words.append(word.text)
        return found


@lru_cache(maxsize=64)
def _meanings(spelling: str) -> list[str]:
    """The CLI takes any abbreviation that is not ambiguous. It reads the global flags first, so `--r` is `--region`."""
    among_global, among_own = (
        [flag for flag in flags if flag.startswith(spelling)] for flags in (_GLOBAL_FLAGS, _OWN_FLAGS)
    )
    return among_global or among_own


def arguments_of(existing: Exec) -> AwsArguments:
    return existing.section.module.remember(
        (AwsArguments, existing), lambda: AwsArguments(existing.section.value("args"))
    )


def assumption_of(existing: Exec | None) -> str | None:
    """An exec that runs some other program does not need the AWS CLI."""
    is_other = existing is not None and existing.program not in (None, "aws", "aws-iam-authenticator")
    return "" if is_other else None


def runs_get_token(existing: Exec) -> bool:
    return existing.program == "aws" and arguments_of(existing).gets_token


def prints_json(existing: Exec) -> bool:
    """Whether the AWS CLI is told to, whatever its own configuration says."""
    default_is_json = text_of((existing.environment or {}).get("AWS_DEFAULT_OUTPUT")) == "json"
    arguments = arguments_of(existing)
    branches = [AwsArguments(branch) for branch in arguments.branches]
    return all(branch.asks_for_json(default_is_json) for branch in branches or [arguments])
