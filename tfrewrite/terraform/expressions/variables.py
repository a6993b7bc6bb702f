"""What the files show of a variable's value."""

import re
from collections.abc import Hashable, Iterator

from tfrewrite.hcl import nodes
from tfrewrite.terraform.expressions.following import Leaf, follow, into_output
from tfrewrite.terraform.expressions.references import Reference, references_in
from tfrewrite.terraform.files import TESTS, VARIABLES
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.terragrunt.inputs import inputs_named
from tfrewrite.terraform.terragrunt.templates import TERRAGRUNT_PART
from tfrewrite.terraform.uses.model import Answer, Use, UseKind, ask_uses
from tfrewrite.terraform.uses.variable_files import is_set_by_atmos, values_in_repository

_BLANK = re.compile(r'\bnull\b|""')
_ADMITS_A_BLANK = re.compile(rf"==\s*(?:{_BLANK.pattern})")


def default_of(reference: Reference) -> Expression | None:
    declaration = reference.declaration if reference.address.kind == "variable" else None
    return declaration.value("default") if declaration else None


def assignments(reference: Reference) -> list[Expression]:
    """The values that .tfvars files, callers, Terragrunt inputs and tests give a variable."""
    if reference.address.kind != "variable":
        return []
    module, name = reference.value.module, reference.address.name
    return module.remember(("assignments", name), lambda: list(_assignments(module, name)))


def _assignments(module: Module, name: str) -> Iterator[Expression]:
    yield from (value for value in ask_uses(module, _input_of_use, name).values() if value)
    # These files have no locals of the module's, so they get an empty scope.
    outside = Module(module.workspace, module.directory, [])
    for file in module.side_files(VARIABLES):
        if attribute := file.attribute(name):
            yield Expression(attribute.value, file, outside)
    for file in module.side_files(TESTS):
        for header in file.headers_with(name):
            for node in file.item(header).walk():
                if isinstance(node, nodes.Block) and node.type == "variables" and (given := node.body.attribute(name)):
                    yield Expression(given.value, file, outside)


def _input_of_use(use: Use, name: str) -> Iterator[Answer]:
    """Each value that it passes. The key None says that it may pass one which cannot be read."""
    is_by_atmos = use.kind is UseKind.ROOT and use.module and is_set_by_atmos(use.module, name)
    if is_by_atmos or use.kind in (UseKind.UNREADABLE, UseKind.ELSEWHERE, UseKind.COPY):
        yield None, None
    elif use.call and (value := use.call.value(name)):
        yield _key_of(value, use), value
    elif use.module and use.module.terragrunt and not use.call:
        unit = use.module.terragrunt.unit
        given, is_all = inputs_named(unit, name)
        for file, node in given:
            scope = Module(use.module.workspace, use.module.directory, [file], terragrunt=use.module.terragrunt)
            value = Expression(node, file, scope)
            yield _key_of(value, use), value
        if not is_all:
            yield None, None


def _key_of(value: Expression, use: Use) -> Hashable:
    # A thousand possible uses mostly pass a few different things.
    return value if use.is_certain else value.text


def has_unread_input(reference: Reference) -> bool:
    return reference.address.kind == "variable" and None in ask_uses(
        reference.value.module, _input_of_use, reference.address.name
    )


def possible_leaves(value: Expression | Leaf, *, into_modules: bool = False) -> list[Leaf]:
    """Follow an expression, and each variable on to every value that the files give it."""
    leaves, seen = follow(value, into_modules=into_modules), set[tuple[str, object]]()
    for leaf in leaves:
        reference = leaf.reference
        if reference and (key := (leaf.value.module.directory, (reference.address, reference.path))) not in seen:
            seen.add(key)
            for given in filter(None, [default_of(reference), *assignments(reference)]):
                leaves += follow(leaf.through(given, reference.keys), into_modules=into_modules)
    return leaves


def possible_leaves_and_outputs(value: Expression) -> list[Leaf]:
    """As `possible_leaves` into modules, but each output that is read on the way is a leaf too."""
    leaves, seen = possible_leaves(value), set[Hashable]()
    for leaf in leaves:
        if (output := into_output(leaf)) and (output.value, output.keys) not in seen:
            seen.add((output.value, output.keys))
            leaves += possible_leaves(output)
    return leaves


