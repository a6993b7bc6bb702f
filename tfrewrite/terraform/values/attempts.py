"""Whether an argument of `try` or `can` may fail."""

from tfrewrite.hcl import nodes
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.model import Collection, Value

_NEVER_FAIL_ON_TYPES = ("jsondecode", "yamldecode", "merge", "split", "try")


class Attempt:
    """Sees the values of each part of the argument. Whatever is unknown may be the cause of an error."""

    def __init__(self, decides: bool) -> None:
        self.may_fail = not decides

    def note(self, place: Expression, values: list[Value]) -> None:
        for value in values:
            if self.may_fail or not value.is_known:
                self.may_fail = True
            elif isinstance(value.data, Collection):
                self._note_collection(place.node, value.data)

    def _note_collection(self, node: nodes.Node, collection: Collection) -> None:
        match node:
            case nodes.Tuple() | nodes.Object() | nodes.For():
                # An element fails the whole, even if it is never asked for. Evaluating it notes it.
                collection.elements()
            case nodes.Traversal(steps=steps):
                self.may_fail |= any(step.key is None for step in steps)
            case nodes.Conditional():
                self.may_fail = True
            case nodes.Call(function=function):
                self.may_fail |= function not in _NEVER_FAIL_ON_TYPES
