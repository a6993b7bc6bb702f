"""Masks the values in a file by where they stand in its syntax tree. Names, keys and references stay as they are."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from tfrewrite.engine.masking.patterns import Span, by_form, mask_prose, masked, names_a_secret
from tfrewrite.engine.masking.plain_text import mask_lines
from tfrewrite.hcl import nodes
from tfrewrite.hcl.document import comment_spans, parse_document
from tfrewrite.hcl.errors import HclSyntaxError
from tfrewrite.hcl.nodes import Node
from tfrewrite.hcl.strings import unescape_sequences
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.source import Source

BLOCK_IN_HELP = re.compile(r'^(\w+ "[^"\n]*" \{\n.*?^\})$', re.MULTILINE | re.DOTALL)

_Placed = tuple[Node, bool]
"""A node, and whether it stands where a secret does."""

_LABELLING = ("name", "namespace", "type", "count", "length")
_PROSE = ("description", "error_message")
_NAMING_ARGUMENT = {"lookup": 1, "element": 1, "join": 0, "split": 0, "get_env": 0, "file": 0, "templatefile": 0}
"""For each function, the argument that says where or how to get the value, and is no part of it."""
_NAME_OR_FLAG = re.compile(r"(?!get-token)[\w.-]+")
_LINE_CONTENT = re.compile(r"\S[^\r\n]*")
_COMMENT_MARK = re.compile(r"^([ \t]*)(#+|//+|/?\*+)", re.MULTILINE)


@lru_cache(maxsize=16)
def mask_code(text: str) -> str:
    """HCL, or JSON, which reads as an HCL object. Any other text is masked line by line."""
    prefix = "_ = " if text.lstrip("\ufeff \t\r\n").startswith("{") else ""
    code = prefix + text.replace("\ufeff", " ", 1) if prefix else text
    try:
        return masked(text, ((start - len(prefix), end - len(prefix)) for start, end in _Secrets(code).spans()))
    except HclSyntaxError:
        return _mask_plain(text)


def mask_help(text: str) -> str:
    """Sentences, and perhaps a block to add that is made from the user's code."""
    return mask_prose(BLOCK_IN_HELP.sub(lambda block: mask_code(block[0]), text))


def masked_line(text: str, offset: int) -> str:
    """The line at an offset. Only its top-level block is parsed."""
    first, last = 0, len(text)
    with suppress(InputError, HclSyntaxError, IndexError):
        header = _as_source(text).header_at(offset)
        if header.start <= offset < header.end:
            first, last = text.rfind("\n", 0, header.start) + 1, text.find("\n", header.end) + 1 or last
    start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset) + 1 or len(text)
    return mask_code(text[first:last])[start - first : end - first].rstrip("\r\n").removeprefix("\ufeff")


@lru_cache(maxsize=1)
def _as_source(text: str) -> Source:
    """A large file is otherwise outlined again for each of its findings."""
    return Source.of_file("", "", text)


def secrets_in(text: str, start: int, end: int) -> list[str]:
    """What is masked in a part of a file."""
    return [text[start + first : start + last] for first, last in _changed(text[start:end], mask_code(text)[start:end])]


