"""`explain`: a rule, a reason, or the causes of an error."""

import os
import sys
from typing import TYPE_CHECKING

import click

from tfrewrite.cli.common import load_rules, rules_option, rules_to_complete

if TYPE_CHECKING:
    from tfrewrite.lint.rule import Rules
    from tfrewrite.report.explain.doc_blocks import DocBlock

_MIN_SIMILARITY = 0.75
_MAX_NAME_LENGTH = 100


def _complete(context: click.Context, _argument: click.Parameter, typed: str) -> list[str]:
    names = [] if context.params.get("words") else sorted(_names_in(rules_to_complete(context)))
    return [name for name in names if name.startswith(typed)]


def _names_in(rules: "Rules") -> list[str]:
    from tfrewrite.lint.rule import reasons_of

    return [*rules, *reasons_of(rules)]


# An error that is pasted without quotes may hold words such as `-chdir`.
@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="[RULE | REASON | ERROR... | -] [PATH]...", nargs=-1, shell_complete=_complete)
@rules_option
def explain(words: tuple[str, ...], rules: tuple[str, ...]) -> None:
    """Explain a rule, a reason or an error message.

    With no argument, lists the rules. With `-`, reads a whole log from standard input. With a PATH after an error,
    the causes that those files show come first. Exits 1 if nothing matches.
    """
    import shutil

    from tfrewrite.report.explain import explanations
    from tfrewrite.report.explain.doc_blocks import WIDTH, as_text
    from tfrewrite.report.terminal import Style

    words, more_rules = _split_off_rules(words)
    known = load_rules((*rules, *more_rules))
    words, paths = _split_off_paths(words)
    question = _read_log() if words == ("-",) else " ".join(words)
    answer = _answer(question, paths, known) if words else explanations.overview(known)
    blocks = answer or explanations.no_match(_nearest_names(question, known))
    sys.stdout.write(as_text(blocks, Style(sys.stdout), min(shutil.get_terminal_size((WIDTH, 0)).columns, WIDTH)))
    sys.exit(0 if answer else 1)


def _split_off_rules(words: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """`--rules` may come last too, but not after a message without quotes: a pasted text must not load code."""
    rest, sources = list(words), list[str]()
    while len(rest) > 1 and (rest[-1].startswith("--rules=") or (len(rest) > 2 and rest[-2] == "--rules")):
        sources.insert(0, rest.pop().removeprefix("--rules="))
        if rest[-1] == "--rules":
            rest.pop()
    is_whole = len(rest) < 2 or rest[0] == "-" or " " in rest[0]
    return (tuple(rest), tuple(sources)) if is_whole else (words, ())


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


def _answer(question: str, paths: tuple[str, ...], rules: "Rules") -> "list[DocBlock]":
    from tfrewrite.lint.rule import reasons_of
    from tfrewrite.report.explain import explanations
    from tfrewrite.report.explain.diagnosis import diagnose
    from tfrewrite.report.explain.error_answers import about_diagnosis
    from tfrewrite.report.explain.evidence import read_files

    name, reasons = _as_name(question), reasons_of(rules)
    if name in rules:
        return explanations.about_rule(rules[name])
    if name in reasons:
        return explanations.about_reason(reasons[name], rules)
    diagnosis = diagnose(question, rules.values())
    if diagnosis is None:
        return []
    if not paths:
        return about_diagnosis(diagnosis)
    files, errors = read_files(paths, diagnosis.rules, rules)
    unread = [f"Some causes may be missed: {error.path}: {error.message}" for error in errors[:1]]
    return [*about_diagnosis(diagnosis, files), *unread]


def _nearest_names(question: str, rules: "Rules") -> list[str]:
    from difflib import get_close_matches

    name = _as_name(question)
    misspelt = get_close_matches(name, _names_in(rules), 1, _MIN_SIMILARITY)
    return misspelt or [rule for rule in rules if len(name) > 2 and name in rule]


def _as_name(question: str) -> str:
    return "-".join(question[:_MAX_NAME_LENGTH].lower().replace("_", " ").split())
