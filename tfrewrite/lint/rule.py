"""What a rule declares, and what it is given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from tfrewrite.lint.finding import Finding
from tfrewrite.lint.reasons import OF_ANY_RULE, Reason
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.workspace import Workspace


class Trigger(NamedTuple):
    """A kind of top-level block, such as ("resource", "aws_s3_bucket")."""

    block_type: str
    name: str | None = None
    """A resource's or data source's type, a provider's source address, or a part of a module's source. None is any."""


class Context(NamedTuple):
    rule: "Rule"
    module: Module
    is_ignored: Callable[[str, Finding], bool]
    """Whether the user has ignored this finding of this rule."""
    kubernetes_version: tuple[int, int] | None = None
    selected: frozenset[str] = frozenset()
    """The rules that run on every file of the job."""


class Explanation(NamedTuple):
    """What `explain`, reports and pull requests say of a rule."""

    symptom: str = ""
    cause: str = ""
    before: str = ""
    """A whole module, which the rule turns into `after`."""
    after: str = ""
    not_safe: str = ""
    reasons: Sequence[Reason] = ()
    """Every reason that the rule gives. Those of OF_ANY_RULE may be left out."""
    errors: Sequence[str] = ()
    """Regular expressions for the messages that this fault causes."""
    title: str = ""
    """What its fixes do, as a short order, for the title of a commit or a pull request."""
    assumes: str = ""
    """For summaries: what its fixes rest on and the files cannot show, or what must follow them."""


class Hints(NamedTuple):
    """Quick and coarse signs of a rule's fault, for where `check` cannot run or should not."""

    shows_in: Callable[[str], object] = lambda text: False
    """Whether text that cannot be read as HCL looks as if it has this fault."""
    template_words: tuple[str, ...] = ()
    """A template whose text cannot be found is reported if its name has one of these."""
    seems_to_apply: Callable[[Module], bool] | None = None
    """For suggesting a rule that is off by default."""


LAST = 1000


class Rule(NamedTuple):
    name: str
    summary: str
    triggers: Sequence[Trigger]
    """A module with none of these blocks is not checked."""
    check: Callable[[Context], Iterable[Finding]]
    explanation: Explanation = Explanation()
    on_by_default: bool = True
    order: int = 100
    """Where several rules edit one block, the lowest goes first. From 1000, it waits for them in every block."""
    deletes_unused: tuple[str, ...] = ()
    """Types of data source that are deleted, as locals are, when a fix removes their last reader."""
    modules_together: Callable[[Workspace, str], Iterable[str]] | None = None
    """The directories that must be fixed in one job with this one. Its fixes may edit any of them."""
    hints: Hints = Hints()
    origin: str = ""
    """The file or module of a user's own rule, which is set when it is loaded."""


Rules = Mapping[str, Rule]


def reasons_of(rules: Rules) -> dict[str, Reason]:
    given = [reason for rule in rules.values() for reason in rule.explanation.reasons]
    return {reason.name: reason for reason in (*given, *OF_ANY_RULE)}
