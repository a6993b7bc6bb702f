"""Matches the messages of a log against the table of known errors, and against the rules' own patterns."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tfrewrite.lint.rule import Rule
from tfrewrite.report.explain.known_errors import KUBERNETES, KnownError, known_errors
from tfrewrite.report.explain.log_messages import messages_in

_NAMES_A_BLOCK = re.compile(r'\bin (?:resource|data|ephemeral|provider) "')


class RuleMatch(NamedTuple):
    rule: Rule
    phrase: str
    """The part of the message that matched."""


class Diagnosis(NamedTuple):
    errors: dict[KnownError, str]
    """In the order of the log, each with its first message."""
    rule_matches: list[RuleMatch]
    """Rules that claim a message for which the table does not name them."""

    @property
    def rules(self) -> list[str]:
        names = [name for error in self.errors for name in error.rules] + [it.rule.name for it in self.rule_matches]
        return list(dict.fromkeys(names))


def diagnose(log: str, rules: Iterable[Rule]) -> Diagnosis | None:
    all_rules = list(rules)
    in_table = {name for error in known_errors() for name in error.rules}
    other_rules = [rule for rule in all_rules if rule.name not in in_table]
    errors: dict[KnownError, str] = {}
    matches: dict[str, RuleMatch] = {}
    for message in messages_in(log):
        is_ours = not _is_about_another_provider(message)
        found = [error for error in _known_errors_in(message) if is_ours or error.any_provider]
        errors |= {error: message for error in found if error not in errors}
        # Where the table has an answer, it knows better which of its rules belong to it.
        for match in _rule_matches(message, all_rules if is_ours and not found else other_rules):
            matches.setdefault(match.rule.name, match)
    named = {name for error in errors for name in error.rules}
    unnamed = [match for name, match in matches.items() if name not in named]
    return Diagnosis(errors, unnamed) if errors or unnamed else None


def _is_about_another_provider(message: str) -> bool:
    return bool(_NAMES_A_BLOCK.search(message)) and not _search(KUBERNETES, message)


def _known_errors_in(message: str) -> list[KnownError]:
    found = [error for error in known_errors() if _matches(error, message)]
    return [error for error in found if not error.fallback] or found[:1]


def _matches(error: KnownError, message: str) -> bool:
    if any(_search(pattern, message) for pattern in error.patterns):
        return True
    return any(_search(pattern, message) for pattern in error.general_patterns) and bool(_search(error.about, message))


def _rule_matches(message: str, rules: Iterable[Rule]) -> Iterator[RuleMatch]:
    for rule in rules:
        for pattern in rule.explanation.errors:
            if found := _search(pattern, message):
                yield RuleMatch(rule, found[0])


def _search(pattern: str, message: str) -> re.Match[str] | None:
    return re.search(pattern, message, re.MULTILINE)
