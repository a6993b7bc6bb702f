"""`batch`: many repositories."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from tfrewrite.cli.common import exit_status, load_rules, options_from, rule_options
from tfrewrite.cli.progress import with_progress

if TYPE_CHECKING:
    from tfrewrite.batch.report.results import BatchReport, RepositoryResult, Shard
    from tfrewrite.batch.run import Batch

_STEPS = ("fix", "commit", "push", "pr")
_NEEDS = {"limit": "fix", "title": "commit", "refresh": "push", "draft": "pr"}
_WITH_MERGE = ("merge", "arguments", "out", "since", "output_format", "exit_zero")
_LONGEST_TIMER = 14 * 24 * 3600


def _shard(_context: click.Context, _option: click.Parameter, text: str | None) -> "Shard | None":
    from tfrewrite.batch.report.results import Shard

    try:
        return None if text is None else Shard.parse(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _seconds(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
    if not seconds > 0:
        raise click.BadParameter("expected a number of seconds above 0")
    return min(seconds, _LONGEST_TIMER)


def _folder(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    if path == "":
        raise click.BadParameter("expected a folder, not an empty name")
    return path


def _option(*names: str, **keywords: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(*names, show_default="default" in keywords, **keywords)


@click.command("batch")
@click.argument("arguments", metavar="[REPO]...", nargs=-1, type=click.Path(readable=False))
@_option("--from", "lists", multiple=True, metavar="FILE", help="Read repositories, one on each line; - is stdin.")
@_option("--under", "folders", multiple=True, metavar="DIR", help="Take every repository below this folder.")
@_option("--workdir", default=".tfrewrite-work", metavar="DIR", callback=_folder, help="Keep the clones of URLs here.")
@_option("--out", metavar="DIR", callback=_folder, help="Write patches, report.json, report.md and report.html here.")
@_option("--since", metavar="REPORT", callback=_folder, help="Show the progress since this report.json, or its folder.")
@_option("--fix", is_flag=True, help="Write the fixes in place.")
@_option("--commit", is_flag=True, help="Put the fixes in a commit on --branch, and not in the checked-out files.")
@_option("--push", is_flag=True, help="Commit, and push that branch to origin.")
@_option("--pr", is_flag=True, help="Push, and open a pull request through gh, or a merge request through glab.")
@_option("--draft", is_flag=True, help="Open the pull request as a draft.")
@_option("--refresh", is_flag=True, help="Make a stale branch again, if nobody else has committed on it.")
@_option("--branch", default="tfrewrite/fixes", metavar="NAME", help="The branch to commit on.")
@_option("--title", help="Title of the commit and pull request.  [default: what is fixed]")
@_option("--limit", type=click.IntRange(min=0), metavar="N", help="Change the first N repositories that need it.")
@_option(
    "--timeout", default=600, type=float, callback=_seconds, metavar="SECONDS", help="Time limit for each repository."
)
@_option("--shard", metavar="I/N", callback=_shard, help="Do one of N parts of the list; I counts from 1.")
@_option("--merge", is_flag=True, help="Join reports: the arguments are report.json files, or their folders.")
@rule_options
@_option("--format", "output_format", type=click.Choice(["text", "json"]), default="text")
def batch(
    arguments: tuple[str, ...],
    merge: bool,
    out: str | None,
    since: str | None,
    output_format: str,
    exit_zero: bool,
    **rest: Any,
) -> None:
    """Check or fix many repositories. A dry run, unless --fix, --commit, --push or --pr is given.

    REPO is a local path or a git URL. Running the same command again is safe: it does only what is
    missing, and never overwrites anyone else's work.
    """
    _check_combination(click.get_current_context())
    from tfrewrite.batch.report import json_format, storage, text
    from tfrewrite.report.terminal import Style

    shows_lines = output_format == "text"
    earlier = storage.read(since) if since else None
    report = _merge(arguments, out, shows_lines) if merge else _run(arguments, out, shows_lines, **rest)
    report = report._replace(earlier=earlier)
    try:
        if out:
            storage.write(report, out)
    finally:
        sys.stdout.write(text.render_totals(report, Style(sys.stdout)) if shows_lines else json_format.render(report))
    if merge and (missing := storage.missing_shards(report)):
        sys.stderr.write(f"error: the report is incomplete; it lacks shard {', '.join(map(str, missing))}\n")
        sys.exit(2)
    sys.exit(exit_status(report.exit_status, exit_zero))


def _check_combination(context: click.Context) -> None:
    flags = {each.name: each.opts[0] for each in context.command.params if each.name}
    given = [name for name in flags if context.get_parameter_source(name) is not ParameterSource.DEFAULT]
    if "merge" in given:
        if extra := [name for name in given if name not in _WITH_MERGE]:
            raise click.UsageError(f"--merge only joins reports, so {flags[extra[0]]} cannot be used with it")
        if not context.params["arguments"]:
            raise click.UsageError("--merge needs the reports to join")
    for name, step in _NEEDS.items():
        if name in given and not set(given) & set(_STEPS[_STEPS.index(step) :]):
            raise click.UsageError(f"{flags[name]} needs --{step}{'' if step == 'pr' else ' or a later step'}")


def _merge(paths: tuple[str, ...], out: str | None, shows_lines: bool) -> "BatchReport":
    from tfrewrite.batch.report import storage

    report = storage.merge(paths)
    if out:
        storage.prepare(out)
    width = max((len(result.name) for result in report.repositories), default=0)
    for result in report.repositories if shows_lines else ():
        _show(result, width)
    return report


def _run(
    arguments: tuple[str, ...],
    out: str | None,
    shows_lines: bool,
    lists: tuple[str, ...],
    folders: tuple[str, ...],
    shard: "Shard | None",
    jobs: int | None,
    rules: tuple[str, ...],
    **rest: Any,
) -> "BatchReport":
    from tfrewrite.batch.report import storage
    from tfrewrite.batch.report.results import BatchReport
    from tfrewrite.batch.run import Batch
    from tfrewrite.batch.settings import BatchSettings, Step
    from tfrewrite.batch.sources import gather, one_for_each_repository
    from tfrewrite.engine.pool import default_jobs

    last_step = max((Step(number) for number, flag in enumerate(_STEPS, 1) if rest.pop(flag)), default=Step.DRY_RUN)
    own = {name: rest.pop(name) for name in ("workdir", "branch", "title", "draft", "refresh", "limit", "timeout")}
    options = options_from(**rest, keep_opt_outs=True)
    settings = BatchSettings(options, load_rules(rules), last_step, jobs=jobs or default_jobs(), **own)
    sources = gather(arguments, lists, folders)
    if last_step >= Step.COMMIT:
        sources = one_for_each_repository(sources)
    sources = [source for source in sources if shard is None or shard.holds(source.name)]
    work = Batch(sources, settings, _announce)
    if out:
        storage.prepare(out)
    results = _collect_results(work, [source.name for source in sources], shows_lines)
    return BatchReport.of(results, [shard] if shard else [], time.strftime("%Y-%m-%d", time.gmtime()))


def _collect_results(work: "Batch", names: list[str], shows_lines: bool) -> "list[RepositoryResult]":
    """The bar moves as repositories end; their lines come in the order of the list."""
    results: dict[int, RepositoryResult] = {}
    shown, width = 0, max(map(len, names), default=0)
    for position, result in with_progress(work, len(names), "repositories"):
        results[position] = result
        while shows_lines and shown in results:
            _show(results[shown], width)
            shown += 1
    return list(results.values())


def _show(result: "RepositoryResult", name_width: int) -> None:
    from tfrewrite.batch.report.text import render_repository
    from tfrewrite.report.terminal import Style

    sys.stdout.write(render_repository(result, name_width, Style(sys.stdout)))
    sys.stdout.flush()


def _announce(message: str) -> None:
    from tfrewrite.report.terminal import on_one_line

    over_the_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    sys.stderr.write(f"{over_the_bar}note: {on_one_line(message)}\n")
    sys.stderr.flush()
