"""What is known of modules from elsewhere, whose releases helm 3 updates too."""

import json
from collections.abc import Iterator
from importlib.resources import files

from tfrewrite.kubernetes.helm.block_rewrite import risks_of_release
from tfrewrite.kubernetes.helm.forced_update import risks_of_the_update
from tfrewrite.kubernetes.helm.schema import RELEASE
from tfrewrite.lint.reasons import STATE_MIGRATION, Risk
from tfrewrite.terraform.module import Module
from tfrewrite.upgrade.public_modules import Table

PUBLIC_MODULES: Table = json.loads(files(__package__).joinpath("public_modules.json").read_bytes())
"""As `scripts/list-helm-modules` read it from their source. Only one that never uses helm has ""."""


def risks_of_remote_releases(module: Module | None) -> Iterator[Risk]:
    """`module` is None if it was not downloaded. Its code cannot be edited, so only a migration cures these."""
    if module is None:
        yield STATE_MIGRATION.at("helm 3 forces an update of any release in it, which `terraform get` would show")
        return
    for address in module.addresses(*RELEASE):
        release = module.declaration(address)
        if release and [*risks_of_the_update(release), *risks_of_release(release)]:
            yield STATE_MIGRATION.at(f"the update that helm 3 forces may change its {address}")
