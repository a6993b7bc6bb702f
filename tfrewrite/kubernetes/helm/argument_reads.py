"""References to arguments of a release or a template that give another value on helm 3. No spelling keeps it."""

from collections.abc import Iterator

from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.release_reads import release_reads
from tfrewrite.kubernetes.helm.schema import CHANGED_ARGUMENTS, IGNORED_BLOCK, TEMPLATE, block_type, helm_blocks
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.expressions.references import readers
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression


def risks_of_argument_reads(module: Module) -> Iterator[tuple[Expression, Risk]]:
    """On helm 2 `set` is sorted, and empty without entries. On helm 3 it is in the order written, or null."""
    for read in release_reads(module, CHANGED_ARGUMENTS):
        yield read.value, _risk("release", read.attribute)
    for block in helm_blocks(module):
        if (block_type(block), block.labels[0]) == TEMPLATE:
            for reference in readers(module, Address.of("data", *block.labels)):
                if reference.path and reference.path[0] in (*CHANGED_ARGUMENTS, "postrender", IGNORED_BLOCK):
                    yield reference.value, _risk("template", str(reference.path[0]))


def _risk(holder: str, argument: str) -> Risk:
    return reasons.RELEASE_REFERENCE.at(f"this reads a {holder}'s `{argument}`, which has another value on helm 3")
