"""The unit of work, and what may be done in it."""

from dataclasses import dataclass
from functools import cached_property

from tfrewrite.engine.options import Settings
from tfrewrite.lint.reasons import OPTED_OUT, Risk
from tfrewrite.lint.rule import Rule, Rules


@dataclass(frozen=True, eq=False)
class Job:
    """One module; or several, if they share a file through symbolic links or a rule fixes them together."""

    rules: Rules
    directories: tuple[str, ...]
    reported: frozenset[str]
    editable: frozenset[str]
    settings: dict[str, list[Settings]]
    """For each file, the settings of every module that has it."""
    broken: tuple[str, ...] = ()
    """The directories that belong to it, and cannot be read."""
    left_alone: frozenset[tuple[str, str, str, str]] = frozenset()
    """The file, rule, address and subject of each finding that is in a baseline."""
    opt_outs: frozenset[tuple[str, str | None]] = frozenset()
    """Files, each with a rule that their repository keeps out of them; None is every rule."""
    git_ignored: frozenset[str] = frozenset()
    """Its files that git neither tracks nor would add."""
    untriggered: frozenset[str] = frozenset()
    """The rules that none of its blocks concerns."""
    left_out: frozenset[str] = frozenset()
    """Users' own rules that do not run in it, as they have failed, or may have."""

    @cached_property
    def all_settings(self) -> list[Settings]:
        return list({id(each): each for shared in self.settings.values() for each in shared}.values())

    @cached_property
    def selected(self) -> frozenset[str]:
        """The rules that all of its modules select."""
        return frozenset(name for name, rule in self.rules.items() if all(it.runs(rule) for it in self.all_settings))

    @cached_property
    def to_run(self) -> list[Rule]:
        triggered = (rule for name, rule in self.rules.items() if name not in self.untriggered | self.left_out)
        return [rule for rule in triggered if any(it.runs(rule) for it in self.all_settings)]

    def runs(self, rule: Rule, path: str) -> bool:
        return rule.name not in self.left_out and any(each.runs(rule) for each in self.settings.get(path, ()))

    def ignores(self, rule: str, path: str) -> bool:
        return any(each.ignores(rule) for each in self.settings.get(path, ()))

    def is_opted_out(self, rule: str | None, path: str) -> bool:
        return (path, rule) in self.opt_outs or (path, None) in self.opt_outs

    def keeps_out(self, rule: str | None, path: str) -> bool:
        """Whether an opt-out applies, and was not overruled."""
        return self.is_opted_out(rule, path) and not self.accepts(OPTED_OUT.name, path)

    def accepts_risk(self, risk: Risk, path: str) -> bool:
        return risk.reason.level != "none" and (risk.is_allowed or self.accepts(risk.reason.name, path))

    def accepts(self, reason: str, path: str) -> bool:
        """A risk in a shared file has to be accepted for every module that it puts at risk."""
        return all(each.accepts(reason) for each in self.settings[path])
