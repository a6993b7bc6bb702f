"""`jsondecode` and `yamldecode`. What Terraform's YAML library may read in its own way is unknown."""

import json
import re
from contextlib import suppress
from typing import Any

from tfrewrite.terraform.references import Key
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.conversion import NotKnownError, parse_number
from tfrewrite.terraform.values.limits import Lazy
from tfrewrite.terraform.values.model import UNKNOWN, Collection, Data, Value, Values, cut_off, normalized

_CONSTANTS: dict[str, Data] = {
    spelling: data
    for data, words in ((True, "y yes on true"), (False, "n no off false"), (None, "~ null"))
    for word in words.split()
    for spelling in (word, word.upper(), word.title())
}
_MAY_BE_A_NUMBER_OR_TIME = re.compile(r"[-+.\d][\da-fA-FxXoO_:+.\-TtZ ]*|[-+]?\.(?:inf|nan)", re.IGNORECASE)
_VERSION = re.compile(r"\d+(?:\.\d+){2,}(?:-[\w.]+)?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
_TAG = re.compile(r"(?:^|[\s\[{,])!")
_SURROGATE = re.compile("[\ud800-\udfff]")
_MAX_NESTING = 200
_DEEP_LINE = re.compile(rf"(?:[-?:][ \t]+){{{_MAX_NESTING}}}")
_MAX_KEYS = 40
"""How deep a value can be. An alias within its own anchor would have no end."""


def from_json(text: str, place: Expression) -> Value:
    try:
        item = json.loads(
            text, parse_int=_number, parse_float=_number, parse_constant=_number, object_pairs_hook=_object
        )
        return _value(item, place, ())
    except (ValueError, RecursionError):
        raise NotKnownError from None


def from_yaml(text: str, place: Expression) -> Value:
    import yaml

    # libyaml recurses in C, where too deep a document would end the process.
    if _TAG.search(text) or max(map(text.count, ("[", "{")), default=0) > 20 * _MAX_NESTING or _DEEP_LINE.search(text):
        raise NotKnownError
    try:
        return _value(yaml.compose(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or UNKNOWN, place, ())
    except (yaml.YAMLError, RecursionError):
        raise NotKnownError from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any] | Data:
    """Terraform may refuse the same key twice."""
    return found if len(found := dict(pairs)) == len(pairs) else UNKNOWN


def _number(text: str) -> Data:
    with suppress(NotKnownError):
        return parse_number(text)
    return UNKNOWN


def _value(item: Any, place: Expression, keys: tuple[Key, ...]) -> Value:
    """`item` is what `json` gives, or one of PyYAML's nodes."""

    def element(key: str | int, inner: Any) -> Values:
        return Lazy(place, lambda _: [_value(inner, place, (*keys, Key(key)))])

    if len(keys) > _MAX_KEYS:
        return cut_off(place)
    if hasattr(item, "tag"):
        item = _scalar(item) if item.id == "scalar" else item.value if item.id == "sequence" else _mapping(item, 0)
    if isinstance(item, list):
        item = Collection("tuple", {at: element(at, inner) for at, inner in enumerate(item)})
    elif isinstance(item, dict):
        item = Collection("object", {normalized(key): element(key, inner) for key, inner in item.items()})
    elif isinstance(item, str):
        item = UNKNOWN if _SURROGATE.search(item) else normalized(item)
    return Value(place, item, keys)


def _scalar(node: Any) -> Data:
    text: str = node.value
    if node.style or _VERSION.fullmatch(text):
        return text
    if _MAY_BE_A_NUMBER_OR_TIME.fullmatch(text):
        return _number(text) if _PLAIN_NUMBER.fullmatch(text) else UNKNOWN
    return _CONSTANTS.get(text, text) if text else None


def _mapping(node: Any, depth: int) -> dict[str, Any] | Data:
    found: dict[str, Any] = {}
    for at, (key, inner) in enumerate(node.value):
        name = _scalar(key) if key.id == "scalar" else UNKNOWN
        if name == "<<":
            # Only a merge that comes first is sure to lose to the mapping's own keys.
            merged = _mapping(inner, depth + 1) if at == 0 and inner.id == "mapping" and depth < 10 else UNKNOWN
            if not isinstance(merged, dict):
                return UNKNOWN
            found = merged
        elif isinstance(name, str):
            found[name] = inner
        else:
            return UNKNOWN
    return found
