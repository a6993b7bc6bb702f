"""Why a move to kubernetes 3, or to a versioned type, is held back."""

from tfrewrite.lint.reasons import MOCKED_VALUE, OLD_VERSION, OPEN_VERSION, STATE_MIGRATION, Reason

TYPE_DIFFERS = Reason(
    "kubernetes-type-differs",
    "none",
    "The successor has another schema or calls another API, so it may not read the old type's state.",
    "Keep the type, which kubernetes 3 still has. Or write the new block, with an `import` block and a `removed` block "
    "that has `destroy = false`. Never just rename a resource: that deletes the object.",
)
TYPE_REMOVED = Reason(
    "kubernetes-type-removed",
    "none",
    "kubernetes 3 has no pod security policies, which Kubernetes 1.25 removed.",
    "Remove the resource, and apply that on kubernetes 2.",
)
NAME_TAKEN = Reason(
    "kubernetes-name-taken",
    "none",
    "The new address is declared already, or a `moved` or `removed` block names it.",
    "Give the old block another name, with a `moved` block if it is a resource, and run tfrewrite again.",
)
NAMED_IN_SCRIPT = Reason(
    "kubernetes-address-in-script",
    "unsafe",
    "A script names the old address. `state rm` fails for an address that is gone, and `-target` applies nothing.",
    "Write the new address there, in the same commit.",
)
REMOTE_MODULE = Reason(
    "kubernetes-remote-module",
    "unsafe",
    "A module that could not be read may need kubernetes 2. `terraform init -upgrade` or `validate` then fails.",
    "Run `terraform get` so that it can be read, or run those two before you merge. `--allow state-migration` accepts "
    "this too, since its steps start with them.",
)
MODULE_NEEDS_2 = Reason(
    "kubernetes-module-needs-2",
    "none",
    "A remote module works only with kubernetes 2.",
    "Move to a version of that module that supports kubernetes 3, and run `terraform get -update`.",
)
OTHER_VERSION = Reason(
    "kubernetes-other-version",
    "none",
    "The configuration is not on version 2 or 3 of the provider, where both names of a type have one schema.",
    "From version 1, move to 2.38 and apply that first. From version 4, follow the provider's own upgrade guide.",
)

OF_THE_UPGRADE = (
    *(STATE_MIGRATION, TYPE_DIFFERS, TYPE_REMOVED, NAME_TAKEN, NAMED_IN_SCRIPT, MOCKED_VALUE),
    *(REMOTE_MODULE, MODULE_NEEDS_2, OTHER_VERSION, OLD_VERSION, OPEN_VERSION),
)
