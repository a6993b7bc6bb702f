"""A call of the community EKS module is on version 21, and still written for 20."""

from collections.abc import Iterator

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module.calls import SOURCE_PARTS, Call
from tfrewrite.aws.eks_module.depends_on_and_outputs import DEPENDS_ON_FAILS, failing_waits
from tfrewrite.aws.eks_module.old_names import dropped_keys, removed_arguments, renamable_arguments, rename_arguments
from tfrewrite.aws.eks_module.outcome import where
from tfrewrite.aws.eks_module.terragrunt_calls import all_calls
from tfrewrite.lint import Context, Explanation, Finding, Fix, Rule, Trigger, common_reasons

_IF_APPLIED_ON_20 = (
    "If the cluster was last applied on version 20, do not apply yet: 21's defaults replace its nodes. "
    "Go back to 20, and use `--select eks-upgrade`."
)


def check(context: Context) -> Iterator[Finding]:
    for call in all_calls(context.module):
        if call.is_on_new:
            yield from _refused_arguments(call)
            yield from _dropped_keys(call)
            yield from _failing_wait(call)


def _refused_arguments(call: Call) -> Iterator[Finding]:
    block, verb = call.block, "ignores" if call.is_unit else "refuses"
    if renamed := renamable_arguments(call):
        message = f"version 21 of the EKS module {verb} {', '.join(f'`{name}`' for name in renamed)}"
        remedy = f"Rename to {', '.join(f'`{name}`' for name in renamed.values())}."
        if len(block.layers) > 1 or not call.arguments.literal_object:
            fix = Fix.by_hand(common_reasons.SET_ELSEWHERE.at())
        else:
            fix = Fix(rename_arguments(call), [reasons.DROPPED_KEY.at()] * call.is_unit, updates_readers=True)
        yield Finding(block, call.place(next(iter(renamed))), message, remedy, fix, assumes=_IF_APPLIED_ON_20)
    for name in removed_arguments(call):
        message, fix = f"version 21 of the EKS module {verb} `{name}`", Fix.by_hand(reasons.NO_EQUIVALENT.at())
        yield Finding(block, call.place(name), message, f"Remove it. {_IF_APPLIED_ON_20}", fix, name, subject=name)


def _dropped_keys(call: Call) -> Iterator[Finding]:
    for key in dropped_keys(call):
        message = f"version 21 of the EKS module silently ignores `{key.path}`"
        if key.changes:
            fix = Fix(key.changes, [reasons.DROPPED_KEY.at()], updates_readers=call.is_unit)
        else:
            fix = Fix.by_hand(
                (common_reasons.SET_ELSEWHERE if key.new_key else reasons.NO_EQUIVALENT).at(where(key.place))
            )
        remedy = f"Rename it to `{key.new_key}`." if key.new_key else "Declare that outside the module, or remove it."
        place = key.place if call.arguments.place.holds(key.place) else call.place(key.argument)
        yield Finding(call.block, place, message, remedy, fix, key.path, subject=key.path)


def _failing_wait(call: Call) -> Iterator[Finding]:
    for wait in failing_waits(call)[:1]:
        place = wait if call.block.whole.holds(wait) else call.block.whole
        remedy, fix = "Replace `depends_on` with references.", Fix.by_hand(reasons.DEPENDS_ON.at(where(wait)))
        message = f"on version 21 of the EKS module, {DEPENDS_ON_FAILS}"
        yield Finding(call.block, place, message, remedy, fix, "depends_on", subject="depends_on")


RULE = Rule(
    "eks-inputs",
    "A call of the EKS module 21 has inputs of version 20",
    tuple(Trigger("module", part) for part in SOURCE_PARTS),
    check,
    Explanation(
        symptom="`Unsupported argument` or `Invalid count argument`. Or no error at all: a group is upgraded with "
        "the cluster, or a policy statement applies without its condition.",
        cause="Version 21 renamed inputs. It refuses an old argument, but drops an old key of a group or a statement "
        "in silence. With `depends_on`, the counts of its groups are unknown in a first plan.",
        before="""\
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.19"

  cluster_name    = "quay"
  cluster_version = "1.33"
}
""",
        after="""\
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.19"

  name               = "quay"
  kubernetes_version = "1.33"
}
""",
        not_safe="A key that is dropped today starts to count once it is renamed. A removed input, and `depends_on`, "
        "need a person.",
        reasons=(reasons.DROPPED_KEY, reasons.NO_EQUIVALENT, reasons.DEPENDS_ON),
        title="Rename the EKS module's inputs",
    ),
)
