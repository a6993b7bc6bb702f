"""A fault that a rule found, with its fix."""

from collections.abc import Hashable
from typing import NamedTuple

from tfrewrite.lint.fix import Fix
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.sections import Expression, Section


class Finding(NamedTuple):
    block: Section
    """The top-level block that it is about."""
    place: Expression
    """What the report points at."""
    message: str
    """What will go wrong."""
    remedy: str = ""
    """What the fix does, or what a person should do, as one imperative sentence."""
    fix: Fix = Fix.by_hand()
    part: Hashable = None
    """Tells apart a rule's findings in one block. It must stay the same when the text moves."""
    group: Hashable = None
    """A rule's findings with the same group are fixed all together, or not at all."""
    assumes: str | None = None
    """In place of the rule's sentence."""
    subject: str = ""
    """Tells apart a rule's findings in one block for a baseline. Unlike `part`, it must outlast other edits."""

    def with_risks(self, *risks: Risk) -> "Finding":
        return self._replace(fix=self.fix.with_risks(*risks)) if risks else self
