"""Reads the files that `explain` ranks causes by."""

import os
from collections.abc import Sequence

from tfrewrite.engine.options import Options
from tfrewrite.engine.paths_and_errors import relative
from tfrewrite.engine.pool import default_jobs
from tfrewrite.engine.results import Error, Mode
from tfrewrite.engine.run import Run
from tfrewrite.lint.rule import Rules
from tfrewrite.report.explain.ranking import Files
from tfrewrite.terraform.files import text_to_search
from tfrewrite.terraform.tree import Tree


def read_files(paths: Sequence[str], selected: Sequence[str], rules: Rules) -> tuple[Files, Sequence[Error]]:
    """A rule that a `tfrewrite.toml` or a baseline silences may still be the cause, so neither is read."""
    options = Options(select=tuple(selected), isolated=True)
    report = Run(paths, options, Mode.CHECK, rules, jobs=default_jobs()).report()
    tree, base, texts = Tree(), os.path.realpath("."), {}
    for path in map(os.path.realpath, filter(os.path.exists, paths)):
        for folder in tree.walk(path) if os.path.isdir(path) else [os.path.dirname(path)]:
            for file in (os.path.join(folder, name) for name in tree.listing(folder).sources):
                texts[relative(file, base)] = text_to_search(file)
    return Files(paths, report.findings, texts), report.errors
