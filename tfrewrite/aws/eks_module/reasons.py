"""Why a move to another version of the EKS module is not safe."""

from tfrewrite.lint.reasons import OLD_VERSION, OPEN_VERSION, Reason

NEEDS_STATE = Reason(
    "eks-needs-state",
    "unsafe",
    "Version 20 left a value to AWS, and 21 sets it. Only the state shows what is running.",
    "Pass `--state`, or set that input to its running value.",
)
NODES_REPLACED = Reason(
    "eks-nodes-replaced",
    "unsafe",
    "No input of version 21 keeps this group as it is, so the first apply replaces its nodes.",
    "Plan for that, or put it off: set the group's `launch_template_version` to the one that it runs.",
)
FEATURE_LOST = Reason(
    "eks-feature-lost",
    "unsafe",
    "Version 21 has no input for something that this call uses.",
    "Declare it outside the module, with a `moved` block, or check that you can do without it.",
)
NEW_EFFECT = Reason(
    "eks-new-effect",
    "unsafe",
    "Version 21 obeys a setting that version 20 ignored.",
    "Delete the setting, or check that you want its effect.",
)
UNREAD_INPUT = Reason(
    "eks-unread-input",
    "unsafe",
    "The files do not show all of an input's value, and version 21 drops the keys that it does not know.",
    "Check that value against the tables in docs/eks-module.md, or give its variable a type.",
)
KARPENTER_POLICY = Reason(
    "eks-karpenter-policy",
    "unsafe",
    "The policy of Karpenter's controller changes in a way that can stop it, or that IAM can refuse.",
    "Run Karpenter 1.x first. If the policy is too long, set `enable_inline_policy = true`.",
)
WOULD_FAIL = Reason(
    "eks-would-fail",
    "unsafe",
    "A plan or an apply can fail on version 21.",
    "Remove what the finding names. For `depends_on`, you can instead apply its target first, with `-target`.",
)
DEFERRED_READ = Reason(
    "eks-deferred-read",
    "unsafe",
    "The first plan changes the module, so data sources that have `depends_on` on it are read only at apply.",
    "Apply the module first with `-target`, or check the plan for what those unknown values replace.",
)
EARLY_RELEASE = Reason(
    "eks-early-release",
    "unsafe",
    "The call is on an early 20.x, or on no fixed version, and later 20.x releases change what it runs.",
    "Apply version 20.37.2 first, and run tfrewrite again.",
)
TOO_OLD = Reason(
    "eks-too-old",
    "none",
    "The call is written for a version below 20.",
    "Follow the module's upgrade guides up to 20.37.2, apply, and run tfrewrite again.",
)
NO_EQUIVALENT = Reason(
    "eks-no-equivalent",
    "none",
    "The code uses an input or an output that version 21 does not have, or lacks an input that it requires.",
    "Change that code by hand, and run tfrewrite again.",
)
DROPPED_KEY = Reason(
    "eks-dropped-key",
    "unsafe",
    "Version 21 ignores the key today. Under its new name it starts to count.",
    "Read the plan for its effect.",
)
DEPENDS_ON = Reason(
    "eks-depends-on",
    "none",
    "`depends_on` on the call fails a first plan, and removing it would lose a dependency.",
    "Pass attributes of those objects as inputs, and remove `depends_on`.",
)
AWS_REFUSES = Reason(
    "aws-6-refuses",
    "none",
    "Version 6 of the aws provider refuses this, and no rewrite is exact.",
    "Change it by hand while on aws 5, and run tfrewrite again.",
)
AWS_CHANGES = Reason(
    "aws-6-changes",
    "unsafe",
    "The block has another default or meaning in version 6 of the aws provider.",
    "Set the argument that the finding names, and run tfrewrite again.",
)
AWS_UNREAD_MODULE = Reason(
    "aws-6-unread-module",
    "unsafe",
    "A remote module shares the aws provider, and nothing shows that it works with version 6.",
    "Run `terraform get`, so that tfrewrite can read it.",
)
AWS_OLD_MODULE = Reason(
    "aws-6-old-module",
    "none",
    "A remote module shares the aws provider, and does not work with version 6.",
    "Upgrade it at the same time, by hand, or replace it first.",
)

OF_THE_UPGRADE = (
    *(NEEDS_STATE, NODES_REPLACED, FEATURE_LOST, NEW_EFFECT, UNREAD_INPUT, KARPENTER_POLICY, WOULD_FAIL),
    *(DEFERRED_READ, EARLY_RELEASE, TOO_OLD, NO_EQUIVALENT, AWS_REFUSES, AWS_CHANGES),
    *(AWS_UNREAD_MODULE, AWS_OLD_MODULE, OLD_VERSION, OPEN_VERSION),
)
