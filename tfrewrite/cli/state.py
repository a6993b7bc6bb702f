"""`verify` and `migrate-state`, which work on state and plan files."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from tfrewrite.engine.options import UsageError

_FILE = click.Path(readable=False)


@click.command()
@click.argument("plan_file", metavar="PLAN.json", type=_FILE)
@click.option("--format", "output_format", type=click.Choice(["text", "json", "markdown"]), default="text")
def verify(plan_file: str, output_format: str) -> None:
    """Check that an upgrade's plan does no harm.

    PLAN.json is the output of `terraform show -json PLAN`. Exits 0 if the plan has no change or only harmless ones,
    and 1 if it has others, failed or is partial.
    """
    from tfrewrite.known_upgrades import PLAN_CHECKS
    from tfrewrite.report.plan_review import FORMATS
    from tfrewrite.terraform.state.plans import read_plan
    from tfrewrite.upgrade.plan_review import review_plan

    with _as_usage_errors():
        review = review_plan(read_plan(plan_file), PLAN_CHECKS)
    sys.stdout.write(FORMATS[output_format](review))
    sys.exit(0 if review.passes else 1)


@click.command("migrate-state")
@click.argument("state_file", metavar="STATE", type=_FILE)
@click.option("--plan", "plan_file", metavar="PLAN.json", type=_FILE, help="The first plan on helm 3, as JSON.")
@click.option("--out", metavar="FILE", type=_FILE, required=True, help="The new state. It must not exist yet.")
def migrate_state(state_file: str, plan_file: str | None, out: str) -> None:
    """Write a state on which an upgrade plans no change.

    STATE is the output of `terraform state pull`. With --plan, helm releases are written as helm 3 plans them. Without,
    kubernetes resources get the types that the `moved` blocks of the root in this folder ask for. You push the result.
    Exits 1, and writes nothing, if that could hide a change.
    """
    from tfrewrite.engine.committed import is_committed
    from tfrewrite.known_upgrades import migrate
    from tfrewrite.report.state_migration import render_migration, render_refusal
    from tfrewrite.terraform.state.files import write_document
    from tfrewrite.terraform.state.plans import read_plan
    from tfrewrite.terraform.state.states import read_state

    if os.path.lexists(out):
        raise UsageError(f"{out} exists already; give --out a new file")
    with _as_usage_errors():
        state = read_state(state_file)
        plan = None if plan_file is None else read_plan(plan_file)
        migration = migrate(state, plan, os.path.realpath("."), is_committed)
        if migration.refusals:
            sys.stderr.write(render_refusal(migration))
            sys.exit(1)
        write_document(out, state.next_document(migration.changed))
    sys.stdout.write(render_migration(migration, state, out))


@contextmanager
def _as_usage_errors() -> Iterator[None]:
    from tfrewrite.terraform.files import InputError
    from tfrewrite.terraform.state.files import StateError

    try:
        yield
    except StateError as error:
        raise UsageError(str(error)) from None
    except InputError as error:
        raise UsageError(f"{error.path}: {error.message}") from None
