"""What converting one call gives besides its edits."""

from dataclasses import dataclass, field

from tfrewrite.lint.reasons import Reason, Risk
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.uses.model import name_from


@dataclass
class Outcome:
    call: Expression
    risks: list[Risk] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What changes without harm, and should still be known."""
    kept: list[str] = field(default_factory=list)
    """The inputs that are written out with their old value."""
    blocks: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    """The header and the arguments of each block to add."""

    def risk(self, reason: Reason, subject: str, text: str, place: Expression) -> None:
        """The report gives the call's own place."""
        at = f"line {_line(place)}: " if place.source is self.call.source else f"{where(place)}: "
        self.risks.append(reason.at(("" if where(place) == where(self.call) else at) + _about(subject, text)))

    def note(self, text: str, subject: str = "") -> None:
        self.notes.append(_about(subject, text))


def where(place: Expression) -> str:
    return f"{name_from(place.module, place.source.path)}:{_line(place)}"


def _line(place: Expression) -> int:
    return place.source.text.count("\n", 0, place.node.start) + 1


def _about(subject: str, text: str) -> str:
    return f"in {subject}, {text}" if subject else text
