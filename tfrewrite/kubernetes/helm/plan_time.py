"""Whether a value may still be unknown when Terraform plans."""

from tfrewrite.terraform.references import Reference, addresses_in
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.dependencies import references_leading_to


def may_be_unknown_at_plan(value: Expression) -> bool:
    for reference in references_leading_to(value):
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
