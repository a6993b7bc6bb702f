"""The options of a run, and the settings that they give each module."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    # `--version` and `--help` load this file, and should not wait for the parser.
    from tfrewrite.lint.rule import Rule, Rules

_MOST_NAMES_LISTED = 30
_IF_OWN = " If it is your own, load it with `--rules FILE`, or list it under `external` in tfrewrite.toml."
_STRINGS = "a list of strings", lambda value: isinstance(value, tuple) and all(isinstance(it, str) for it in value)
_TYPES: dict[str, tuple[str, Callable[[object], bool]]] = {
    **dict.fromkeys(
        ("unsafe_fixes", "isolated", "no_baseline", "update_baseline", "keep_opt_outs"),
        ("true or false", lambda value: isinstance(value, bool)),
    ),
    "kubernetes_version": ('a string, such as "1.29"', lambda value: isinstance(value, str)),
    "config": ("a path", lambda value: isinstance(value, str)),
    "baseline": ("a file's path", lambda value: isinstance(value, str) and bool(value) and "\0" not in value),
}


class UsageError(ValueError):
    """A wrong option or configuration file. Nothing has been done."""


class Options(NamedTuple):
    """None means not given, so that a configuration file decides."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] | None = None
    exclude: tuple[str, ...] | None = None
    allow: tuple[str, ...] | None = None
    unsafe_fixes: bool | None = None
    kubernetes_version: str | None = None
    config: str | None = None
    """A configuration file to use for every path."""
    isolated: bool = False
    """Use no configuration file."""
    extend_ignore: tuple[str, ...] | None = None
    extend_exclude: tuple[str, ...] | None = None
    warn: tuple[str, ...] | None = None
    baseline: str | None = None
    """In Settings, an absolute path."""
    no_baseline: bool = False
    update_baseline: bool = False
    keep_opt_outs: bool = False
    """Hold back the fixes that the configuration file leaves out, and other options bring back."""
    state: tuple[str, ...] | None = None
    """Each is FILE or ROOT=FILE."""
    external: tuple[str, ...] | None = None
    """Names of users' own rules and reasons, which a configuration file may use even if they are not loaded."""

    def validate(self, rules: "Rules") -> None:
        """Raises UsageError."""
        from tfrewrite.lint.rule import reasons_of

        self._require_types()
        external = self.external or ()
        for names in (self.select, self.extend_select, self.ignore, self.extend_ignore, self.warn):
            require_known([name for name in names or () if name not in external], rules, "rule", _IF_OWN)
        reasons = reasons_of(rules)
        acceptable = [name for name, reason in reasons.items() if reason.level == "unsafe"]
        require_known(
            [name for name in self.allow or () if name not in (*reasons, *external)], acceptable, "reason", _IF_OWN
        )
        if self.kubernetes_version is not None:
            parse_kubernetes_version(self.kubernetes_version)
        if self.config and self.isolated:
            raise UsageError("--config and --isolated cannot be used together")
        if self.no_baseline and self.update_baseline:
            raise UsageError("--no-baseline and --update-baseline cannot be used together")

    def _require_types(self) -> None:
        """A file or a Python caller can give anything, and `unsafe_fixes="false"` must not accept every risk."""
        for name, value in self._asdict().items():
            described, is_valid = _TYPES.get(name, _STRINGS)
            if value is not None and not is_valid(value):
                shown = list(value) if isinstance(value, tuple) else value
                raise UsageError(f"`{name.replace('_', '-')}` must be {described}, not {shown!r}")


class ExcludePatterns(NamedTuple):
    patterns: tuple[str, ...]
    file_root: str | None = None
    """The directory of the configuration file, if the patterns are from there."""


class Settings(NamedTuple):
    """What applies to one module."""

    options: Options
    flag_roots: tuple[str, ...]
    """The directories that patterns are relative to, unless their `file_root` is above the module."""
    exclusions: tuple[ExcludePatterns, ...]

    def runs(self, rule: "Rule") -> bool:
        options = self.options
        selected = rule.on_by_default if options.select is None else rule.name in options.select
        return (selected or rule.name in (options.extend_select or ())) and not self.ignores(rule.name)

    def suggests(self, rule: "Rule") -> bool:
        return not (rule.on_by_default or self.runs(rule) or self.ignores(rule.name))

    def ignores(self, rule: str) -> bool:
        return rule in (self.options.ignore or ()) or rule in (self.options.extend_ignore or ())

    def accepts(self, reason: str) -> bool:
        from tfrewrite.lint.reasons import ONLY_BY_NAME, is_allowed

        options = self.options
        return (bool(options.unsafe_fixes) and reason not in ONLY_BY_NAME) or is_allowed(reason, options.allow or ())

    @property
    def kubernetes_version(self) -> tuple[int, int] | None:
        version = self.options.kubernetes_version
        return None if version is None else parse_kubernetes_version(version)


def parse_kubernetes_version(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"v?([1-9])\.([0-9]{1,3})(?:\.[0-9]+)?", text.strip())
    if match is None:
        raise UsageError(f"{text!r} is not a Kubernetes version; expected X.Y, such as 1.29")
    return int(match[1]), int(match[2])


def require_known(names: Iterable[str], known: Collection[str], kind: str, advice: str = "") -> None:
    for name in names:
        if name not in known:
            from difflib import get_close_matches

            nearest = "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, known, 1, 0.4))
            listed = f" The {kind}s are: {', '.join(sorted(known))}" if len(known) <= _MOST_NAMES_LISTED else ""
            raise UsageError(f"unknown {kind} {name!r}.{nearest}{advice}{listed}")
