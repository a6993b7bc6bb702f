"""A module as one scope: what it declares, read only when asked for."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from tfrewrite.hcl.nodes import Block
from tfrewrite.hcl.outline import Header
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import PIPELINE_TEMPLATES, read_bytes
from tfrewrite.terraform.module_sources import literal_source
from tfrewrite.terraform.sections import Expression, Layer, Section, Setting
from tfrewrite.terraform.source import Source

if TYPE_CHECKING:
    from tfrewrite.terraform.references import Reference
    from tfrewrite.terraform.terragrunt.templates import GenerateBlock
    from tfrewrite.terraform.terragrunt.units import Unit
    from tfrewrite.terraform.workspace import Workspace

T = TypeVar("T")

_Places = list[tuple[Source, Header]]

MAX_CALL_DEPTH = 30
_MAX_NESTED_INSTANCES = 64
"""Of one directory below one module. Modules that call each other twice would double with each level."""


class UnreadTemplate(NamedTuple):
    template: GenerateBlock
    text: str | None
    is_partial: bool
    """Whole blocks come from an interpolation, so `text` is not all of it."""


class UnreadFile(NamedTuple):
    name: str
    """For a message."""
    path: str
    """Of the file that holds its template."""
    text: str | None
    """None if it was not found."""


class TerragruntContext(NamedTuple):
    """The Terragrunt unit that a module runs in."""

    unit: Unit
    unread: list[UnreadTemplate]

    def may_hold(self, word: str) -> bool:
        """Whether something that Terragrunt adds, and that was not read, may hold this word."""
        return not self.unit.fully_read or any(
            text is None or is_partial or word in text for _, text, is_partial in self.unread
        )


class Module:
    def __init__(
        self,
        workspace: Workspace,
        directory: str,
        sources: list[Source],
        is_tofu: bool = False,
        call: Section | None = None,
        terragrunt: TerragruntContext | None = None,
    ) -> None:
        self.workspace, self.directory, self.terragrunt = workspace, directory, terragrunt
        self.sources = sorted(sources, key=lambda source: source.is_override)
        self.is_tofu, self.call = is_tofu, call
        """The `module` block, when this is one instance of a child, seen from its caller."""
        self.references: dict[Expression, Reference | None] = {}
        """What `as_reference` has found, which is asked too often for `remember`."""
        self._memo: dict[Hashable, Any] = {}
        self._declarations: dict[Address, Section | None] = {}
        self._indexes: dict[tuple[str, ...], dict[Address, _Places]] = {}

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A module never changes, so anything worked out about it can be kept with it."""
        if key not in self._memo:
            self._memo[key] = compute()
        result: T = self._memo[key]
        return result

    def blocks(self, *words: str) -> list[Section]:
        """Each top-level block of a type, or of a type and first label, with its overrides merged."""
        found = list[Section]()
        for address, places in self._index(words).items():
            merged = self.declaration(address) if address.name else None
            found += [merged] if merged else [self._section([place]) for place in places]
        return found

    def written_blocks(self, *words: str) -> list[Section]:
        """As `blocks`, but an override is a block of its own."""
        return [self._section([place]) for places in self._index(words).values() for place in places]

    def headers(self, block_type: str) -> list[tuple[Source, Header]]:
        """Where the blocks of a type are, without parsing them."""
        return [place for places in self._index((block_type,)).values() for place in places]

    def places_of(self, address: Address) -> list[Expression]:
        """Each block, or attribute of a `locals` block, that declares this address; overrides included."""
        if address.kind == "local":
            return [setting.value.at(setting.attribute) for setting in self.locals.get(address.name, ())]
        return [Expression(source.item(header), source, self) for source, header in self._places(address)]

    def addresses(self, *words: str) -> list[Address]:
        """Of the blocks of a type, or of a type and first label. One that lacks a label has none."""
        return [address for address in self._index(words) if address.name or address.kind == "provider"]

    def declaration(self, address: Address) -> Section | None:
        """None if it is not declared, or is declared twice."""
        if address not in self._declarations:
            self._declarations[address] = self._merge(address)
        return self._declarations[address]

    def has_for_each(self, address: Address) -> bool:
        may_have = any(source.mentions("for_each", header) for source, header in self._places(address))
        block = self.declaration(address) if may_have else None
        return block is not None and block.value("for_each") is not None

    def is_declared(self, address: Address) -> bool:
        if address.kind == "local":
            return address.name in self.locals
        return bool(self._places(address))

    def local(self, name: str) -> Expression | None:
        settings = self.locals.get(name, [])
        twice = sum(not setting.value.source.is_override for setting in settings) > 1
        return settings[-1].value if settings and not twice else None

    @property
    def directories(self) -> list[str]:
        """Where its files come from: Terragrunt copies a unit's files over the module's."""
        return list(dict.fromkeys([self.directory, *([self.terragrunt.unit.directory] if self.terragrunt else [])]))

    @property
    def remote_source(self) -> str | None:
        """The source of the module that its files are added to, if that module cannot be read."""
        unit = self.terragrunt.unit if self.terragrunt else None
        return unit.source if unit and unit.module_directory is None else None

    @property
    def unread_files(self) -> list[UnreadFile]:
        """What another program renders into it."""
        rendered = (
            UnreadFile(name, os.path.join(self.directory, name), text) for name, text in self.pipeline_templates.items()
        )
        generated = (
            UnreadFile(f"`{it.label}` in {os.path.relpath(it.host.path, self.directory)}", it.host.path, text)
            for it, text, _ in self.unread_templates
        )
        return [*generated, *rendered]

    @property
    def unread_templates(self) -> list[UnreadTemplate]:
        return self.terragrunt.unread if self.terragrunt else []

    @cached_property
    def locals(self) -> dict[str, list[Setting]]:
        found = defaultdict(list)
        for block in self.blocks("locals"):
            source, _, body = block.layers[0]
            for attribute in body.attributes():
                found[str(attribute.name)].append(Setting(attribute, body, Expression(attribute.value, source, self)))
        return dict(found)

    @cached_property
    def calls(self) -> dict[str, list[Section]]:
        """Its `module` blocks, by the directory that they may call."""
        found = defaultdict(list)
        for address, places in self._index(("module",)).items():
            source = literal_source(*places[0]) if len(places) == 1 else None
            if source is None:
                call = self.declaration(address)
                source = (call and self.workspace.source_of(call)) or ""
            directory = self.workspace.tree.may_name(self.directory, source)
            if directory and (call := self.declaration(address)):
                found[directory].append(call)
        return dict(found)

    @cached_property
    def callers(self) -> list[Section]:
        """Those that can be read. `uses.model` has every use."""
        if self.call:
            return [self.call]
        return [] if self.terragrunt else self.workspace.calls_to(self.directory)[0]

    def with_callers(self) -> list[Module]:
        """This module, its callers, theirs, and so on."""
        found, seen = [self], {self.directory}
        for module in found:
            new = [call.module for call in module.callers if call.module.directory not in seen]
            found += dict.fromkeys(new)
            seen.update(caller.directory for caller in new)
        return found

    def child(self, name: str) -> Module | None:
        """The instance that a `module` block makes, if its source can be read and does not call itself."""

        def load() -> Module | None:
            call = self.declaration(Address.of("module", name))
            child = self.workspace.called_by(call) if call else None
            above, outermost = [self.directory], self
            while outermost.call:
                outermost = outermost.call.module
                above.append(outermost.directory)
            if child is None or child.directory in above or len(above) >= MAX_CALL_DEPTH:
                return None
            counts: Counter[str] = outermost.remember("nested instances", Counter)
            counts[child.directory] += self.call is not None
            return child if self.call is None or counts[child.directory] <= _MAX_NESTED_INSTANCES else None

        return self.remember(("child", name), load)

    def output_of(self, call: str, name: str) -> Expression | None:
        child = self.child(call)
        output = child.declaration(Address.of("output", name)) if child else None
        return output.value("value") if output else None

    @cached_property
    def pipeline_templates(self) -> dict[str, str]:
        """The text of each template that a pipeline may render into this directory, by name."""
        names = self.workspace.tree.listing(self.directory).named(PIPELINE_TEMPLATES)
        return {name: read_bytes(os.path.join(self.directory, name)).decode("utf-8-sig", "replace") for name in names}

    def side_files(self, suffixes: tuple[str, ...]) -> list[Source]:
        """Its .tfvars or test files."""

        def load() -> list[Source]:
            paths = self.workspace.tree.side_files(self.directory, suffixes)
            return [
                self.workspace.source(path, os.path.basename(path))
                for path in paths
                if path not in self.workspace.left_out
            ]

        return self.remember(suffixes, load)

    @cached_property
    def _broken_sources(self) -> list[Source]:
        return [source for source in self.sources if source.block_types is None]

    @cached_property
    def _sources_by_type(self) -> dict[str, list[Source]]:
        """A file with a syntax error is asked for every type, and raises if it may have one."""
        found = defaultdict(list)
        for source in self.sources:
            for block_type in source.block_types or ():
                found[block_type].append(source)
        return dict.fromkeys(found, self.sources) if self._broken_sources else found

    def _places(self, address: Address) -> _Places:
        return self._index((address.kind, address.type) if address.type else (address.kind,)).get(address, [])

    def _index(self, words: tuple[str, ...]) -> dict[Address, _Places]:
        found = self._indexes.get(words)
        if found is None:
            found = self._indexes[words] = {}
            for source in self._sources_by_type.get(words[0], self._broken_sources):
                for header in source.headers_of(*words):
                    found.setdefault(Address.of(*header.words), []).append((source, header))
        return found

    def _merge(self, address: Address) -> Section | None:
        # A block that lacks its labels declares nothing.
        places = self._places(address) if address.labels else None
        if not places or sum(not source.is_override for source, _ in places) > 1:
            return None
        return self._section(places)

    def _section(self, places: _Places) -> Section:
        labels = places[0][1].words[1:]
        blocks = [(source, source.item(header)) for source, header in places]
        return Section(
            self, tuple(Layer(s, block, block.body) for s, block in blocks if isinstance(block, Block)), labels
        )
