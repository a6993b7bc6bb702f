"""Renders strings and heredocs, with an UNKNOWN_PART for each interpolation that is unknown."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tfrewrite.hcl import nodes
from tfrewrite.hcl.strings import unescape
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import FILLED_IN
from tfrewrite.terraform.values.conversion import NotKnownError
from tfrewrite.terraform.values.loops import elements_of
from tfrewrite.terraform.values.model import (
    ERROR,
    MAX_CHARACTERS,
    UNKNOWN_PART,
    Value,
    by_data,
    combinations,
    given,
    normalized,
)
from tfrewrite.terraform.values.selection import Selector

_ELSE = re.compile(r"%\{~?\s*else\b")
_LONG_DIRECTIVE = re.compile(r"%\{[^}\n]*\n")
_SPACE_TO_PYTHON_ALONE = re.compile("[\x1c-\x1f]")
_FILLED_IN = re.compile(f"{FILLED_IN}+")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def with_unknown_parts(text: str, place: Expression) -> str:
    """What the program that writes a file fills in is unknown."""
    return _FILLED_IN.sub(UNKNOWN_PART, text) if FILLED_IN in text and place.has_terragrunt_part else text


def render(selector: Selector, template: Expression) -> list[Value]:
    return _Template(template).joined(selector, template.node.children())


class _Template:
    def __init__(self, place: Expression) -> None:
        self._place, self._margin = place, _margin_of(place)
        self._is_heredoc = place.source.text[place.node.start] == "<"

    def joined(self, selector: Selector, parts: Iterable[nodes.Node]) -> list[Value]:
        return self._concatenated(self._part(selector, self._place.at(part)) for part in parts)

    def _concatenated(self, parts: Iterable[list[Value]]) -> list[Value]:
        place, found = self._place, [Value(self._place, "")]
        for values in parts:
            ways = combinations([found, by_data(values)]) or combinations([found, [Value(place)]]) or []
            found = []
            for (start, part), choices in ways:
                text = (
                    ERROR if start.data is ERROR or part.is_refused_as_text else normalized(f"{start.data}{part.text}")
                )
                if isinstance(text, str) and len(text) > MAX_CHARACTERS:
                    raise NotKnownError
                found.append(Value(place, text, choices=choices))
            found = by_data(found)
        return found

    def _part(self, selector: Selector, part: Expression) -> list[Value]:
        match part.node:
            case nodes.Interpolation(items=[inner]):
                return selector.values(part.at(inner))
            case nodes.IfDirective(items=[test, *_]):
                outcomes = by_data(selector.values(part.at(test))) if selector.reach.decides else [Value(part)]
                if any(it.is_known and it.truth is None for it in outcomes):
                    raise NotKnownError
                ways = [
                    (it.choices, wanted) for it in outcomes for wanted in (True, False) if it.truth in (wanted, None)
                ]
                texts = {wanted: self.joined(selector, branch_of(part, wanted)) for wanted in {it for _, it in ways}}
                return [text for choices, wanted in ways for text in given(choices, texts[wanted])]
            case nodes.For(items=[source, *_]) as loop:
                return [text for it in selector.values(part.at(source)) for text in self._loop(selector, loop, it)]
        return [Value(part, _literal_text(part, self._is_heredoc, self._margin))]

    def _loop(self, selector: Selector, loop: nodes.For, source: Value) -> list[Value]:
        elements = list(elements_of(selector, source))
        if not all(element.is_certain for element in elements):
            return [Value(self._place)]
        rounds = (self.joined(selector.binding(element.bound_by(loop)), loop.items[1:]) for element in elements)
        return given(source.choices, self._concatenated(rounds))


def _margin_of(template: Expression) -> int:
    """The indentation that `<<-` removes."""
    node, text = template.node, template.source.text
    if not text.startswith("<<-", node.start) or not node.children():
        return 0
    sequences = [text[it.start : it.end] for it in node.walk() if isinstance(it, nodes.Interpolation)]
    body = text[node.children()[0].start : node.children()[-1].end]
    if "~}" in body or "{~" in body or any("\n" in each for each in sequences) or _LONG_DIRECTIVE.search(body):
        raise NotKnownError
    return min((len(line) - len(line.lstrip()) for line in body.split("\n") if line.strip()), default=0)


def _literal_text(part: Expression, is_heredoc: bool, margin: int) -> str:
    source, start, end = part.source.text, part.node.start, part.node.end
    text = source[start:end]
    # In a heredoc, `~` strips no further than the line next to it.
    lines = _LINE.findall(text.replace("$${", "${").replace("%%{", "%{")) if is_heredoc else [unescape(text)]
    if _SPACE_TO_PYTHON_ALONE.search("".join(lines)):
        raise NotKnownError
    if margin:
        starts_a_line = [at > 0 or source[start - 1] == "\n" for at in range(len(lines))]
        is_blank = [line.isspace() and line.endswith("\n") for line in lines]
        lines = [it[margin:] if starts_a_line[at] and not is_blank[at] else it for at, it in enumerate(lines)]
    if lines and source.endswith("~}", 0, start):
        lines[0] = lines[0].lstrip()
    if lines and source.startswith(("${~", "%{~"), end):
        lines[-1] = lines[-1].rstrip()
    return with_unknown_parts("".join(lines), part)


def branch_of(directive: Expression, outcome: bool) -> Iterator[nodes.Node]:
    """The parts of an `if` directive that this outcome of its test gives."""
    parts, is_before_else = directive.node.children(), True
    for previous, part in pairwise(parts):
        is_before_else &= not _ELSE.search(directive.source.text, previous.end, part.start)
        if is_before_else == outcome:
            yield part
