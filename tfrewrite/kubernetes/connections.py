"""A connection is the part of a provider block that says how to reach a cluster."""

import re
from dataclasses import dataclass
from functools import cached_property

from tfrewrite.kubernetes.provider_kinds import BY_NAME, BY_SOURCE, KINDS, ProviderKind
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.nesting import Nested, nested
from tfrewrite.terraform.providers import (
    ProviderName,
    locked,
    own_constraints,
    provider_blocks,
    provider_labels,
    requirement,
    versions_by_use,
)
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Origin
from tfrewrite.terraform.values.command_line import command_line_of
from tfrewrite.terraform.values.dependencies import references_leading_to
from tfrewrite.terraform.values.every_use import evaluate
from tfrewrite.terraform.values.following import follow, is_set, non_blank, resolve
from tfrewrite.terraform.versions import Versions

HOST, CA, SWITCH = "host", "cluster_ca_certificate", "load_config_file"

_PROGRAM = re.compile(r'(?:^|[/\\])([\w-]+)(?:\.exe|\.cmd)?"?$')


@dataclass(eq=False)
class Exec:
    section: Section
    is_dynamic: bool

    @cached_property
    def program(self) -> str | None:
        """The command without its folder, if every value that the files give it agrees."""
        command = self.section.value("command")
        if command is None:
            return None
        results = non_blank(follow(command))
        if len(results) == 1:
            results = [result for result in non_blank(evaluate(command, all_branches=True)) if not result.reference]
        matches = [
            None if result.reference else _PROGRAM.search(str(result.literal or result.expression.text))
            for result in results
        ]
        programs = {match[1] if match else None for match in matches}
        return programs.pop() if len(programs) == 1 else None

    @property
    def is_command_overridden(self) -> bool:
        """Whether a pipeline or a script sets a variable that the command comes from."""
        command = self.section.value("command")
        references = references_leading_to(command) if command else []
        variables = (it for it in references if it.address.kind == "variable")
        return any(it.address.name in command_line_of(it.value.module).names for it in variables)

    @cached_property
    def environment(self) -> dict[str, Expression] | None:
        """None if `env` cannot be read."""
        env = nested(self.section, "env")
        if env.unreadable:
            return None
        return {name: value for part in env.sections for name in part.names() if (value := part.value(name))}


@dataclass(eq=False)
class Provider:
    """A provider block of one of the kinds that we know."""

    kind: ProviderKind
    name: ProviderName
    block: Section

    @property
    def module(self) -> Module:
        return self.block.module

    @cached_property
    def credentials(self) -> Nested:
        switch = self.block.value(self.kind.ignored_with) if self.kind.ignored_with else None
        if switch and resolve(switch).literal is True:
            return Nested([])
        return nested(self.block, self.kind.section) if self.kind.section else Nested([self.block])

    @property
    def has_refused_block(self) -> bool:
        """Whether its credentials are in a block, and it is provably a release that takes only an object."""
        kind = self.kind
        return bool(
            kind.object_syntax and self.block.blocks(kind.section or "") and self.is_one_of((kind.object_syntax,))
        )

    @cached_property
    def _shown_by_syntax(self) -> Versions:
        kind, shown = self.kind, Versions()
        for name, releases in kind.removed_names:
            if self.block.value(name) or self.module.addresses("data", name) or self.module.addresses("resource", name):
                shown &= Versions.parse(releases)
        if kind.object_syntax is None or kind.section is None:
            return shown
        with_objects = Versions.parse(kind.object_syntax)
        if self.block.blocks(kind.section):
            return shown & Versions(high=with_objects.low)
        is_json = any(layer.source.origin is Origin.JSON for layer in self.block.layers)
        return shown if is_json else shown & with_objects or shown

    def is_one_of(self, releases: tuple[str, ...]) -> bool:
        """Whether it is provably one of these releases, in every use."""
        return all(self._verdicts(releases))

    def is_one_of_in_some_use(self, releases: tuple[str, ...]) -> bool:
        return any(self._verdicts(releases))

    def _verdicts(self, releases: tuple[str, ...]) -> list[bool]:
        # The module's own constraints mostly settle it, without a look at callers and children.
        own = own_constraints(self.module, self.name.label)
        if own.within(*releases) or not any(own & Versions.parse(each) for each in releases):
            return [own.within(*releases)]
        declared = versions_by_use(self.module, self.name.label, self.kind.source)
        return [(each & self._shown_by_syntax or each).within(*releases) for each in declared]


@dataclass(eq=False)
class Connection:
    provider: Provider
    section: Section
    position: tuple[int, int] = (0, 0)
    """Which of the block's sections this is, and which of its execs is meant. Dynamic blocks can make several."""

    @property
    def module(self) -> Module:
        return self.section.module

    @cached_property
    def exec_parts(self) -> Nested:
        return nested(self.section, "exec")

    @cached_property
    def exec(self) -> Exec | None:
        parts = self.exec_parts
        return Exec(parts.sections[self.position[1]], parts.is_dynamic) if parts.sections else None

    def for_each_exec(self) -> "list[Connection]":
        others = range(1, len(self.exec_parts.sections))
        return [self, *(Connection(self.provider, self.section, (self.position[0], at)) for at in others)]

    def has(self, name: str) -> bool:
        return is_set(self.section.value(name))

    @property
    def names_its_cluster(self) -> bool:
        insecure = self.section.value("insecure")
        return self.has(HOST) and (
            self.has(CA) or (insecure is not None and resolve(insecure).literal in (True, "true"))
        )

    @property
    def load_config_file(self) -> bool | None:
        """None if it is not set; True unless it is provably false."""
        value = self.section.value(SWITCH)
        if value is None or not is_set(value):
            return None
        return resolve(value).literal not in (False, "false")


def providers_in(module: Module) -> list[Provider]:
    def find() -> list[Provider]:
        return [
            Provider(kind, name, block)
            for label in provider_labels(module)
            if (kind := kind_of(module, label))
            for name, blocks in provider_blocks(module, label).items()
            for block in blocks
        ]

    return module.remember("providers", find)


def connections_in(module: Module) -> list[Connection]:
    def find() -> list[Connection]:
        return [
            Connection(provider, part, (at, 0))
            for provider in providers_in(module)
            for at, part in enumerate(provider.credentials.sections)
        ]

    return module.remember("connections", find)


def kind_of(module: Module, label: str) -> ProviderKind | None:
    source = requirement(module, label).source
    if source:
        return BY_SOURCE.get(source)
    # With no source, only the lock file can tell which of two providers of the same name is meant.
    return next((kind for kind in KINDS if kind.name == label and locked(module, kind.source)), BY_NAME.get(label))
