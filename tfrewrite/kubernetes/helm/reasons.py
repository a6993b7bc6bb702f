"""Why a move to helm 3 is held back."""

from tfrewrite.lint.reasons import OPEN_VERSION, STATE_MIGRATION, UNRESOLVED_USE, Reason

UNPINNED_CHART = Reason(
    "helm-unpinned-chart",
    "unsafe",
    "The release has no chart `version`, so the first apply on helm 3 installs the newest chart.",
    "Pass each state with `--state` to have it pinned, or set `version` to the one that `helm list` shows.",
)
CHART_VERSION = Reason(
    "helm-chart-version",
    "unsafe",
    "helm 3 refuses to plan unless `version` is exactly the chart's version, and the files do not show that it is.",
    "Pass each state with `--state` to have it pinned, or set `version` to the one that `helm list` shows.",
)
DEPENDENT = Reason(
    "helm-dependent",
    "unsafe",
    "The first plan on helm 3 updates every release, so a resource that reads one may be replaced.",
    "Pass `--allow state-migration` and run `tfrewrite migrate-state`, or read the release's `name` or `namespace`.",
)
SET_ORDER = Reason(
    "helm-set-order",
    "unsafe",
    "Two entries may set the same value. helm 2 applies them in the order of their hashes, and helm 3 as written.",
    "`--state` shows whether they do. If so, see which one won with `helm get values`, and keep only that one.",
)
BLANK_ELEMENT = Reason(
    "helm-blank-element",
    "unsafe",
    'For a name such as `a[0].b` with the value "", helm 2 leaves the element out and helm 3 adds it.',
    "Leave the entry out when its value is empty, or move it to `values`.",
)
NULL_VALUE = Reason(
    "helm-null-value",
    "unsafe",
    'helm 2 refuses an entry whose value is null, and helm 3 sets it to "".',
    "Give the entry a value, or remove it.",
)
UNKNOWN_KEY = Reason(
    "helm-unknown-key",
    "unsafe",
    "helm 2 refuses an argument that it does not know here, and helm 3 silently ignores it.",
    "Correct its name, or remove it.",
)
KEYRING = Reason(
    "helm-keyring",
    "unsafe",
    "On helm 3 the plan fails for a release that has a `keyring` without `verify`, or `verify` without a `keyring`.",
    'Give `keyring` a path whenever `verify` is true, and null otherwise. helm 2 used "~/.gnupg/pubring.gpg".',
)
UNKNOWN_AT_PLAN = Reason(
    "helm-unknown-at-plan",
    "unsafe",
    "helm 3 needs the chart, and the `for_each` of some dynamic blocks, at plan time, and they may be unknown then.",
    "Compute that value only from variables, literals and files of the repository.",
)
IGNORED_PASSWORD = Reason(
    "helm-ignored-password",
    "unsafe",
    "`ignore_changes` keeps an old `repository_password`, with which helm 3 logs in to plan.",
    "Stop ignoring it, or log in with a `registry` block of the provider, and apply that on helm 2 first.",
)
MANIFEST_SECRET = Reason(
    "helm-manifest-secret",
    "unsafe",
    "With the `manifest` experiment, helm 3 prints the values of `set_sensitive` in plans. helm 2 hashed them.",
    "Turn the experiment off, or give the chart the name of a Secret in place of its value.",
)
DEFERRED_PROVIDER = Reason(
    "helm-deferred-provider",
    "unsafe",
    "The provider reads a data source that may be deferred. helm 3 then drops its releases from the state.",
    "Take the settings straight from the cluster's resource or module, as data-indirection and static-token do.",
)
SUBCHART_NULL = Reason(
    "helm-subchart-null",
    "unsafe",
    "helm 2 ignores a null for a subchart's value, and helm 3 removes the subchart's default.",
    "`--state` shows whether there is one. Remove any that lies under a dependency which `helm show chart` lists.",
)
VERSION_PREFIX = Reason(
    "helm-version-prefix",
    "unsafe",
    "`version` may gain or lose its `v` on helm 3, and what reads it may then be replaced.",
    "Spell `version` exactly as `helm list` does.",
)
OLD_STATE = Reason(
    "helm-old-state",
    "unsafe",
    "helm 3 cannot read state that 2.8 or older last wrote.",
    "Move to helm 2.17 and run `terraform apply -refresh-only` first.",
)
RELEASE_REFERENCE = Reason(
    "helm-reference",
    "unsafe",
    "Code that could not be rewritten depends on a release's `metadata` or `set`, which change shape on helm 3.",
    "Use `one(release.metadata[*])`, which is valid in both versions, and read entries of `set` from a local. Output "
    "only the attributes that are needed. In a mock, make `metadata` an object.",
)
REMOTE_MODULE = Reason(
    "helm-remote-module",
    "unsafe",
    "A module that could not be read may use the helm provider, and need version 2.",
    "Run `terraform get` so that it can be read, or check that it works with helm 3.",
)
MODULE_NEEDS_2 = Reason(
    "helm-module-needs-2",
    "none",
    "A remote module works only with helm 2.",
    "Move to a version of that module that supports helm 3, and run `terraform get -update`.",
)
TOO_OLD = Reason(
    "helm-too-old",
    "none",
    "The configuration is on helm 1, or on a Terraform below 1.0, which cannot run helm 3.",
    "First move to Terraform 1 and helm 2.17, and apply.",
)
MIXED_VERSIONS = Reason(
    "helm-mixed-versions",
    "none",
    "This code is shared with a configuration that is not yet on helm 3.",
    "Move them all with `tfrewrite fix --select helm-upgrade`.",
)
NEEDS_3 = Reason(
    "helm-needs-3",
    "none",
    "The block is written for helm 3, and a constraint or the lock file holds the provider below 3.",
    "Raise the constraints with `tfrewrite fix --select helm-upgrade`, and run `terraform init -upgrade`.",
)
NOT_CONVERTIBLE = Reason(
    "helm-not-convertible",
    "none",
    "The block has no equivalent in helm 3 as it is written.",
    "Correct it by hand, and run tfrewrite again.",
)

OF_THE_VERSION = (UNPINNED_CHART, CHART_VERSION)
OF_THE_UPGRADE = (
    *(UNPINNED_CHART, CHART_VERSION, DEPENDENT, SET_ORDER, BLANK_ELEMENT, NULL_VALUE, UNKNOWN_KEY, KEYRING),
    *(UNKNOWN_AT_PLAN, RELEASE_REFERENCE, REMOTE_MODULE, UNRESOLVED_USE, OPEN_VERSION),
    *(IGNORED_PASSWORD, MANIFEST_SECRET, DEFERRED_PROVIDER, SUBCHART_NULL, VERSION_PREFIX, OLD_STATE),
    *(STATE_MIGRATION, MODULE_NEEDS_2, TOO_OLD, NOT_CONVERTIBLE),
)
