"""A string or template as text that a YAML parser can read.

Each interpolation, and each removed API version, becomes a numbered mark. A mark says where it came from,
so the text can be unescaped and dedented freely, with no offsets to keep.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.nodes import Node
from tfrewrite.hcl.strings import unescape
from tfrewrite.kubernetes.removed_apis import version_spans
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import FILLED_IN
from tfrewrite.terraform.values.templates import branch_of

MARK_START, _MARK_END = "\ue000", "\ue001"
MARK = re.compile(f"({MARK_START}[0-9]*{_MARK_END})")
UNKNOWN_MARK = MARK_START + _MARK_END

_TERRAGRUNT_PARTS = re.compile(f"{FILLED_IN}+")
_DIRECTIVE_LEVELS = 3


class MaskedPart(NamedTuple):
    """What a mark stands for."""

    value: Expression
    """An interpolated expression, or the text of an API version."""
    is_conditional: bool
    loops: tuple[nodes.For, ...]

    @property
    def is_version(self) -> bool:
        return isinstance(self.value.node, nodes.Text)


class MaskedText:
    def __init__(self, value: Expression) -> None:
        self._value, node = value, value.node
        self.parts: dict[str, MaskedPart] = {}
        self.has_directives = False
        self._is_quoted = isinstance(node, nodes.Literal) or (isinstance(node, nodes.Template) and not node.heredoc)
        items = node.items if isinstance(node, nodes.Template) else (node,)
        items = (nodes.Text(node.start + 1, node.end - 1),) if isinstance(node, nodes.Literal) else items
        self.renderings = ["".join(self._render(items, (True,) * _DIRECTIVE_LEVELS))]
        """The text for each combination of true and false, one for each level of nested directives."""
        if self.has_directives:
            ways = product((True, False), repeat=_DIRECTIVE_LEVELS)
            self.renderings = list(dict.fromkeys("".join(self._render(items, way)) for way in ways))

    def has_version(self, text: str) -> bool:
        return any(mark in self.parts and self.parts[mark].is_version for mark in MARK.findall(text))

    def misses_a_version(self) -> bool:
        """Whether an API version is in a branch so deeply nested that no rendering has it."""
        texts = (self._value.at(node) for node in self._value.node.walk() if isinstance(node, nodes.Text))
        written = sum(len(list(version_spans(text.text))) for text in texts) if self.has_directives else 0
        return written > sum(part.is_version for part in self.parts.values())

    def _render(
        self, items: Iterable[Node], way: tuple[bool, ...], in_if: bool = False, loops: tuple[nodes.For, ...] = ()
    ) -> Iterator[str]:
        for item in items:
            if isinstance(item, nodes.Interpolation):
                yield self._mark(item.start, MaskedPart(self._value.at(item.items[0]), in_if, loops))
            elif isinstance(item, nodes.IfDirective):
                self.has_directives = True
                yield from self._render(branch_of(self._value.at(item), way[0]), way[1:] or way, True, loops)
            elif isinstance(item, nodes.For):
                self.has_directives = True
                yield from self._render(item.items[1:] if way[0] else (), way[1:] or way, in_if, (*loops, item))
            else:
                text, at = self._value.source.text[item.start : item.end], 0
                for start, end in version_spans(text):
                    version = self._value.at(nodes.Text(item.start + start, item.start + end))
                    yield self._plain(text[at:start]) + self._mark(
                        version.node.start, MaskedPart(version, in_if, loops)
                    )
                    at = end
                yield self._plain(text[at:])

    def _mark(self, offset: int, part: MaskedPart) -> str:
        mark = f"{MARK_START}{offset}{_MARK_END}"
        self.parts.setdefault(mark, part)
        return mark

    def _plain(self, text: str) -> str:
        text = unescape(text) if self._is_quoted else text
        return _TERRAGRUNT_PARTS.sub(UNKNOWN_MARK, text) if FILLED_IN in text else text


def split_mark_lines(text: str) -> tuple[str, list[str]]:
    """The dedented text without the lines that hold only marks, and those lines, which may stand for any YAML."""
    kept, dropped = list[str](), list[str]()
    for line in text.split("\n"):
        line = line.rstrip()
        is_only_marks = line.endswith(_MARK_END) and line.lstrip()[0] == MARK_START and not MARK.sub("", line).strip()
        (dropped if is_only_marks else kept).append(line)
    margin = min((len(line) - len(line.lstrip()) for line in kept if line), default=0)
    return "\n".join([line[margin:] for line in kept]), [
        line[margin:] if line[:margin].isspace() else line for line in dropped
    ]
