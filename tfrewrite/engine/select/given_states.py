"""`--state [ROOT=]FILE`: reads each state, and finds the root that it belongs to."""

import os
from collections.abc import Iterable, Sequence

from tfrewrite.engine.options import UsageError
from tfrewrite.terraform import wrappers
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.state.files import StateError
from tfrewrite.terraform.state.roots import require_fit, root_in
from tfrewrite.terraform.state.states import State, read_state
from tfrewrite.terraform.uses.model import UseKind, known_uses
from tfrewrite.terraform.workspace import Workspace


def read_states(given: Sequence[str], workspace: Workspace, asked: Iterable[str], base: str) -> dict[str, list[State]]:
    """By the directory of each root or Terragrunt unit. Raises UsageError."""
    states, owners = dict[str, list[State]](), dict[tuple[str, int], str]()
    try:
        for option in given:
            name, _, path = ("", "", option) if "=" not in option or os.path.exists(option) else option.partition("=")
            directory = os.path.realpath(os.path.join(base, name)) if name else _only_root(workspace, asked, base)
            name = "this folder" if directory == base else os.path.relpath(directory, base)
            state = read_state(os.path.normpath(os.path.join(os.path.relpath(base), path)))
            root = root_in(workspace, directory, state)
            if root is None:
                raise StateError(f"--state {option}: {name} is not a root module or a Terragrunt unit of these paths")
            require_fit(state, root, name)
            if (owner := owners.setdefault((state.lineage, state.serial), name)) != name:
                raise StateError(f"{path} is given for both {owner} and {name}; each has a state of its own")
            states.setdefault(directory, []).append(state)
    except StateError as error:
        raise UsageError(str(error)) from None
    except InputError as error:
        raise UsageError(f"--state: {os.path.relpath(error.path, base)}: {error.message}") from None
    return states


def _only_root(workspace: Workspace, asked: Iterable[str], base: str) -> str:
    asked = set(asked)
    roots = wrappers.wrapped_directories(workspace).intersection(asked)
    for directory in asked:
        if any(use.kind is UseKind.ROOT for view in workspace.views(directory) for use in known_uses(view)):
            roots.add(directory)
    if len(roots) != 1:
        names = sorted(os.path.relpath(root, base) for root in roots)
        found = f"{len(roots)} roots, such as {' and '.join(names[:2])}" if roots else "no root"
        raise StateError(f"the paths hold {found}; name each state's root with --state ROOT=FILE")
    return roots.pop()
