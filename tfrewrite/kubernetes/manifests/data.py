"""One view of a manifest's data, whether it is written as HCL or as YAML.

Nothing is evaluated, so each method gives a list of all the values that its result may have.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.sections import Expression

MAX_DEPTH = 30


class ManifestValue:
    def get(self, key: str) -> list["ManifestValue"]:
        return [ABSENT]

    def elements(self) -> list["ManifestValue"]:
        """The elements, if it is a list."""
        return []

    def as_string(self, depth: int = 0) -> list["ManifestValue"]:
        """A KnownString for each string that it is known to be, and other data for the rest."""
        return [self]

    def has_entries(self) -> bool:
        """Whether it is provably a map or a list with something in it."""
        return False


ABSENT, NULL = ManifestValue(), ManifestValue()


@dataclass(frozen=True)
class KnownString(ManifestValue):
    text: str
    origin: Expression | None = None
    """Where it is written, if it is an API version that is written in one piece."""
    risk: Risk | None = None
    """Why it cannot simply be replaced there."""


class UnknownValue(ManifestValue):
    """A value that the files do not show. Its keys and elements are unknown too."""

    def get(self, key: str) -> list[ManifestValue]:
        return [self]

    def elements(self) -> list[ManifestValue]:
        return [self]


@dataclass(frozen=True)
class Computed(UnknownValue):
    expression: Expression | None = None
    """The expression that computes it, which can still be searched for manifests."""


@dataclass(frozen=True)
class Unreadable(UnknownValue):
    why: str
    """A clause that never quotes the text, which may hold secrets."""
    text: str = ""


UNKNOWN = Computed()
INPUT = UnknownValue()
"""Whatever a variable may be given, beyond the values that the files show."""


def unique(data: Iterable[ManifestValue]) -> list[ManifestValue]:
    return list(dict.fromkeys(data))


def at_path(data: list[ManifestValue], *keys: str) -> list[ManifestValue]:
    for key in keys:
        data = unique(found for member in data for found in member.get(key))
    return data


def strings(data: list[ManifestValue], depth: int = 0) -> list[ManifestValue]:
    return unique(found for member in data for found in member.as_string(depth))
