"""The functions that read and decode files."""

import os
from collections.abc import Callable
from contextlib import suppress

from tfrewrite.hcl.errors import BOM
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.calls import Call, Function
from tfrewrite.terraform.values.conversion import NotKnownError, as_text
from tfrewrite.terraform.values.decoding import from_json, from_yaml
from tfrewrite.terraform.values.model import UNKNOWN, UNKNOWN_PART, Collection, Value, bounded, constant, sequence
from tfrewrite.terraform.values.paths import FOLDER, is_in_repository, matching, paths_of

_END = "TFREWRITE_END_OF_FILE"


def as_template(path: str, text: str, module: Module) -> Expression | None:
    """A template file as a heredoc, which adds a line break to its end. None if it does not parse."""
    source = Source.of_code(path, f"_ = <<{_END}\n{text}\n{_END}\n")
    with suppress(InputError):
        if attribute := source.attribute("_"):
            return Expression(attribute.value, source, module)
    return None


def _for_each_file(call: Call, path: Value, use: Callable[[str, str], list[Value]]) -> list[Value]:
    """A path may lead to several places. One with no file is passed over, as Terraform fails there."""
    module = call.place.module
    paths = [each for each in paths_of([path], module) if os.path.lexists(each)]
    if not paths or not all(is_in_repository(each, module) for each in paths):
        raise NotKnownError
    try:
        texts = [module.workspace.text(os.path.realpath(each)) for each in paths]
    except InputError:
        raise NotKnownError from None
    return [value for each, text in zip(paths, texts, strict=True) for value in use(each, text)]


def _file(call: Call) -> list[Value]:
    return call.each(lambda path: _for_each_file(call, path, lambda _, text: call.result(text)))


def _rendered(call: Call, path: str, text: str, variables: Value) -> list[Value]:
    template, names = as_template(path, text.removeprefix(BOM), call.place.module), variables.data
    if template is None or not isinstance(names, Collection) or text.endswith("~}"):
        raise NotKnownError
    if not names.is_mapping or not all(str(name).replace("-", "_").isidentifier() for name in names.entries):
        raise NotKnownError
    # A template that is one interpolation gives that value, whatever its type.
    if len(template.node.children()) == 2 and text.startswith("${") and text.endswith("}"):
        raise NotKnownError
    found = call.render(template, {str(name): values for name, values in names.entries.items()})
    ended = (it.data.removesuffix("\n") if isinstance(it.data, str) else UNKNOWN for it in found)
    return [Value(call.place, data, choices=it.choices) for it, data in zip(found, ended, strict=True)]


def _templatefile(call: Call) -> list[Value]:
    def on(path: Value, variables: Value) -> list[Value]:
        return _for_each_file(call, path, lambda name, text: _rendered(call, name, text, variables))

    return call.each(on)


def _fileset(call: Call) -> list[Value]:
    def on(folder: Value, pattern: Value) -> list[Value]:
        module, found = call.place.module, list[Value]()
        for top in filter(os.path.isdir, paths_of([folder], module)):
            names = sorted(os.path.relpath(it, top) for it in matching(os.path.join(top, as_text(pattern)), module))
            members = sequence("set", (constant(Value(call.place, name)) for name in names))
            # A program may add files before Terraform runs, so an empty set proves nothing.
            found += call.result(members if names else UNKNOWN)
        return found or call.result(UNKNOWN)

    return call.each(on)


def _abspath(call: Call) -> list[Value]:
    def on(path: Value) -> list[Value]:
        found = [Value(call.place, FOLDER + os.path.normpath(it)) for it in paths_of([path], call.place.module)]
        return bounded(found) or call.result(f"/{UNKNOWN_PART}")

    return call.each(on)


def _decoding(decode: Callable[[str, Expression], Value]) -> Function:
    return Function(lambda call: call.each(lambda text: [decode(as_text(text), call.place)], needs_places=False), 1, 1)


FILE_FUNCTIONS = {
    "file": Function(_file, 1, 1),
    "templatefile": Function(_templatefile, 2, 2),
    "fileset": Function(_fileset, 2, 2),
    "abspath": Function(_abspath, 1, 1),
    "jsondecode": _decoding(from_json),
    "yamldecode": _decoding(from_yaml),
}
