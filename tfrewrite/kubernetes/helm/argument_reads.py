"""References to arguments of a release or a template that give another value on helm 3. No spelling keeps it."""

from collections.abc import Iterator

from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.chart_version import keeps_its_spelling
from tfrewrite.kubernetes.helm.dependents import spread_of, triggers_replacement
from tfrewrite.kubernetes.helm.release_reads import release_reads
from tfrewrite.kubernetes.helm.schema import (
    CHANGED_ARGUMENTS,
    IGNORED_BLOCK,
    RELEASE,
    TEMPLATE,
    block_type,
    helm_blocks,
)
from tfrewrite.kubernetes.helm.state.installed import is_installed_as_written
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.references import as_reference, readers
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


def risks_of_version_reads(module: Module) -> Iterator[tuple[Expression, Risk]]:
    for read in release_reads(module, ("version",)):
        reference = as_reference(read.value)
        release = reference.declaration if reference and reference.address.is_a(*RELEASE) else None
        if release and (keeps_its_spelling(release) or is_installed_as_written(release)):
            continue
        if triggers_replacement(read.value):
            yield read.value, reasons.VERSION_PREFIX.at("it is in `replace_triggered_by`")
        for dependent in spread_of([read.value]).dependents[:1]:
            yield read.value, reasons.VERSION_PREFIX.at(f"{dependent} reads it")


def _risk(holder: str, argument: str) -> Risk:
    return reasons.RELEASE_REFERENCE.at(f"this reads a {holder}'s `{argument}`, which has another value on helm 3")
