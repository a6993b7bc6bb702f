"""Whether a value can be unknown while Terraform plans."""

from collections.abc import Iterator

from tfrewrite.terraform.references import Reference, reached_from, references_in
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.dependencies import computed_from, references_leading_to

_READ = ("data", "ephemeral")


def deferred_read(value: Expression) -> Reference | None:
    """A data source behind a value, which Terraform reads only at apply whenever something else has a change."""
    return next(
        (it for it in _references_read(value) if it.address.kind in _READ and is_deferred(it.declaration)), None
    )


def may_be_unknown_at_first(value: Expression) -> bool:
    """Whether it may come from something that the first apply creates."""
    for reference in _references_read(value):
        kind = reference.address.kind
        if kind == "resource" or (kind == "module" and reference.value.module.child(reference.address.name) is None):
            return True
    return deferred_read(value) is not None


def _references_read(value: Expression) -> Iterator[Reference]:
    """Also those in the arguments of each data source on the way."""
    values = [value]
    for each in values:
        for reference in (it for part in computed_from(each, into_modules=True) for it in references_in(part)):
            if block := reference.declaration if reference.address.kind != "local" else None:
                yield reference
                if reference.address.kind in _READ:
                    values += [argument for argument in block.expressions() if argument not in values]


def is_deferred(block: Section | None) -> bool:
    """Whether a change elsewhere can defer a data source. A known value that arrives through an output does not."""
    if block is None:
        return False
    if block.value("depends_on") or _waits_as_a_whole(block.module.call):
        return True
    return any(it.address.kind == "resource" and it.declaration for it in reached_from(block.expressions()))


def _waits_as_a_whole(call: Section | None) -> bool:
    return call is not None and (call.value("depends_on") is not None or _waits_as_a_whole(call.module.call))


def may_be_unknown_at_plan(value: Expression) -> bool:
    for reference in references_leading_to(value):
        kind, name, module = reference.address.kind, reference.address.name, reference.value.module
        if kind in ("resource", "data", "ephemeral") and reference.declaration:
            return True
        if kind == "module" and not (reference.keys and module.output_of(name, str(reference.path[0]))):
            return True
    return False


def is_read_late(reference: Reference) -> bool:
    return reference.address.kind == "data" and is_deferred(reference.declaration)
