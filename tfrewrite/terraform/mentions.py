"""Places outside a module's own configuration that can name one of its objects."""

import re
from collections.abc import Iterator

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import TESTS
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.source import Origin, Source
from tfrewrite.terraform.uses.model import Answer, Use, UseKind, ask_uses


def is_named_elsewhere(module: Module, address: Address, declared_in: Source) -> bool:
    """Whether a test, a pipeline's template or something that Terragrunt adds may name it."""
    name = ".".join(address.labels if address.type else (address.kind, address.name))
    texts = [*texts_of_tests(module), *module.pipeline_templates.values()]
    # Without the module's own files, its readers cannot be seen.
    around = module.terragrunt
    if around and (around.may_hold(name) or around.unit.module_directory is None):
        return True
    if declared_in.origin is Origin.NATIVE and ask_uses(module, _names_it, name):
        return True
    return _is_in(name, texts)


def _names_it(use: Use, name: str) -> Iterator[Answer]:
    """A unit that may run the module may add a reader, and so may the other side of a copy."""
    if use.kind is UseKind.COPY and use.module is None:
        yield name, True
    if use.kind in (UseKind.UNIT, UseKind.COPY) and not use.is_certain and use.module:
        texts = [each.text[each.start : each.end] for each in use.module.sources]
        if _is_in(name, texts + [text or "" for _, text, _ in use.module.unread_templates]):
            yield name, True


def _is_in(name: str, texts: list[str]) -> bool:
    return any(name in text and re.search(rf"{re.escape(name)}(?![\w-])", text) for text in texts)


def texts_of_tests(module: Module) -> list[str]:
    """A caller's tests can name what is inside this module too."""

    def read() -> list[str]:
        tree = module.workspace.tree
        paths = {path for each in module.with_callers() for path in tree.side_files(each.directory, TESTS)}
        return [module.workspace.text(path) for path in sorted(paths)]

    return module.remember("test texts", read)
