"""Why a fix is not safe. The names are released: people write them in `--allow`."""

from collections.abc import Collection
from typing import Literal, NamedTuple

Level = Literal["safe", "unsafe", "none"]


class Reason(NamedTuple):
    name: str
    level: Level
    why: str
    advice: str

    def at(self, detail: str = "") -> "Risk":
        return Risk(self, detail)


class Risk(NamedTuple):
    """A reason, with what in the files shows it."""

    reason: Reason
    detail: str
    is_inherited: bool = False
    """It is that of another finding in the same group, which `detail` names."""
    is_allowed: bool = False
    """A comment on the block that has it accepts it."""


SHARED_LOCAL = Reason(
    "shared-local",
    "unsafe",
    "The value is in a local that is also read where this edit is not needed.",
    "Check the other references to it, or give this block a value of its own.",
)
VARIABLE_DEFAULT = Reason(
    "variable-default",
    "unsafe",
    "The value is a variable's default, so the edit changes the module's interface.",
    "Check each caller that relies on the default, and make the same change where the variable is set.",
)
UNRESOLVED_USE = Reason(
    "unresolved-use",
    "unsafe",
    "Something may call or run this module, and it cannot be read or its source cannot be followed.",
    "Check whether it does, and that the fix suits its AWS identity, its provider versions and where it runs.",
)
IGNORED_FILE = Reason(
    "ignored-file",
    "unsafe",
    "The fix would differ without a file that git ignores, which other people and CI do not have.",
    "Read the patch for anything that is yours alone; or move that file away, and run tfrewrite again.",
)
NO_FIX = Reason("no-fix", "none", "The rule has no fix for this.", "Make the change by hand.")
LIVE_BRANCH = Reason(
    "live-branch",
    "none",
    "The expression has another possible result, which a rewrite would lose.",
    "Change the expression by hand, and keep its condition.",
)
UNFOLLOWABLE = Reason(
    "unfollowable",
    "none",
    "A value could not be followed: it is computed, declared twice, or part of a cycle.",
    "Make the change by hand, or write the value as a literal and run tfrewrite again.",
)
SET_ELSEWHERE = Reason(
    "set-elsewhere",
    "none",
    "The value is set outside the configuration that uses it: by a caller, a child, a .tfvars file or an override.",
    "Change it in each place that sets it.",
)
JSON_FILE = Reason(
    "json-file",
    "none",
    "The edit is in a JSON file, which a program has usually written.",
    "Make the change in that program, or by hand.",
)
GENERATED_FILE = Reason(
    "generated-file",
    "none",
    "Terragrunt or Terramate generated this file and will overwrite it.",
    "Fix its template, and generate it again.",
)
UNREADABLE_TEMPLATE = Reason(
    "unreadable-template",
    "none",
    "The template is not valid HCL or YAML until it is rendered, or its text is in another file.",
    "Make the change in the template by hand.",
)
PROTECTED_FILE = Reason(
    "protected-file",
    "none",
    "The edit is in a file that is excluded, ignored, or outside this module or repository.",
    "Make the change there by hand, or include the file.",
)
SHARED_FILE = Reason(
    "shared-file",
    "none",
    "The file is part of several configurations (symlinks, Terragrunt units, .tf and .tofu) that need different edits.",
    "Give each its own copy, or pass what differs in as variables.",
)
OPEN_VERSION = Reason(
    "open-version",
    "unsafe",
    "The files allow a release that is too old for what the fix writes.",
    "Raise the constraint or pin and run tfrewrite again, or check which release runs.",
)
OLD_VERSION = Reason(
    "old-version",
    "none",
    "A constraint or the lock file holds a release that is too old for what the fix would write.",
    "Raise that constraint or pin, run `terraform init -upgrade`, and run tfrewrite again.",
)
MOCKED_VALUE = Reason(
    "mocked-value",
    "unsafe",
    "A test mocks or overrides what the fix reads, or stops reading.",
    "Run `terraform test` after the change, and give the mocks the values that are now read.",
)
OPTED_OUT = Reason(
    "opted-out",
    "unsafe",
    "The repository's own tfrewrite.toml leaves this out, and an option of `batch` brought it back.",
    "Ask its owners. `--unsafe-fixes` does not make this fix; `--isolated` does.",
)
REVERTED = Reason(
    "reverted",
    "unsafe",
    "`batch` found that a fix in this module was merged once, and then reverted.",
    "Ask the author of the revert why. `--unsafe-fixes` does not make this fix.",
)
STATE_MIGRATION = Reason(
    "state-migration",
    "unsafe",
    "The rewrite is right only if the state is migrated before the next apply.",
    "Follow the upgrade's steps: write the new state with `tfrewrite migrate-state`, and push it before the next "
    "apply.",
)

ACCEPTED_WITH = {"helm-dependent": STATE_MIGRATION.name, "kubernetes-remote-module": STATE_MIGRATION.name}
"""Accepting the second reason also accepts the first, since the steps of a migration settle both."""

ONLY_BY_NAME = (OPTED_OUT.name, REVERTED.name)
"""They are someone's decision and not a risk, so `--unsafe-fixes` does not accept them."""

OF_ANY_RULE = (
    *(OPTED_OUT, REVERTED),
    *(UNRESOLVED_USE, IGNORED_FILE),
    *(SHARED_LOCAL, VARIABLE_DEFAULT, NO_FIX, LIVE_BRANCH, UNFOLLOWABLE, SET_ELSEWHERE),
    *(JSON_FILE, GENERATED_FILE, UNREADABLE_TEMPLATE, PROTECTED_FILE, SHARED_FILE),
)


def is_allowed(reason: str, allowed: Collection[str]) -> bool:
    return reason in allowed or ACCEPTED_WITH.get(reason) in allowed
