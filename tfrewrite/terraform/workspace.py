"""Loads modules: from the disk, or with the texts that a run is about to write.

One directory can be several configurations: Terraform's and OpenTofu's, and one for each Terragrunt
unit that runs it. Each is a *view*, and a fix must be right in all of them.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar

from tfrewrite.terraform.files import TERRAFORM, TOFU, InputError
from tfrewrite.terraform.module import Module, TerragruntContext, UnreadTemplate
from tfrewrite.terraform.module_sources import UNKNOWN, local_source, public_sources_in
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.source import Origin, Source
from tfrewrite.terraform.terragrunt.templates import GenerateBlock, templates_in
from tfrewrite.terraform.terragrunt.units import Terragrunt, Unit
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.uses.root_or_child import has_backend, has_complete_backend, has_root_files
from tfrewrite.terraform.values.following import possible_sources
from tfrewrite.terraform.versions import Versions

T = TypeVar("T")

_KEPT_DIRECTORIES = 128
_SPELLING = r"\.git\b|[:/]"
_templates = lru_cache(maxsize=64)(templates_in)


class Workspace:
    def __init__(
        self,
        tree: Tree,
        terragrunt: Terragrunt | None = None,
        evidence: "Workspace | None" = None,
        directories: Collection[str] = (),
    ) -> None:
        self.tree, self.terragrunt = tree, terragrunt or Terragrunt(tree)
        self.texts: dict[str, str] = {}
        """What each file held, by real path. Only a draft keeps these."""
        self._sources: dict[tuple[str, str], Source] = {}
        self._memo: dict[Hashable, Any] = {}
        self.broken_callers = list[InputError]()
        """The errors that only a parse of a caller has shown."""
        self.left_out = frozenset[str]()
        """Files that are taken not to exist."""
        self._evidence, self._directories = evidence, frozenset(directories)
        # Bounded, so that memory does not grow with the number of modules.
        keep = lru_cache(maxsize=_KEPT_DIRECTORIES + 2 * len(self._directories))
        self._views, self._files = keep(self._load_views), keep(self._load_files)

    def open(self, directories: Collection[str]) -> "Workspace":
        """A draft: a workspace for the modules being fixed, which reads each file once."""
        return Workspace(self.tree, self.terragrunt, self, directories)

    def draft(self, texts: Mapping[str, str]) -> "Workspace":
        """This draft, with `texts` in place of files."""
        draft = Workspace(self.tree, self.terragrunt, self._evidence, self._directories)
        draft.texts = {**self.texts, **texts}
        draft._sources = {key: source for key, source in self._sources.items() if key[0] not in texts}
        return draft

    def without(self, paths: frozenset[str]) -> "Workspace":
        draft = self.draft({})
        draft._evidence = Workspace(self.tree, self.terragrunt)
        draft.left_out = draft._evidence.left_out = paths
        return draft

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = compute()
        result: T = self._memo[key]
        return result

    def text(self, path: str) -> str:
        if self._evidence is None:
            return self.tree.files.text(path)
        if path not in self.texts:
            self.texts[path] = self.tree.files.text(path)
        return self.texts[path]

    def source(self, path: str, name: str) -> Source:
        if self._evidence is None:
            return self.tree.files.source(path, name)
        if (path, name) not in self._sources:
            stored, text = self.tree.files.source(path, name), self.text(path)
            self._sources[path, name] = stored if stored.raw is text else Source.of_file(path, name, text)
        return self._sources[path, name]

    def views(self, directory: str) -> list[Module]:
        """Each configuration that the Terraform files of this directory are part of."""
        return list(self._views(directory))

    def _load_views(self, directory: str) -> list[Module]:
        views, units = [], self.terragrunt.running(directory)
        for is_tofu in self._dialects(directory):
            own = self._files(directory, is_tofu)
            if own and (not units or self._is_used_without_terragrunt(directory, own)):
                views.append(Module(self, directory, own, is_tofu))
            views += [view for unit in units if own for view in self.run_by(unit, is_tofu)]
        return views

    def shows_a_use(self, directory: str) -> bool:
        """Whether a folder is run or called, and not only linked to."""
        if directory in self.tree.callers or self.terragrunt.running(directory) or has_root_files(self.tree, directory):
            return True
        is_named = any(candidates.names_a_folder for candidates in self.tree.possible_uses.naming(directory))
        return is_named or has_backend(self._files(directory, True))

    def _is_used_without_terragrunt(self, directory: str, files: list[Source]) -> bool:
        """Or by a unit that is not known."""
        is_a_unit = any(unit.directory == directory for unit in self.terragrunt.running(directory))
        if directory in self.tree.callers or any(file.origin is Origin.GENERATED for file in files):
            return True
        is_a_root = has_root_files(self.tree, directory) or has_complete_backend(files)
        return not is_a_unit and (is_a_root or bool(self.tree.possible_uses.naming(directory)))

    def template_views(self, directory: str) -> list[Module]:
        """Each configuration that a template in this directory is part of, or whose public module it names."""
        files = list(filter(None, map(self.terragrunt.file, self.tree.other_hcl_in(directory))))
        hosts = [file for file in files if file.mentions("generate")]
        units = {(unit.path, unit.place.unit_directory): unit for host in hosts for unit in self.terragrunt.using(host)}
        for file in (it for it in files if public_sources_in(it.text)):
            remote = (it for it in self.terragrunt.using(file) if it.module_directory is None and it.source != UNKNOWN)
            units |= {(it.path, it.place.unit_directory): it for it in remote if it.source_file is file}
        views = [
            view
            for unit in units.values()
            for is_tofu in self._dialects(unit.module_directory or unit.directory)
            for view in self.run_by(unit, is_tofu)
        ]
        # A template that every unit overrides is still looked at, by itself.
        used = {(it.path, it.name) for view in views for it in view.sources}
        for host in hosts:
            if any(it.source and (host.path, it.target) not in used for it in self.templates(host)):
                views += self._with_templates(directory, [], self.terragrunt.lone(host), False)
        return views

    def templates(self, host: Source) -> list[GenerateBlock]:
        if self.texts.get(host.path, host.text) is not host.text:
            return _templates(self.source(host.path, host.name))
        return _templates(host)

    @property
    def on_disk(self) -> "Workspace":
        return self._evidence or self

    def calls_to(self, directory: str) -> tuple[list[Section], list[InputError]]:
        """The `module` blocks whose source is this directory, and what stops others from being read."""
        calls, errors = list[Section](), list[InputError]()
        for caller in self.tree.callers.get(directory, ()):
            try:
                views = self._reader(caller)._views(caller)
                calls += [call for view in views for call in view.calls.get(directory, ())]
            except InputError as error:
                errors.append(error)
                self.broken_callers.append(error)
            else:
                errors += self.tree.broken.get(caller, ())
        return calls, errors

    def source_of(self, call: Section) -> str | None:
        """A `module` block's source, if the files settle it. The ref of a git URL may be unknown."""
        value = call.value("source")
        source, *others = possible_sources(value) if value else [UNKNOWN]
        return None if others or UNKNOWN in source.partition("?")[0] else source

    def called_by(self, call: Section) -> Module | None:
        """The module that a `module` block calls, if it is local or downloaded and can be read."""
        directory = local_source(call.module.directory, self.source_of(call) or "") or _downloaded(call)
        if directory is None:
            return None
        with suppress(InputError):
            sources = self._reader(directory)._files(directory, call.module.is_tofu)
            if sum(len(source.headers) for source in sources):
                return Module(self, directory, sources, call.module.is_tofu, call)
        return None

    def mentions_below(self, directory: str, word: str) -> bool:
        """Whether a module that this one seems to call has a word. That is much quicker than to read the calls."""
        try:
            files = (self._reader(called)._files(called, False) for called in self.tree.below(directory))
            return self._dialects(directory) != [False] or any(word in file.text for each in files for file in each)
        except InputError:
            return True

    def unit_alone(self, unit: Unit) -> list[Module]:
        """A unit's templates and its own Terraform files, without the module that it runs."""
        return self._with_templates(
            unit.module_directory or unit.directory, self._files(unit.directory, False), unit, False
        )

    def _reader(self, directory: str) -> "Workspace":
        """What is not being fixed is read from the disk, and shared with other drafts."""
        return self if self._evidence is None or directory in self._directories else self._evidence

    def _dialects(self, directory: str) -> list[bool]:
        """OpenTofu sees something else than Terraform if the module, or one that it calls, has .tofu files."""
        has_tofu = any(map(self.tree.has_tofu, [directory, *self.tree.below(directory)]))
        if not has_tofu:
            return [False]
        return [False, True] if self.tree.listing(directory).named(TERRAFORM) else [True]

    def _load_files(self, directory: str, is_tofu: bool) -> list[Source]:
        listing = self.tree.listing(directory)
        names = listing.named(TERRAFORM)
        if is_tofu:
            names = sorted({name.replace(".tofu", ".tf"): name for name in names + listing.named(TOFU)}.values())
        paths = zip(listing.real_paths(directory, names), names, strict=True)
        return [self.source(path, name) for path, name in paths if path not in self.left_out]

    def run_by(self, unit: Unit, is_tofu: bool) -> list[Module]:
        # Terragrunt copies the unit's own files over the module's.
        directories = dict.fromkeys([unit.module_directory or unit.directory, unit.directory])
        files = {source.name: source for directory in directories for source in self._files(directory, is_tofu)}
        directory, sets = unit.module_directory or unit.directory, unit.file_sets(list(files.values()))
        return [view for each in sets for view in self._with_templates(directory, each, unit, is_tofu)]

    def _with_templates(self, directory: str, files: list[Source], unit: Unit, is_tofu: bool) -> list[Module]:
        """With all of the unit's templates, and without each one that may not take effect."""
        templates = {template.label: template for host in reversed(unit.files) for template in self.templates(host)}
        writers = Counter(template.target for template in templates.values())
        uncertain = [
            template for template in templates.values() if template.is_optional or writers[template.target] > 1
        ]
        views = []
        for disabled in [None, *uncertain]:
            sources, unread = {source.name: source for source in files}, []
            for template in templates.values():
                existing = sources.get(template.target)
                is_skipped = existing and existing.origin is not Origin.GENERATED and not template.overwrites
                if template is disabled or is_skipped:
                    continue
                if template.source:
                    sources[template.target] = template.source
                else:
                    sources.pop(template.target, None)
                    unread.append(
                        UnreadTemplate(template, self.terragrunt.text_of(template, unit), template.is_partial)
                    )
            ordered = [source for _, source in sorted(sources.items())]
            views.append(Module(self, directory, ordered, is_tofu, terragrunt=TerragruntContext(unit, unread)))
        return views


def _downloaded(call: Section) -> str | None:
    """Where `terraform init` put a remote module, unless that copy is of another source or version."""
    names, top = [call.labels[0]], call.module
    while top.call:
        names.insert(0, top.call.labels[0])
        top = top.call.module
    source, version = call.literal("source") or "", Versions.of_module(call.literal("version") or "")
    with suppress(InputError, ValueError, TypeError, KeyError, AttributeError):
        for entry in json.loads(
            top.workspace.tree.files.text(os.path.join(top.directory, ".terraform/modules/modules.json"))
        )["Modules"]:
            # Terraform records a source with its registry host or scheme filled in.
            same_source = re.sub(_SPELLING, "", entry["Source"]).endswith(re.sub(_SPELLING, "", source))
            if entry["Key"] == ".".join(names) and same_source and version & Versions.parse(entry.get("Version", "")):
                return os.path.realpath(os.path.join(top.directory, entry["Dir"]))
    return None
