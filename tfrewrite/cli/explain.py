"""`explain`: a rule, a reason, or the causes of an error."""

import os
import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tfrewrite.report.explain.doc_blocks import DocBlock

_MIN_SIMILARITY = 0.75
_MAX_NAME_LENGTH = 100


def _complete(context: click.Context, _argument: click.Parameter, typed: str) -> list[str]:
    from tfrewrite.rules.registry import REASONS, RULES

    return [] if context.params.get("words") else [it for it in sorted([*RULES, *REASONS]) if it.startswith(typed)]


# An error that is pasted without quotes may hold words such as `-chdir`.
@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="[RULE | REASON | ERROR... | -] [PATH]...", nargs=-1, shell_complete=_complete)
def explain(words: tuple[str, ...]) -> None:
    """Explain a rule, a reason or an error message.

    With no argument, lists the rules. With `-`, reads a whole log from standard input. With a PATH after an error,
    the causes that those files show come first. Exits 1 if nothing matches.
    """
    import shutil

    from tfrewrite.report.explain import explanations
    from tfrewrite.report.explain.doc_blocks import WIDTH, as_text
    from tfrewrite.report.terminal import Style

    words, paths = _split_off_paths(words)
    question = _read_log() if words == ("-",) else " ".join(words)
    answer = _answer(question, paths) if words else explanations.overview()
    blocks = answer or explanations.no_match(_nearest_names(question))
    sys.stdout.write(as_text(blocks, Style(sys.stdout), min(shutil.get_terminal_size((WIDTH, 0)).columns, WIDTH)))
    sys.exit(0 if answer else 1)


def _split_off_paths(words: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """After `-` or a quoted message, each further word is a path. Otherwise only the last ones that exist are."""
    count = len(words)
    if words and (words[0] == "-" or " " in words[0]):
        while count > 1 and (words[0] == "-" or " " not in words[count - 1] or os.path.exists(words[count - 1])):
            count -= 1
    while count > 1 and os.path.exists(words[count - 1]):
        count -= 1
    for path in words[count:]:
        if not os.path.exists(path):
            raise click.UsageError(f"{path!r}: no such file or directory")
    return words[:count], words[count:]


def _read_log() -> str:
    from tfrewrite.decoding import decode_text

    if sys.stdin is None:
        raise click.UsageError("standard input is closed")
    if sys.stdin.isatty():
        sys.stderr.write("Paste the error, then press Ctrl-D.\n")
    return decode_text(sys.stdin.buffer.read(), "replace")


def _answer(question: str, paths: tuple[str, ...]) -> "list[DocBlock]":
    from tfrewrite.report.explain import explanations
    from tfrewrite.report.explain.diagnosis import diagnose
    from tfrewrite.report.explain.error_answers import about_diagnosis
    from tfrewrite.report.explain.evidence import read_files
    from tfrewrite.rules.registry import REASONS, RULES

    name = _as_name(question)
    if name in RULES:
        return explanations.about_rule(RULES[name])
    if name in REASONS:
        return explanations.about_reason(REASONS[name])
    diagnosis = diagnose(question, RULES.values())
    if diagnosis is None:
        return []
    if not paths:
        return about_diagnosis(diagnosis)
    files, errors = read_files(paths, diagnosis.rules, RULES)
    unread = [f"Some causes may be missed: {error.path}: {error.message}" for error in errors[:1]]
    return [*about_diagnosis(diagnosis, files), *unread]


def _nearest_names(question: str) -> list[str]:
    from difflib import get_close_matches

    from tfrewrite.rules.registry import REASONS, RULES

    name = _as_name(question)
    misspelt = get_close_matches(name, [*RULES, *REASONS], 1, _MIN_SIMILARITY)
    return misspelt or [rule for rule in RULES if len(name) > 2 and name in rule]


def _as_name(question: str) -> str:
    return "-".join(question[:_MAX_NAME_LENGTH].lower().replace("_", " ").split())
