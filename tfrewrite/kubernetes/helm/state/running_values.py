"""Compares the values that a release runs with to its arguments."""

import json
from collections.abc import Iterator

from tfrewrite.kubernetes.helm.state.set_values import SET_LISTS, entries, paths_of
from tfrewrite.terraform.state.files import Json

_ABSENT = object()


def has_nested_null(release: Json) -> bool:
    """Whether a null may be meant for a subchart."""
    return any(value is None and len(path) > 1 for path, value in _running(release))


def runs_other_values(release: Json) -> bool:
    """Whether it provably runs with a value that its arguments do not give, since something else upgraded it."""
    import yaml  # Slow to import.

    if release.get("reuse_values"):
        return False
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        documents = [yaml.load(text, loader) for text in release.get("values") or () if text]
    except (yaml.YAMLError, ValueError, RecursionError):
        return False
    assigned = {
        _keys(path): entry[1] if name == "set" and _is_plain(path, entry[1]) else None
        for name in SET_LISTS
        for entry in entries(release.get(name))
        for path in paths_of(entry)
    }
    for path, value in _running(release):
        if above := [assigned[path[:size]] for size in range(1, len(path) + 1) if path[:size] in assigned]:
            if above[-1] is not None and isinstance(value, str | int) and str(value).lower() != str(above[-1]).lower():
                return True
        elif _differs(value, [_at(document, path) for document in documents]):
            return True
    return False


def _running(release: Json) -> Iterator[tuple[tuple[str, ...], Json]]:
    def results(value: Json, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Json]]:
        if isinstance(value, dict):
            for key, item in value.items():
                yield from results(item, (*path, key))
        elif path:
            yield path, value

    try:
        return results(json.loads(release["metadata"].get("values") or "{}"), ())
    except ValueError:
        return iter(())


def _keys(path: tuple[str, ...]) -> tuple[str, ...]:
    """The keys that lead to the first list."""
    end = next((at for at, segment in enumerate(path) if segment.startswith("[")), len(path))
    return tuple(segment.replace("\\", "") for segment in path[:end])


def _is_plain(path: tuple[str, ...], value: Json) -> bool:
    return len(_keys(path)) == len(path) and not set(value) & set("\\,{")


def _at(document: Json, path: tuple[str, ...]) -> Json:
    for key in path:
        table = document if isinstance(document, dict) else {}
        # Helm makes a string of a key such as `80` or `true`.
        converted = (item for name, item in table.items() if not isinstance(name, str) and str(name).lower() == key)
        document = table[key] if key in table else next(converted, _ABSENT)
    return document


def _differs(running: Json, given: list[Json]) -> bool:
    """YAML readers disagree on the types of some words, so only values of one type are compared."""
    last = next((value for value in reversed(given) if value is not _ABSENT), _ABSENT)
    return last is _ABSENT or (type(last) is type(running) and isinstance(last, str | int) and last != running)
