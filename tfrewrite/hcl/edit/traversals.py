"""Edits to a reference, for an attribute that was a list of one object and is now that object."""

from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.layout import Layout
from tfrewrite.hcl.nodes import Literal, Node, Traversal, TraversalStep


class NotConvertibleError(ValueError):
    """The code has no equivalent in the form that was asked for."""

    def __init__(self, message: str, node: Node) -> None:
        super().__init__(message)
        self.node = node


def key_of(step: TraversalStep) -> str | float | None:
    """The attribute or index that a step takes. None for a splat, and for a key that is computed."""
    if isinstance(step.key, Literal):
        return step.key.value
    return step.key if isinstance(step.key, str) else None


def replace_span(layout: Layout, node: Node, code: str) -> Edit:
    """Put code in the place of some steps of a traversal. Their comments follow it."""
    comments = layout.comments(node.start, node.end)
    if not all(comment.startswith("/*") for comment in comments):
        raise NotConvertibleError("a line comment stands inside the reference", node)
    return Edit(node.start, node.end, " ".join([code, *comments]))


def takes_first_element(text: str, traversal: Traversal, position: int) -> bool:
    """Whether the step after the one at `position` takes element 0 of that step's own result."""
    following = traversal.steps[position + 1 : position + 2]
    if not following or key_of(following[0]) not in (0, "0"):
        return False
    return text[following[0].start] == "." or _legacy_splat_over(text, traversal, position) is None


def read_as_object(layout: Layout, traversal: Traversal, position: int) -> list[Edit]:
    """Keep the value of a traversal whose step at `position` now gives an object in place of a list of one."""
    step, following = traversal.steps[position], traversal.steps[position + 1 :]
    if takes_first_element(layout.text, traversal, position):
        return [replace_span(layout, following[0], "")]
    splat = _legacy_splat_over(layout.text, traversal, position)
    if following and following[0].key is None and splat is None:
        return []
    # `[*]` makes a list of one from an object. It takes in the steps that follow, unless parentheses end it.
    edits = [replace_span(layout, splat, "[*]")] if splat else []
    if not following:
        return [*edits, Edit(step.end, step.end, "[*]")]
    if any(earlier.key is None and earlier is not splat for earlier in traversal.steps[:position]):
        raise NotConvertibleError("it is indexed inside a splat", traversal)
    return [*edits, Edit(traversal.start, traversal.start, "("), Edit(step.end, step.end, "[*])")]


def splats_over(text: str, traversal: Traversal, position: int) -> int:
    """How many splats apply to the step at `position`."""
    full = sum(step.key is None and text[step.start] == "[" for step in traversal.steps[:position])
    return full + (_legacy_splat_over(text, traversal, position) is not None)


def _legacy_splat_over(text: str, traversal: Traversal, position: int) -> TraversalStep | None:
    """The `.*` that applies to a step. Unlike `[*]`, it reaches only as far as the next bracket."""
    for step in reversed(traversal.steps[: position + 1]):
        if text[step.start] != ".":
            return None
        if step.key is None:
            return step
    return None
