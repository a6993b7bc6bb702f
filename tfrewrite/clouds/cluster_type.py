"""What a cloud's table says of its clusters."""

from typing import NamedTuple


class ClusterType(NamedTuple):
    name: str
    """The type of both the resource and the data source."""
    scope: tuple[str, ...]
    """The arguments that identify a cluster, together with `name`."""
    connection: tuple[str, ...]
    """The attributes with its address and credentials. Both types have them, and an update leaves them known."""
    module_words: tuple[str, ...]
    """A module with one of these in its source may create such a cluster."""
