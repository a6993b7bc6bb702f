"""Whether what Terraform computed is among the values that the evaluator holds possible."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from tfrewrite.terraform.references import Key
from tfrewrite.terraform.values.model import ERROR, UNKNOWN, UNKNOWN_PART, Collection, Value
from tfrewrite.terraform.values.paths import FOLDER


def is_among(result: Any, values: list[Value], folder: str) -> bool:
    """`result` is decoded JSON, with each number a Decimal. `folder` is the root module's."""
    return any(_matches(result, value, folder) for value in values)


def _matches(result: Any, value: Value, folder: str) -> bool:
    data = value.data
    if data is UNKNOWN or data is ERROR or data is None:
        return data is UNKNOWN or data is result
    if isinstance(data, Collection):
        return isinstance(result, dict if data.is_mapping else list) and _has_elements(result, data, folder)
    if result is None or isinstance(result, list | dict):
        return False
    if _type_of(result) is not _type_of(data) and not value.may_be_converted:
        return False
    texts = value.text, value._replace(data=result).text
    if value.is_known:
        return texts[0] == texts[1]
    # An unknown part may start with an accent for the letter before it.
    pattern, text = (unicodedata.normalize("NFD", str(it)) for it in texts)
    parts = re.split(rf"{FOLDER}{re.escape(folder)}(?:/unit\d+)?|{UNKNOWN_PART}", pattern)
    return bool(re.fullmatch(".*".join(map(re.escape, parts)), text, re.DOTALL))


def _type_of(data: object) -> type:
    return Decimal if type(data) is int else type(data)


def _has_elements(result: Any, collection: Collection, folder: str) -> bool:
    elements = result if isinstance(result, dict) else dict(enumerate(result))
    if collection.entries.keys() - collection.optional - elements.keys():
        return False
    return all(
        is_among(element, collection.entries[key](), folder)
        if key in collection.entries
        else collection.others is not None and is_among(element, collection.others(Key(key)), folder)
        for key, element in elements.items()
    )


def is_wholly_known(values: list[Value]) -> bool:
    """Whether there is one possible value, with no unknown part."""
    if len(values) != 1 or not values[0].is_known:
        return False
    data = values[0].data
    return not isinstance(data, Collection) or (
        data.is_complete and all(is_wholly_known(element()) for element in data.entries.values())
    )


def shown(values: list[Value]) -> str:
    return " | ".join(map(_shown, values))


def _shown(value: Value) -> str:
    data = value.data
    if not isinstance(data, Collection):
        return f"{data!r}{'~' * value.may_be_converted}"
    entries = [f"{key}{'?' * (key in data.optional)}: {shown(element())}" for key, element in data.entries.items()]
    others = [f"...: {shown(data.others(Key(picks=True)))}"] if data.others else []
    return f"{data.kind}({', '.join(entries + others)})"
