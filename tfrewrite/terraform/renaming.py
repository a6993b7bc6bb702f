"""Finds each place that names a resource or a data source, and gives it a new address."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.scopes import names_used
from tfrewrite.hcl.edit.traversals import key_of
from tfrewrite.terraform.addresses import OBJECTS, Address
from tfrewrite.terraform.files import TESTS
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import local_source
from tfrewrite.terraform.references import ignored_paths
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Source

_HISTORY = ("moved", "removed")
_TAKE_ADDRESSES = ("to", "from", "target", "replace")
"""In `import`, `moved`, `removed` and a test's overrides and plan options, these can reach into a child."""


class Mention(NamedTuple):
    place: Expression
    module: Module
    """The one that declares what is named: that of `place`, a child, or one that a test runs."""
    address: Address
    words: tuple[nodes.Node, nodes.Node]
    """What spells its type and its name."""

    @property
    def is_history(self) -> bool:
        """Whether it is in a `moved` or `removed` block, which may name what is no longer declared."""
        block = self.place.top_level_item
        return isinstance(block, nodes.Block) and block.type in _HISTORY

    def renamed(self, new: Address) -> list[Edit]:
        """Edits in the file of `place`."""
        text, edits = self.place.source.text, []
        for node, old, word in zip(self.words, self.address.labels, new.labels, strict=True):
            start = text.rindex(old, node.start, node.end)
            edits += [Edit(start, start + len(old), word)] if word != old else []
        return edits


def mentions_in(module: Module, is_wanted: Callable[[str], bool]) -> Iterator[Mention]:
    """Of the types that are wanted: in expressions, strings, overrides, `import` and `moved` blocks, and tests.

    `is_wanted` is also asked of whole texts, and must hold for any text that has such a type in it.
    """
    for source in (*module.sources, *module.side_files(TESTS)):
        for header in source.headers if is_wanted(source.text) else ():
            if is_wanted(source.text[header.start : header.end]):
                item = source.item(header)
                for scope in dict.fromkeys(_scopes(module, source, item)):
                    found = _mentions(Expression(item, source, module), scope)
                    yield from (mention for mention in found if is_wanted(mention.address.type))


def _scopes(module: Module, source: Source, item: nodes.Node) -> list[Module]:
    """A test's `run` block can name another module than the one under test. Its other blocks are for every run."""
    if not (source.name.endswith(TESTS) and isinstance(item, nodes.Block)):
        return [module]
    if item.type != "run":
        return [module, *(it for run in source.blocks("run") for it in _scopes(module, source, run))]
    for block in item.body.blocks("module"):
        given = block.body.attribute("source")
        folder = (
            local_source(module.directory, source.text[given.value.start : given.value.end].strip('"'))
            if given
            else None
        )
        return module.workspace.views(folder)[:1] if folder else []
    return [module]


def _mentions(item: Expression, module: Module) -> Iterator[Mention]:
    is_static = isinstance(item.node, nodes.Block) and (
        item.node.type in ("import", *_HISTORY) or item.source.name.endswith(TESTS)
    )
    addresses = [
        it.value
        for it in item.node.walk()
        if is_static and isinstance(it, nodes.Attribute) and it.name in _TAKE_ADDRESSES
    ]
    ignored = list(filter(None, map(ignored_paths, item.node.walk())))
    for use in names_used(item.node):
        if use.binder is None and use.steps and not any(paths.contains(use.name) for paths in ignored):
            place = item.at(nodes.Traversal(use.name.start, use.steps[-1].end, use.name, use.steps))
            words: list[tuple[object, nodes.Node]] = [
                (use.name.name, use.name),
                *((key_of(it), it) for it in use.steps),
            ]
            if mention := _resolved(place, module, words, any(each.contains(use.name) for each in addresses)):
                yield mention


def _resolved(
    place: Expression, module: Module, words: list[tuple[object, nodes.Node]], enters_children: bool
) -> Mention | None:
    while enters_children and words[0][0] == "module" and words[2:]:
        child = module.child(str(words[1][0]))
        has_key = isinstance(words[2][1], nodes.TraversalStep) and not isinstance(words[2][1].key, str)
        module, words = child or module, words[3 if has_key else 2 :]
        if child is None or not words:
            return None
    kind, words = (str(words[0][0]), words[1:]) if words[0][0] in OBJECTS else ("resource", words)
    match words:
        case [(str(type_), first), (str(name), second), *_]:
            return Mention(place, module, Address(kind, type_, name), (first, second))
    return None
