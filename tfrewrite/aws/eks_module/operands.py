"""A value that is to be converted: edited where it is written if it has no other reader, and otherwise wrapped."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tfrewrite.aws.eks_module.change_kinds import Constant
from tfrewrite.aws.eks_module.input_values import Possible
from tfrewrite.aws.eks_module.new_code import joined, operand_code, put
from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit, apply
from tfrewrite.terraform.references import addresses_reached, as_reference, readers
from tfrewrite.terraform.sections import Change, Expression
from tfrewrite.terraform.values.every_use import evaluate


class Rewrite(NamedTuple):
    code: str | None = None
    """Takes the place of the value's code."""
    changes: Sequence[Change] = ()

    def __bool__(self) -> bool:
        return self.code is not None or bool(self.changes)


class Operand(NamedTuple):
    possible: Possible
    code: str
    """Reads it. It fails where the value is absent."""
    place: Expression
    """Where `code` is written, or else the nearest expression that holds the value."""
    is_written: bool = True
    follows_locals: bool = True
    """False where code that reads `each` or `count` may have to go into it."""

    def at(self, node: nodes.Node, within: Expression, possible: Possible) -> "Operand":
        """A part of its literal. A loop over nothing shows no values, though its body has some."""
        place = within.at(node)
        return self._replace(possible=possible if possible.values else Possible.of(place), code=place.text, place=place)

    def computed(self, code: str, possible: Possible) -> "Operand":
        return self._replace(possible=possible, code=code, is_written=False)

    def attribute(self, key: str) -> "Operand":
        possible, literal = self.possible[key], self.literal_object
        if literal and isinstance(literal.node, nodes.Container) and (entry := literal.node.attribute(key)):
            return self.at(entry.value, literal, possible)
        return self.computed(f"{operand_code(self.code)}.{key}" if possible.values else "null", possible)

    @property
    def is_fixed(self) -> bool:
        """Whether its code may be dropped for its value. A variable can be given another one tomorrow."""
        if not self.is_written:
            return not self.possible.values
        reads_a_loop = isinstance(self.place.node, nodes.Name)
        return not reads_a_loop and all(it.kind == "local" for it in addresses_reached(self.place.module, [self.place]))

    @property
    def on_other_branches(self) -> Possible:
        """An edit must also suit the values that another setting of a variable leads to."""
        return Possible.on_any_branch(self.place) if self.is_written and not self.is_fixed else Possible()

    @property
    def on_any_branch(self) -> Possible:
        return Possible.any_of([self.possible, self.on_other_branches])

    @property
    def may_be_empty(self) -> bool:
        """Also where `-var` or the like gives a variable another value than the files do."""
        may_differ = self.is_written and not self.is_fixed
        return self.possible.may_be_empty or (may_differ and Possible.with_any_input(self.place).may_be_empty)

    def with_other_objects(self) -> "Operand":
        """It may also be the objects on the branches that the files' values do not take."""
        values = (*self.possible.values, *self.on_other_branches.unlike(self.possible))
        return self._replace(possible=replace(self.possible, values=values))

    def is_fixed_at(self, constant: Constant) -> bool:
        return self.is_fixed and self.possible.is_always(constant)

    @property
    def may_be_turned_on(self) -> bool:
        return self.possible.may_be_on or not self.is_fixed

    @property
    def literal(self) -> Expression | None:
        """The expression behind it, through locals that nothing else reads."""
        if not self.is_written or isinstance(self.place.node, nodes.Container):
            return self.place if self.is_written else None
        sites = evaluate(self.place)[0].sites
        return next((site for site in sites if not self._only_passes_on(site)), None)

    @property
    def literal_object(self) -> Expression | None:
        """If its keys are all spelt out."""
        literal = self.literal
        if literal is None or not isinstance(literal.node, nodes.Container):
            return None
        return literal if all(entry.name is not None for entry in literal.node.attributes()) else None

    def _only_passes_on(self, site: Expression) -> bool:
        if reference := as_reference(site):
            is_local = reference.address.kind == "local" and not reference.keys and self.follows_locals
            return is_local and len(readers(site.module, reference.address)) == 1
        return isinstance(site.node, nodes.Parentheses)

    def as_code(self, rewrite: Rewrite) -> Rewrite:
        """The same rewrite, with the edits inside this value's own text made in `code`."""
        if rewrite.code is not None or not self.is_written:
            return Rewrite(rewrite.code or self.code, rewrite.changes)
        source, node = self.place.source, self.place.node
        inside = [it for it in rewrite.changes if it.source is source and node.start <= it.edit.start < node.end]
        edits = [Edit(start - node.start, end - node.start, text) for _, (start, end, text) in joined(inside)]
        return Rewrite(apply(self.code, edits), [it for it in rewrite.changes if it not in inside])

    def wrapped(self, before: str, rewrite: Rewrite, after: str) -> Rewrite:
        code, changes = self.as_code(rewrite)
        return Rewrite(f"{before}{code}{after}", changes)

    def in_place(self, rewrite: Rewrite) -> list[Change]:
        return [*rewrite.changes, *(put(self.place, rewrite.code) if rewrite.code is not None else ())]
