"""Terraform's JSON syntax, translated to native syntax so that one reader serves both.

Below the top-level blocks JSON cannot tell a nested block from an object, so all become objects.
"""

import json
import re
from bisect import bisect_right
from typing import NamedTuple

from tfrewrite.hcl.errors import BOM, HclSyntaxError
from tfrewrite.hcl.lexer import MAX_NESTING, REPEATED, tokenize
from tfrewrite.hcl.strings import escape_quoted, quote

_LABELS = {"resource": 2, "data": 2, "ephemeral": 2, "terraform": 0, "locals": 0, "moved": 0, "removed": 0, "import": 0}
_BARE_REFERENCES = {"depends_on", "provider", "providers"}
_MAX_DEPTH = MAX_NESTING - 10
"""Leaves room for the levels that the translation adds."""
_STRING = re.compile(rf'("(?:[^"\\]|\\.{REPEATED}")(\s*:)?')
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_REFERENCE = re.compile(r"[A-Za-z_][\w-]*(?:\.[\w-]+|\[(?:\d+|\"[\w./-]*\"|each\.key|count\.index)\])*", re.ASCII)
_SEQUENCE = re.compile(r"(?<!\$)\$\{|(?<!%)%\{")


class Translation(NamedTuple):
    text: str
    anchors: list[tuple[int, int]]
    """The offset of each key in `text`, and in the JSON."""

    def json_offset(self, offset: int) -> int:
        index = bisect_right(self.anchors, offset, key=lambda anchor: anchor[0])
        return self.anchors[index - 1][1] if index else 0


class _Member(NamedTuple):
    key: str
    offset: int
    value: object


class _Object(list[_Member]):
    pass


def translate(text: str, is_variables: bool = False) -> Translation:
    """Translate a .tf.json file or, with `is_variables`, a .tfvars.json file."""
    root, output = _load(text), _Output()
    if is_variables:
        output.attributes(root, "literal")
    else:
        for member in root:
            if _IDENTIFIER.fullmatch(member.key):
                output.blocks([member.key], member, member.value, _LABELS.get(member.key, 1))
    return Translation("".join(output.pieces), output.anchors)


def _load(text: str) -> _Object:
    skipped = int(text.startswith(BOM))
    offsets = iter([match.start() for match in _STRING.finditer(text) if match[2]])

    def place(value: object, depth: int) -> object:
        """Keys come in the same order from the tree as from the text."""
        if depth > _MAX_DEPTH:
            raise RecursionError
        if isinstance(value, tuple):
            return _Object([_Member(key, next(offsets), place(item, depth + 1)) for key, item in value])
        return [place(item, depth + 1) for item in value] if isinstance(value, list) else value

    try:
        root = place(json.loads(text[skipped:], object_pairs_hook=tuple, parse_int=float, parse_constant=str), 0)
    except json.JSONDecodeError as error:
        raise HclSyntaxError(f"invalid JSON: {error.msg}", text, error.pos + skipped) from None
    except RecursionError:
        raise HclSyntaxError(f"nested more than {_MAX_DEPTH} levels deep, which is the limit", text, 0) from None
    if isinstance(root, list) and not isinstance(root, _Object) and all(isinstance(item, _Object) for item in root):
        root = _Object([member for item in root for member in item])
    if not isinstance(root, _Object):
        raise HclSyntaxError("expected a JSON object", text, 0)
    return root


class _Output:
    def __init__(self) -> None:
        self.pieces = list[str]()
        self.anchors = list[tuple[int, int]]()
        self._length = 0

    def blocks(self, words: list[str], key: _Member, value: object, labels_left: int) -> None:
        if not isinstance(value, _Object):
            for item in value if isinstance(value, list) else ():
                self.blocks(words, key, item, labels_left)
        elif labels_left:
            for member in value:
                self.blocks([*words, quote(member.key)], member, member.value, labels_left - 1)
        else:
            self._write(" ".join(words) + " {\n", key)
            self.attributes(value, {"variable": "literal", "locals": "template"}.get(words[0], "block"))
            self._write("}\n")

    def attributes(self, members: _Object, strings: str) -> None:
        for member in {member.key: member for member in members}.values():
            if _IDENTIFIER.fullmatch(member.key):
                self._write(f"{member.key} = ", member)
                self._value(member.value, "bare" if strings == "block" and member.key in _BARE_REFERENCES else strings)
                self._write("\n")

    def _value(self, value: object, strings: str) -> None:
        if isinstance(value, _Object):
            self._write("{ ")
            for member in value:
                if member.key != "//":
                    self._write(f"{_string(member.key, strings)} = ", member)
                    is_bare = strings == "block" and member.key == "replace_triggered_by"
                    self._value(member.value, "bare" if is_bare else strings)
                    self._write(", ")
            self._write("}")
        elif isinstance(value, list):
            self._write("[")
            for item in value:
                self._value(item, strings)
                self._write(", ")
            self._write("]")
        else:
            self._write(_string(value, strings) if isinstance(value, str) else json.dumps(value))

    def _write(self, piece: str, key: _Member | None = None) -> None:
        if key:
            self.anchors.append((self._length, key.offset))
        self.pieces.append(piece)
        self._length += len(piece)


def _string(value: str, strings: str) -> str:
    if strings == "bare" and _REFERENCE.fullmatch(value):
        return value
    if strings == "literal":
        return quote(value)
    # Only the text between sequences is escaped: a quote inside one opens a string of its own.
    pieces, at = list[str](), 0
    while sequence := _SEQUENCE.search(value, at):
        end = _sequence_end(value, sequence.start())
        if end is None:
            return quote(value)
        pieces += escape_quoted(value[at : sequence.start()]), value[sequence.start() : end]
        at = end
    return '"' + "".join(pieces) + escape_quoted(value[at:]) + '"'


def _sequence_end(value: str, start: int) -> int | None:
    depth = 0
    try:
        for kind, _, end in tokenize('"' + value[start:]):
            depth += (kind in ("OPEN_INTERPOLATION", "OPEN_DIRECTIVE")) - (kind == "CLOSE_SEQUENCE")
            if kind == "CLOSE_SEQUENCE" and not depth:
                return start + end - 1
    except HclSyntaxError:
        pass
    return None
