"""Version constraints, as the span of releases that they allow."""

import re
from functools import lru_cache
from typing import NamedTuple

Version = tuple[int, ...]

_CONSTRAINT = re.compile(r"\s*(~>|[<>!]?=|[<>])?\s*v?(\d{1,9}(?:\.\d{1,9}){0,2})(-[\w.-]*)?(?:\+[\w.-]*)?\s*")
_UNBOUNDED = (10**9,)


def _padded(parts: Version) -> Version:
    return (*parts, 0, 0)[:3]


class Versions(NamedTuple):
    """From `low` up to, but not including, `high`. False when empty."""

    low: Version = (0, 0, 0)
    high: Version = _UNBOUNDED

    @classmethod
    @lru_cache(maxsize=512)
    def parse(cls, constraints: str) -> "Versions":
        """A constraint that cannot be read rules nothing out, and neither does `!=`."""
        allowed = cls()
        for match in filter(None, map(_CONSTRAINT.fullmatch, constraints.split(","))):
            parts = tuple(map(int, match[2].split(".")))
            version = _padded(parts)
            following = (*version[:2], version[2] + 1)
            # A pre-release comes just before its release.
            earliest = (*version[:2], version[2] - 1) if match[3] else version
            fixed = parts[:-1] or parts
            allowed &= {
                "=": cls(earliest, version if match[3] else following),
                ">=": cls(low=earliest),
                ">": cls(low=following),
                "<=": cls(high=following),
                "<": cls(high=version),
                "~>": cls(version, _padded((*fixed[:-1], fixed[-1] + 1))),
                "!=": cls(),
            }[match[1] or "="]
        return allowed

    @classmethod
    def of_module(cls, constraints: str) -> "Versions":
        """For a module and for `required_version`, unlike for a provider, `~> 20` has no upper bound."""
        return cls.parse(re.sub(r"~>(?=\s*v?\d+\s*(?:,|$))", ">=", constraints))

    def as_released(self) -> "Versions":
        """With a pre-release of x.y.0 taken for that release, whose breaking changes it already has."""
        major, minor, patch = self.low
        return Versions((major, minor, 0), max(self.high, (major, minor, 1))) if self and patch < 0 else self

    def __bool__(self) -> bool:
        return self.low < self.high

    def __and__(self, other: "Versions") -> "Versions":
        return Versions(max(self.low, other.low), min(self.high, other.high))

    def __or__(self, other: "Versions") -> "Versions":
        return Versions(min(self.low, other.low), max(self.high, other.high))

    def within(self, *constraints: str) -> bool:
        """Whether every allowed release provably meets one of these constraints."""
        return bool(self) and any(self & Versions.parse(constraint) == self for constraint in constraints)


NO_VERSION = Versions(high=(0, 0, 0))
