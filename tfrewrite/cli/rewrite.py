"""`diff`, `fix` and `check`: they take the same options, and differ in what they write."""

import sys
from typing import Any

import click

from tfrewrite.cli.common import exit_status, load_rules, names_option, options_from, rule_options
from tfrewrite.cli.output import show_document, show_text
from tfrewrite.cli.progress import with_progress
from tfrewrite.engine.results import Mode
from tfrewrite.report.formats import FORMATS

_FORMAT_NAMES = click.Choice(["text", "concise", *FORMATS])


def _command(name: str, mode: Mode, summary: str) -> click.Command:
    @click.command(name, help=f"{summary}\n\nPATH defaults to the current directory, and is searched recursively.")
    @click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
    @rule_options
    @names_option("--warn", "RULE,...", "Report these rules as warnings, which do not fail the run.")
    @click.option(
        "--state", multiple=True, metavar="[ROOT=]FILE", help="A root's `terraform state pull`, for upgrades."
    )
    @click.option("--format", "output_format", type=_FORMAT_NAMES, default="text", help="[default: text]")
    @click.option("--statistics", is_flag=True, help="Count the findings by rule and reason.")
    @click.option(
        "--baseline",
        metavar="FILE",
        type=click.Path(readable=False),
        help="Do not report or fix the findings in this file.",
    )
    @click.option("--no-baseline", is_flag=True, help="Use no baseline: report and fix every finding.")
    def command(
        paths: tuple[str, ...], output_format: str, statistics: bool, jobs: int | None, exit_zero: bool, **rest: Any
    ) -> None:
        from tfrewrite.engine.pool import default_jobs
        from tfrewrite.engine.run import Run

        document, rules = FORMATS.get(output_format), load_rules(rest.pop("rules"))
        run = Run(
            paths or ["."],
            options_from(**rest),
            mode,
            rules,
            jobs=jobs or default_jobs(),
            with_replacements=bool(document and document.needs_replacements),
            gated=True,
        )
        reports = with_progress(run, len(run), "modules", start=0)
        if document:
            status = show_document(reports, mode, document, statistics, rules)
        else:
            status = show_text(reports, mode, output_format == "concise", statistics)
        sys.exit(exit_status(status, exit_zero))

    return command


diff = _command("diff", Mode.DIFF, "Print the fixes as a patch that `git apply` takes. Changes nothing.")
fix = _command("fix", Mode.FIX, "Rewrite the files in place.")
check = _command("check", Mode.CHECK, "Report findings only, for CI.")
check.params.append(click.Option(["--update-baseline"], is_flag=True, help="Record the findings in the baseline."))
