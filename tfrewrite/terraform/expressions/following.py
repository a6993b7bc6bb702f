"""Follows an expression to the things that it may evaluate to. Nothing is evaluated."""

from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.terraform.expressions.references import Key, Reference, as_reference, keys_of
from tfrewrite.terraform.sections import Expression

MAX_LOCALS_IN_A_ROW = 100
_MAX_STEPS = 20_000

_PICK = Key(picks=True)
_UNCHANGED = {"tostring", "sensitive", "nonsensitive", "trimspace", "ephemeralasnull", "tolist", "tomap"}
_LIST_OF_ARGUMENTS = {"concat", "coalescelist", "compact", "distinct"}


class Leaf(NamedTuple):
    """Where following stopped, and how it got there."""

    value: Expression
    keys: tuple[Key, ...] = ()
    """Steps that are still to be taken from `value`."""
    sites: tuple[Expression, ...] = ()
    """The expressions that give this leaf's result, from the outermost in."""
    route: tuple[Expression, ...] = ()
    """The references to locals, variables and outputs that were followed."""
    wrappers: frozenset[str] = frozenset()
    """The functions passed on the way, and "?" for a conditional; "?[]" if it is indexed, and so not in `sites`."""
    stuck: bool = False
    """In a cycle, or past a limit."""

    @property
    def reference(self) -> Reference | None:
        return None if self.stuck else as_reference(self.value, self.keys)

    @property
    def is_literal(self) -> bool:
        return isinstance(self.value.node, nodes.Literal) and not self.keys and not self.value.has_terragrunt_part

    @property
    def literal(self) -> str | float | bool | None:
        return self.value.node.value if self.is_literal and isinstance(self.value.node, nodes.Literal) else None

    @property
    def is_blank(self) -> bool:
        return self.is_literal and self.literal in (None, "")

    @property
    def is_conditional(self) -> bool:
        return bool(self.wrappers - _UNCHANGED - {"base64decode"})

    @property
    def tests(self) -> list[Expression]:
        """The conditions that it lies under."""
        return [site.at(site.node.items[0]) for site in self.sites if isinstance(site.node, nodes.Conditional)]

    def to(self, value: Expression, keys: tuple[Key, ...] | None = None, wrapper: str | None = None) -> "Leaf":
        wrappers = self.wrappers | {wrapper} if wrapper else self.wrappers
        return Leaf(value, self.keys if keys is None else keys, self.sites, self.route, wrappers)

    def through(self, target: Expression, keys: tuple[Key, ...]) -> "Leaf":
        """Go on from the reference that this leaf is at to what it names."""
        if len(self.route) >= MAX_LOCALS_IN_A_ROW or self.value in self.route:
            return self._replace(stuck=True)
        return Leaf(target, keys, self.sites, (*self.route, self.value), self.wrappers)


def follow(start: Expression | Leaf, *, into_modules: bool = False, branching: bool = True) -> list[Leaf]:
    """Through parentheses, "${...}", locals, indexes and, if `branching`, conditionals, `try`, `one` and the like."""
    if isinstance(start, Expression) and _is_plainly_a_leaf(start, into_modules):
        return [Leaf(start, (), (start,))]
    if isinstance(start, Leaf):
        return _follow(start, into_modules, branching)
    key = start, into_modules, branching
    return start.module.remember(key, lambda: _follow(Leaf(start), into_modules, branching)).copy()


def _follow(start: Leaf, into_modules: bool, branching: bool) -> list[Leaf]:
    pending = [start]
    leaves, seen = list[Leaf](), set[tuple[Expression, tuple[Key, ...]]]()
    while pending:
        leaf = pending.pop()
        if not leaf.keys:
            leaf = Leaf(leaf.value, (), (*leaf.sites, leaf.value), leaf.route, leaf.wrappers, leaf.stuck)
        if leaf.stuck or len(seen) > _MAX_STEPS or len(leaf.sites) > 10 * MAX_LOCALS_IN_A_ROW:
            leaves.append(leaf._replace(stuck=True))
        # Branches that meet again are followed once, or 60 locals could make 2**60 leaves.
        elif (leaf.value, leaf.keys) not in seen or _is_in_cycle(leaf):
            seen.add((leaf.value, leaf.keys))
            following = _step(leaf, into_modules) or (_branches(leaf) if branching else None)
            if following is None:
                leaves.append(leaf)
            else:
                pending += reversed(following)
    return leaves


def resolve(start: Expression | Leaf, *, into_modules: bool = False) -> Leaf:
    """Follow only as far as there is one possible result."""
    return follow(start, into_modules=into_modules, branching=False)[0]


def live(leaves: list[Leaf]) -> list[Leaf]:
    return [leaf for leaf in leaves if not leaf.is_blank]


def is_set(value: Expression | None) -> bool:
    """Providers take `null` and "" as absent."""
    return value is not None and bool(live(follow(value)))


def text_of(value: Expression | None) -> str | None:
    """The string that an expression is, if the files say."""
    literal = resolve(value).literal if value else None
    return literal if isinstance(literal, str) else None


