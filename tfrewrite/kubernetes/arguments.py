"""The `args` of an exec block as a list of words, however the list is built, and adding to it."""

from collections.abc import Sequence
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.long_lists import NewItems
from tfrewrite.terraform.sections import Change, Expression, changes
from tfrewrite.terraform.values.assignments import assignments, default_of
from tfrewrite.terraform.values.conditions import Condition, conditions_of
from tfrewrite.terraform.values.following import follow, follow_on, non_blank, resolve
from tfrewrite.terraform.values.model import UNKNOWN_PART, Value

_MAX_PARTS = 100


class Word(NamedTuple):
    value: Expression
    """The item, as it stands in its list."""
    text: str
    """What it is known to start with."""
    is_known: bool
    conditions: tuple[Condition, ...]
    """What decides whether it is there at all."""
    is_list: bool = False
    """It stands for a part that cannot be read, and so for any number of words."""

    @property
    def is_certain(self) -> bool:
        return not self.conditions


class Arguments:
    def __init__(self, value: Expression | None) -> None:
        self.words: list[Word] = []
        self.is_opaque = False
        """Some part is unknown, and could be any flag."""
        self.is_endless = False
        """It is part of a cycle, or has more parts than are followed."""
        self.is_set_elsewhere = False
        self.can_refer = True
        """False if some part is a variable's value, where nothing of the module can be read."""
        self._parts = 0
        alternatives = [] if value is None else [result for result in self._follow(value) if not _is_empty(result)]
        self.branches = [result.expression for result in alternatives] if _are_lists(alternatives) else []
        """The command lines of a conditional that chooses between several."""
        self._tail = alternatives[0] if len(alternatives) == 1 else None
        for result in alternatives:
            self._collect(result, () if len(alternatives) == 1 else (Condition(result.expression),), False)

    def append(self, words: list[str], lists: Sequence[str] = ()) -> list[Change] | None:
        """Add words, and expressions that give lists of words. None if there is no one list to add to."""
        if self._tail is None or self._tail.keys or self.is_endless:
            return None
        value = self._tail.expression
        node, writer = value.node, value.source.writer
        is_joined = isinstance(node, nodes.Call) and _gives_its_words(node)
        if last := self.last_list:
            edits = writer.append_in_rows([new_items(last, words)])
        elif is_joined:
            edits, lists = [], [f"[{', '.join(words)}]", *lists] if words else lists
        else:
            return None
        if lists and is_joined and isinstance(node, nodes.Call) and node.function == "concat":
            edits += writer.append(node, lists)
        elif lists:
            edits += [Edit(node.start, node.start, "concat("), Edit(node.end, node.end, f", {', '.join(lists)})")]
        return changes(value.source, edits)

    @property
    def last_list(self) -> Expression | None:
        """The list in brackets that it ends with, if it does."""
        if self._tail is None or self._tail.keys:
            return None
        node = self._tail.expression.node
        end = node.items[-1] if isinstance(node, nodes.Call) and node.items and _gives_its_words(node) else node
        return self._tail.expression.at(end) if isinstance(end, nodes.Tuple) else None

    def _follow(self, value: Expression) -> list[Value]:
        results = []
        for result in non_blank(follow(value)):
            reference = result.reference
            given = assignments(reference) if reference else []
            default = default_of(reference) if reference else None
            if reference and (given or default):
                self.is_set_elsewhere = self.is_set_elsewhere or bool(given)
                self.can_refer = False
                for source in given or filter(None, [default]):
                    results += non_blank(follow_on(result, source, reference.keys))
            else:
                results.append(result)
        return results

    def _collect(self, result: Value, conditions: tuple[Condition, ...], flattens: bool) -> None:
        value, node = result.expression, result.expression.node
        self._parts += 1
        if result.is_cut_off or self._parts > _MAX_PARTS:
            self.is_opaque = self.is_endless = True
        elif isinstance(node, nodes.Tuple) and not result.keys:
            for item in map(value.at, node.items):
                if flattens and any(_is_list(inner) for inner in follow(item)):
                    self._collect_part(item, conditions, True)
                else:
                    self.words.append(_word(item, conditions))
        elif isinstance(node, nodes.Call) and _gives_its_words(node) and not result.keys:
            for argument in node.items:
                self._collect_part(value.at(argument), conditions, flattens or node.function == "flatten")
        else:
            self.is_opaque = True
            self.words.append(Word(value, "", False, conditions, is_list=True))

    def _collect_part(self, part: Expression, conditions: tuple[Condition, ...], flattens: bool) -> None:
        # A variable can hold any flags, whatever its default.
        self.is_opaque = self.is_opaque or any(result.reference for result in follow(part))
        results = self._follow(part)
        for result in results:
            is_certain = len(results) == 1 and not result.is_conditional
            self._collect(result, conditions if is_certain else (*conditions, *conditions_of(result, part)), flattens)


def in_rows(words: Sequence[str]) -> list[list[str]]:
    """How a command line reads best when it is too long for one line: each flag starts a row."""
    rows = list[list[str]]()
    for word in words:
        starts_a_row = not rows or word.startswith('"-') or (len(rows[-1]) == 2 and rows[-1][0].startswith('"-'))
        if starts_a_row:
            rows.append([])
        rows[-1].append(word)
    return rows


def new_items(existing: Expression, words: Sequence[str]) -> NewItems:
    node = existing.node
    assert isinstance(node, nodes.Tuple)
    return NewItems(node, words, list(map(len, in_rows([*(existing.at(item).text for item in node.items), *words]))))


def _gives_its_words(call: nodes.Call) -> bool:
    return call.function in ("concat", "flatten", "compact") and not call.expands


def _is_list(result: Value) -> bool:
    node = result.expression.node
    return not result.keys and (
        isinstance(node, nodes.Tuple) or (isinstance(node, nodes.Call) and _gives_its_words(node))
    )


def _are_lists(results: list[Value]) -> bool:
    return len(results) > 1 and all(_is_list(result) for result in results)


def _is_empty(result: Value) -> bool:
    return isinstance(result.expression.node, nodes.Tuple) and not result.expression.node.items


def _word(item: Expression, conditions: tuple[Condition, ...]) -> Word:
    value = resolve(item)
    start = value.data.partition(UNKNOWN_PART)[0] if isinstance(value.data, str) else ""
    return Word(item, start, isinstance(value.data, str) and value.is_known, conditions)
