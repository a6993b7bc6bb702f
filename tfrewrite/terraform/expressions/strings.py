"""The strings that an expression can be, with UNKNOWN for each part that the files do not settle."""

from itertools import islice, product

from tfrewrite.hcl import nodes
from tfrewrite.terraform.expressions.following import Leaf, follow
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.terragrunt.templates import TERRAGRUNT_PART

_MAX_STRINGS = 16
_MAX_DEPTH = 4


def possible_strings(value: Expression, depth: int = 0) -> list[str]:
    """A variable can be anything: the command line can set it."""
    if depth > _MAX_DEPTH:
        return [UNKNOWN]
    found = list(dict.fromkeys(text for leaf in follow(value)[: _MAX_STRINGS + 1] for text in _of_leaf(leaf, depth)))
    return found if len(found) <= _MAX_STRINGS else [UNKNOWN]


def _of_leaf(leaf: Leaf, depth: int) -> list[str]:
    value, node = leaf.value, leaf.value.node
    if leaf.keys or leaf.stuck or "base64decode" in leaf.wrappers:
        return [UNKNOWN]
    if isinstance(node, nodes.Literal) and isinstance(node.value, str):
        return [node.value.replace(TERRAGRUNT_PART, UNKNOWN)]
    if isinstance(node, nodes.Template) and not node.heredoc:
        parts = [_of_part(value.at(part), depth) for part in node.items]
        return ["".join(choice) for choice in islice(product(*parts), _MAX_STRINGS + 1)]
    return ["."] if value.text == "path.module" else [UNKNOWN]


def _of_part(part: Expression, depth: int) -> list[str]:
    if isinstance(part.node, nodes.Interpolation):
        return possible_strings(part.at(part.node.items[0]), depth + 1)
    is_plain = isinstance(part.node, nodes.Text) and not part.has_terragrunt_part and "\\" not in part.text
    return [part.text if is_plain else UNKNOWN]
