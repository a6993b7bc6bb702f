"""The options that every command which runs the rules takes."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tfrewrite.engine.options import Options, UsageError

if TYPE_CHECKING:
    from tfrewrite.lint.rule import Rules

Command = TypeVar("Command", bound=Callable[..., Any])


def _split(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...] | None:
    names = tuple(name.strip() for value in values for name in value.split(",") if name.strip())
    if values and not names:
        raise click.BadParameter("expected at least one name")
    return names or None


rules_option = click.option(
    "--rules",
    multiple=True,
    metavar="FILE|MODULE",
    type=click.Path(readable=False),
    help="Load your own rules from this Python file or installed module.",
)


def load_rules(sources: Sequence[str]) -> "Rules":
    """Ours, and those that `--rules` names."""
    from tfrewrite.engine.own_rules.loading import with_own_rules
    from tfrewrite.rules.registry import RULES

    return with_own_rules(RULES, sources)


def rules_to_complete(context: click.Context) -> "Rules":
    try:
        return load_rules(context.params.get("rules") or ())
    except UsageError:
        return load_rules(())


def _acceptable_reasons(rules: "Rules") -> Iterable[str]:
    from tfrewrite.lint.rule import reasons_of

    return [name for name, reason in reasons_of(rules).items() if reason.level == "unsafe"]


def names_option(
    flag: str, metavar: str, text: str, known: Callable[["Rules"], Iterable[str]] = list
) -> Callable[[Command], Command]:
    def complete(context: click.Context, _option: click.Parameter, typed: str) -> list[str]:
        *given, last = typed.split(",")
        names = sorted(known(rules_to_complete(context)))
        return [",".join([*given, name]) for name in names if name.startswith(last) and name not in given]

    return click.option(flag, multiple=True, metavar=metavar, callback=_split, shell_complete=complete, help=text)


def rule_options(command: Command) -> Command:
    """Adds `rules`, `jobs`, `exit_zero`, and the keywords that `options_from` takes."""
    decorators: list[Callable[[Command], Command]] = [
        rules_option,
        names_option("--select", "RULE,...", "Run only these rules."),
        names_option("--extend-select", "RULE,...", "Run these rules as well."),
        names_option("--ignore", "RULE,...", "Do not run these rules."),
        names_option("--extend-ignore", "RULE,...", "Do not run these rules either."),
        click.option("--unsafe-fixes/--no-unsafe-fixes", default=None, help="Also make the fixes that carry a risk."),
        names_option("--allow", "REASON,...", "Accept these risks, such as hosted-runner.", _acceptable_reasons),
        click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out these files; .gitignore syntax."),
        click.option("--extend-exclude", multiple=True, metavar="GLOB", help="Leave out these files as well."),
        click.option("--kubernetes-version", metavar="X.Y", help="Report only the APIs that this release has removed."),
        click.option("--config", metavar="FILE", type=click.Path(), help="Use this tfrewrite.toml for every path."),
        click.option("--isolated", is_flag=True, help="Use no tfrewrite.toml."),
        click.option("--exit-zero", is_flag=True, help="Exit 0 even if findings remain. Errors still exit 2."),
        click.option(
            "--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Processes. [default: one for each core]"
        ),
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def options_from(exclude: tuple[str, ...], extend_exclude: tuple[str, ...], **others: Any) -> Options:
    return Options(exclude=exclude or None, extend_exclude=extend_exclude or None, **others)


def exit_status(status: int, exit_zero: bool) -> int:
    return 0 if exit_zero and status == 1 else status
