"""Types and test mocks that spell out a release's `metadata` or `postrender` as the list that it was on helm 2."""

import re
from collections.abc import Iterator

from tfrewrite.hcl import nodes
from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.origins import holds_a_release
from tfrewrite.kubernetes.helm.release_reads import NOW_OBJECTS, release_reads
from tfrewrite.kubernetes.helm.schema import RELEASE, calls_in
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.files import TESTS, text_to_search
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Origin, Source
from tfrewrite.terraform.uses.model import name_from

_KEY = rf'\b({"|".join(NOW_OBJECTS)})"?\s*[=:]\s*'
_AS_A_LIST_TYPE = re.compile(rf"{_KEY}(?:optional\(\s*)?(?:list|set|tuple)\b")
_AS_A_LIST = re.compile(rf"{_KEY}(?:\[|tolist\b)")
_MOCKS = ("mock_resource", "override_resource", "override_module")
_MOCK_FILES = (*TESTS, ".tfmock.hcl")


def risks_of_types(module: Module) -> Iterator[tuple[Expression, Risk]]:
    """Terraform converts the whole value to the type, so it does not matter whether anything reads that part."""
    for output in module.blocks("output"):
        if (name := _typed_as_a_list(output)) and (value := output.value("value")) and holds_a_release(value):
            yield value, reasons.RELEASE_REFERENCE.at(f"the type of this output has `{name}` as a list")
    for call in calls_in(module):
        if problem := next(_types_in_child(call), None):
            yield call.whole, reasons.RELEASE_REFERENCE.at(problem)


def _types_in_child(call: Section) -> Iterator[str]:
    child = call.module.child(call.labels[0])
    variables = child.addresses("variable") if child else []
    given = [address for address in variables if (value := call.value(address.name)) and holds_a_release(value)]
    if child is None or not given:
        return
    for variable in filter(None, map(child.declaration, given)):
        if name := _typed_as_a_list(variable):
            file = name_from(call.module, variable.whole.source.path)
            yield f"the type of var.{variable.labels[0]} in {file} has `{name}` as a list"
    for inner in calls_in(child):
        yield from _types_in_child(inner)


def _typed_as_a_list(block: Section) -> str | None:
    constraint = block.value("type")
    found = _AS_A_LIST_TYPE.search(constraint.text) if constraint else None
    return found[1] if found else None


def risks_of_mocks(module: Module) -> Iterator[Risk]:
    for file in module.side_files(_MOCK_FILES):
        for code in _mocks_in(file):
            found = _AS_A_LIST.search(code)
            # Kubernetes resources have a `metadata` list too. A mocked module's outputs do not say whose theirs is.
            if found and (RELEASE[1] in code or ("override_module" in code and release_reads(module))):
                yield reasons.RELEASE_REFERENCE.at(f"{name_from(module, file.path)} mocks `{found[1]}` as a list")


def _mocks_in(file: Source) -> list[str]:
    """The text of each. JSON does not show what is a block, so such a file counts as one mock."""
    if file.origin is Origin.JSON:
        return [text_to_search(file.path)]
    found = (node for header in file.headers for node in file.item(header).walk())
    return [file.text[it.start : it.end] for it in found if isinstance(it, nodes.Block) and it.type in _MOCKS]