def _is_plainly_a_leaf(value: Expression, into_modules: bool) -> bool:
    """Most values are, and need none of the machinery."""
    node = value.node
    if isinstance(node, nodes.Traversal) and isinstance(node.base, nodes.Name):
        root = node.base.name
        return root != "local" and not (root == "module" and into_modules) and not (root == "var" and value.module.call)
    return isinstance(node, nodes.Literal | nodes.Tuple | nodes.Object)


def _is_in_cycle(leaf: Leaf) -> bool:
    return any(leaf.value.holds(reference) for reference in leaf.route)


def _step(leaf: Leaf, into_modules: bool) -> list[Leaf] | None:
    value, keys = leaf.value, leaf.keys
    match value.node:
        case nodes.Traversal(base=nodes.Name()):
            return _dereference(leaf, into_modules)
        case nodes.Traversal(base=base, steps=steps):
            return [leaf.to(value.at(base), keys_of(value, steps) + keys)]
        case nodes.Parentheses(items=[inner]):
            return [leaf.to(value.at(inner))]
        case nodes.Template(heredoc=False, items=[nodes.Interpolation(items=[inner])]):
            return [leaf.to(value.at(inner))]
        case nodes.Call(items=[inner], expands=False, function=function) if function in _UNCHANGED:
            return [leaf.to(value.at(inner), wrapper=function)]
        case nodes.Object() as entries if keys and isinstance(keys[0].constant, str):
            entry = entries.attribute(keys[0].constant)
            if entry and all(other.name is not None for other in entries.attributes()):
                return [leaf.to(value.at(entry.value), keys[1:])]
        case nodes.Tuple(items=items) if keys and isinstance(keys[0].constant, int) and keys[0].constant < len(items):
            return [leaf.to(value.at(items[keys[0].constant]), keys[1:])]
    return None


def _dereference(leaf: Leaf, into_modules: bool) -> list[Leaf] | None:
    reference, module = leaf.reference, leaf.value.module
    if reference is None:
        return None
    kind, name, keys = reference.address.kind, reference.address.name, reference.keys
    target = None
    if kind == "local":
        target = module.local(name)
    elif kind == "variable" and module.call:
        declaration = reference.declaration
        target = module.call.value(name) or (declaration.value("default") if declaration else None)
    elif into_modules and (output := into_output(leaf)):
        return [output]
    return [leaf.through(target, keys)] if target else None


def into_output(leaf: Leaf) -> Leaf | None:
    """One step on, from a reference to a child's output to its value."""
    reference = leaf.reference
    if reference is None or reference.address.kind != "module" or not reference.keys or not _is_first(reference):
        return None
    output = leaf.value.module.output_of(reference.address.name, str(reference.keys[0].constant))
    return leaf.through(output, reference.keys[1:]) if output else None


def _is_first(reference: Reference) -> bool:
    """A child stands for all its instances, so only one of them may be followed into it."""
    return reference.instance is None or reference.instance.picks or reference.instance.constant == 0


def _branches(leaf: Leaf) -> list[Leaf] | None:
    value, keys = leaf.value, leaf.keys
    selects = bool(keys) and (keys[0].picks or keys[0].constant == 0)
    match value.node:
        case nodes.Conditional(items=[_, *results]):
            return [leaf.to(value.at(result), wrapper="?[]" if keys else "?") for result in results]
        case nodes.Tuple(items=items) if keys and keys[0].picks:
            return [leaf.to(value.at(item), keys[1:]) for item in items]
        case nodes.Call(function=function, items=items, expands=False):
            if function in ("try", "coalesce") or (function == "base64decode" and not keys):
                return [leaf.to(value.at(item), wrapper=function) for item in items]
            if function == "list" and keys and keys[0].picks:
                return [leaf.to(value.at(item), keys[1:]) for item in items]
            if items and (function == "one" or (function == "element" and value.at(items[-1]).text == "0")):
                return [leaf.to(value.at(items[0]), (_PICK, *keys), function)]
            if function == "join" and len(items) == 2 and _joins_one(value.at(items[0]), items[1]):
                return [leaf.to(value.at(items[1]), (_PICK, *keys), function)]
            if function in _LIST_OF_ARGUMENTS and selects:
                return [leaf.to(value.at(item), (_PICK, *keys[1:]), function) for item in items]
            if function == "lookup" and len(items) > 1:
                key = Key(
                    text_of(value.at(items[1])) if isinstance(items[1], nodes.Literal) else None, value.at(items[1])
                )
                defaults = [leaf.to(value.at(item), wrapper=function) for item in items[2:]]
                return [leaf.to(value.at(items[0]), (key, *keys), function), *defaults]
    return None


def _joins_one(separator: Expression, parts: nodes.Node) -> bool:
    """`join` is an idiom for "the only element", unless it is really given several."""
    is_empty = isinstance(separator.node, nodes.Literal) and separator.node.value == ""
    return isinstance(parts, nodes.Traversal) or (is_empty and not isinstance(parts, nodes.Tuple))
