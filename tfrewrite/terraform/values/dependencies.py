"""All the expressions that one is computed from, for what can only be searched and not evaluated."""

from tfrewrite.terraform.references import Reference, references_in
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.assignments import assignments, default_of


def computed_from(value: Expression, *, into_modules: bool = False) -> list[Expression]:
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


def references_leading_to(value: Expression) -> list[Reference]:
    """Each reference in it, and in the locals, variables and outputs that it reads."""
    return [reference for part in computed_from(value, into_modules=True) for reference in references_in(part)]


def text_computed_from(value: Expression) -> str:
    """The text of all that an expression is computed from, for when it can only be searched."""
    parts = computed_from(value, into_modules=True)
    outside = [
        Source.of_file("", "", part.source.raw).text_of_blocks("locals") for part in parts if part.has_terragrunt_part
    ]
    return "\n".join([*(part.text for part in parts), *outside])
