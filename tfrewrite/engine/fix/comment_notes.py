"""Notes about `ignore` and `allow` comments that have no effect."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress

from tfrewrite.engine.fix.planning import Planner
from tfrewrite.engine.fix.suppressions import Suppression, can_be_allowed
from tfrewrite.engine.jobs import Job
from tfrewrite.hcl.errors import LineIndex
from tfrewrite.lint.reasons import OF_ANY_RULE
from tfrewrite.lint.rule import reasons_of
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.prefilter import IGNORE_COMMENT

_BLOCK_START = re.compile(r"^[ \t]*(provider|resource|data|locals|variable|output|module|terraform)\b[^=\n]*\{", re.M)


def notes_on_comments(plan: Planner, is_written: bool) -> Iterator[tuple[str, str]]:
    """Paths and messages. Only a rule that ran can show that a comment is not needed."""
    job, texts = plan.job, (plan.workspace if is_written else plan.original).texts
    # A comment also keeps a fix from editing or deleting a value. That shows only once every fix has been planned.
    has_fixes = any(it.finding.fix.level != "none" for it in plan.tracked.values())
    may_fix_more = has_fixes or job.left_alone or not job.reported.issuperset(job.editable)
    for path, text in sorted(it for it in texts.items() if IGNORE_COMMENT[1] in it[1] and it[0] in job.reported):
        blocks, lines = list(_BLOCK_START.finditer(text)), LineIndex(text)
        with suppress(InputError):
            for index, suppression in enumerate(plan.suppressions.ranges(path, text)):
                line, used = lines.position(suppression.comment).line, plan.suppressions.used_for(path, index)
                if suppression.allows:
                    faults = _faults_of_allow(job, path, suppression.names, used)
                    yield from ((path, f"the allow comment on line {line} {fault}") for fault in faults)
                    continue
                for rule in sorted((suppression.names or set()) - job.rules.keys() - _not_loaded(job, path)):
                    yield path, f"a comment ignores {rule!r}, which is not a rule"
                if may_fix_more and _covers_a_value(blocks, suppression):
                    continue
                if (unused := _unused(job, path, suppression, used)) is not None:
                    yield path, f"the ignore comment on line {line} silences nothing{unused}"


def _not_loaded(job: Job, path: str) -> set[str]:
    external = {name for settings in job.settings.get(path, ()) for name in settings.options.external or ()}
    return external - job.rules.keys() - reasons_of(job.rules).keys()


def _faults_of_allow(job: Job, path: str, names: frozenset[str] | None, used: set[str | None]) -> Iterator[str]:
    from difflib import get_close_matches

    if not names:
        yield "accepts nothing; write `tfrewrite: allow[REASON]` on each block"
    reasons = reasons_of(job.rules)
    for name in sorted(it for it in names or () if it not in used and it not in _not_loaded(job, path)):
        if name not in reasons:
            nearest = "".join(f"; did you mean {it!r}?" for it in get_close_matches(name, reasons, 1))
            yield f"names {name!r}, which is not a reason{nearest}"
        elif not can_be_allowed(reasons[name]):
            yield f"names {name}, which no comment can accept; `tfrewrite explain {name}` says what to do"
        elif _would_have_shown(job, path, name):
            yield f"accepts {name}, which its block does not have; remove that, or move it to the block that does"


def _would_have_shown(job: Job, path: str, reason: str) -> bool:
    """The comment may be there for a rule that runs only when it is selected, or for a finding in the baseline."""
    givers = [rule for rule in job.rules.values() if any(it.name == reason for it in rule.explanation.reasons)]
    has_run = any(it.name == reason for it in OF_ANY_RULE) or any(job.runs(rule, path) for rule in givers)
    optional = (rule for rule in givers if not rule.on_by_default and rule.name not in job.untriggered)
    return has_run and not job.left_alone and all(job.runs(rule, path) for rule in optional)


def _unused(job: Job, path: str, suppression: Suppression, used: set[str | None]) -> str | None:
    """The end of the note, or None if there is nothing to say."""
    if None in used:
        return None
    if not suppression.names:
        all_ran = all(job.runs(rule, path) for rule in job.rules.values() if rule.on_by_default)
        return "; remove it" if all_ran and not used else None
    names = [name for name in sorted(suppression.names - used) if name in job.rules and job.runs(job.rules[name], path)]
    return f" from {', '.join(names)}; remove that from it" if names else None


def _covers_a_value(blocks: list[re.Match[str]], suppression: Suppression) -> bool:
    """Whether it is in, on or round a block that a fix elsewhere could edit or delete."""
    around = max(bisect_right(blocks, suppression.start, key=re.Match.start) - 1, 0)
    after = bisect_left(blocks, suppression.end, key=re.Match.start)
    return any(block[1] not in ("provider", "resource") for block in blocks[around:after])
