"""Whether a value is a release, through locals, loops, functions, variables and outputs."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.scopes import NameUse, names_used
from tfrewrite.hcl.edit.traversals import key_of
from tfrewrite.kubernetes.helm.schema import RELEASE
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.expressions.references import Reference
from tfrewrite.terraform.expressions.variables import assignments, default_of
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression


class Wildcard(Enum):
    ELEMENT = auto()
    DESCENDANT = auto()
    """The value itself, or anything inside it."""


class Provenance(Enum):
    RELEASE = auto()
    OTHER = auto()
    UNCLEAR = auto()
    """Computed from a release in a way that is not followed."""


KeyPath = tuple[str | float | Wildcard, ...]

_ANY, _DEEP = Wildcard.ELEMENT, Wildcard.DESCENDANT
_MAX_PATH = 20
_SAME_SHAPE = {"try", "coalesce", "merge", "tolist", "tomap", "toset", "sensitive", "nonsensitive"}
_SAME_ELEMENTS = {"concat", "coalescelist", "slice", "reverse", "distinct", "values", "zipmap", "setunion"}
_HIDES_ITS_ARGUMENTS = {"length", "keys", "can", "contains"}


class _Question(NamedTuple):
    """What is at `path` inside `value`?"""

    value: Expression
    path: KeyPath
    is_unclear: bool = False

    def about(self, node: nodes.Node, path: KeyPath | None = None) -> "_Question":
        return self.at(self.value.at(node), path)

    def at(self, value: Expression, path: KeyPath | None = None) -> "_Question":
        return _Question(value, self.path if path is None else path, self.is_unclear)

    @property
    def rest(self) -> KeyPath:
        """The path inside an element."""
        return _after_first(self.path)


_Answer = _Question | Provenance


def provenance_before(value: Expression, position: int) -> set[Provenance]:
    """What the step at `position` of a traversal is taken from."""
    assert isinstance(value.node, nodes.Traversal)
    path = _path_of(value, value.node.steps[:position], ())
    return _answer(_Question(value.at(value.node.base), path))


def holds_a_release(value: Expression) -> bool:
    """Whether a whole release is in this value, or goes into it."""
    return bool(_answer(_Question(value, (_DEEP,))) - {Provenance.OTHER})


def top_level_item(value: Expression) -> nodes.Attribute | nodes.Block:
    return value.source.item(value.source.header_at(value.node.start))


def _answer(start: _Question) -> set[Provenance]:
    found, pending, seen = set[Provenance](), [start], {start}
    while pending:
        question = pending.pop()
        for answer in _next(question) if len(question.path) < _MAX_PATH else [Provenance.OTHER]:
            if isinstance(answer, Provenance):
                found.add(Provenance.UNCLEAR if question.is_unclear and answer is Provenance.RELEASE else answer)
            elif answer not in seen:
                seen.add(answer)
                pending.append(answer)
    return found


def _after_first(path: KeyPath) -> KeyPath:
    return path if path[:1] == (_DEEP,) else path[1:]


def _selects(path: KeyPath, key: str | int | None) -> bool:
    return bool(path) and (key is None or isinstance(path[0], Wildcard) or path[0] == key)


def _path_of(value: Expression, steps: Sequence[nodes.TraversalStep], further: KeyPath) -> KeyPath:
    """A splat makes a list, so the first key after its steps chooses among the elements that it went over."""
    path = further
    unsplatted = list[str | float | Wildcard]()
    for step in reversed(steps):
        is_dotted = value.source.text[step.start] == "."
        if step.key is not None:
            key = key_of(step)
            unsplatted.insert(0, _ANY if key is None else key)
            continue
        reach = len(unsplatted)
        if is_dotted:
            following = [each for each in steps if each.start > step.start][:reach]
            reach = next((at for at, it in enumerate(following) if value.source.text[it.start] != "."), reach)
        path = (_ANY, *unsplatted[:reach], *_after_first((*unsplatted[reach:], *path)))
        unsplatted = []
    return (*unsplatted, *path)


def _next(question: _Question) -> Iterator[_Answer]:
    node, path = question.value.node, question.path
    match node:
        case nodes.Name():
            yield from _named(question, node)
        case nodes.Traversal():
            yield question.about(node.base, _path_of(question.value, node.steps, path))
        case nodes.Parentheses(items=[inner]) | nodes.Template(items=[nodes.Interpolation(items=[inner])]):
            yield question.about(inner)
        case nodes.Conditional(items=[_, *results]):
            yield from map(question.about, results)
        case nodes.Tuple():
            yield from (question.about(it, question.rest) for at, it in enumerate(node.items) if _selects(path, at))
        case nodes.Object() if not path and node.items:
            yield Provenance.OTHER
        case nodes.Object():
            yield from (question.about(it.value, question.rest) for it in node.attributes() if _selects(path, it.name))
        case nodes.For() if path:
            yield _in_loop(question, node)
        case nodes.Call():
            yield from _in_call(question, node)


def _in_loop(question: _Question, loop: nodes.For) -> _Question:
    text = question.value.source.text
    result = loop.items[2 if text[loop.start] == "{" else 1]
    is_grouped = text[result.end : loop.end].lstrip().startswith("...")
    return question.about(result, _after_first(question.rest) if is_grouped else question.rest)


def _in_call(question: _Question, call: nodes.Call) -> Iterator[_Answer]:
    path, function = question.path, call.function
    for at, argument in enumerate(call.items):
        spread = (_ANY,) if call.expands and argument is call.items[-1] else ()
        if function in _SAME_SHAPE or (function == "lookup" and at == 2):
            yield question.about(argument, (*spread, *path))
        elif function in _SAME_ELEMENTS:
            if path and (function, at) != ("zipmap", 0):
                yield question.about(argument, (*spread, _ANY, *question.rest))
        elif function in ("one", "element", "lookup"):
            if at == 0:
                yield question.about(argument, (_key_argument(call), *path))
        elif function == "flatten":
            yield from (question.about(argument, (*[_ANY] * depth, *question.rest)) for depth in (1, 2, 3))
        elif function not in _HIDES_ITS_ARGUMENTS:
            yield Provenance.OTHER
            yield _Question(question.value.at(argument), (_DEEP,), is_unclear=True)


def _key_argument(call: nodes.Call) -> str | Wildcard:
    key = call.items[1] if call.function == "lookup" and len(call.items) > 1 else None
    return key.value if isinstance(key, nodes.Literal) and isinstance(key.value, str) else _ANY


def _use_of(value: Expression) -> NameUse | None:
    item = top_level_item(value)
    uses = value.module.remember(("names", item), lambda: {use.name: use for use in names_used(item)})
    return uses.get(value.node) if isinstance(value.node, nodes.Name) else None


def _named(question: _Question, name: nodes.Name) -> Iterator[_Answer]:
    use, path, item = _use_of(question.value), question.path, top_level_item(question.value)
    binder = use.binder if use else None
    if isinstance(binder, nodes.For):
        if name.name == binder.names[-1]:
            yield question.about(binder.items[0], (_ANY, *path))
    elif isinstance(holder := binder or item, nodes.Block) and (binder or name.name == "each"):
        for_each = holder.body.attribute("for_each")
        if for_each and _selects(path, "value"):
            yield question.about(for_each.value, (_ANY, *question.rest))
    elif name.name == "self" and isinstance(item, nodes.Block):
        is_release = (item.type, *item.labels[:1]) == RELEASE and path in ((), (_DEEP,))
        yield Provenance.RELEASE if is_release else Provenance.OTHER
    elif path and isinstance(path[0], str):
        yield from _declared(question._replace(path=path[1:]), name.name, path[0])


def _declared(question: _Question, root: str, name: str) -> Iterator[_Answer]:
    module = question.value.module
    if root == "local":
        yield from map(question.at, filter(None, [module.local(name)]))
    elif root == "var":
        yield from _in_variable(question, name)
    elif root == "module":
        yield from _in_outputs(question, name)
    elif root == RELEASE[1]:
        yield from _in_release(module, name, question.path)
    else:
        yield Provenance.OTHER


def _in_variable(question: _Question, name: str) -> Iterator[_Answer]:
    """A caller may pass a release, while a default, a .tfvars file or a test gives something of the same shape."""
    passed = [value for call in question.value.module.callers if (value := call.value(name))]
    if not passed:
        yield Provenance.OTHER
        return
    variable = Reference(Address.of("variable", name), None, (), question.value)
    yield from map(question.at, filter(None, [*passed, default_of(variable), *assignments(variable)]))


def _is_repeated(module: Module, address: Address) -> bool:
    block = module.declaration(address)
    return block is not None and bool(block.value("count") or block.value("for_each"))


def _in_release(module: Module, name: str, path: KeyPath) -> Iterator[Provenance]:
    if _is_repeated(module, Address.of(*RELEASE, name)):
        if not path:
            return
        path = _after_first(path)
    # A splat, or `flatten`, takes a single release as a list of one.
    if all(not isinstance(key, str) for key in path):
        yield Provenance.RELEASE


def _in_outputs(question: _Question, name: str) -> Iterator[_Answer]:
    module, path = question.value.module, question.path
    child = module.child(name)
    if child is None:
        yield Provenance.OTHER
        return
    if _is_repeated(module, Address.of("module", name)):
        path = _after_first(path)
    elif path[:1] == (_ANY,):
        # A splat takes a single module as a list of one.
        yield question.at(question.value, (name, *path[1:]))
    for output in (address.name for address in child.addresses("output")):
        if _selects(path, output) and (value := module.output_of(name, output)):
            yield question.at(value, _after_first(path))
