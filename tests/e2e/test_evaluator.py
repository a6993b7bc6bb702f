"""What real Terraform computes is among the values that the evaluator holds possible. See docs/end-to-end.md."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pytest

from tfrewrite.terraform.values.evaluator import FUNCTIONS
from tfrewrite.terraform.values.every_use import evaluate
from tfrewrite.terraform.values.following import follow, resolve

from ..support import module_at
from .expressions.configuration import FAILS, Configuration
from .expressions.grammar import functions_called
from .expressions.matching import is_among, is_wholly_known, shown
from .lab.network import enable_loopback
from .seeds import seeds

if not os.environ.get("TFREWRITE_E2E"):
    pytest.skip("end-to-end tests skipped; run them with scripts/e2e [--quick]", allow_module_level=True)

pytestmark = pytest.mark.quick

QUESTIONS = {
    "evaluate": evaluate,
    "evaluate with all_branches": partial(evaluate, all_branches=True),
    "follow": follow,
    "follow into modules": partial(follow, into_modules=True),
    "resolve": lambda expression: [resolve(expression, into_modules=True)],
}


def test_every_function_is_generated() -> None:
    assert FUNCTIONS.keys() <= functions_called()


@pytest.mark.parametrize("seed", seeds("0-3"))
def test_expressions(seed: int, tmp_path: Path, record_property: Callable[[str, object], None]) -> None:
    enable_loopback()
    configuration = Configuration(seed, tmp_path)
    configuration.generate(400)
    folder = str(configuration.root)
    module, wrong = module_at(configuration.root), []
    counts = {"that fail, in a try": 0, "with a result": 0, "of those wholly known": 0}
    for name, (code, result) in configuration.results.items():
        expression = module.local(name)
        answers = {question: ask(expression) for question, ask in QUESTIONS.items()}
        counts["that fail, in a try" if result == FAILS else "with a result"] += 1
        counts["of those wholly known"] += result != FAILS and is_wholly_known(answers["evaluate"])
        wrong += [
            f"{name} = {code}\n  Terraform: {result!r}\n  {question}: {shown(values)}"
            for question, values in answers.items()
            if not is_among(result, values, folder)
        ][:1]
    record_property("expressions", counts | {"known and wrong": len(wrong)})
    if wrong:
        pytest.fail("\n".join([*wrong, f"The files are in {folder}"]), pytrace=False)
    # Unknown is always right, so an evaluator that knows nothing would pass.
    assert counts["of those wholly known"] > counts["with a result"] / 3 > 50
