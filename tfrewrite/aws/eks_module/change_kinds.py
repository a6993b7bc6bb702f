"""The kinds of row in a table of what a module's major version changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tfrewrite.lint.reasons import Reason

Constant = str | bool


class Condition(NamedTuple):
    """A row applies unless the other keys of the same object rule it out."""

    any_of: tuple[str, ...] = ()
    """One of these keys must be able to be on: neither null, false nor empty."""
    unless: tuple[tuple[str, Constant], ...] = ()
    """It does not apply if one of these keys always has this value."""


ALWAYS = Condition()


class OldDefault(NamedTuple):
    key: str
    code: str
    """The value that keeps the old behaviour."""
    when: Condition = ALWAYS
    if_absent: bool = True
    if_null: bool = False
    """The old version passed a null on, and the new one puts its default in its place."""


class Effect(NamedTuple):
    """What no input can prevent. With no reason it does no harm, and is only reported."""

    when: Condition
    reason: Reason | None
    text: str


@dataclass(frozen=True)
class Shape:
    """What changes in a module's arguments, in an object, or in each object of a collection."""

    renamed: Mapping[str, str] = field(default_factory=dict)
    """A new name with a dot is a key of a nested object."""
    removed: tuple[str, ...] = ()
    newly_read: tuple[str, ...] = ()
    """Keys that the old version ignored."""
    required: Mapping[str, str] = field(default_factory=dict)
    """Keys that must be there now, each with a value that changes nothing."""
    defaults: tuple[OldDefault, ...] = ()
    effects: tuple[Effect, ...] = ()
    inner: Mapping[str, "Shape"] = field(default_factory=dict)
    """By the old name."""
    folded: Mapping[str, str] = field(default_factory=dict)
    """For a collection, the removed argument that held the defaults of its objects."""
    collection: Literal["map", "list"] | None = None
    """What the new version takes, where the old one took either."""
    noun: str = "item"
    """What one object of the collection is called, in messages and in loops."""
    key_from: str = ""
    """The attribute that names an object when a list becomes a map."""
    is_ordered: bool = False
    """The map's keys must sort as the list did."""
    empty_becomes: Literal["absent", "null"] | None = None
    """An empty value used to turn this off."""


class EarlyRelease(NamedTuple):
    """What changed within the old major version, for a call that is pinned before it."""

    before: str
    submodules: tuple[str, ...]
    effect: Effect


class LostPolicy(NamedTuple):
    """A managed policy that the new version no longer attaches."""

    name: str
    attachment: str
    """The `aws_iam_role_policy_attachment` that had it."""
    input: str
    """The map of further policies."""
    new_attachment: str
