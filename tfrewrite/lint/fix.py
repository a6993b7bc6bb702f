"""A fix: its edits, and the risks that set its level."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tfrewrite.hcl.errors import EditError
from tfrewrite.lint.reasons import NO_FIX, Level, Risk
from tfrewrite.terraform.sections import Change


@dataclass(frozen=True)
class Fix:
    """With no risk it is safe. It may lack edits if it needs a person, or only holds back others of its group."""

    changes: Sequence[Change]
    risks: Sequence[Risk] = ()
    updates_readers: bool = False
    """The rule has itself dealt with whatever reads the code that it edits outside the finding's block."""
    if_shared: Sequence[Change] = ()
    """The edits to make instead, if `changes` would edit a local that something else reads."""

    def __post_init__(self) -> None:
        if not self.changes and not self.risks:
            raise EditError("a fix with no edits needs a reason")

    @classmethod
    def safe(cls, changes: Sequence[Change], *, if_shared: Sequence[Change] = ()) -> "Fix":
        return cls(changes, if_shared=if_shared)

    @classmethod
    def unsafe(cls, changes: Sequence[Change], risk: Risk, *, if_shared: Sequence[Change] = ()) -> "Fix":
        return cls(changes, [risk], if_shared=if_shared)

    @classmethod
    def by_hand(cls, *risks: Risk) -> "Fix":
        return cls((), risks or [NO_FIX.at()])

    @property
    def level(self) -> Level:
        return level_of(self.risks)

    def with_risks(self, *risks: Risk) -> "Fix":
        return replace(self, risks=tuple(dict.fromkeys([*self.risks, *risks])))


def level_of(risks: Iterable[Risk]) -> Level:
    """The strictest reason wins."""
    levels = {risk.reason.level for risk in risks}
    if "none" in levels:
        return "none"
    return "unsafe" if levels else "safe"
