"""What the states show of one call."""

from functools import cached_property
from typing import Any

from tfrewrite.aws.eks_module.calls import Call
from tfrewrite.terraform.addresses import InstanceKey
from tfrewrite.terraform.state.deployed import Deployed
from tfrewrite.terraform.state.states import Instance


class CallState:
    def __init__(self, call: Call) -> None:
        self._call = call

    @cached_property
    def _deployed(self) -> Deployed:
        return self._call.deployed()

    @property
    def missing(self) -> str:
        """Why the states do not show all that is running. Empty if they do."""
        return next(iter(self._deployed.missing), "")

    def instances(self, resource_type: str) -> list[Instance]:
        return [it for it in self._deployed.instances if it.address.type == resource_type and not it.deposed]

    def values(self, resource_type: str, attribute: str) -> list[Any]:
        return [instance.attributes.get(attribute) for instance in self.instances(resource_type)]

    def by_group(self, resource_type: str, attribute: str, key: str | None) -> list[tuple[str, Any]]:
        """For the group with this key, or for each group."""
        keyed = (
            (str(it.address.module[-1].key) if it.address.module else "", it) for it in self.instances(resource_type)
        )
        return [(group, it.attributes.get(attribute)) for group, it in keyed if key in (None, group)]

    def instance_keys(self) -> set[InstanceKey]:
        """Those of the call's own `count` or `for_each`."""
        steps = (step for it in self._deployed.instances for step in it.address.module)
        return {step.key for step in steps if step.name == self._call.address.name and step.key is not None}
