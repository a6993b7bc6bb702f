"""For the tests of your own rules; see docs/own-rules.md."""

from collections.abc import Iterable, Mapping
from difflib import unified_diff
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent

from tfrewrite._api.fixing import Finding, apply, plan
from tfrewrite.lint import Rule

__all__ = ["assert_fix"]

_Texts = str | Mapping[str, str]


def assert_fix(
    rule: Rule, before: _Texts, after: _Texts | None = None, *, left: int = 0, allow: Iterable[str] = ()
) -> tuple[Finding, ...]:
    """Asserts that the rule turns `before` into `after`, also with CRLF, and that a second run changes nothing.

    A text is main.tf, and a mapping has texts by file name; each is dedented. Without `after`, nothing may change.
    `left` is how many findings must stay unfixed. Gives the findings of the first run.
    """
    __tracebackhide__ = True
    given, allowed = _files(before), tuple(allow)
    wanted = given | _files({} if after is None else after)
    findings = _run_twice(rule, given, wanted, left, allowed, "\n")
    _run_twice(rule, given, wanted, left, allowed, "\r\n")
    return findings


def _files(texts: _Texts) -> dict[str, str]:
    named = {"main.tf": texts} if isinstance(texts, str) else texts
    return {name: dedent(text.replace("\r\n", "\n")).lstrip("\n") for name, text in named.items()}


def _run_twice(
    rule: Rule, given: dict[str, str], wanted: dict[str, str], left: int, allow: tuple[str, ...], newline: str
) -> tuple[Finding, ...]:
    __tracebackhide__ = True
    with TemporaryDirectory() as folder:
        # It marks the top of a repository, so that nothing outside is read.
        for name, text in (given | {".git/HEAD": ""}).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text, encoding="utf-8", newline=newline)
        results = []
        for run in ("the first run", "the second run"):
            result = apply(plan(folder, rules=[rule], select=[rule.name], allow=allow, isolated=True))
            unfixed = [f"line {it.line}: {it.message}. {it.help}" for it in result.findings if not it.applied]
            faults = [error.message for error in result.errors] or [
                line
                for name, text in wanted.items()
                for line in _difference(name, text.replace("\n", newline), Path(folder, name).read_bytes().decode())
            ]
            if len(unfixed) != left:
                faults += [f"findings left: {len(unfixed)}, and not {left}", *unfixed]
            if faults:
                raise AssertionError("\n".join([f"{run}{' with CRLF' * (len(newline) > 1)} went wrong:", *faults]))
            results.append(result)
    return results[0].findings


def _difference(name: str, wanted: str, found: str) -> Iterable[str]:
    return unified_diff(wanted.split("\n"), found.split("\n"), f"{name}, expected", f"{name}, found", lineterm="")
