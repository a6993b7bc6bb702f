"""Attribute values, with the masks in which a plan marks their unknown and sensitive parts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

from tfrewrite.terraform.state.files import Json

Path = tuple[str | int, ...]


class Unknown(Enum):
    UNKNOWN = "known after apply"


UNKNOWN = Unknown.UNKNOWN


@dataclass(frozen=True)
class Difference:
    """Only the first step of the path may be shown: a map's key can be a secret too."""

    path: Path = field(repr=False)
    before: Json = field(repr=False)
    after: Json = field(repr=False)


def with_unknowns(value: Json, mask: Json) -> Json:
    """The value, with UNKNOWN wherever the mask is true."""
    if mask is True:
        return UNKNOWN
    if mask and isinstance(value, dict):
        return {**value, **{key: with_unknowns(value.get(key), part) for key, part in mask.items() if part}}
    if mask and isinstance(value, list):
        return [with_unknowns(item, part) for item, part in zip(value, mask, strict=True)]
    return value


def has_unknown(value: Json) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_unknown, value.values() if isinstance(value, dict) else value))
    return value is UNKNOWN


def differences(before: Json, after: Json, path: Path = ()) -> Iterator[Difference]:
    """Lists of unequal length differ as a whole. A missing key is null."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in sorted(before.keys() | after.keys()):
            yield from differences(before.get(key), after.get(key), (*path, key))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            yield from differences(old, new, (*path, index))
    elif before != after or type(before) is not type(after):
        yield Difference(path, before, after)


def marked_paths(mask: Json, path: Path = ()) -> Iterator[Path]:
    if mask is True:
        yield path
    elif isinstance(mask, dict | list):
        for step, part in mask.items() if isinstance(mask, dict) else enumerate(mask):
            yield from marked_paths(part, (*path, step))
