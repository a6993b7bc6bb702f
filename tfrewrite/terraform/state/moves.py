"""Where a root's `moved` blocks send the objects of a state."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tfrewrite.hcl.edit.one_line import one_line
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Section

Steps = tuple[Address, ...]
"""An address as its module calls and then its resource, each with no path of its own."""


@dataclass(frozen=True, eq=False)
class Move:
    block: Section
    depth: int
    """How many module calls lead to the block."""
    source: Steps
    target: Steps

    @property
    def has_keys(self) -> bool:
        """Whether it moves one instance. Otherwise it moves all, and each keeps its key."""
        return self.source[-1].key is not None or self.target[-1].key is not None

    @property
    def changes_type(self) -> bool:
        return self.source[-1].type != self.target[-1].type

    def applied_to(self, address: Address) -> Address | None:
        """The address must lie in the module that has the block."""
        steps, end = steps_of(address), self.depth + len(self.source)
        last = steps[end - 1]
        if (*steps[self.depth : end - 1], last if self.has_keys else replace(last, key=None)) != self.source:
            return None
        target = self.target if self.has_keys else (*self.target[:-1], replace(self.target[-1], key=last.key))
        *calls, resource = *steps[: self.depth], *target, *steps[end:]
        return replace(resource, module=tuple(calls))


class Moves:
    """The `moved` blocks of a root, and of each module below it that can be read."""

    def __init__(self, root: Module) -> None:
        self._by_source = defaultdict[Steps, list[Move]](list)
        self.modules = dict(modules_from(root))
        """By the calls that lead to each."""
        for calls, module in self.modules.items():
            for block in module.blocks("moved"):
                move = Move(block, len(calls), steps_of(address_at(block, "from")), steps_of(address_at(block, "to")))
                self._by_source[(*calls, *(replace(step, key=None) for step in move.source))].append(move)

    def route(self, address: Address) -> list[tuple[Move, Address]]:
        """Each move that an instance makes, with its address afterwards."""
        route = dict[Move, Address]()
        while step := next((it for it in self._matching(address) if it[0] not in route), None):
            route[step[0]] = address = step[1]
        return list(route.items())

    def destination(self, address: Address) -> Address:
        route = self.route(address)
        return route[-1][1] if route else address

    def _matching(self, address: Address) -> Iterator[tuple[Move, Address]]:
        """The narrowest first: Terraform moves a thing before it moves what holds it."""
        steps = steps_of(address.without_keys()) if self._by_source else ()
        for size in range(len(steps), 0, -1):
            for move in sorted(self._by_source.get(steps[:size], ()), key=lambda it: not it.has_keys):
                if moved := move.applied_to(address):
                    yield move, moved


def steps_of(address: Address) -> Steps:
    return *address.module, replace(address, module=())


def modules_from(module: Module, calls: Steps = ()) -> Iterator[tuple[Steps, Module]]:
    yield calls, module
    for call in module.addresses("module"):
        if child := module.child(call.name):
            yield from modules_from(child, (*calls, call))


def address_at(block: Section, name: str) -> Address:
    """The `from` or `to` of a `moved` or `removed` block. Raises InputError."""
    value = block.value(name)
    try:
        # In a .tf.json file it is a string.
        return Address.parse(block.literal(name) or (value and one_line(value.source.text, value.node)) or "")
    except ValueError:
        raise InputError(block.whole.source.path, f"`{name}` is not the address of a resource or a module") from None
