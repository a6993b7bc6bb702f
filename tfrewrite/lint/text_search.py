"""What a rule cannot read as HCL is searched as text, so that it is never silently clean."""

import re
from collections.abc import Iterator

from tfrewrite.lint.finding import Finding
from tfrewrite.lint.fix import Fix
from tfrewrite.lint.reasons import UNREADABLE_TEMPLATE, Risk
from tfrewrite.lint.rule import Rule
from tfrewrite.terraform import wrappers
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression, Section

_COMMENT_LINE = re.compile(r"^\s*(?:#|//).*", re.MULTILINE)


def without_comment_lines(text: str) -> str:
    return _COMMENT_LINE.sub("", text)


def shows_fault(rule: Rule, text: str) -> bool:
    return bool(rule.hints.shows_in(without_comment_lines(text)))


def suspicion(rule: Rule, block: Section, place: Expression, risk: Risk) -> Finding:
    """The finding for a fault that only a search of the text has shown."""
    message = rule.summary[0].lower() + rule.summary[1:]
    return Finding(
        block, place, message, f"See `tfrewrite explain {rule.name}` for the change to make.", Fix.by_hand(risk)
    )


def findings_in_unread_templates(rule: Rule, module: Module) -> Iterator[Finding]:
    for block, place, text in wrappers.unread_blocks(module):
        finding = suspicion(rule, block, place, UNREADABLE_TEMPLATE.at())
        if text is not None and shows_fault(rule, text):
            yield finding
        elif text is None and any(word in (block.labels[0] + place.text).lower() for word in rule.hints.template_words):
            yield finding._replace(message="this template's name suggests the fault, and its text cannot be found")
