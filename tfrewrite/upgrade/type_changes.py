"""Carries out, in a state, the `moved` blocks that change a resource's type and that its provider refuses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.state.moves import Move, Moves, address_at, steps_of
from tfrewrite.terraform.state.states import Instance, State
from tfrewrite.upgrade.state_migration import Migration

_EARLIER_MOVES = "Apply the earlier `moved` blocks first, with the old types, and start again."


def change_types(
    state: State, moves: Moves, provider: str, successors: Mapping[str, str], is_committed: Callable[[Section], bool]
) -> Migration:
    """`successors` gives each type of the provider the one whose state is the same."""
    migration, addresses, blocks = Migration(), dict[Instance, Address](), dict[Move, Address]()
    for instance in state.managed:
        old, route = instance.address, moves.route(instance.address)
        new = route[-1][1] if route else old
        if not instance.provider.endswith(f"/{provider}"):
            continue
        if new.type == old.type:
            migration.refusals += [(old, problem) for problem in _bare_rename(new, successors, moves)]
            continue
        if successors.get(old.type) != new.type:
            problem = f"It moves to {new.type}, whose state is not known to be the same. Remove that `moved` block."
            migration.refusals.append((old, problem))
        migration.refusals += [(old, problem) for problem in _implied_move(old, route)]
        addresses[instance] = _address_to_write(old, new, moves)
        blocks |= {move: old for move, _ in route}
    problem = (
        "Its `moved` block is not committed. The old code would delete what the new state holds, so merge the "
        "upgrade first."
    )
    migration.refusals += [(address, problem) for move, address in blocks.items() if not is_committed(move.block)]
    migration.refusals += _conflicts(state, addresses, moves) if addresses else ()
    migration.changed = _rewritten(state, addresses)
    return migration


def _bare_rename(address: Address, successors: Mapping[str, str], moves: Moves) -> Iterator[str]:
    """The push would let plans run again, and they would delete it."""
    *calls, old = steps = steps_of(address.without_keys())
    module, new = moves.modules.get(tuple(calls)), replace(old, type=successors.get(old.type, old.type))
    if module is None or module.is_declared(old) or not module.is_declared(new):
        return
    for depth in range(len(steps)):
        removals = moves.modules[steps[:depth]].blocks("removed")
        if any(steps_of(address_at(block, "from")) == steps[depth:] for block in removals):
            return
    yield (
        "Its type was changed with no `moved` block, so the plan would delete it. "
        f"Add one from {old} to {new} in its module, or a `removed` block if it is to go."
    )


def _implied_move(old: Address, route: list[tuple[Move, Address]]) -> Iterator[str]:
    """Where `count` comes or goes, Terraform moves the object by itself, but not once a `moved` block names it."""
    new, last = route[-1][1], next(move for move, _ in reversed(route) if move.changes_type)
    block = last.block.module.declaration(Address(new.kind, new.type, new.name)) if len(last.target) == 1 else None
    if block and not block.value("for_each") and new.key == (None if block.value("count") else 0):
        source = Address(old.kind, old.type, new.name, new.key)
        target = replace(source, key=0 if new.key is None else None)
        yield (
            "`count` was added or removed since the last apply, so the plan would delete it. "
            f"Add a `moved` block from {source} to {target} in its module."
        )


def _address_to_write(old: Address, new: Address, moves: Moves) -> Address:
    """Terraform does not move a module to where the state has something, so stay in one that is yet to move."""
    in_place = replace(new, module=old.module)
    return in_place if moves.destination(in_place) == new else new


def _conflicts(state: State, addresses: dict[Instance, Address], moves: Moves) -> Iterator[tuple[Address, str]]:
    """What would make Terraform leave an object behind, and so delete it."""
    written = {instance: addresses.get(instance, instance.address) for instance in state.managed}
    counts = Counter((moves.destination(instance.address), instance.deposed) for instance in written)
    steps = [(start, move, end) for start in written.values() for move, end in moves.route(start)]
    entered_modules = {end.module for _, move, end in steps if move.target[-1].kind == "module"}
    entered_resources = {replace(end, key=None) for _, move, end in steps if move.target[-1].type and not move.has_keys}
    for instance, address in addresses.items():
        destination = moves.destination(instance.address)
        if counts[destination, instance.deposed] > 1:
            cure = "Remove the one that is not wanted with `terraform state rm`, and start again."
            yield instance.address, f"Two objects of the state would be at {destination}. {cure}"
        elif moves.destination(address) != destination:
            yield instance.address, f"Terraform would move it on from {destination}. {_EARLIER_MOVES}"
        elif address.module in entered_modules or replace(address, key=None) in entered_resources:
            yield instance.address, f"At {address} it would block another move. {_EARLIER_MOVES}"


def _rewritten(state: State, addresses: dict[Instance, Address]) -> dict[Instance, Instance]:
    """Also each instance that depends on a moved one, since its `dependencies` order the deletions."""
    blocks = defaultdict[str, set[str]](set)
    for instance in state.managed:
        blocks[str(instance.address.without_keys())].add(str(addresses.get(instance, instance.address).without_keys()))
    changed = {}
    for instance in state.instances:
        old = instance.record.get("dependencies") or []
        new = {name for dependency in old for name in blocks.get(dependency, [dependency])}
        record = instance.record if new == set(old) else {**instance.record, "dependencies": sorted(new)}
        if instance in addresses or record is not instance.record:
            changed[instance] = replace(instance, address=addresses.get(instance, instance.address), record=record)
    return changed
