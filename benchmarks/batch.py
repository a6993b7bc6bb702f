"""A dry run over generated repositories, beside a shell loop: python benchmarks/batch.py [--repositories N]

Linux only, as memory is read from /proc. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from generated import make_repositories

TFREWRITE = str(Path(sys.executable).with_name("tfrewrite"))
_LOOP = 'mkdir loop; for r in all/*; do (cd "$r" && "$0" diff) >"loop/${r#all/}"; [ $? -le 1 ] || exit 2; done'
_ROUNDS = 3


def seconds_of(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    status = subprocess.call(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if status > 1:
        raise SystemExit(f"{command} exited {status}")
    return time.perf_counter() - start


def peak_megabytes(command: list[str], folder: Path) -> float:
    """The resident memory of every process together. Pages that they share count once for each."""
    process, peak = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        peak = max(peak, _resident_pages(process.pid))
        time.sleep(0.01)
    return peak * os.sysconf("SC_PAGE_SIZE") / 1e6


def _resident_pages(pid: int) -> int:
    with suppress(FileNotFoundError, ProcessLookupError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        tasks = Path(f"/proc/{pid}/task").glob("*/children")
        return own + sum(_resident_pages(int(child)) for task in tasks for child in task.read_text().split())
    return 0


def require_the_same_patches(folder: Path) -> int:
    results = json.loads((folder / "all.out/report.json").read_text())["repositories"]
    ours = {Path(result["name"]).name: result["patch"] for result in results}
    if ours != {path.name: path.read_text() for path in (folder / "loop").iterdir()}:
        raise SystemExit("batch and the loop made different patches")
    return sum(map(bool, ours.values()))


def batch(under: str, *flags: str) -> list[str]:
    return [TFREWRITE, "batch", "--under", under, "--out", f"{under}.out", *flags]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repositories", type=int, default=1000, metavar="N")
    count = parser.parse_args().repositories
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_repositories(folder / "all", count)
        make_repositories(folder / "tenth", count // 10)
        commands = [batch("tenth"), batch("all"), batch("all", "--jobs", "1")]
        rounds = [[seconds_of(command, folder) for command in commands] for _ in range(_ROUNDS)]
        tenth, whole, serial = map(median, zip(*rounds, strict=True))
        memory = peak_megabytes(batch("all"), folder)
        loop = seconds_of(["sh", "-c", _LOOP, TFREWRITE], folder)
        patches = require_the_same_patches(folder)
    print(f"{count} repositories, {patches} patches; {os.cpu_count()} cores, load {os.getloadavg()[1]:.1f}")
    print(f"       shell loop: {loop:.1f} s")
    print(f"       batch --jobs 1: {serial:.1f} s, {loop / serial:.1f} times as fast")
    targets = {
        f"batch: {whole:.1f} s, {loop / whole:.1f} times as fast": loop >= 5 * whole,
        f"memory of all processes: {memory:.0f} MB": memory < 300,
        f"{whole / tenth:.1f} times the time of {count // 10} ({tenth:.2f} s)": whole <= 12 * tenth,
    }
    for figures, holds in targets.items():
        print(f"{'ok    ' if holds else 'MISSED'} {figures}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
