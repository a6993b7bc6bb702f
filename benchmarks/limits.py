"""Prints the wall time and peak memory of `tfrewrite diff` on modules far from any real one.

Each must get an answer, with no traceback, within 10 seconds and 1 GB. Run it from the project's root:
python -m benchmarks.limits [--large] [WORD...]
"""

import argparse
import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from tests.engine import awkward
from tests.support import COMMAND, FIXABLE, TOKEN_PROVIDER, Project
from tfrewrite.terraform.files import MAX_FILE_BYTES

MAX_SECONDS = 10
MAX_MEGABYTES = 1000

TOKEN = awkward.SLOTS["token"]
OPEN_PROVIDER = 'provider "kubectl" {\n  token = ' + TOKEN + "\n"

# A unit that is repeated, and what goes before and after the repeats.
LARGE = {
    "resources": ('resource "aws_sqs_queue" "q@" {\n  name = "q@"\n  tags = { team = "harbour" }\n}\n\n',),
    "empty blocks": ("b {}\n",),
    "blank lines": ("\n",),
    "comments": ("#\n",),
    "ignore comments": ("# tfrewrite: ignore\nb {}\n",),
    "locals": ("  l@ = 1\n", "locals {\n", "}\n"),
    "readers of the token": (f'output "o@" {{\n  value = {TOKEN}\n}}\n',),
    "providers": (TOKEN_PROVIDER.replace("{\n", '{\n  alias = "a@"\n'),),
    "list in a provider": ("1,", OPEN_PROVIDER + "  a = [", "]\n}\n"),
    "attributes in a provider": ("  a@ = 1\n", OPEN_PROVIDER, "}\n"),
    "heredoc in a provider": ("some text\n", OPEN_PROVIDER + "  a = <<EOT\n", "EOT\n}\n"),
    "interpolations": ("${a}", 'locals {\n  a = "', '"\n}\n'),
    "source keys": ("source /* ", "# ", "\n"),
}
# Smaller files can be slower, since they stay under the limit on tokens.
SIZES = (MAX_FILE_BYTES, MAX_FILE_BYTES // 8)

Maker = Callable[[Project], object]


def cases(with_large: bool) -> Iterator[tuple[str, Maker]]:
    def writing(files: Callable[..., dict[str, str]], *arguments: object) -> Maker:
        return lambda project: project.write(files(*arguments))

    for kind, slot, place in product(awkward.EXPRESSIONS, awkward.SLOTS, ["in place", "in a local", "beside"]):
        if slot == "token" or (place != "beside" and kind not in awkward.REFUSED):
            yield f"{kind}: {slot}, {place}", writing(awkward.with_expression, kind, slot, place)
    for kind, slot in product(awkward.LOCALS, awkward.SLOTS):
        yield f"locals, {kind}: {slot}", writing(awkward.with_locals, kind, slot)
    for kind, (make, _) in awkward.FILES.items():
        yield kind, partial(_beside_providers, make)
    for kind, size, is_edited in product(LARGE if with_large else (), SIZES, [True, False]):
        yield (
            f"{size >> 20} MiB of {kind}: {'edited' if is_edited else 'beside'}",
            writing(_large, kind, size, is_edited),
        )


def _beside_providers(make: Callable[[Path], object], project: Project) -> None:
    make(project.write({"providers.tf": FIXABLE}).root / "main.tf")


def _large(kind: str, size: int, is_edited: bool) -> dict[str, bytes]:
    text = awkward.at_the_size_limit(*LARGE[kind], size=size - 1000).encode()
    return {"main.tf": FIXABLE.encode() + text} if is_edited else {"main.tf": FIXABLE.encode(), "more.tf": text}


def measure(make: Maker, patience: int) -> tuple[float, float, float, str]:
    """Wall seconds, processor seconds, megabytes, and the answer."""
    with TemporaryDirectory() as directory, TemporaryFile() as said:
        # Made in another process, since a child's peak memory starts from its parent's.
        maker = get_context("fork").Process(target=make, args=[Project(Path(directory))])
        maker.start()
        maker.join()
        start = time.perf_counter()
        streams = {"stdout": subprocess.DEVNULL, "stderr": said}
        process = subprocess.Popen([*COMMAND, "diff"], cwd=directory, preexec_fn=partial(_bound, patience), **streams)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        said.seek(0)
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        lines = (line.decode(errors="replace").strip() for line in said)
        return seconds, usage.ru_utime + usage.ru_stime, megabytes, _answer(process.returncode, lines)


def _bound(seconds: int) -> None:
    signal.alarm(seconds)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEGABYTES * 1_500_000,) * 2)


def _answer(status: int, lines: Iterator[str]) -> str:
    answers = []
    for line in lines:
        if line.startswith("Traceback") or "bug in tfrewrite" in line:
            return f"FAILED: {line}"
        answers += [line] if line.startswith("error:") or line.endswith(("finding.", "findings.")) else []
    return answers[0] if answers else f"FAILED: no answer, status {status}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the cases whose name has one of these")
    parser.add_argument(
        "--large", action="store_true", help="add files up to the size limit, some of which take longer"
    )
    parser.add_argument("--patience", type=int, default=30, help="seconds after which a run is ended")
    arguments = parser.parse_args()
    failures = 0
    print(f"{'':50}  wall s   cpu s      MB")
    for name, make in cases(arguments.large):
        if not arguments.words or any(word in name for word in arguments.words):
            seconds, cpu, megabytes, answer = measure(make, arguments.patience)
            failed = seconds > MAX_SECONDS or megabytes > MAX_MEGABYTES or answer.startswith("FAILED")
            failures += failed
            print(f"{name:50} {seconds:7.1f} {cpu:7.1f} {megabytes:7.0f} {' !'[failed]} {answer[:80]}", flush=True)
    sys.exit(f"{failures} past the bound" if failures else 0)


if __name__ == "__main__":
    main()
