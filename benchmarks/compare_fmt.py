"""Compares which mutated files the parser accepts with which `terraform fmt` accepts."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from fuzz_parser import mutants, read_seeds

from tfrewrite.hcl.errors import HclSyntaxError
from tfrewrite.hcl.parser import parse

_FILES_PER_CALL = 250
_ERROR = re.compile(r"^Error: (.*)\n\n  on (\d+)\.tf line", re.MULTILINE)


def refusals(terraform: str, texts: list[str]) -> dict[int, str]:
    """Terraform's first complaint about each text that it refuses, by index."""
    with tempfile.TemporaryDirectory() as folder:
        for index, text in enumerate(texts):
            Path(folder, f"{index}.tf").write_bytes(text.encode())
        result = subprocess.run(
            [terraform, "fmt", "-no-color", "-write=false", "-list=false"],
            cwd=folder,
            env={**os.environ, "CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": os.devnull},
            capture_output=True,
            check=False,
        )
    output = result.stderr.decode(errors="replace")
    found = {int(index): summary for summary, index in reversed(_ERROR.findall(output))}
    if result.returncode == (2 if found else 0):
        return found
    # A crash hides the verdicts on the other files.
    if len(texts) == 1:
        return {0: f"exit status {result.returncode}"}
    half = len(texts) // 2
    later = refusals(terraform, texts[half:])
    return refusals(terraform, texts[:half]) | {half + index: summary for index, summary in later.items()}


def our_refusal(text: str) -> str | None:
    try:
        parse(text)
    except HclSyntaxError as error:
        return str(error)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("terraform", help="the terraform program")
    parser.add_argument("seeds", type=Path, help="a folder of .tf files to mutate")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    terraform = os.path.abspath(arguments.terraform) if os.sep in arguments.terraform else arguments.terraform
    if not (seeds := read_seeds(arguments.seeds)):
        parser.error(f"no valid .tf file in {arguments.seeds}")
    if set(refusals(terraform, ["a = 1\n", "a =\n"])) != {1}:
        parser.error(f"{terraform} does not answer as `terraform fmt` does")
    outcomes = Counter({"both accept": 0, "both refuse": 0, "disagree": 0})
    remaining = islice(mutants(seeds, arguments.seed), arguments.count)
    while texts := list(islice(remaining, _FILES_PER_CALL)):
        refused = refusals(terraform, texts)
        for index, text in enumerate(texts):
            ours, theirs = our_refusal(text), refused.get(index)
            if bool(ours) == bool(theirs):
                outcomes["both refuse" if ours else "both accept"] += 1
            else:
                outcomes["disagree"] += 1
                print(f"tfrewrite: {ours or 'accepts'}; terraform: {theirs or 'accepts'}; {text!r}")
    print(", ".join(f"{outcome}: {count}" for outcome, count in outcomes.items()))
    return int(outcomes["disagree"] > 0)


if __name__ == "__main__":
    sys.exit(main())
