"""References in both directions: what an expression reads, and who reads an address."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.strings import unescape_sequences
from tfrewrite.terraform.addresses import OBJECTS, Address
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Origin, Source

_NAMED = {"module": "module", "var": "variable", "local": "local"}
# Copies of a file share its nodes, so what a node reads is worked out once for all of them.
_CACHED_NODES = 4096
_BUILT_IN = {"each", "count", "path", "self", "terraform", "tofu"}


class Key(NamedTuple):
    """One step into a value. With no constant and no expression, it is every element: a splat."""

    constant: str | int | None = None
    expression: Expression | None = None
    """Set if the step was written as an index."""
    picks: bool = False
    """A function such as `one` or `join` takes some element here."""

    @property
    def is_attribute(self) -> bool:
        return self.constant is not None and self.expression is None


_SPLAT = Key()


class Reference(NamedTuple):
    address: Address
    instance: Key | None
    """Which instance of a resource, data source or module."""
    keys: tuple[Key, ...]
    value: Expression

    @property
    def path(self) -> tuple[str | int | None, ...]:
        return tuple(0 if key.picks else key.constant for key in self.keys)

    @property
    def declaration(self) -> Section | None:
        return self.value.module.declaration(self.address)


def keys_of(value: Expression, steps: Iterable[nodes.TraversalStep]) -> tuple[Key, ...]:
    keys = []
    for step in steps:
        if not isinstance(step.key, nodes.Node):
            keys.append(Key(step.key))
            continue
        index = value.at(step.key)
        constant = step.key.value if isinstance(step.key, nodes.Literal) and not index.has_terragrunt_part else None
        if isinstance(constant, float) and constant.is_integer():
            keys.append(Key(int(constant), index))
        else:
            keys.append(Key(constant if isinstance(constant, str) else None, index))
    return tuple(keys)


def as_reference(value: Expression, further: tuple[Key, ...] = ()) -> Reference | None:
    """The reference that a traversal makes, with any `further` steps that are taken from its result."""
    if further:
        return _reference(value, further)
    known = value.module.references
    if value not in known:
        known[value] = _reference(value, further)
    return known[value]


def _reference(value: Expression, further: tuple[Key, ...]) -> Reference | None:
    node = value.node
    address, used = _address_of(node) if isinstance(node, nodes.Traversal) else (None, 0)
    if not address or not isinstance(node, nodes.Traversal):
        return None
    keys = keys_of(value, node.steps[used:]) + further
    if address.kind not in (*OBJECTS, "module") or not keys:
        return Reference(address, None, keys, value)
    # `[*]` takes in an index that follows it, and `.*` does not.
    if further or not any(step.key is None and value.source.text[step.start] == "[" for step in node.steps):
        keys = _without_splats(keys)
    is_attribute = keys[0].is_attribute and not (len(keys) > 1 and value.module.has_for_each(address))
    is_named = isinstance(keys[0].constant, str) and not is_attribute and value.module.is_declared(address)
    if is_attribute or (is_named and _has_one_instance(value.module, address)):
        return Reference(address, None, keys, value)
    return Reference(address, keys[0], keys[1:], value)


def _has_one_instance(module: Module, address: Address) -> bool:
    block = module.declaration(address)
    return block is not None and not (block.value("for_each") or block.value("count"))


def _without_splats(keys: tuple[Key, ...]) -> tuple[Key, ...]:
    """Whatever later takes one element of a splat's result is what chooses the element."""
    if _SPLAT not in keys[:-1]:
        return keys
    splat = keys.index(_SPLAT)
    chooser = next((at for at in range(splat, len(keys)) if keys[at].picks), len(keys) - 1)
    if keys[chooser].picks or isinstance(keys[chooser].constant, int):
        return (*keys[:splat], keys[chooser], *keys[splat + 1 : chooser], *keys[chooser + 1 :])
    return keys


@lru_cache(maxsize=_CACHED_NODES)
def _address_of(node: nodes.Traversal) -> tuple[Address | None, int]:
    """What a traversal starts from, and how many of its steps say so. None if it starts from no name."""
    root = node.base.name if isinstance(node.base, nodes.Name) else None
    size = 2 if root in OBJECTS else 1
    keys = [step.key.value if isinstance(step.key, nodes.Literal) else step.key for step in node.steps[:size]]
    labels = [key for key in keys if isinstance(key, str)]
    if root is None or len(labels) < size:
        return None, 0
    kind = root if root in OBJECTS or root in _BUILT_IN else _NAMED.get(root)
    return Address.of(kind, *labels) if kind else Address.of("resource", root, *labels), size


