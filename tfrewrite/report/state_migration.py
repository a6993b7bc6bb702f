"""What `migrate-state` says: what it changed and how to push it, or why it wrote nothing."""

import os
import shlex
import subprocess

from tfrewrite.report.terminal import as_lines
from tfrewrite.report.wording import plural
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.state.states import Instance, State
from tfrewrite.upgrade.state_migration import Migration


def render_refusal(migration: Migration) -> str:
    return as_lines([*_by_message(migration.refusals, "error"), "Nothing was written."])


def render_migration(migration: Migration, state: State, out: str) -> str:
    notes = _by_message(migration.notes, "note")
    if not migration.changed:
        return as_lines(
            [*notes, f"The state needs no migration. {out} differs only in its serial, and need not be pushed."]
        )
    # Terragrunt runs Terraform in another folder.
    is_unit = os.path.exists("terragrunt.hcl")
    program = "terragrunt" if is_unit else "tofu" if state.is_opentofu else "terraform"
    # The push overwrites the local backend's own file, and a pipe is gone, so the way back needs a copy.
    needs_a_copy = os.path.basename(state.path) == "terraform.tfstate" or not os.path.isfile(state.path)
    paths = out, f"{out}.before" if needs_a_copy else state.path
    new, old = (_quoted(os.path.abspath(path) if is_unit else path) for path in paths)
    has_new_types = any(old.address != new.address for old, new in migration.changed.items())
    when = "Once no branch or pipeline can apply the old code, which would delete these objects, push it"
    lines = [
        *(_describe(*pair) for pair in migration.changed.items()),
        "",
        *notes,
        f"Wrote {out}, with {plural(len(migration.changed), 'instance')} changed. It holds the state's secrets.",
        f"{when if has_new_types else 'Push it'} in the root and workspace that it came from, and plan:",
        *([f"  {program} state pull > {old}"] if needs_a_copy else []),
        f"  {program} state push {new}",
        f"  {program} plan",
        "If the push is refused, the state has changed: pull it and start again. Do not force that push.",
        "To go back, as long as nothing was applied since, restore the old code and its lock file, and run:",
        f"  {program} init",
        f"  {program} state push -force {old}",
        "If you go back on an earlier migration's code too, push the state from before that one instead.",
    ]
    return as_lines(lines)


def _describe(old: Instance, new: Instance) -> str:
    name = f"{old.address} (deposed)" if old.deposed else str(old.address)
    if old.address != new.address:
        return f"{name} -> {new.address}"
    is_rewritten = old.record.get("attributes") is not new.record.get("attributes")
    return f"{name}: {'written as planned' if is_rewritten else 'its dependencies get their new addresses'}"


def _by_message(remarks: list[tuple[Address | None, str]], label: str) -> list[str]:
    groups = dict[str, list[str]]()
    for address, message in dict.fromkeys(remarks):
        groups.setdefault(message, []).extend([f"{label}: {address}"] if address else [])
    lines = ([*names, f"  {text}", ""] if names else [f"{label}: {text}", ""] for text, names in groups.items())
    return [line for group in lines for line in group]


def _quoted(path: str) -> str:
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)
