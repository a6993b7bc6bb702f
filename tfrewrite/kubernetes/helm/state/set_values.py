"""What the entries of `set`, `set_list` and `set_sensitive` give a chart."""

import re
from collections import Counter
from collections.abc import Iterator

from tfrewrite.terraform.state.files import Json

SET_LISTS = ("set", "set_list", "set_sensitive")

SEGMENT = re.compile(r"\[[^\]]*\]|(?:\\.|[^.\[\\])+")
FURTHER_NAME = re.compile(r"(?<!\\),([^,={}]+)=")

Entry = tuple[str, str | tuple[str, ...], str]
"""The name, the value and the type."""


def entries(listed: Json, drops_blanks: bool = False) -> list[Entry]:
    """Each entry, as the provider reads it. helm 2 drops blanks from a list."""
    found = list[Entry]()
    for entry in listed or ():
        value = entry.get("value")
        if isinstance(value, list):
            value = tuple(item for item in value if item is not None and (item or not drops_blanks))
        found.append((entry["name"], "" if value is None else value, entry.get("type") or "auto"))
    return found


def paths_of(entry: Entry) -> Iterator[tuple[str, ...]]:
    """The places in the chart's values that it sets. Helm reads `name=value` as a list of assignments."""
    name, value, _ = entry
    for target in {name, *FURTHER_NAME.findall(value if isinstance(value, str) else "")}:
        yield tuple(SEGMENT.findall(target))


def order_matters(listed: list[Entry]) -> bool:
    """Whether one entry sets what another does, or a part of it."""
    counts = Counter(path for entry in set(listed) for path in paths_of(entry))
    holds_another = any(path[:size] in counts for path in counts for size in range(1, len(path)))
    return holds_another or any(count > 1 for count in counts.values())


def has_blank_element(listed: list[Entry]) -> bool:
    """Whether all that is set in an element of a list is blank, as with `a[0].b = ""`. helm 2 leaves it out."""
    blank, filled = set[tuple[str, ...]](), set[tuple[str, ...]]()
    for name, value, _ in listed:
        path = tuple(SEGMENT.findall(name))
        elements = [path[: at + 1] for at, segment in enumerate(path[:-1]) if segment.startswith("[")]
        if value == "":
            blank.update(elements[-1:])
        else:
            filled.update(elements)
    return bool(blank - filled)
