"""Looks a module call up in an upgrade's table of public modules."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from tfrewrite.terraform.versions import Versions

Table = Mapping[str, str]
"""By the start of `PublicSource.key`, the versions that suit: a constraint, or "" for all.

"> 1.2.3" says only that none up to that one suits. It was the newest when the table was made.
"""

_FOLDER_AND_QUERY = r"(?P<folder>/[^?]*)?(?:\?(?P<query>.*))?"
_REGISTRY = re.compile(
    r"(?:tfr:/+)?(?:registry\.(?:terraform\.io|opentofu\.org)/)?"
    rf"(?P<owner>[\w-]+)/(?P<name>[\w-]+)/(?P<provider>\w+){_FOLDER_AND_QUERY}"
)
_GITHUB = re.compile(
    r"(?:git::)?(?:\w+://)?(?:git@)?github\.com[:/]"
    rf"(?P<owner>[\w-]+)/(?:terraform-(?P<provider>[a-z0-9]+)-)?(?P<name>[\w-]+)(?:\.git)?{_FOLDER_AND_QUERY}"
)
_REVISION = re.compile(r"(?:^|&)(?:ref|version)=([^&]*)")
RELEASE = re.compile(r"v?(\d+\.\d+\.\d+)")


class PublicSource(NamedTuple):
    address: str
    """In the registry. A git URL names the module that the registry would publish from it."""
    folder: str
    revision: str | None
    is_git: bool

    @classmethod
    def parse(cls, source: str) -> "PublicSource | None":
        found = _GITHUB.fullmatch(source) or _REGISTRY.fullmatch(source)
        if found is None:
            return None
        address = f"{found['owner']}/{found['name']}/{found['provider'] or ''}".lower()
        folder, revision = posixpath.normpath(f".{found['folder'] or ''}"), _REVISION.search(found["query"] or "")
        return cls(address, folder, revision[1] if revision else None, found.re is _GITHUB)

    @property
    def key(self) -> str:
        return f"{self.address}//{self.folder}/"

    @property
    def is_for_calling(self) -> bool:
        """A table says nothing of other folders, such as examples and tests."""
        names = self.folder.split("/")
        return names[0] in (".", "modules", "wrappers") and not {"examples", "tests"}.intersection(names)


class PublicModule(NamedTuple):
    suits: bool | None
    """None if it may be at versions of both kinds."""
    suitable_versions: str

    @property
    def summary(self) -> str:
        versions = self.suitable_versions
        return f"no version up to {versions[2:]} suits" if versions.startswith("> ") else f"versions {versions} suit"


def look_up(table: Table, source: str, constraint: str | None) -> PublicModule | None:
    """None if it is not in the table. `constraint` is None if it could not be read."""
    public = PublicSource.parse(source)
    keys = [key for key in table if public.key.startswith(key)] if public and public.is_for_calling else []
    if public is None or not keys:
        return None
    suitable = table[max(keys, key=len)]
    if not suitable:
        return PublicModule(True, suitable)
    if public.is_git or public.revision:
        release = RELEASE.fullmatch(public.revision or "")
        constraint = release[1] if release else None
    if constraint is None:
        return PublicModule(Versions().within(suitable) or None, suitable)
    allowed = Versions.of_module(constraint)
    if not allowed & Versions.parse(suitable):
        return PublicModule(False, suitable)
    if suitable.startswith("> "):
        return PublicModule(None, suitable)
    # `init -upgrade` takes the newest version that the constraint allows.
    is_newest_suitable = "!=" not in constraint and Versions.parse(suitable).high >= allowed.high
    return PublicModule(allowed.within(suitable) or is_newest_suitable or None, suitable)
