"""The YAML of CI files. Every scalar is text, and a value of the wrong kind counts as empty."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

import yaml

from tfrewrite.ci.checkout import Checkout
from tfrewrite.terraform.files import InputError

Table = dict[str, Any]

_MAX_VALUES = 200_000
"""For one CI file with all that it includes. Anchors and includes can multiply without end."""
_CHARACTERS_IN_A_VALUE = 100

_RUNS_NOTHING = ("name", "description", "if", "stage", "needs", "dependencies", "artifacts", "cache", "changes", "only")
_ALWAYS = ("", "true", "always()", "success()")


class GitLabReference(tuple[str, ...]):
    """`!reference [job, key]`."""


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar = {"<": [("tag:yaml.org,2002:merge", re.compile("<<$"))]}  # type: ignore[misc]
    # With no constructor for its tag, a node becomes text, a list or a table.
    yaml_constructors: ClassVar = {
        "!reference": lambda loader, node: GitLabReference(map(text, loader.construct_sequence(node)))
    }

    def compose_node(self, parent: Any, index: Any) -> Any:
        # YAML lets an anchor be defined again, and PyYAML does not.
        if not self.check_event(yaml.AliasEvent):
            self.anchors.pop(self.peek_event().anchor, None)  # type: ignore[no-untyped-call]
        return super().compose_node(parent, index)

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        # Up to 6.0.3, PyYAML keeps every repeated key of a merge.
        if len(node.value) > _MAX_VALUES:
            raise RecursionError


class Pipeline:
    """One CI file. Reading it raises InputError, or RecursionError past a limit."""

    def __init__(self, checkout: Checkout, path: str, start: str) -> None:
        self.checkout, self.path, self.name, self.start = checkout, path, checkout.name_of(path), start
        self._values_left = _MAX_VALUES

    def load(self, path: str | None = None, content: str | None = None) -> Table:
        """Its last document, or that of a file which it includes. GitLab puts a header before it."""
        path = path or self.path
        try:
            documents = yaml.load_all(content or self.checkout.text(path), _Loader)
            return [{}, *filter(None, map(table, documents))][-1]
        except (yaml.YAMLError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            raise InputError(path, "is not valid YAML" + (f" at line {mark.line + 1}" if mark else "")) from None

    def count(self, values: int = 1) -> None:
        """Counts values towards the limit. Too many raise RecursionError, as nesting that is too deep does."""
        self._values_left -= values
        if self._values_left < 0:
            raise RecursionError

    def flatten(self, *values: object, conditional: bool = True) -> str:
        """As lines of `key: value`. Without `conditional`, steps that have a condition are left out."""
        return "\n".join(self._lines(list(values), "", conditional))

    def _lines(self, value: object, key: str, conditional: bool) -> Iterator[str]:
        self.count(1 + len(text(value)) // _CHARACTERS_IN_A_VALUE)
        if isinstance(value, str):
            yield f"{key}: {value}" if key and "\n" not in value else f"{key}\n{value}"
        elif isinstance(value, list):
            yield key
            for each in value:
                yield from self._lines(each, "", conditional)
        elif isinstance(value, dict):
            yield key
            if conditional or not _has_a_condition(value):
                for name, each in value.items():
                    if name not in _RUNS_NOTHING:
                        yield from self._lines(each, text(name), conditional)


def _has_a_condition(step: Table) -> bool:
    condition = text(step.get("if")).strip("${} \n")
    return "condition" in step or not (condition in _ALWAYS or "cache-hit" in condition)


def table(value: object) -> Table:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    """A single value stands for a list of one."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def named(value: object, key: str) -> str:
    """For a setting that is written as text, or as a table with that text under `key`."""
    return text(table(value).get(key, value))
