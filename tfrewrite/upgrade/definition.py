"""What an upgrade declares about the provider whose major version it raises."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from tfrewrite.lint.reasons import Reason, Risk
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.versions import Versions
from tfrewrite.upgrade.public_modules import Table


@dataclass(frozen=True, eq=False)
class ProviderUpgrade:
    provider: str
    """Its source address."""
    release: str
    """The release that the upgrade was tested with, and that new constraints ask for."""
    is_used_in: Callable[[Module], bool]
    """Whether a module's own blocks concern the upgrade. A requirement, or a child that does, needs no mention."""
    has_old_code: Callable[[Module], bool]
    """Whether the new version refuses a module's own code."""
    shows_old_code: Callable[[str], bool]
    """The same for a template that can only be searched."""
    unread_module: Reason | None
    """For a remote module that cannot be read. None if `terraform init` would stop at one that does not suit."""
    unsuited_module: Reason
    public_modules: Table = field(default_factory=dict)
    risks_of_suited_module: Callable[[Module | None], Iterable[Risk]] = lambda _: ()
    """What the new version does to a remote module's resources. It gets None for one that only the table shows."""

    @property
    def name(self) -> str:
        return self.provider.partition("/")[2]

    @property
    def major(self) -> int:
        return int(self.release.partition(".")[0])

    @property
    def minor_release(self) -> str:
        return self.release.rpartition(".")[0]

    @property
    def new_versions(self) -> Versions:
        return Versions.parse(f">= {self.major}")

    @property
    def from_release(self) -> Versions:
        return Versions.parse(f">= {self.release}")

    def is_new(self, versions: Versions) -> bool:
        return versions.within(f">= {self.major}")