def behind(value: Expression, *, into_modules: bool = False) -> list[Expression]:
    """An expression, and every local, variable's value and, if asked, child's output that it is computed from."""
    found, seen = [value], {value}
    for each in found:
        for reference in references_in(each):
            given = [default_of(reference), *assignments(reference)]
            if reference.address.kind == "local":
                given.append(each.module.local(reference.address.name))
            elif reference.address.kind == "module" and into_modules and reference.keys:
                given.append(each.module.output_of(reference.address.name, str(reference.path[0])))
            new = [part for part in dict.fromkeys(given) if part and part not in seen]
            seen.update(new)
            found += new
    return found


def text_behind(value: Expression) -> str:
    """The text of all that an expression is computed from, for when it can only be searched."""
    parts = behind(value, into_modules=True)
    outside = [
        Source.of_file("", "", part.source.raw).text_of_blocks("locals") for part in parts if part.has_terragrunt_part
    ]
    return "\n".join([*(part.text for part in parts), *outside])


def may_be_blank(value: Expression) -> bool:
    """Whether the files show a way for this to be null or empty."""
    leaves = possible_leaves(value, into_modules=True)
    return any(_shows_blank(leaf) for leaf in leaves if "coalesce" not in leaf.wrappers)


def may_be_blank_when_copied(value: Expression) -> bool:
    """As `may_be_blank`, and also if something that could make it so cannot be read. A guard costs little."""
    if may_be_blank(value):
        return True
    leaves = [leaf for leaf in possible_leaves(value, into_modules=True) if "coalesce" not in leaf.wrappers]
    return any(_is_unread_or_blank_elsewhere(leaf) for leaf in leaves)


def _is_unread_or_blank_elsewhere(leaf: Leaf) -> bool:
    reference = leaf.reference
    if leaf.value.source.name.endswith(".hcl") and not leaf.value.source.name.endswith(TESTS):
        return not _has_text(leaf)
    if reference is None:
        # Steps are left when it is a part of something computed, such as decoded YAML.
        return bool(leaf.keys) or (leaf.value.has_terragrunt_part and _terragrunt_may_give_a_blank(leaf))
    if reference.address.kind == "module" or _is_validated_for_a_blank(reference):
        return True
    return has_unread_input(reference) or bool(values_in_repository(reference, _holds_a_blank))


def _terragrunt_may_give_a_blank(leaf: Leaf) -> bool:
    return not _has_text(leaf) and bool(_BLANK.search(text_behind(leaf.value)))


def _is_validated_for_a_blank(reference: Reference) -> bool:
    declaration = reference.declaration if reference.address.kind == "variable" else None
    conditions = [rule.value("condition") for rule in declaration.blocks("validation")] if declaration else []
    return any(_ADMITS_A_BLANK.search(condition.text) for condition in conditions if condition)


def may_be_null(value: Expression) -> bool:
    leaves = possible_leaves(value, into_modules=True)
    return any("one" in leaf.wrappers or (leaf.is_literal and leaf.literal is None) for leaf in leaves)


def is_never_blank(value: Expression) -> bool:
    """Whether this is provably a string that is not empty."""
    return all(_has_text(leaf) for leaf in follow(value))


def _shows_blank(leaf: Leaf) -> bool:
    if leaf.is_blank or leaf.stuck or leaf.wrappers & {"one", "join"}:
        return True
    if reference := leaf.reference:
        declaration = reference.declaration if reference.address.kind == "variable" and reference.keys else None
        type_ = declaration.value("type") if declaration else None
        return type_ is not None and "optional" in type_.text
    if _has_text(leaf) or isinstance(leaf.value.node, nodes.Literal):
        return False
    # A function, or an index that could not be followed, may give any part of what it is made from.
    return any(map(_holds_a_blank, behind(leaf.value, into_modules=True)))


def _holds_a_blank(value: Expression) -> bool:
    """The arguments of a function are not its results: `replace(name, "-", "")` shows nothing."""
    results = [value.node]
    for node in value.node.walk():
        results += (
            node.items if isinstance(node, nodes.Tuple) else [node.value] if isinstance(node, nodes.Attribute) else []
        )
        results += node.items[1:] if isinstance(node, nodes.Conditional) else []
    return any(isinstance(node, nodes.Literal) and node.value in (None, "") for node in results)


def _has_text(leaf: Leaf) -> bool:
    node = leaf.value.node
    if leaf.keys:
        return False
    if isinstance(node, nodes.Call) and node.function == "format" and node.items:
        pattern = node.items[0]
        return isinstance(pattern, nodes.Literal) and str(pattern.value)[:1].isalnum()
    if isinstance(node, nodes.Template):
        return any(isinstance(part, nodes.Text) for part in node.items)
    return isinstance(node, nodes.Literal) and isinstance(node.value, str) and bool(node.value.strip(TERRAGRUNT_PART))
