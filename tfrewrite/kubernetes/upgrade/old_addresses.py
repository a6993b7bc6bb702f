"""What stands in the way of a new address, and what would keep the old one because it cannot be edited."""

import re
from collections.abc import Iterator

from tfrewrite.kubernetes.upgrade import reasons
from tfrewrite.kubernetes.upgrade.scripts import scripts_naming
from tfrewrite.kubernetes.upgrade.unit import KUBERNETES, OLD_TYPE
from tfrewrite.lint.reasons import JSON_FILE, PROTECTED_FILE, UNFOLLOWABLE, UNREADABLE_TEMPLATE, Risk
from tfrewrite.lint.text_search import without_comment_lines
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import MOCKS, TESTS, text_to_search
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.requirements import requirements_in
from tfrewrite.terraform.source import FILLED_IN, Origin
from tfrewrite.terraform.state.moves import address_at
from tfrewrite.terraform.uses.model import name_from

_OLD_ADDRESS_OR_MOCK = re.compile(rf'{OLD_TYPE}[."]')
_COMPUTED_NAME = re.compile(rf'{OLD_TYPE}(?:"[ \t]+"|\.)[\w-]*{FILLED_IN}')
_QUOTED_DEPENDENCY = re.compile(rf'\bdepends_on\s*=\s*\[(?:[^\[\]]|\[[^\[\]]*\])*?"(?:data\.)?{OLD_TYPE}\.')


def risks_of_rename(module: Module, old: Address, new: Address) -> Iterator[Risk]:
    if module.is_declared(new) or new in _in_history(module):
        yield reasons.NAME_TAKEN.at(str(new))
    if module.is_declared(old) and sum(not it.source.is_override for it in module.places_of(old)) != 1:
        yield UNFOLLOWABLE.at("it is declared twice, or only in an override")
    for path in scripts_naming(module, old):
        yield reasons.NAMED_IN_SCRIPT.at(name_from(module, path))


def _in_history(module: Module) -> set[Address]:
    """The module's resources that its own `moved` and `removed` blocks name, and those of its callers."""

    def find() -> Iterator[Address]:
        for caller in module.with_callers():
            for block in (*caller.blocks("moved"), *caller.blocks("removed")):
                for end in ("from", "to") if "kubernetes_" in block.whole.text else ():
                    address = address_at(block, end).without_keys() if block.value(end) else None
                    if address and _directory_of(caller, address) == module.directory:
                        yield Address(address.kind, address.type, address.name)

    return module.remember("history", lambda: set(find()))


def _directory_of(caller: Module, address: Address) -> str | None:
    module: Module | None = caller
    for call in address.module:
        module = module and module.child(call.name)
    return module.directory if module else None


def risks_of_labels(module: Module) -> Iterator[Risk]:
    """Only one local name of the provider is followed."""
    files = (source for source in module.sources if "required_providers" in source.text)
    labels = {label for file in files for label, it in requirements_in(file).items() if it.source == KUBERNETES}
    if len(labels) > 1:
        yield UNFOLLOWABLE.at(f"the provider has several local names: {', '.join(sorted(labels))}")


def risks_of_files(module: Module) -> Iterator[Risk]:
    """In these, an address may be a string that is not read as one."""
    for source in (*module.sources, *module.side_files(TESTS)):
        if source.origin is Origin.JSON:
            items = (it for it in source.headers if it.words[0] not in ("moved", "removed"))
            if any(_OLD_ADDRESS_OR_MOCK.search(source.text, it.start, it.end) for it in items):
                yield JSON_FILE.at(f"{name_from(module, source.path)} names an old type")
        elif _COMPUTED_NAME.search(source.text, source.start, source.end):
            yield UNREADABLE_TEMPLATE.at(f"Terragrunt fills in a resource's name in {source.name}")
        elif _QUOTED_DEPENDENCY.search(without_comment_lines(source.text[source.start : source.end])):
            yield UNFOLLOWABLE.at(f"a `depends_on` in {source.name} has an old address in quotes; unquote it")
    for path in module.workspace.tree.side_files(module.directory, MOCKS):
        if _OLD_ADDRESS_OR_MOCK.search(without_comment_lines(text_to_search(path))):
            yield PROTECTED_FILE.at(f"{name_from(module, path)} mocks an old type")
