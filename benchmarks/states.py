"""Prints the time and memory of the commands that read a state, for 2,000 releases in 100 MB and for a tenth of that.

The larger may take 12 times as much of each. Run it from the project's root: python -m benchmarks.states
"""

import json
import os
import subprocess
import sys
import time
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.state.documents import Upgrade, entry
from tests.support import COMMAND
from tfrewrite.terraform.state.files import MAX_BYTES

RELEASES, MAX_RATIO = 2000, 12
ADDRESS = "helm_release.full"
COMMANDS = {
    "verify": "verify plan.json",
    "migrate-state": "migrate-state old.tfstate --plan plan.json --out new.tfstate",
    "diff --state": "diff --select helm-upgrade --state old.tfstate --exit-zero",
}
MODULE = """\
resource "helm_release" "full" {
  count      = var.releases
  name       = "full-${count.index}"
  repository = "https://charts.example.test"
  chart      = "demo"
}
"""


def write(folder: Path, count: int) -> None:
    upgrade = Upgrade()
    upgrade.installed(values=[upgrade.after["values"][0] + "\n# padding" * 4400, upgrade.after["values"][1]])
    upgrade.unknown(values=[False, False])
    [resource] = [it for it in upgrade.state["resources"] if it["name"] == "full"]
    upgrade.state["resources"] = [{**resource, "instances": [{**upgrade.record, "index_key": n} for n in range(count)]}]
    plan = upgrade.plan
    modules = plan["prior_state"]["values"]["root_module"], plan["planned_values"]["root_module"]
    for module in modules:
        module.pop("child_modules")
        entry(module["resources"])["values"] = upgrade.after
    for holder, key in [(plan, "resource_changes"), (plan, "resource_drift"), *((it, "resources") for it in modules)]:
        holder[key] = [{**entry(holder[key]), "address": f"{ADDRESS}[{n}]", "index": n} for n in range(count)]
    for name, document in (("old.tfstate", upgrade.state), ("plan.json", plan)):
        (folder / name).write_text(json.dumps(document))
    (folder / "main.tf").write_text(MODULE)


def measure(folder: str, command: str, status: int = 0) -> tuple[float, float]:
    """Processor seconds and megabytes."""
    process = subprocess.Popen(
        [*COMMAND, *command.split()], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    if process.returncode != status:
        sys.exit(f"{command}: status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure_all(count: int) -> dict[str, tuple[float, float]]:
    with TemporaryDirectory() as folder:
        # Written by another process, since a child's peak memory starts from its parent's.
        writer = get_context("fork").Process(target=write, args=[Path(folder), count])
        writer.start()
        writer.join()
        sizes = [os.path.getsize(os.path.join(folder, name)) / 1e6 for name in ("old.tfstate", "plan.json")]
        print(f"{count} releases: a state of {sizes[0]:.0f} MB, a plan of {sizes[1]:.0f} MB", flush=True)
        return {name: measure(folder, command) for name, command in COMMANDS.items()}


def main() -> None:
    small, large = measure_all(RELEASES // 10), measure_all(RELEASES)
    ratios = []
    for name, (seconds, megabytes) in large.items():
        ratios += [seconds / small[name][0], megabytes / small[name][1]]
        print(f"{name:15} {seconds:5.1f} cpu s ({ratios[-2]:4.1f} times) {megabytes:6.0f} MB ({ratios[-1]:4.1f} times)")
    with TemporaryDirectory() as folder:
        with open(os.path.join(folder, "plan.json"), "wb") as file:
            file.truncate(MAX_BYTES + 1)
        start = time.perf_counter()
        measure(folder, COMMANDS["verify"], status=2)
        print(f"A file past {MAX_BYTES // 1_000_000:,} MB is refused in {time.perf_counter() - start:.1f} s")
    sys.exit(f"more than {MAX_RATIO} times" if max(ratios) > MAX_RATIO else 0)


if __name__ == "__main__":
    main()
