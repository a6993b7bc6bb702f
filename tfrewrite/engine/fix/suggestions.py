"""Rules that are off by default, and seem to apply."""

from tfrewrite.engine.jobs import Job
from tfrewrite.lint.rule import Context, Rule
from tfrewrite.terraform.module import Module


def suggested_rules(job: Job, views: list[Module], known: set[str]) -> tuple[str, ...]:
    """`known` are those that an earlier job has suggested. A user's own rule runs only when it is selected."""
    settings, left_out = (
        job.all_settings,
        job.untriggered | known | {name for name, rule in job.rules.items() if rule.origin},
    )
    wanted = [
        rule for name, rule in job.rules.items() if name not in left_out and any(it.suggests(rule) for it in settings)
    ]
    return tuple(rule.name for rule in wanted if any(_seems_to_apply(rule, view) for view in views))


def _seems_to_apply(rule: Rule, view: Module) -> bool:
    if rule.hints.seems_to_apply:
        return rule.hints.seems_to_apply(view)
    return any(True for _ in rule.check(Context(rule, view, lambda _rule, _finding: False)))
