import signal
from collections import Counter, defaultdict
from collections.abc import Iterator

import pytest

from .lab.cluster import Cluster, running_cluster
from .lab.network import enable_loopback


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "quick: an end-to-end test that `scripts/e2e --quick` runs")


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """Count the generated configurations and expressions by their results."""
    seeds, expressions = defaultdict(list), Counter[str]()
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        for name, result in report.user_properties:
            if name == "seed result":
                seeds[result].append(report.nodeid.partition("[")[2].rstrip("]"))
            elif name == "expressions":
                expressions.update(result)
    if expressions:
        terminalreporter.section("generated expressions")
        terminalreporter.line(", ".join(f"{count} {result}" for result, count in expressions.items()))
    if seeds:
        terminalreporter.section("generated configurations")
    for result, numbers in sorted(seeds.items()):
        terminalreporter.line(f"{len(numbers):4} {result}: {','.join(numbers)}")


@pytest.fixture(scope="session")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    enable_loopback()
    # A cancelled job must still stop the servers, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with running_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running
