"""What each release of the module takes and gives, as `scripts/list-eks-inputs` read it from the source."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

Keys = Mapping[str, "Keys"]
"""Each name, with the keys of its objects if the module declares them."""


class Interface(NamedTuple):
    inputs: Keys
    defaults: Mapping[str, str]
    """The code of each default that is not empty."""
    outputs: list[str]
    reads: list[str]
    """Each `block.key` that a `dynamic` block reads."""


@cache
def interfaces(major: int) -> dict[str, Interface]:
    """By the submodule's name; "" is the module itself."""
    releases = json.loads(files(__package__).joinpath("interfaces.json").read_bytes())
    return {name: Interface(**each) for name, each in releases[str(major)].items()}
