"""Runs the files and modules that the caller names, and nothing else. No configuration file can name one."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from tfrewrite.engine.options import UsageError
from tfrewrite.engine.own_rules.checking import guarded
from tfrewrite.engine.own_rules.faults import RuleError, running_users_code
from tfrewrite.lint.rule import Rule, Rules, Trigger, reasons_of

_NAME = re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*")


def with_own_rules(built_in: Rules, sources: Iterable[str | Rule]) -> Rules:
    """Each source is a file, a module's name or a rule. Raises UsageError."""
    rules, seen = dict(built_in), list[Rule]()
    for source in _each_file_once(sources):
        origin = source if isinstance(source, str) else "the calling program"
        with _loading(origin):
            for rule in [source] if isinstance(source, Rule) else _rules_in(_import(source)):
                if rule not in seen:
                    seen.append(rule)
                    rules[rule.name] = guarded(_accepted(rule, rules)._replace(origin=origin), reasons_of(built_in))
    return dict(sorted(rules.items(), key=lambda it: (it[1].order, it[0]))) if seen else built_in


@contextmanager
def _loading(origin: str) -> Iterator[None]:
    try:
        with running_users_code():
            yield
    except RuleError as error:
        raise UsageError(f"cannot load the rules of {origin}: {error}") from error.__cause__


def _each_file_once(sources: Iterable[str | Rule]) -> list[str | Rule]:
    found: dict[object, str | Rule] = {}
    for source in sources:
        found.setdefault(
            os.path.realpath(source) if isinstance(source, str) and _is_file(source) else id(source), source
        )
    return list(found.values())


def _is_file(source: str) -> bool:
    """By its spelling alone: a file that a repository happens to have must not take a module's place."""
    return source.endswith(".py") or "/" in source or os.sep in source


def _import(source: str) -> ModuleType:
    """`python -c` and the like put the working directory on `sys.path` unasked. It stays if PYTHONPATH names it."""
    asked = map(os.path.realpath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    hidden, before = {os.path.realpath(".")}.difference(asked), sys.path[:]
    sys.path[:] = [entry for entry in before if os.path.realpath(entry) not in hidden]
    try:
        return _run_file(source) if _is_file(source) else _import_installed(source)
    finally:
        sys.path[:] = dict.fromkeys([*before, *sys.path])


def _run_file(path: str) -> ModuleType:
    """From its text, so that no `__pycache__` is read or written."""
    try:
        with open(path, "rb") as file:
            text = file.read()
    except OSError as error:
        raise RuleError(str(error.strerror).lower()) from None
    module = ModuleType(f"tfrewrite_own_rules_{len(sys.modules)}")
    module.__file__ = os.path.abspath(path)
    # Dataclasses look up their module.
    sys.modules[module.__name__] = module
    exec(compile(text, module.__file__, "exec", dont_inherit=True), vars(module))
    return module


def _import_installed(name: str) -> ModuleType:
    try:
        if all(map(str.isidentifier, name.split("."))):
            return import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
    raise RuleError(
        "no module of that name is installed with tfrewrite, and the working directory is not searched; "
        "for a file, give its path, with `.py`"
    )


def _rules_in(module: ModuleType) -> list[Rule]:
    found = getattr(module, "RULES", [getattr(module, "RULE", None)])
    if not isinstance(found, list | tuple) or not found or not all(isinstance(it, Rule) for it in found):
        raise RuleError("it must define `RULE = Rule(...)`, or `RULES` as a list of those")
    return list(found)


def _accepted(rule: Rule, others: Rules) -> Rule:
    reasons = reasons_of(others)
    _require_free(rule.name, "rule", others, rule.name in reasons)
    for reason in rule.explanation.reasons:
        if reasons.get(reason.name) != reason:
            _require_free(reason.name, "reason", others, reason.name in reasons or reason.name == rule.name)
        if reason.level not in ("unsafe", "none"):
            raise RuleError(f'the level of the reason {reason.name} must be "unsafe" or "none"')
        reasons[reason.name] = reason
    triggers = (rule.triggers,) if isinstance(rule.triggers, Trigger) else tuple(rule.triggers)
    if not triggers or not all(isinstance(it, Trigger) for it in triggers):
        raise RuleError(f'{rule.name} needs triggers, such as `[Trigger("resource", "aws_s3_bucket")]`')
    if not (isinstance(rule.summary, str) and rule.summary and callable(rule.check)):
        raise RuleError(f"{rule.name} needs a summary and a function: `Rule(name, summary, triggers, check)`")
    for pattern in rule.explanation.errors:
        re.compile(pattern)
    return rule._replace(triggers=triggers)


def _require_free(name: str, kind: str, rules: Rules, is_a_reason: bool) -> None:
    if not _NAME.fullmatch(name):
        raise RuleError(f"the {kind} name {name!r} must be lower-case words joined by hyphens")
    if name in rules or is_a_reason:
        owner = f"a rule of {rules[name].origin or 'tfrewrite'}" if name in rules else "another rule or reason"
        raise RuleError(f"the {kind} name {name!r} is taken by {owner}; choose another")
