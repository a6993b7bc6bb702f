"""The entries that `set` blocks give, with each dynamic block expanded as far as the files allow."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.scopes import NameUse, names_used
from tfrewrite.hcl.edit.traversals import key_of
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.blanks import shows_blank
from tfrewrite.terraform.values.every_use import GeneratedBlock, evaluate, generated_by
from tfrewrite.terraform.values.following import resolve
from tfrewrite.terraform.values.model import UNKNOWN_PART, Value

_KEEPS_TEXTS_APART = ("format", "join", "tostring", "replace")
"""`replace` can merge two keys, but in a name it escapes dots."""
_SHOWS_A_LENGTH = {True: ((">", 0), ("!=", 0)), False: (("<", 1), ("==", 0))}


class Guard(NamedTuple):
    """A dynamic block has entries only if this test has this outcome."""

    test: str
    outcome: bool


class SetEntry(NamedTuple):
    block: nodes.Node
    names: list[str]
    values: list[str | None]
    """Alternatives, as the names are."""
    spelling: Hashable
    """The same for entries that provably give the same value."""
    collection: Hashable = None
    """Tells apart the collections that a dynamic block may be given."""
    guard: Guard | None = None
    may_repeat: bool = False
    """It stands for any number of entries, which may have one name and different values."""
    may_nest: bool = False
    """It stands for any number of entries, whose names may be such as `a` and `a.b`."""
    is_string: bool = False
    """Its `type` keeps Helm from reading the value as a number, a boolean or null."""
    may_be_empty: bool = False

    def excludes(self, other: "SetEntry") -> bool:
        if self.block is other.block:
            return self.collection != other.collection
        return self.guard is not None and other.guard == Guard(self.guard.test, not self.guard.outcome)


def entries_of(holder: Section, block_type: str) -> Iterator[SetEntry]:
    for block in holder.blocks(block_type):
        for_each, contents = block.value("for_each"), block.blocks("content")
        if not block.labels:
            yield _Expansion(block, block).entry(None)
        elif for_each and contents:
            yield from map(_Expansion(block, contents[0], _condition_of(for_each)).entry, generated_by(block))


class _Expansion:
    def __init__(self, block: Section, content: Section, condition: tuple[Expression, bool] | None = None) -> None:
        self._block, self._content = block.whole.node, content
        self._guard = _guard_of(*condition) if condition else None
        self._never_empty = {(it.module, it.text) for it in _not_empty_if(*condition)} if condition else set()
        self._uses = [use for use in names_used(self._block) if use.binder is self._block]

    def entry(self, generated: GeneratedBlock | None) -> SetEntry:
        name, value, type_ = (self._content.value(key) for key in ("name", "value", "type"))
        values_of = generated.evaluate if generated else evaluate
        names, values, types = (values_of(it) if it else [] for it in (name, value, type_))
        varies = bool(self._reads(value) or self._reads(type_))
        is_any_number = generated is not None and generated.is_any_number
        is_open_ended = any((it.text or "").endswith(UNKNOWN_PART) for it in names)
        return SetEntry(
            self._block,
            [text for text in _texts(names) if text is not None],
            _texts(values),
            spelling=(value and value.text, type_ and type_.text, generated if varies else None),
            collection=generated and generated.collection,
            guard=self._guard,
            may_repeat=is_any_number and varies and not self._keeps_keys_apart(name),
            may_nest=is_any_number and is_open_ended and self._passes_dots_on(name),
            is_string=_texts(types) in (["string"], ["literal"]),
            may_be_empty=any(it.data is not None and shows_blank(it) and not self._is_guarded(it) for it in values),
        )

    def _keeps_keys_apart(self, name: Expression | None) -> bool:
        calls = [it for it in name.node.walk() if isinstance(it, nodes.Call)] if name else []
        merging = [it for it in calls if it.function not in _KEEPS_TEXTS_APART]
        keys = (use.name for use in self._reads(name) if use.steps and key_of(use.steps[0]) == "key")
        return any(not any(call.contains(key) for call in merging) for key in keys)

    def _passes_dots_on(self, name: Expression | None) -> bool:
        escapes = list(filter(_replaces_dots, name.node.walk())) if name else []
        return any(not any(call.contains(use.name) for call in escapes) for use in self._reads(name))

    def _is_guarded(self, value: Value) -> bool:
        for site in value.sites:
            if (site.module, site.text) in self._never_empty:
                return True
            if isinstance(site.node, nodes.Call):
                break  # A function such as `trimspace` may empty the text that was tested.
        return False

    def _reads(self, value: Expression | None) -> list[NameUse]:
        return [use for use in self._uses if value and value.node.contains(use.name)]


def _replaces_dots(node: nodes.Node) -> bool:
    match node:
        case nodes.Call(function="replace", items=[_, nodes.Literal(value="." | "/\\./"), _]):
            return True
    return False


def _texts(values: list[Value]) -> list[str | None]:
    return list(dict.fromkeys(value.text for value in values))


def _condition_of(for_each: Expression) -> tuple[Expression, bool] | None:
    """A test, and the outcome without which there are no entries."""
    value = resolve(for_each).expression
    if not isinstance(value.node, nodes.Conditional):
        return None
    test, *results = value.node.items
    is_empty = [isinstance(result, nodes.Tuple | nodes.Object) and not result.items for result in results]
    return (value.at(test), is_empty[1]) if any(is_empty) else None


def _guard_of(test: Expression, outcome: bool) -> Guard:
    match test.node:
        case nodes.Operation(operator="!", items=[operand]):
            return Guard(test.at(operand).text, not outcome)
        case nodes.Operation(operator="==" | "!=" as operator, items=[left, right]):
            return Guard(f"{test.at(left).text} == {test.at(right).text}", outcome == (operator == "=="))
    return Guard(test.text, outcome)


def _not_empty_if(test: Expression, outcome: bool) -> Iterator[Expression]:
    """The expressions that give some text when the test has this outcome."""
    pending = [test.node]
    while pending:
        match pending.pop():
            case nodes.Parentheses(items=[inner]):
                pending.append(inner)
            case nodes.Operation(operator=operator, items=items) if operator == ("&&" if outcome else "||"):
                pending += items
            case nodes.Operation(
                operator=operator, items=[operand, nodes.Literal(value="")] | [nodes.Literal(value=""), operand]
            ) if operator == ("!=" if outcome else "=="):
                yield test.at(operand)
            case nodes.Operation(
                operator=operator, items=[nodes.Call(function="length", items=[operand]), nodes.Literal(value=size)]
            ) if (operator, size) in _SHOWS_A_LENGTH[outcome]:
                yield test.at(operand)
