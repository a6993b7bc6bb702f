"""The other configurations that a file is part of, through Terragrunt units or symbolic links."""

import os
from collections.abc import Iterator

from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.source import Origin


def in_other_views(value: Expression) -> Iterator[Expression]:
    """The same expression as each of them reads it."""
    workspace, path = value.module.workspace, value.source.path
    home, linking = os.path.dirname(path), workspace.tree.linked_from.get(path, [])
    if value.source.origin is Origin.TEMPLATE:
        views = workspace.template_views(home)
    elif linking or workspace.terragrunt.running(home):
        folders = [home, *linking] if workspace.shows_a_use(home) else linking
        views = [view for folder in folders for view in workspace.views(folder)]
    else:
        return
    for view in views:
        same = (it for it in view.sources if (it.path, it.start) == (path, value.source.start))
        yield from (Expression(value.node, source, view) for source in same if source.text == value.source.text)
