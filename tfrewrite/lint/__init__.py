"""All that a rule is written with. These names are public; see docs/own-rules.md."""

from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.lint import reasons as common_reasons
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.fix import Fix
from tfrewrite.lint.reasons import Reason, Risk
from tfrewrite.lint.rule import Context, Explanation, Hints, Rule, Trigger
from tfrewrite.lint.versions import needs_core, needs_provider
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import Reference
from tfrewrite.terraform.sections import Change, Expression, Section
from tfrewrite.terraform.values.every_use import evaluate
from tfrewrite.terraform.values.following import follow, resolve
from tfrewrite.terraform.values.model import Value

__all__ = [
    "Address",
    "Change",
    "Context",
    "Entry",
    "Explanation",
    "Expression",
    "Finding",
    "Fix",
    "Hints",
    "Module",
    "Reason",
    "Reference",
    "Risk",
    "Rule",
    "Section",
    "Trigger",
    "Value",
    "common_reasons",
    "evaluate",
    "follow",
    "needs_core",
    "needs_provider",
    "resolve",
]
