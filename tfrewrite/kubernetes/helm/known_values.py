"""What the files show of the values that a release's arguments take."""

from tfrewrite.hcl import nodes
from tfrewrite.terraform.expressions.following import Leaf, follow
from tfrewrite.terraform.expressions.references import Reference, addresses_in, references_in
from tfrewrite.terraform.expressions.variables import assignments, behind, default_of, has_unread_input, possible_leaves
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.uses.variable_files import values_in_repository

_MAX_ALTERNATIVES = 32
_MAX_DEPTH = 8


def final_leaves(value: Expression) -> list[Leaf]:
    """What it may be. A variable stands for itself only if the files give it no value, or hide one."""
    found = list[Leaf]()
    for leaf in possible_leaves(value, into_modules=True):
        reference = leaf.reference
        if reference is None:
            found.append(leaf)
            continue
        # Only a root reads .tfvars files, and `-var-file` can name one anywhere.
        in_files = [] if reference.value.module.callers else values_in_repository(reference, bool)
        found += [each for given in in_files for each in follow(leaf.through(given, reference.keys))]
        if has_unread_input(reference) or not (default_of(reference) or assignments(reference)):
            found.append(leaf)
    return found


def possible_texts(value: Expression, depth: int = 0) -> list[str | None]:
    """Each string that it may be, or None for null."""
    found = list[str | None]()
    for leaf in final_leaves(value):
        node = leaf.value.node
        if leaf.is_literal:
            found.append(leaf.literal if leaf.literal is None or isinstance(leaf.literal, str) else leaf.value.text)
        elif isinstance(node, nodes.Template) and not leaf.keys and depth < _MAX_DEPTH:
            found += joined([_texts_of_part(leaf.value.at(part), depth) for part in node.items])
        else:
            found.append(UNKNOWN)
    return list(dict.fromkeys(found))


def _texts_of_part(part: Expression, depth: int) -> list[str | None]:
    if isinstance(part.node, nodes.Interpolation):
        return possible_texts(part.at(part.node.items[0]), depth + 1)
    return [plain_text(part)]


def plain_text(part: Expression) -> str:
    """A part of a template that is no interpolation."""
    if not isinstance(part.node, nodes.Text) or part.has_terragrunt_part:
        return UNKNOWN
    return part.text.replace("\\\\", "\\")


def joined(parts: list[list[str | None]]) -> list[str]:
    """Each way to put one alternative of each part together."""
    texts = [""]
    for alternatives in parts:
        known = [each for each in alternatives if each is not None]
        if not known or len(known) * len(texts) > _MAX_ALTERNATIVES:
            known = [UNKNOWN]
        texts = [text + each for text in texts for each in known]
    return texts


def computed_from(value: Expression) -> list[Reference]:
    """Each reference in it, and in the locals, variables and outputs that it reads."""
    return [reference for part in behind(value, into_modules=True) for reference in references_in(part)]


def may_be_unknown_at_plan(value: Expression) -> bool:
    for reference in computed_from(value):
        kind, name, module = reference.address.kind, reference.address.name, reference.value.module
        if kind in ("resource", "data", "ephemeral") and reference.declaration:
            return True
        if kind == "module" and not (reference.keys and module.output_of(name, str(reference.path[0]))):
            return True
    return False


def is_read_late(reference: Reference) -> bool:
    """Whether it is to a data source that Terraform reads only at apply while something else has a change pending."""
    block = reference.declaration if reference.address.kind == "data" else None
    if block is None:
        return False
    reads_a_resource = any(it.kind == "resource" and block.module.is_declared(it) for it in addresses_in(block.whole))
    waiting = filter(None, [block, block.module.call])
    return reads_a_resource or any(addresses_in(value) for each in waiting if (value := each.value("depends_on")))
