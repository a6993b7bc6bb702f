"""The functions that compute a string, a number or a bool."""

import base64
import json
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

from tfrewrite.terraform.values.calls import Call, Function, Plain
from tfrewrite.terraform.values.conversion import NotKnownError, as_bool, as_integer, as_number, as_text, only
from tfrewrite.terraform.values.model import (
    ERROR,
    MAX_CHARACTERS,
    MAX_ELEMENTS,
    UNKNOWN,
    UNKNOWN_PART,
    Collection,
    Data,
    Value,
    combinations,
    given,
)
from tfrewrite.terraform.values.selection import ANY_ELEMENT

_VERB = re.compile(r"(%.?)", re.DOTALL)
_ESCAPED_IN_JSON = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}
_WHITE_SPACE = " \t\n\r\v\f"


def _ascii(value: Value) -> str:
    """Terraform counts, cuts and changes the case of other text by Unicode's rules, and takes CRLF as one character."""
    text = as_text(value)
    if not text.isascii() or "\r\n" in text:
        raise NotKnownError
    return text


def _elements(value: Value) -> list[Value]:
    if not isinstance(value.data, Collection) or value.data.is_mapping or not value.data.is_complete:
        raise NotKnownError
    return list(map(only, value.data.entries.values()))


def _texts(value: Value) -> list[str]:
    return list(map(as_text, _elements(value)))


def _bools(value: Value) -> list[bool]:
    return list(map(as_bool, _elements(value)))


def _plain(compute: Callable[..., Plain], *parameters: Callable[[Value], Any], repeats: bool = False) -> Function:
    def apply(call: Call) -> list[Value]:
        def on(*arguments: Value) -> list[Value]:
            converters = parameters * len(arguments) if repeats else parameters
            return call.result(compute(*(convert(it) for convert, it in zip(converters, arguments, strict=False))))

        return call.each(on, needs_places=False)

    return Function(apply, len(parameters), None if repeats else len(parameters))


def _passing_on(change: Callable[[Value], Data]) -> Function:
    """The result is still reported where its argument is written."""

    def apply(call: Call) -> list[Value]:
        def changed(value: Value) -> Value:
            with suppress(NotKnownError):
                is_kept = value.data is ERROR
                return value if is_kept else value._replace(data=change(value), may_be_converted=value.data is None)
            return value._replace(data=UNKNOWN)

        return call.passed(map(changed, call.arguments[0]))

    return Function(apply, 1, 1)


def _to_string(value: Value) -> Data:
    if isinstance(value.data, Collection) or value.data is UNKNOWN:
        raise NotKnownError
    return value.text


def _base64decode(value: Value) -> Data:
    if value.data is None:
        return ERROR
    try:
        return base64.b64decode(as_text(value), validate=True).decode("ascii")
    except ValueError:
        raise NotKnownError from None


def _substr(text: str, offset: int, length: int) -> str:
    if not -len(text) <= offset <= len(text) or (length == 0 and offset < 0):
        raise NotKnownError
    return text[offset:][: None if length < 0 else length]


def _replace(text: str, old: str, new: str) -> str:
    # Go's regular expressions are not Python's, and one of the user's could take for ever here.
    if not old or (len(old) > 1 and old[0] == old[-1] == "/") or text.count(old) * len(new) > MAX_CHARACTERS:
        raise NotKnownError
    return text.replace(old, new)


def _split(separator: str, text: str) -> list[Plain]:
    if not separator:
        raise NotKnownError
    return list(text.split(separator))


def _range(*bounds: int) -> list[Plain]:
    if len(bounds) > 2 or not 0 <= bounds[-1] - (bounds[0] if bounds[1:] else 0) <= 1024:
        raise NotKnownError
    return list(range(*bounds))


def _basename(path: str) -> str:
    return posixpath.basename(path.rstrip("/")) or ("/" if path else ".")


def _dirname(path: str) -> str:
    return posixpath.normpath(re.sub("/+", "/", path[: path.rfind("/") + 1]))


def _part(value: Value) -> str:
    if value.text is None or isinstance(value.data, Collection):
        raise NotKnownError
    return value.text


def _format(call: Call) -> list[Value]:
    def on(pattern: Value, *arguments: Value) -> list[Value]:
        pieces, left = _VERB.split(as_text(pattern)), list(arguments)
        for at in range(1, len(pieces), 2):
            if pieces[at] not in ("%%", "%s", "%d") or (pieces[at] != "%%" and not left):
                raise NotKnownError
            is_number = pieces[at] == "%d" and left[0].data is not UNKNOWN
            pieces[at] = (
                "%" if pieces[at] == "%%" else str(as_integer(left.pop(0))) if is_number else _part(left.pop(0))
            )
        return call.result(UNKNOWN if left else "".join(pieces))

    return call.each(on, needs_places=False)