@lru_cache(maxsize=_CACHED_NODES)
def _traversals_in(node: nodes.Node) -> list[tuple[Address, nodes.Traversal]]:
    found, pending = [], [node]
    while pending:
        each = pending.pop()
        # Not `Node.walk`: names, literals and plain steps are most of a tree, and hold no traversal.
        if type(each) is nodes.Attribute:
            pending += each.value, each.key
        elif type(each) is nodes.Traversal:
            if address := _address_of(each)[0]:
                found.append((address, each))
            pending += [step.key for step in reversed(each.steps) if isinstance(step.key, nodes.Node)]
            pending.append(each.base)
        elif type(each) is nodes.Block and (ignored := ignored_paths(each)):
            pending += [item for item in reversed(each.body.items) if item is not ignored]
        elif type(each) not in (nodes.Name, nodes.Literal):
            pending += reversed(each.children())
    return found


def ignored_paths(node: nodes.Node) -> nodes.Attribute | None:
    """The `ignore_changes` of a `lifecycle` block. Its traversals start at the resource, and are no references."""
    return node.body.attribute("ignore_changes") if isinstance(node, nodes.Block) and node.type == "lifecycle" else None


def addresses_in(value: Expression) -> list[Address]:
    return [address for address, _ in _traversals_in(value.node)]


def references_in(value: Expression) -> list[Reference]:
    return [reference for _, node in _traversals_in(value.node) if (reference := as_reference(value.at(node)))]


def addresses_reached(
    module: Module, values: Iterable[Expression], through: Callable[[Address], bool] = lambda _: False
) -> set[Address]:
    """What these expressions read, going on through locals and through the blocks that `through` accepts."""
    pending, found = list(values), set[Address]()
    while pending:
        for address in addresses_in(pending.pop()):
            if address not in found:
                found.add(address)
                if address.kind == "local" or through(address):
                    pending += module.places_of(address)
    return found


def expression(module: Module, code: str, target: Source) -> Expression | None:
    """Code that is about to be written into `target`, as a value of the module."""
    text = "_ = " + (unescape_sequences(code) if target.origin is Origin.TEMPLATE else code)
    source = Source(target.path, target.name, Origin.NATIVE, text, 0, len(text), text)
    try:
        attribute = source.attribute("_")
    except InputError:
        return None  # It has a part that Terragrunt fills in.
    return Expression(attribute.value, source, module) if attribute else None


def uses_instance(value: Expression) -> bool:
    """Whether it reads `each` or `count`, which mean something else in any other block."""
    return any(address.kind in ("each", "count") for address in addresses_in(value))


def reached_from(values: Iterable[Expression]) -> Iterator[Reference]:
    """Every reference in these expressions, and in the locals that they read."""
    pending, seen = list(values), set[tuple[Module, Address]]()
    while pending:
        for reference in references_in(pending.pop()):
            yield reference
            module = reference.value.module
            if reference.address.kind == "local" and (module, reference.address) not in seen:
                seen.add((module, reference.address))
                pending += [setting.value for setting in module.locals.get(reference.address.name, ())]


def readers(module: Module, address: Address) -> list[Reference]:
    """Every reference to an address, shadowed code included."""
    return module.remember(("readers", address), lambda: _readers(module, address))


def _readers(module: Module, address: Address) -> list[Reference]:
    root, name = str(address).partition(".")[0], address.name
    found = list[Expression]()
    for source in module.sources:
        for header in source.headers_with(name):
            if source.mentions(address.type or root, header):
                found += [
                    Expression(node, source, module) for node in _by_address(source.item(header)).get(address, ())
                ]
    return list(filter(None, map(as_reference, found)))


@lru_cache(maxsize=_CACHED_NODES)
def _by_address(node: nodes.Node) -> dict[Address, list[nodes.Traversal]]:
    found = defaultdict(list)
    for address, traversal in _traversals_in(node):
        found[address].append(traversal)
    return found
