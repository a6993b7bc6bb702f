"""What the names in an expression stand for: locals, variables, `each`, `count`, `path` and the variables of loops."""

from bisect import bisect_left
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import partial

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.scopes import is_dynamic, iterator_of
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.references import Reference
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.conversion import NotKnownError, as_integer, converted
from tfrewrite.terraform.values.limits import Lazy
from tfrewrite.terraform.values.loops import Element, elements_of
from tfrewrite.terraform.values.model import (
    ERROR,
    MAX_ALTERNATIVES,
    Collection,
    Value,
    Values,
    bounded,
    given,
)
from tfrewrite.terraform.values.paths import FOLDER, folders_of
from tfrewrite.terraform.values.selection import Assignments, Selector


def values_named(selector: Selector, reference: Reference) -> tuple[list[Value], bool] | None:
    """The values of a reference's first two words, and whether there may be others. None if nothing is known."""
    place, kind, name = reference.value, reference.address.kind, reference.address.name
    module = place.module
    if kind == "local":
        local = module.local(name)
        return (selector.of_declaration(local), False) if local else None
    if kind == "path" and (name == "module" or (name in ("root", "cwd") and selector.reach.outputs)):
        return [Value(place, FOLDER + folder) for folder in folders_of(module, name)], False
    if kind == "variable" and (module.call or selector.reach.assignments):
        return module.remember((selector.reach, reference.address), lambda: _Variable(selector, reference)).answer()
    block = _block_around(place) if kind in ("each", "count") and selector.reach.assignments else None
    if block and kind == "each" and name in ("key", "value") and (for_each := block.value("for_each")):
        instances = _instances(selector, block, selector.of_declaration(for_each))
        return [it for each in instances for it in given(each.choices, _entry(each, name))], False
    if block and name == "index" and (count := block.value("count")):
        with suppress(NotKnownError):
            most = max(map(as_integer, selector.of_declaration(count)))
            if 0 < most <= MAX_ALTERNATIVES:
                return [Value(place, at, choices=frozenset([(block, at)])) for at in range(most)], False
    return None


def _entry(instance: Value, name: str) -> list[Value]:
    return instance.data.entries[name]() if isinstance(instance.data, Collection) else [instance]


class _Variable:
    def __init__(self, selector: Selector, reference: Reference) -> None:
        self._selector, self._reference, self._is_incomplete = selector, reference, False
        self._values = Lazy(reference.value, self._find)

    def answer(self) -> tuple[list[Value], bool]:
        return self._values(), self._is_incomplete

    def _find(self, place: Expression) -> list[Value]:
        selector, module, name = self._selector, place.module, self._reference.address.name
        if module.call or not selector.reach.assignments:
            passed = module.call.value(name) if module.call else None
            assigned = Assignments([partial(selector.of_declaration, passed)] if passed else [], not passed, False)
        else:
            assigned = selector.reach.assignments(selector, module, name)
        block = self._reference.declaration
        default, type_, nullable = (block and block.value(it) for it in ("default", "type", "nullable"))
        found, needs_default = [values() for values in assigned.values], assigned.needs_default
        if default and nullable and nullable.text == "false":
            needs_default |= any(it.data is None or not it.is_known for values in found for it in values)
            found = [[it for it in values if it.data is not None] for values in found]
        if default and needs_default:
            found.insert(0, selector.of_declaration(default))
        if len(found) > 1 or assigned.is_incomplete:
            found = [given(frozenset([(self, at)]), values) for at, values in enumerate(found)]
        values = bounded([it for values in found for it in values if it.data is not ERROR])
        self._is_incomplete = assigned.is_incomplete or not values
        return [converted(it, type_, selector.of_declaration) for it in values] if type_ else values


def _block_around(place: Expression) -> Section | None:
    item = place.top_level_item
    if not isinstance(item, nodes.Block):
        return None
    declared = place.module.declaration(Address.of(item.type, *item.labels)) if item.type != "provider" else None
    return declared or place.module.remember(item, lambda: Section.of(place.at(item)))


def _instances(selector: Selector, owner: Hashable, collections: list[Value]) -> list[Value]:
    """An object with `key` and `value` for each element. The choices keep the two together."""
    found = list[Value]()
    for collection in collections:
        with suppress(NotKnownError):
            found += [_instance(owner, collection, element) for element in elements_of(selector, collection)]
    return bounded(found)


def _instance(owner: Hashable, collection: Value, element: Element) -> Value:
    keys = element.key() if element.position is not None else []
    chosen = frozenset([(owner, keys[0].data)] if len(keys) == 1 else [])
    data = Collection("object", {"key": element.key, "value": element.value})
    return Value(collection.expression, data, choices=collection.choices | chosen)


def loops_around(place: Expression) -> list[nodes.For | nodes.Block]:
    """The `for` expressions and `dynamic` blocks whose variables it can read, from the outermost in."""
    found = list[nodes.For | nodes.Block]()
    node: nodes.Node | None = place.top_level_item if place.source.headers else None
    while node is not None and node is not place.node:
        children = node.children()
        at = bisect_left(children, place.node.end, key=lambda child: child.end)
        inner = children[at] if at < len(children) and children[at].contains(place.node) else None
        if isinstance(node, nodes.For) and inner is not node.items[0]:
            found.append(node)
        elif isinstance(node, nodes.Block) and is_dynamic(node):
            for_each = node.body.attribute("for_each")
            found += [node] if for_each and not for_each.contains(place.node) else []
        node = inner
    return found


def variables_of(selector: Selector, place: Expression) -> Mapping[str, Values]:
    """What a loop's variables may be in any of its rounds."""
    loop = place.node
    if isinstance(loop, nodes.Block):
        for_each = loop.body.attribute("for_each")
        assert for_each
        return {
            iterator_of(loop): Lazy(
                place.at(for_each.value), lambda it: _instances(selector, loop, selector.values(it))
            )
        }
    assert isinstance(loop, nodes.For)
    rounds = Lazy(place.at(loop.items[0]), lambda it: _instances(selector, loop, selector.values(it)))

    def variable(name: str) -> Values:
        return Lazy(
            place, lambda _: bounded([it for each in rounds() for it in given(each.choices, _entry(each, name))])
        )

    return dict(zip(reversed(loop.names), map(variable, ("value", "key")), strict=False))
