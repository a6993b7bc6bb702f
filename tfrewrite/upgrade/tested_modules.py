"""The modules that the `run` blocks of tests name. `terraform init` picks one provider for them and the tested one."""

import re
from collections.abc import Iterator

from tfrewrite.lint.text_search import without_comment_lines
from tfrewrite.terraform.files import CONFIGURATION, TESTS, ancestors, text_to_search
from tfrewrite.terraform.module_sources import local_source
from tfrewrite.terraform.tree import Tree
from tfrewrite.terraform.workspace import Workspace

# A search, so that a test file in JSON, or with a syntax error, still shows them.
_RUN_MODULE = re.compile(r'\bmodule(?:"\s*:[\s\[]*|\s*)\{[^}]*?\bsource"?\s*[=:]\s*"([^"\n]*)"')


def sources_in_tests(tree: Tree, directory: str) -> Iterator[tuple[str, str]]:
    """Each `source` in a module's tests, with the path of its file."""
    for path in tree.side_files(directory, TESTS):
        code = without_comment_lines(text_to_search(path))
        yield from ((source, path) for source in _RUN_MODULE.findall(code))


def tested_together(workspace: Workspace, directory: str) -> set[str]:
    groups = workspace.on_disk.remember("tested together", lambda: _groups(workspace.tree))
    return {each for group in groups if directory in group for each in group}


def _groups(tree: Tree) -> list[set[str]]:
    with_tests = [folder for folder, listing in tree.listings.items() if listing.named(TESTS)]
    above = {each for folder in with_tests for each in ancestors(folder) if each in tree.listings}
    return [
        {tested, *filter(None, (local_source(tested, source) for source, _ in sources_in_tests(tree, tested)))}
        for tested in above
        if tree.listing(tested).named(CONFIGURATION)
    ]
