"""Whether an argument of `try` or `can` may fail."""

from tfrewrite.hcl import nodes
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.model import MAX_ELEMENTS, Collection, Value

_NEVER_FAIL_ON_TYPES = ("split", "try")


class Attempt:
    """Sees the values of each part of the argument. Whatever is unknown may be the cause of an error."""

    def __init__(self, decides: bool) -> None:
        self.may_fail = not decides
        self._has_typed_null = False

    def note(self, place: Expression, values: list[Value]) -> None:
        for value in values:
            self._has_typed_null |= value.data is None and value.may_be_converted
            if self.may_fail or not value.is_known or _hides_a_cause(place.node, value):
                self.may_fail = True
            elif isinstance(value.data, Collection):
                self._note_collection(place.node, value.data)

    def _note_collection(self, node: nodes.Node, collection: Collection) -> None:
        match node:
            case nodes.Tuple() | nodes.Object() | nodes.For():
                # An element fails the whole, even if it is never asked for. Evaluating it notes it.
                for element in collection.elements():
                    if element.expression.node is node and isinstance(group := element.data, Collection):
                        self._note_collection(node, group)
                # Terraform tries the `if` of a `for` even when there are no elements.
                self.may_fail |= not collection.is_complete or (isinstance(node, nodes.For) and not collection.entries)
            case nodes.Traversal(steps=steps):
                self.may_fail |= any(step.key is None for step in steps)
            case nodes.Call(function="jsondecode" | "yamldecode"):
                self.may_fail |= not _is_wholly_known(collection)
            case nodes.Call(function="merge"):
                self.may_fail |= self._has_typed_null
            case nodes.Call(function=function):
                self.may_fail |= function not in _NEVER_FAIL_ON_TYPES


def _hides_a_cause(node: nodes.Node, value: Value) -> bool:
    """A value does not show whether types had to agree, nor whether the instance of a module that gives it exists."""
    is_converted = value.may_be_converted and isinstance(node, nodes.Call) and node.function != "try"
    return is_converted or isinstance(node, nodes.Conditional) or any(it.instance for it in value.route)


def _is_wholly_known(collection: Collection) -> bool:
    found = collection.elements()
    for value in found:
        if not value.is_known or len(found) > MAX_ELEMENTS:
            return False
        found += value.data.elements() if isinstance(value.data, Collection) else ()
    return True
