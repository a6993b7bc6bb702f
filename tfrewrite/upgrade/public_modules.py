"""Looks a module call up in an upgrade's table of public modules."""

import re
from typing import NamedTuple

from tfrewrite.terraform.versions import Versions
from tfrewrite.upgrade.definition import ProviderUpgrade

_REGISTRY = re.compile(r"(?:tfr:/+)?(?:registry\.(?:terraform\.io|opentofu\.org)/)?([\w-]+/[\w-]+/\w+)")
_GITHUB = re.compile(r"(?:git::)?(?:\w+://)?(?:git@)?github\.com[:/]([\w-]+)/(?:terraform-([a-z0-9]+)-)?([\w-]+)")
_PINNED = re.compile(r"[?&](?:ref|version)=v?(\d+\.\d+\.\d+)(?:&|\Z)")


class PublicModule(NamedTuple):
    suits: bool | None
    """None if its constraint allows versions of both kinds."""
    suitable_versions: str | None


def look_up(upgrade: ProviderUpgrade, source: str, constraint: str = "") -> PublicModule | None:
    """None if it is not in the table. A git URL names the module that the registry would publish from it."""
    if found := _GITHUB.match(source):
        address = f"{found[1]}/{found[3]}/{found[2] or ''}"
    elif found := _REGISTRY.match(source):
        address = found[1]
    else:
        return None
    folder = source.split("://")[-1].partition("?")[0].lstrip("/").partition("//")[2].strip("/")
    address = f"{address}//{folder}".lower()
    key = max((key for key in upgrade.public_modules if address.startswith(key)), key=len, default=None)
    if key is None:
        return None
    suitable = upgrade.public_modules[key]
    if not suitable:
        return PublicModule(suitable is not None, suitable)
    allowed = Versions.of_module(pinned[1] if (pinned := _PINNED.search(source)) else constraint)
    if not allowed & Versions.parse(suitable):
        return PublicModule(False, suitable)
    # `init -upgrade` takes the newest version that a registry has, and a branch is at any.
    is_newest_suitable = not _GITHUB.match(source) and Versions.parse(suitable).high >= allowed.high
    return PublicModule(True if allowed.within(suitable) or is_newest_suitable else None, suitable)