class _Secrets:
    """Raises HclSyntaxError."""

    def __init__(self, text: str) -> None:
        self._text, self._document = text, parse_document(text)
        self._found = list[Span]()
        body = self._document.body
        self._definitions = {
            ("local", it.name): it for block in body.blocks("locals") for it in block.body.attributes()
        }
        for block in body.blocks("variable"):
            if default := block.body.attribute("default"):
                self._definitions["var", "".join(block.labels)] = default

    def spans(self) -> list[Span]:
        pending: list[_Placed] = [(self._document.body, False)]
        while pending:
            pending += self._visit(*pending.pop())
        return [*self._found, *self._in_comments()]

    def _visit(self, node: Node, is_secret: bool) -> Iterator[_Placed]:
        """Records the node's own secrets, and yields its children."""
        match node:
            case nodes.Literal(value=str()) | nodes.Template():
                yield from self._string(node, is_secret)
            case nodes.Literal(value=value) if is_secret and value is not None and not isinstance(value, bool):
                self._found.append((node.start, node.end))
            case nodes.Block():
                yield node.body, is_secret or self._holds_secrets(node)
            case nodes.Container():
                yield from self._items(node, is_secret)
            case nodes.Traversal(base=base, steps=steps):
                yield base, is_secret
                yield from ((step, False) for step in steps)
                if is_secret and (definition := self._definitions.pop((self._code(base), str(steps[0].key)), None)):
                    yield definition.value, True
            case nodes.Conditional(items=items) | nodes.IfDirective(items=items):
                yield from ((item, is_secret and index > 0) for index, item in enumerate(items))
            case nodes.Call() | nodes.Tuple():
                yield from self._elements(node, is_secret)
            case _:
                yield from ((child, is_secret) for child in node.children())

    def _holds_secrets(self, block: nodes.Block) -> bool:
        if block.type == "dynamic" and any(self._is_secret_entry(it.body) for it in block.body.blocks("content")):
            return True
        is_named_by_label = block.type in ("variable", "output", "resource", "dynamic")
        marked = block.body.attribute("sensitive")
        is_marked = marked is not None and self._code(marked.value) != "false"
        return is_marked or names_a_secret("".join(block.labels[:1]) if is_named_by_label else block.type)

    def _is_secret_entry(self, container: nodes.Container) -> bool:
        """As in `{ name = "db.password", value = ... }`."""
        names = filter(None, map(container.attribute, ("name", "key", "type")))
        return any(names_a_secret(self._code(it.value)) or self._code(it.value) == '"SecureString"' for it in names)

    def _items(self, container: nodes.Container, is_secret: bool) -> Iterator[_Placed]:
        is_secret_entry = self._is_secret_entry(container)
        # In a plain map, `name` is a key like any other.
        has_labels = isinstance(container, nodes.Body) or container.attribute("value") is not None
        for item in container.items:
            if isinstance(item, nodes.Block):
                yield item, is_secret
            elif item.name in _PROSE and not (is_secret and not has_labels):
                self._add(item.start, by_form(self._code(item)))
            elif item.name == "contents" and not is_secret and isinstance(item.value, nodes.Template):
                yield from self._string(item.value, False, may_be_hcl=item.value.heredoc)
            else:
                is_inherited = is_secret and not (has_labels and item.name in _LABELLING)
                is_entry_value = is_secret_entry and item.name in ("value", "value_wo", "default")
                yield item.key, False
                yield item.value, is_inherited or is_entry_value or names_a_secret(self._code(item.key))

    def _elements(self, node: nodes.Call | nodes.Tuple, is_secret: bool) -> Iterator[_Placed]:
        """A value may follow its name: `["--password", ...]`, `lookup(var.db, "password", ...)`."""
        function = node.function if isinstance(node, nodes.Call) else ""
        for index, item in enumerate(node.items):
            previous = node.items[index - 1] if index else None
            name = previous.value if isinstance(previous, nodes.Literal) and isinstance(previous.value, str) else ""
            is_pair = bool(function) or name.startswith("-") or len(node.items) == 2
            is_named = is_pair and bool(_NAME_OR_FLAG.fullmatch(name)) and names_a_secret(name)
            is_value = (
                is_secret or function == "sensitive" or (is_named and not self._text.startswith('"-', item.start))
            )
            yield item, is_value and _NAMING_ARGUMENT.get(function) != index

    def _string(self, node: Node, is_secret: bool, may_be_hcl: bool = False) -> Iterator[_Placed]:
        """Its text may be YAML, a script or a Terragrunt template, in which an interpolation counts as one word."""
        texts, sequences = _parts_of(node)
        if not texts:
            yield from ((it, is_secret) for it in sequences)
            return
        start, end = node.items[0].start if isinstance(node, nodes.Template) else texts[0][0], node.end
        content = list(re.sub(r"[^\n]", " ", self._text[start:end]))
        for it in sequences:
            if isinstance(it, nodes.Interpolation):
                content[it.start - start : it.end - start] = "x" * (it.end - it.start)
        for first, last in texts:
            content[first - start : last - start] = self._text[first:last]
        plain = "".join(content).rstrip(" ")
        if is_secret:
            shown = masked(plain, (line.span() for line in _LINE_CONTENT.finditer(plain)))
        else:
            plain = unescape_sequences(plain) if may_be_hcl else plain
            shown = mask_code(plain) if may_be_hcl else _mask_plain(plain)
        for first, last in texts:
            part = slice(first - start, last - start)
            self._add(first, _changed(plain[part], shown[part]))
        yield from ((it, is_secret or shown.startswith("*", it.start - start)) for it in sequences)

    def _in_comments(self) -> Iterator[Span]:
        """Comments on lines that follow each other are read together, as they may be code."""
        text, runs = self._text, list[list[Span]]()
        for start, end in comment_spans(text, self._document.tokens, 0, len(text)):
            if not runs or text.count("\n", runs[-1][-1][1], start) > 1:
                runs.append([])
            runs[-1].append((start, end))
        for run in runs:
            offset = text.rfind("\n", 0, run[0][0]) + 1
            plain = _COMMENT_MARK.sub(lambda mark: mark[1] + " " * len(mark[2]), text[offset : run[-1][1]])
            shown = _mask_plain(plain)
            for start, end in run:
                part = slice(start - offset, end - offset)
                yield from ((start + first, start + last) for first, last in _changed(plain[part], shown[part]))

    def _add(self, offset: int, spans: Iterator[Span]) -> None:
        self._found += ((offset + start, offset + end) for start, end in spans)

    def _code(self, node: Node) -> str:
        return self._text[node.start : node.end]


def _parts_of(string: Node) -> tuple[list[Span], list[Node]]:
    """Its plain text, and the expressions in it, also those inside directives."""
    if isinstance(string, nodes.Literal):
        return [(string.start + 1, string.end - 1)], []
    texts, expressions, pending = list[Span](), list[Node](), list(string.children())
    while pending:
        part = pending.pop()
        if isinstance(part, nodes.Text):
            texts.append((part.start, part.end))
        elif isinstance(part, nodes.IfDirective | nodes.For):
            expressions.append(part.items[0])
            pending += part.items[1:]
        else:
            expressions.append(part)
    return texts, expressions


def _mask_plain(text: str) -> str:
    lines = text.split("\n")
    shown = mask_lines([line.removesuffix("\r") for line in lines])
    return "\n".join(new + old[len(new) :] for old, new in zip(lines, shown, strict=True))


def _changed(text: str, shown: str) -> Iterator[Span]:
    return (run.span() for run in re.finditer(r"\*+", shown) if run[0] != text[run.start() : run.end()])
