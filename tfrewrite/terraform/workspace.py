"""Loads modules: from the disk, or with the texts that a run is about to write.

One directory can be several configurations: Terraform's and OpenTofu's, and one for each Terragrunt
unit that runs it. Each is a *view*, and a fix must be right in all of them.
"""

import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache

from tfrewrite.terraform.files import CONFIGURATION, InputError, is_other_hcl, read_text
from tfrewrite.terraform.lazy import lazy
from tfrewrite.terraform.module import Module, Surroundings, UnreadTemplate
from tfrewrite.terraform.source import Origin, Source
from tfrewrite.terraform.survey import local_source
from tfrewrite.terraform.templates import Template, templates_in
from tfrewrite.terraform.terragrunt import Terragrunt, Unit
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.values import Section
from tfrewrite.terraform.versions import Versions

_SPELLING = r"\.git\b|[:/]"
_templates = lru_cache(maxsize=64)(templates_in)


class Workspace:
    def __init__(self, tree: Tree, terragrunt: Terragrunt, evidence: "Workspace | None" = None) -> None:
        self.tree, self.terragrunt = tree, terragrunt
        self.texts: dict[str, str] = {}
        """What each file held, by real path. Only a draft keeps these."""
        self._sources: dict[tuple[str, str], Source] = {}
        self._evidence = evidence
        self._outside = set[str]()

    @lazy
    def _neighbours(self) -> Callable[[str], list[Module]]:
        """Bounded, so that memory does not grow with the number of modules."""
        return lru_cache(maxsize=32)(self.views)

    def draft(self, texts: Mapping[str, str] | None = None) -> "Workspace":
        """A workspace for the modules being fixed, which reads each file once. `texts` replace files."""
        draft = Workspace(self.tree, self.terragrunt, self._evidence or self)
        draft._outside = self._outside if self._evidence else set()
        draft.texts = {**self.texts, **(texts or {})}
        draft._sources = {key: source for key, source in self._sources.items() if key[0] not in (texts or ())}
        return draft

    def text(self, path: str) -> str:
        if path not in self.texts:
            self.texts[path] = read_text(path)
        return self.texts[path]

    @property
    def looked_outside(self) -> bool:
        """Whether this draft, or one made from it, asked for anything beyond the files of its own directories."""
        return bool(self._outside)

    def look_outside(self, path: str) -> None:
        self._outside.add(path)

    def source(self, path: str, name: str) -> Source:
        if self._evidence is None:
            return Source.of_file(path, name, read_text(path))
        if (path, name) not in self._sources:
            self._sources[path, name] = Source.of_file(path, name, self.text(path))
        return self._sources[path, name]

    def views(self, directory: str) -> list[Module]:
        """Each configuration that the Terraform files of this directory are part of."""
        views = []
        for tofu in self._dialects(directory):
            own = self._files(directory, tofu)
            units = self.terragrunt.running(directory)
            runs_as_it_is = directory in self.tree.callers or any(source.origin is Origin.GENERATED for source in own)
            if own and (runs_as_it_is or not units):
                views.append(Module(self, directory, own))
            views += [self._run_by(unit, tofu) for unit in units if own]
        return views

    def template_views(self, directory: str) -> list[Module]:
        """Each configuration that a template in this directory is part of."""
        listing = self.tree.listing(directory)
        hosts = [self.terragrunt.file(os.path.join(directory, name)) for name in listing.files if is_other_hcl(name)]
        units = {
            unit.files[0].path: unit
            for host in hosts
            if host and host.mentions("generate")
            for unit in self.terragrunt.using(host)
        }
        return [
            self._run_by(unit, tofu)
            for unit in units.values()
            for tofu in self._dialects(unit.module_directory or unit.directory)
        ]

    def templates(self, host: Source) -> list[Template]:
        if self.texts.get(host.path, host.text) is not host.text:
            return _templates(self.source(host.path, host.name))
        return _templates(host)

    def calls_to(self, directory: str) -> list[Section]:
        """The `module` blocks, anywhere under the roots, whose source is this directory."""
        return [
            call
            for caller in self.tree.callers.get(directory, ())
            for view in (self._evidence or self)._neighbours(caller)
            for call in view.local_calls.get(directory, ())
        ]

    def called_by(self, call: Section) -> Module | None:
        """The module that a `module` block calls, if it is local or downloaded and can be read."""
        directory = self.directory_called(call) or _downloaded(call)
        with suppress(InputError):
            for view in (self._evidence or self)._neighbours(directory)[:1] if directory else ():
                sources = [source for source in view.sources if source.origin is not Origin.TEMPLATE]
                if any([source.headers for source in sources]):  # noqa: C419 - every file must be readable
                    return Module(self, view.directory, sources, call=call)
        return None

    def directory_called(self, call: Section) -> str | None:
        directory = local_source(call.module.directory, call.literal("source") or "")
        if directory:
            self.look_outside(directory)
        return directory

    def possible_surroundings(self, directory: str) -> list[Module]:
        """The templates of each unit that might run this directory, as a module with no files of its own."""
        return [self._with_templates(directory, [], unit) for unit in self.terragrunt.possibly_running(directory)]

    def _dialects(self, directory: str) -> list[bool]:
        names = self.tree.listing(directory).named(CONFIGURATION)
        return sorted({".tofu" in name[-10:] for name in names}) or [False]

    def _files(self, directory: str, tofu: bool) -> list[Source]:
        listing = self.tree.listing(directory)
        names = {}
        for name in listing.named((".tf", ".tf.json")) + (listing.named((".tofu", ".tofu.json")) if tofu else []):
            names[name.replace(".tofu", ".tf")] = name
        return [self.source(listing.real_path(directory, name), name) for _, name in sorted(names.items())]

    def _run_by(self, unit: Unit, tofu: bool) -> Module:
        # Terragrunt copies the unit's own files over the module's.
        directories = dict.fromkeys([unit.module_directory or unit.directory, unit.directory])
        files = {source.name: source for directory in directories for source in self._files(directory, tofu)}
        return self._with_templates(unit.module_directory or unit.directory, list(files.values()), unit)

    def _with_templates(self, directory: str, files: list[Source], unit: Unit) -> Module:
        sources, unread = {source.name: source for source in files}, []
        templates = {template.label: template for host in reversed(unit.files) for template in self.templates(host)}
        for template in templates.values():
            existing = sources.get(template.target)
            if existing and existing.origin is not Origin.GENERATED and not template.overwrites:
                continue
            if template.source:
                sources[template.target] = template.source
            else:
                sources.pop(template.target, None)
                unread.append(UnreadTemplate(template, self.terragrunt.unmasked_text(template, unit)))
        ordered = [source for _, source in sorted(sources.items())]
        return Module(self, directory, ordered, surroundings=Surroundings(unit, unread))


def _downloaded(call: Section) -> str | None:
    """Where `terraform init` put a remote module, unless that copy is of another source or version."""
    names, top = [call.labels[0]], call.module
    while top.call:
        names.insert(0, top.call.labels[0])
        top = top.call.module
    source, version = call.literal("source") or "", Versions.parse(call.literal("version") or "")
    with suppress(InputError, ValueError, TypeError, KeyError, AttributeError):
        for entry in json.loads(read_text(os.path.join(top.directory, ".terraform/modules/modules.json")))["Modules"]:
            # Terraform records a source with its registry host or scheme filled in.
            same_source = re.sub(_SPELLING, "", entry["Source"]).endswith(re.sub(_SPELLING, "", source))
            if entry["Key"] == ".".join(names) and same_source and version & Versions.parse(entry.get("Version", "")):
                return os.path.realpath(os.path.join(top.directory, entry["Dir"]))
    return None
