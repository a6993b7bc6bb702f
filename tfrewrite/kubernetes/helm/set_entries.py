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
from tfrewrite.terraform.values.model import Value

_KEEPS_TEXTS_APART = ("format", "join", "tostring", "replace")
"""`replace` can merge two keys, but in a name it escapes dots."""


class Guard(NamedTuple):
    """A dynamic block has entries only if this test has this outcome."""

    test: str
    outcome: bool

    def rules_out_empty(self, code: str) -> bool:
        """Whether the test is, or one of the tests that it joins is, that this code gives some text."""
        test, code = "".join(self.test.split()), "".join(code.split())
        joined_by, other = ("&&", "||") if self.outcome else ("||", "&&")
        forms = ('{}!=""', '""!={}', "length({})>0", "length({})!=0")
        forms = forms if self.outcome else ('{}==""', '""=={}', "length({})<1", "length({})==0")
        parts = [] if any(sign in test for sign in (other, "!(", "?")) else test.split(joined_by)
        return any(_bare(form.format(code)) == _bare(part) for form in forms for part in parts)


def _bare(code: str) -> str:
    return code.strip("()")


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
            yield from map(_Expansion(block, contents[0], _guard_of(for_each)).entry, generated_by(block))


class _Expansion:
    def __init__(self, block: Section, content: Section, guard: Guard | None = None) -> None:
        self._block, self._content, self._guard = block.whole.node, content, guard
        self._uses = [use for use in names_used(self._block) if use.binder is self._block]

    def entry(self, generated: GeneratedBlock | None) -> SetEntry:
        name, value, type_ = (self._content.value(key) for key in ("name", "value", "type"))
        values_of = generated.evaluate if generated else evaluate
        names, values, types = (values_of(it) if it else [] for it in (name, value, type_))
        varies = bool(self._reads(value) or self._reads(type_))
        return SetEntry(
            self._block,
            [text for text in _texts(names) if text is not None],
            _texts(values),
            spelling=(value and value.text, type_ and type_.text, generated if varies else None),
            collection=generated and generated.collection,
            guard=self._guard,
            may_repeat=generated is not None
            and generated.is_any_number
            and varies
            and not self._keeps_keys_apart(name),
            is_string=_texts(types) in (["string"], ["literal"]),
            may_be_empty=any(it.data is not None and shows_blank(it) and not self._is_guarded(it) for it in values),
        )

    def _keeps_keys_apart(self, name: Expression | None) -> bool:
        calls = [it for it in name.node.walk() if isinstance(it, nodes.Call)] if name else []
        merging = [it for it in calls if it.function not in _KEEPS_TEXTS_APART]
        keys = (use.name for use in self._reads(name) if use.steps and key_of(use.steps[0]) == "key")
        return any(not any(call.contains(key) for call in merging) for key in keys)

    def _is_guarded(self, value: Value) -> bool:
        return self._guard is not None and any(self._guard.rules_out_empty(site.text) for site in value.sites)

    def _reads(self, value: Expression | None) -> list[NameUse]:
        return [use for use in self._uses if value and value.node.contains(use.name)]


def _texts(values: list[Value]) -> list[str | None]:
    return list(dict.fromkeys(value.text for value in values))


def _guard_of(for_each: Expression) -> Guard | None:
    value = resolve(for_each).expression
    if not isinstance(value.node, nodes.Conditional):
        return None
    test, *results = value.node.items
    is_empty = [isinstance(result, nodes.Tuple | nodes.Object) and not result.items for result in results]
    if not any(is_empty):
        return None
    match test:
        case nodes.Operation(operator="!", items=[operand]):
            return Guard(value.at(operand).text, not is_empty[1])
        case nodes.Operation(operator="==" | "!=" as operator, items=[left, right]):
            return Guard(f"{value.at(left).text} == {value.at(right).text}", is_empty[1] == (operator == "=="))
    return Guard(value.at(test).text, is_empty[1])
