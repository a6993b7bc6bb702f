"""The evaluator's values as a manifest's data. A text stays as it is written, so that its apiVersion can be edited."""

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
    Unreadable,
    at_path,
    unique,
)
from tfrewrite.kubernetes.manifests.files import load
from tfrewrite.kubernetes.manifests.text import ManifestText
from tfrewrite.terraform.references import Key
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.every_use import evaluate
from tfrewrite.terraform.values.model import ERROR, MAX_ALTERNATIVES, Collection, Value
from tfrewrite.terraform.values.paths import paths_of

# A ManifestText is decoded when it is asked for a key, so encoding and decoding change nothing here.
_SAME_DATA = ("yamlencode", "yamldecode", "jsonencode", "jsondecode", "chomp", "provider::kubernetes::manifest_decode")


class HclReader:
    """Reads each expression once, so that locals which use each other twice cost no more than once."""

    def __init__(self) -> None:
        self._data: dict[Expression | Collection, list[ManifestValue]] = {}

    def read(self, value: Expression, depth: int = 0) -> list[ManifestValue]:
        return self.of_values(evaluate(value, all_branches=True), depth)

    def of_values(self, values: list[Value], depth: int = 0) -> list[ManifestValue]:
        variables = (it for each in values for it in each.route if it.address.kind == "variable")
        inputs = [INPUT for it in variables if not it.value.module.call]
        return unique(
            [
                *inputs,
                *past_the_limit(values),
                *(member for each in values for member in self._of_value(each, depth + 1)),
            ]
        )

    def files(
        self, paths: list[str], place: Expression, variables: Expression | None, is_template: bool
    ) -> list[ManifestValue]:
        def read_variable(expression: Expression) -> list[ManifestValue]:
            if variables and isinstance(expression.node, nodes.Name):
                return at_path(self.read(variables), expression.node.name)
            return [Computed(variables)]

        return list(filter(None, (load(path, place.module, read_variable, is_template) for path in paths)))

    def _of_value(self, value: Value, depth: int) -> list[ManifestValue]:
        place, reference, data = value.expression, value.reference, value.data
        if data is ERROR:
            return [ABSENT]
        if reference and reference.address.kind == "variable":
            return [INPUT]
        is_decoded = isinstance(place.node, nodes.Call) and place.node.function in _SAME_DATA
        names = [key.constant for key in value.keys if isinstance(key.constant, str)]
        if is_decoded and names and len(names) == len(value.keys) and not value.is_cut_off:
            return at_path(self._of_value(Value(place), depth), *names)
        if value.keys or value.is_cut_off or depth > MAX_DEPTH:
            return [Computed(place)]
        if isinstance(data, Collection) and not is_decoded:
            return self._data.setdefault(data, [_HclCollection(place, data, self)])
        if place not in self._data:
            self._data[place] = [UNKNOWN]  # The result for a reference cycle.
            self._data[place] = self._of_text(place, depth)
        return self._data[place]

    def _of_text(self, place: Expression, depth: int) -> list[ManifestValue]:
        match place.node:
            case nodes.Literal(value=None | ""):
                return [NULL]
            case nodes.Literal(value=str()) | nodes.Template():
                return [ManifestText(place, self.read)]
            case nodes.Literal():
                return [KnownString(place.text)]
            case nodes.Call(function=function, items=[inner]) if function in _SAME_DATA:
                return self.read(place.at(inner), depth)
            case nodes.Call(function="file" | "templatefile", items=[path, *rest]):
                values = evaluate(place.at(path), all_branches=True)
                paths = paths_of(values, place.module)
                found = self.files(paths, place, place.at(rest[0]) if rest else None, bool(rest))
                is_all = all(paths_of([value], place.module) for value in values)
                return (found or [UNKNOWN]) if is_all else [*found, Computed(place.at(path))]
        return [Computed(place)]


def past_the_limit(values: list[Value]) -> list[ManifestValue]:
    is_past = len(values) > MAX_ALTERNATIVES
    return [Unreadable(f"an expression has more than {MAX_ALTERNATIVES} possible values")] if is_past else []


class _HclCollection(ManifestValue):
    def __init__(self, place: Expression, collection: Collection, reader: HclReader) -> None:
        self._place, self._collection, self._reader = place, collection, reader

    def get(self, key: str) -> list[ManifestValue]:
        if not self._collection.is_mapping:
            return [ABSENT]
        return self._reader.of_values(self._collection.get(Key(key), self._place))

    def elements(self) -> list[ManifestValue]:
        if self._collection.is_mapping:
            return []
        if not self._collection.is_complete:
            return [Computed(self._place)]
        each = (self._reader.of_values(values()) for values in self._collection.entries.values())
        return [data[0] if len(data) == 1 else Computed(self._place) for data in each]

    def has_entries(self) -> bool:
        """An entry that is null is not sent."""
        collection = self._collection
        certain = (values() for key, values in collection.entries.items() if key not in collection.optional)
        return any(
            all(it.data is not None and (it.is_known or collection.is_mapping) for it in each) for each in certain
        )
