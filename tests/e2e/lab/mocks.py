"""Starts the mocked clouds, and makes a home directory that leads every program to them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .aks_mock import Aks
from .cluster import Cluster
from .eks_mock import Eks
from .gke_mock import Gke
from .home import Urls, create_home
from .network import Blocker
from .scenario import Setup
from .server import serve
from .sts_mock import Sts


@dataclass(frozen=True)
class Mocks:
    eks: Eks
    blocker: Blocker
    env: dict[str, str]


@contextmanager
def running_mocks(setup: Setup, home: Path, cluster: Cluster) -> Iterator[Mocks]:
    blocker = Blocker()
    eks = Eks(cluster.url, cluster.ca)
    eks.reset(setup.cluster_exists)
    with ExitStack() as stack:
        urls = Urls(
            eks=stack.enter_context(serve(eks)),
            sts=stack.enter_context(serve(Sts(setup.external_id))),
            gke=stack.enter_context(serve(Gke(cluster.url, cluster.ca))),
            azure=stack.enter_context(serve(Aks(cluster), cluster.tls)),
            other_cluster=stack.enter_context(serve(blocker, cluster.tls)),
            blocker=stack.enter_context(serve(blocker)),
        )
        yield Mocks(eks, blocker, create_home(home, setup, cluster, urls))
