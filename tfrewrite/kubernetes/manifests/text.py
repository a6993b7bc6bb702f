"""A string, a template or a file, which may be read as one value or as YAML documents."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import islice, product

from tfrewrite.hcl import nodes
from tfrewrite.kubernetes.manifests.data import (
    MAX_DEPTH,
    UNKNOWN,
    Computed,
    KnownString,
    ManifestValue,
    Unreadable,
    at_path,
    strings,
    unique,
)
from tfrewrite.kubernetes.manifests.masking import MARK, MARK_START, MaskedPart, MaskedText, split_mark_lines
from tfrewrite.kubernetes.manifests.yaml_reader import Placeholders, YamlScalar, parse_yaml
from tfrewrite.kubernetes.removed_apis import VERSIONS
from tfrewrite.lint.reasons import LIVE_BRANCH, UNFOLLOWABLE, UNREADABLE_TEMPLATE
from tfrewrite.terraform.sections import Expression

_IS_LIST = re.compile(r"kind[\"']?\s*[:=]\s*[\"']?\w*List\b")

_MAX_STRINGS = 64
_LONGEST_NAME = 200


class ManifestText(ManifestValue):
    def __init__(
        self, value: Expression, read: Callable[[Expression], list[ManifestValue]], file: str | None = None
    ) -> None:
        """`read` gives the data of an interpolation. `file` names the text if it is not in a Terraform file."""
        self.value, self._read, self._file = value, read, file
        self._strings: list[ManifestValue] | None = None

    def get(self, key: str) -> list[ManifestValue]:
        return at_path(self._documents, key)

    def elements(self) -> list[ManifestValue]:
        return [element for document in self._documents for element in document.elements()]

    def has_entries(self) -> bool:
        return all(document.has_entries() for document in self._documents)

    def as_string(self, depth: int = 0) -> list[ManifestValue]:
        if self._strings is None:
            self._strings = [UNKNOWN]  # The result for a reference cycle.
            self._strings = unique(each for text in self._masked.renderings for each in self._fill(text, depth))
        return self._strings

    def manifests(self) -> list[ManifestValue]:
        """Its YAML documents, and the interpolations that may insert more."""
        inserted = [Computed(value) for part in self._inserted_documents() for value in self._inputs_of(part)]
        return [*inserted, *self._documents]

    @cached_property
    def _masked(self) -> MaskedText:
        return MaskedText(self.value)

    @cached_property
    def _layouts(self) -> list[tuple[str, list[str]]]:
        return [split_mark_lines(text) for text in self._masked.renderings]

    @cached_property
    def _documents(self) -> list[ManifestValue]:
        name, masked = self._file or "the manifest", self._masked
        unreadable: list[ManifestValue] = [Unreadable(f"{name} does not parse as YAML", self.value.text)]
        documents, is_yaml = list[ManifestValue](), False
        for text, dropped in self._layouts:
            placeholders = Placeholders(self._fill, bool(dropped) or masked.has_directives)
            parsed = parse_yaml(text, placeholders)
            if masked.has_version(text) and parsed is None:
                return unreadable
            if masked.has_version(text) and "apiVersion" in text and not _has_api_version(parsed or []):
                return [Unreadable(f"{name} has no apiVersion at its top level", self.value.text)]
            # An interpolation can also bring its own line breaks, as in `tolerations:${local.lines}`.
            is_yaml = is_yaml or parsed is not None or parse_yaml(MARK.sub("", text), placeholders) is not None
            documents += parsed or []
        if masked.misses_a_version():
            return [Unreadable(f"{name} has directives nested too deeply to follow", self.value.text)]
        return (documents or [UNKNOWN]) if is_yaml else unreadable

    def _inserted_documents(self) -> list[MaskedPart]:
        """The interpolations that start a line. An indented one is a field's value, except in a list of objects."""
        parts = self._masked.parts
        if self._file or not parts:
            return []
        if any("List" in text and _IS_LIST.search(text) for text, _ in self._layouts):
            return [part for part in parts.values() if not part.is_version]
        lines = [line for _, dropped in self._layouts for line in dropped if line[0] == MARK_START]
        found = [parts[mark] for line in lines for mark in MARK.findall(line) if mark in parts]
        return [part for part in found if not part.is_version and "indent(" not in part.value.text]

    def _inputs_of(self, part: MaskedPart) -> list[Expression]:
        """An interpolation, and the collections whose loop variables it reads."""
        names = {node.name for node in part.value.node.walk() if isinstance(node, nodes.Name)}
        return [part.value, *(part.value.at(loop.items[0]) for loop in part.loops if names.intersection(loop.names))]

    def _fill(self, text: str, depth: int) -> list[ManifestValue]:
        if depth > MAX_DEPTH or len(text) > _LONGEST_NAME:
            return [UNKNOWN]
        pieces = [self._piece(piece, depth + 1) for piece in MARK.split(text) if piece]
        if len(pieces) == 1:
            return pieces[0]
        known = [[each.text for each in piece if isinstance(each, KnownString)] for piece in pieces]
        risk = UNFOLLOWABLE.at("it is put together from parts")
        joined = ("".join(texts)[:_LONGEST_NAME] for texts in islice(product(*known), _MAX_STRINGS))
        return [*(KnownString(whole, None, risk) for whole in joined), UNKNOWN]

    def _piece(self, piece: str, depth: int) -> list[ManifestValue]:
        part = self._masked.parts.get(piece)
        if part is None:
            risk = UNFOLLOWABLE.at("it is written with escapes") if piece in VERSIONS else None
            return [UNKNOWN if MARK_START in piece else KnownString(piece, None, risk)]
        if part.is_version:
            found: list[ManifestValue] = [KnownString(part.value.text, part.value)]
        else:
            found = strings(self._read(part.value), depth)
            found += [] if self._file else [Computed(value) for value in self._inputs_of(part)[1:]]
        if self._file:
            line = self.value.source.text.count("\n", self.value.node.start, part.value.node.start)
            risk = UNREADABLE_TEMPLATE.at(f"{self._file}:{line + isinstance(self.value.node, nodes.Text)}")
        else:
            risk = LIVE_BRANCH.at("it is inside %{ if }") if part.is_conditional else None
        return [KnownString(it.text, it.origin, risk or it.risk) if isinstance(it, KnownString) else it for it in found]


def _has_api_version(documents: list[ManifestValue]) -> bool:
    objects = [each for document in documents for each in (document, *document.elements())]
    return any(isinstance(version, YamlScalar) for version in at_path(objects, "apiVersion"))