def _join(call: Call) -> list[Value]:
    def on(separator: Value, parts: Value) -> list[Value]:
        collection = call.selector.collection_of(parts)
        if collection.is_mapping:
            raise NotKnownError
        if len(collection.entries) == 1 and collection.is_complete:
            found = call.selector.select(parts, ANY_ELEMENT)
            return call.passed(it._replace(data=_to_joined(it), may_be_converted=False) for it in found)
        # `join("", x[*].y)` is an idiom for the only element. Its text is still unknown, as there may be several.
        if not collection.entries and not collection.is_complete and (separator.data == "" or parts.data is UNKNOWN):
            found = call.selector.select(parts, ANY_ELEMENT)
            return call.passed(
                it if it.data == "" == separator.data else it._replace(data=UNKNOWN) for it in found
            ) or call.result(UNKNOWN)
        ways = combinations([values() for values in collection.entries.values()]) if collection.is_complete else None
        if ways is None:
            raise NotKnownError
        texts = ((_part(separator), list(map(_part, way)), choices) for way, choices in ways)
        return [it for between, each, choices in texts for it in given(choices, _joined(call, between, each))]

    return call.each(on)


def _to_joined(element: Value) -> Data:
    return UNKNOWN if element.text in (None, UNKNOWN_PART) else element.text


def _joined(call: Call, separator: str, texts: list[str]) -> list[Value]:
    is_too_long = sum(map(len, texts)) + len(separator) * len(texts) > MAX_CHARACTERS
    return call.result(UNKNOWN if is_too_long else separator.join(texts))


def _as_json(value: Value) -> str:
    budget = iter(range(MAX_ELEMENTS))

    def encode(value: Value, depth: int) -> str:
        data = value.data
        if (
            not value.is_known
            or (value.may_be_converted and data is not None)
            or depth > 20
            or next(budget, None) is None
        ):
            raise NotKnownError
        if not isinstance(data, Collection):
            return str(value.text) if isinstance(data, Decimal) else _json_primitive(data)
        if not data.is_complete:
            raise NotKnownError
        items = [(key, encode(only(data.entries[key]), depth + 1)) for key in sorted(data.entries)]
        if sum(len(code) for _, code in items) > MAX_CHARACTERS:
            raise NotKnownError
        if data.is_mapping:
            return "{" + ",".join(f"{_json_primitive(key)}:{code}" for key, code in items) + "}"
        return "[" + ",".join(code for _, code in items) + "]"

    return encode(value, 0)


def _json_primitive(data: object) -> str:
    if isinstance(data, str) and re.search("[\b\f]", data):
        raise NotKnownError  # Go's versions spell these differently.
    return json.dumps(data, ensure_ascii=False).translate(_ESCAPED_IN_JSON)


STRING_FUNCTIONS = {
    "tostring": _passing_on(_to_string),
    "trimspace": _passing_on(lambda value: ERROR if value.data is None else _ascii(value).strip(_WHITE_SPACE)),
    "base64decode": _passing_on(_base64decode),
    "format": Function(_format, 1, None),
    "join": Function(_join, 2, 2),
    "base64encode": _plain(lambda text: base64.b64encode(text.encode()).decode(), _ascii),
    "jsonencode": _plain(str, _as_json),
    "lower": _plain(str.lower, _ascii),
    "upper": _plain(str.upper, _ascii),
    "substr": _plain(_substr, _ascii, as_integer, as_integer),
    "chomp": _plain(lambda text: text.rstrip("\r\n"), as_text),
    "trim": _plain(str.strip, as_text, as_text),
    "trimprefix": _plain(str.removeprefix, as_text, as_text),
    "trimsuffix": _plain(str.removesuffix, as_text, as_text),
    "startswith": _plain(str.startswith, as_text, as_text),
    "endswith": _plain(str.endswith, as_text, as_text),
    "strcontains": _plain(str.__contains__, as_text, as_text),
    "replace": _plain(_replace, as_text, as_text, as_text),
    "split": _plain(_split, as_text, as_text),
    "sort": _plain(sorted, _texts),
    "basename": _plain(_basename, as_text),
    "dirname": _plain(_dirname, as_text),
    "tonumber": _plain(lambda number: number, as_number),
    "tobool": _plain(bool, as_bool),
    "min": _plain(lambda *numbers: min(numbers), as_number, repeats=True),
    "max": _plain(lambda *numbers: max(numbers), as_number, repeats=True),
    "range": _plain(_range, as_integer, repeats=True),
    "alltrue": _plain(all, _bools),
    "anytrue": _plain(any, _bools),
}
