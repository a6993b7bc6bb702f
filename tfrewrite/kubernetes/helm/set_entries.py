"""The entries that `set` blocks give, with each dynamic block expanded as far as the files allow."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.scopes import NameUse, names_used
from tfrewrite.hcl.edit.traversals import key_of
from tfrewrite.kubernetes.helm.known_values import final_leaves, joined, plain_text, possible_texts
from tfrewrite.terraform.expressions.following import Leaf, follow, resolve
from tfrewrite.terraform.expressions.references import keys_of
from tfrewrite.terraform.expressions.variables import may_be_blank
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.sections import Expression, Section

_MAX_DEPTH = 8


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
        parts = [] if other in test or "!(" in test else test.split(joined_by)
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


class _Element(NamedTuple):
    key: str
    value: Expression | None
    collection: Hashable


def entries_of(holder: Section, block_type: str) -> Iterator[SetEntry]:
    for block in holder.blocks(block_type):
        for_each, contents = block.value("for_each"), block.blocks("content")
        if not block.labels:
            yield _Expansion(block, block).entry(None)
        elif for_each and contents:
            yield from map(_Expansion(block, contents[0], _guard_of(for_each)).entry, _elements(for_each, 0))


class _Expansion:
    def __init__(self, block: Section, content: Section, guard: Guard | None = None) -> None:
        self._block, self._content, self._guard = block.whole.node, content, guard
        self._uses = {use.name: use for use in names_used(self._block) if use.binder is self._block}

    def entry(self, element: _Element | None) -> SetEntry:
        name, value, type_ = (self._content.value(key) for key in ("name", "value", "type"))
        names = [text for text in self._texts(name, element) if text is not None]
        varies = bool(self._reads(value) or self._reads(type_))
        spelling = (value and value.text, type_ and type_.text, element if varies else None)
        is_keyed = any(use.steps and key_of(use.steps[0]) == "key" for use in self._reads(name))
        may_repeat = element is not None and element.key == UNKNOWN and varies and not is_keyed
        values = self._texts(value, element)
        given = element.value if element and self._reads(value) else value
        may_be_empty = "" in values or (UNKNOWN in values and given is not None and may_be_blank(given))
        return SetEntry(
            self._block,
            names,
            values,
            spelling,
            element and element.collection,
            self._guard,
            may_repeat,
            is_string=self._texts(type_, element) in (["string"], ["literal"]),
            may_be_empty=may_be_empty and not (given and self._guard and self._guard.rules_out_empty(given.text)),
        )

    def _reads(self, value: Expression | None) -> list[NameUse]:
        return [use for name, use in self._uses.items() if value and value.node.contains(name)]

    def _texts(self, value: Expression | None, element: _Element | None) -> list[str | None]:
        if value is None:
            return []
        if element is None or not self._reads(value):
            return possible_texts(value)
        match value.node:
            case nodes.Template(items=parts):
                return [*joined([self._texts_of_part(value.at(part), element) for part in parts])]
            case nodes.Traversal(base=nodes.Name() as base, steps=[first, *rest]) if base in self._uses:
                if key_of(first) == "key":
                    return [element.key]
                if element.value:
                    leaves = follow(Leaf(element.value, keys_of(value, rest)))
                    return [text for it in leaves for text in ([UNKNOWN] if it.keys else possible_texts(it.value))]
        return [UNKNOWN]

    def _texts_of_part(self, part: Expression, element: _Element) -> list[str | None]:
        if isinstance(part.node, nodes.Interpolation):
            return self._texts(part.at(part.node.items[0]), element)
        return [plain_text(part)]


def _elements(collection: Expression, depth: int) -> Iterator[_Element]:
    for leaf in final_leaves(collection):
        value, node = leaf.value, leaf.value.node
        if leaf.keys or depth > _MAX_DEPTH:
            yield _Element(UNKNOWN, None, node)
        elif isinstance(node, nodes.Object):
            yield from (_Element(it.name or UNKNOWN, value.at(it.value), node) for it in node.attributes())
        elif isinstance(node, nodes.Tuple):
            is_set = any(_is_declared_a_set(each) for each in leaf.route)
            elements = [_Element(str(at), value.at(item), node) for at, item in enumerate(node.items)]
            yield from map(_keyed_by_value, elements) if is_set else elements
        elif isinstance(node, nodes.Call) and node.function in ("merge", "toset") and not node.expands:
            elements = [each for item in node.items for each in _elements(value.at(item), depth + 1)]
            yield from map(_keyed_by_value, elements) if node.function == "toset" else elements
        elif not leaf.is_blank:
            yield _Element(UNKNOWN, None, node)


def _is_declared_a_set(variable: Expression) -> bool:
    reference = Leaf(variable).reference
    type_ = reference.declaration.value("type") if reference and reference.declaration else None
    return type_ is not None and type_.text.startswith("set")


def _keyed_by_value(element: _Element) -> _Element:
    texts = possible_texts(element.value) if element.value else []
    return element._replace(key=(texts[0] if len(texts) == 1 else None) or UNKNOWN)


def _guard_of(for_each: Expression) -> Guard | None:
    value = resolve(for_each).value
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
