"""HCL expressions as data: objects, lists, strings, `merge`, and the functions that read, encode and decode."""

from tfrewrite.hcl import nodes
from tfrewrite.kubernetes.manifests.data import (
    ABSENT,
    INPUT,
    MAX_DEPTH,
    NULL,
    UNKNOWN,
    Computed,
    KnownString,
    ManifestValue,
    UnknownValue,
    Unreadable,
    at_path,
    unique,
)
from tfrewrite.kubernetes.manifests.files import load
from tfrewrite.kubernetes.manifests.paths import PathLimitError, paths_of
from tfrewrite.kubernetes.manifests.text import ManifestText
from tfrewrite.terraform.expressions.following import Leaf
from tfrewrite.terraform.expressions.variables import possible_leaves
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.terragrunt.templates import TERRAGRUNT_PART

# A ManifestText is decoded when it is asked for a key, so encoding and decoding change nothing here.
_SAME_DATA = ("yamlencode", "yamldecode", "jsonencode", "jsondecode", "chomp", "provider::kubernetes::manifest_decode")


class HclReader:
    """Reads each expression once, so that locals which use each other twice cost no more than once."""

    def __init__(self) -> None:
        self._data: dict[Expression, list[ManifestValue]] = {}

    def read(self, value: Expression, depth: int = 0) -> list[ManifestValue]:
        return unique(member for leaf in possible_leaves(value) for member in self._of_leaf(leaf, depth + 1))

    def files(
        self, paths: list[str], place: Expression, variables: Expression | None, is_template: bool
    ) -> list[ManifestValue]:
        def read_variable(expression: Expression) -> list[ManifestValue]:
            if variables and isinstance(expression.node, nodes.Name):
                return at_path(self.read(variables), expression.node.name)
            return [Computed(variables)]

        return list(filter(None, (load(path, place.module, read_variable, is_template) for path in paths)))

    def _of_leaf(self, leaf: Leaf, depth: int) -> list[ManifestValue]:
        value, reference = leaf.value, leaf.reference
        if reference and reference.address.kind == "variable":
            return [INPUT]
        if leaf.keys or leaf.stuck or depth > MAX_DEPTH:
            return [Computed(value)]
        if value not in self._data:
            self._data[value] = [UNKNOWN]  # The result for a reference cycle.
            self._data[value] = self._of_node(value, depth)
        return self._data[value]

    def _of_node(self, value: Expression, depth: int) -> list[ManifestValue]:
        match value.node:
            case nodes.Literal(value=None | ""):
                return [NULL]
            case nodes.Literal(value=str()) | nodes.Template():
                return [ManifestText(value, self.read)]
            case nodes.Literal():
                return [KnownString(value.text)]
            case nodes.Object() as entries:
                return [_HclObject(value, entries, self)]
            case nodes.Tuple(items=items):
                return [_HclList([value.at(item) for item in items], self)]
            case nodes.Call(function="merge", items=items, expands=False):
                return [_Merged([self.read(value.at(item), depth) for item in items])]
            case nodes.Call(function=function, items=[inner]) if function in _SAME_DATA:
                return self.read(value.at(inner), depth)
            case nodes.Call(function="file" | "templatefile", items=[path, *rest]):
                try:
                    paths = paths_of(value.at(path))
                except PathLimitError as limit:
                    return [Unreadable(str(limit))]
                if paths:
                    return self.files(paths, value, value.at(rest[0]) if rest else None, bool(rest)) or [UNKNOWN]
                return [Computed(value.at(path))]
        return [Computed(value)]


class _HclObject(ManifestValue):
    def __init__(self, value: Expression, entries: nodes.Object, reader: HclReader) -> None:
        self._value, self._entries, self._reader = value, entries, reader

    def get(self, key: str) -> list[ManifestValue]:
        entry = self._entries.attribute(key)
        found = self._reader.read(self._value.at(entry.value)) if entry else [ABSENT]
        has_computed_key = any(it.name is None or TERRAGRUNT_PART in it.name for it in self._entries.attributes())
        return [*found, UNKNOWN] if has_computed_key else found

    def has_entries(self) -> bool:
        """An entry that is null is not sent."""
        return any(NULL not in self._reader.read(self._value.at(it.value)) for it in self._entries.attributes())


class _HclList(ManifestValue):
    def __init__(self, items: list[Expression], reader: HclReader) -> None:
        self._items, self._reader = items, reader

    def elements(self) -> list[ManifestValue]:
        found = list[ManifestValue]()
        for item in self._items:
            data = self._reader.read(item)
            found += data if len(data) == 1 else [Computed(item)]
        return found

    def has_entries(self) -> bool:
        return any(element is not NULL and not isinstance(element, UnknownValue) for element in self.elements())


class _Merged(ManifestValue):
    def __init__(self, arguments: list[list[ManifestValue]]) -> None:
        self._arguments = arguments
        self._found: dict[str, list[ManifestValue]] = {}
        self._has_entries: bool | None = None

    def get(self, key: str) -> list[ManifestValue]:
        if key not in self._found:
            found = [ABSENT]
            for argument in reversed(self._arguments):
                if ABSENT in found:
                    given = at_path(argument, key)
                    if any(isinstance(member, UnknownValue) for member in argument):
                        given.append(ABSENT)
                    found = unique([*(it for it in found if it is not ABSENT), *given])
            self._found[key] = found
        return self._found[key]

    def has_entries(self) -> bool:
        if self._has_entries is None:
            self._has_entries = any(all(member.has_entries() for member in argument) for argument in self._arguments)
        return self._has_entries
