"""What keeps Karpenter's controller and nodes their roles and their permissions."""

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.aws.eks_module.call_state import CallState
from tfrewrite.aws.eks_module.calls import Call, calls_in
from tfrewrite.aws.eks_module.conversion import Target
from tfrewrite.aws.eks_module.input_values import Possible
from tfrewrite.aws.eks_module.inputs import Inputs
from tfrewrite.aws.eks_module.new_code import Line, map_code, object_code, operand_code
from tfrewrite.aws.eks_module.outcome import Outcome
from tfrewrite.aws.eks_module.policies import keep_policy
from tfrewrite.hcl.strings import quote

_ASSOCIATION, _OVERRIDES = "create_pod_identity_association", "iam_role_override_assume_policy_documents"
_SHORTEST_REGION, _LONGEST_REGION = len("us-east-1"), len("ap-southeast-2")
_OWN_NAMES = ("queue_name", "node_iam_role_name", "node_iam_role_path", "node_iam_role_arn")
_ROOM_FOR_A_NAME = 64


class Karpenter:
    def __init__(self, call: Call, outcome: Outcome, running: CallState) -> None:
        self._call, self._outcome, self._running = call, outcome, running
        self._arguments = call.arguments.possible

    def keep(self, karpenter: Target) -> None:
        inputs = karpenter.inputs
        if karpenter.members and not inputs["create_iam_role"].is_fixed_at(False):
            self._keep_trust(inputs)
            self._check_policy_size(inputs)
        if karpenter.members and not inputs["create_node_iam_role"].is_fixed_at(False):
            keep_policy(table.REGISTRY_ACCESS, self._call, inputs, None, self._outcome, self._running)

    def _keep_trust(self, inputs: Inputs) -> None:
        irsa, pod_identity, association = inputs["enable_irsa"], inputs["enable_pod_identity"], inputs[_ASSOCIATION]
        sid = None  # A statement with the Sid of the module's own takes its place.
        if pod_identity.is_fixed_at(False):
            sid = quote("PodIdentity")
            inputs.assign(_ASSOCIATION, "false")
        elif not pod_identity.is_fixed:
            sid = f'{operand_code(pod_identity.code)} ? "" : "PodIdentity"'
            if association.may_be_turned_on:
                inputs.assign(_ASSOCIATION, f"{operand_code(pod_identity.code)} && {operand_code(association.code)}")
        is_trusted = pod_identity.possible.is_unset or pod_identity.possible.is_always(True)
        if not is_trusted and not irsa.possible.is_always(True):
            self._outcome.risk(reasons.NEW_EFFECT, "", "the role starts to trust EKS Pod Identity", pod_identity.place)
        if irsa.may_be_turned_on and inputs["irsa_oidc_provider_arn"].possible.values:
            documents = f"[jsonencode({_trust_document(inputs, sid)})]"
            inputs.assign(_OVERRIDES, documents if irsa.is_fixed else f"{operand_code(irsa.code)} ? {documents} : []")
            self._outcome.kept.append("the IRSA trust")

    def _check_policy_size(self, inputs: Inputs) -> None:
        names, regions = self._cluster_names(), self._regions()
        own_names = _ROOM_FOR_A_NAME * sum(self._arguments[key].may_be_on for key in _OWN_NAMES)
        least = _policy_size(max(map(len, names or [""])), max(map(len, regions), default=_SHORTEST_REGION))
        most = (
            least + own_names + (0 if regions else _policy_size(0, _LONGEST_REGION) - _policy_size(0, _SHORTEST_REGION))
        )
        limit, place = f"IAM's limit of {table.POLICY_SIZE_LIMIT:,} characters", self._call.place("cluster_name")
        if least > table.POLICY_SIZE_LIMIT:
            inputs.assign("enable_inline_policy", "true")
            text = f"the policy outgrows {limit}, so it is deleted and an inline one takes its place"
            self._outcome.risk(reasons.KARPENTER_POLICY, "", text, place)
        elif not names or most > table.POLICY_SIZE_LIMIT or self._arguments["iam_policy_statements"].may_be_on:
            self._outcome.risk(
                reasons.KARPENTER_POLICY, "", f"the policy may outgrow {limit}, and then the apply fails", place
            )

    def _cluster_names(self) -> set[str]:
        """Empty if one is not known."""
        of_clusters = {it.address: it.arguments.possible["cluster_name"] for it in calls_in(self._call.module)}
        names = Possible.any_of(
            of_clusters.get(it.reference.address, Possible((it,))) if it.reference else Possible((it,))
            for it in self._arguments["cluster_name"].values
        )
        if names.is_known:
            return names.texts
        tags = self._running.values("aws_cloudwatch_event_rule", "tags")
        running = [
            *self._running.values("aws_eks_access_entry", "cluster_name"),
            *((it or {}).get("ClusterName") for it in tags),
        ]
        return set() if self._running.missing else set(filter(None, running))

    def _regions(self) -> set[str]:
        """Empty if one is not known."""
        if not self._running.missing:
            return set(filter(None, self._running.values("aws_region", "name")))
        blocks = [block for module in self._call.module.with_callers() for block in module.blocks("provider", "aws")]
        regions = [Possible.of_arguments(block)["region"] for block in blocks]
        is_known = all(it.is_known and not it.may_be_unset for it in regions)
        return {text for it in regions for text in it.texts} if is_known else set()


def _policy_size(cluster_name: int, region: int) -> int:
    return (
        table.KARPENTER_POLICY_SIZE
        + table.SIZE_PER_CLUSTER_CHARACTER * cluster_name
        + table.SIZE_PER_REGION_CHARACTER * region
    )


def _trust_document(inputs: Inputs, sid: str | None) -> str:
    provider = inputs["irsa_oidc_provider_arn"].code
    accounts, test = inputs["irsa_namespace_service_accounts"], inputs["irsa_assume_role_condition_test"]
    issuer = f'${{replace({provider}, "/^(.*provider/)/", "")}}'
    subjects = (
        '"system:serviceaccount:karpenter:karpenter"'
        if accounts.possible.is_unset
        else f'formatlist("system:serviceaccount:%s", {accounts.code})'
    )
    claims = object_code([Line(f'"{issuer}:sub"', subjects), Line(f'"{issuer}:aud"', quote("sts.amazonaws.com"))])
    operator = (
        "StringEquals" if test.possible.is_unset else test.code if test.code.startswith('"') else f"({test.code})"
    )
    statement = {
        **({"Sid": sid} if sid else {}),
        "Effect": '"Allow"',
        "Action": '"sts:AssumeRoleWithWebIdentity"',
        "Principal": f"{{ Federated = {provider} }}",
        "Condition": object_code([Line(operator, claims)]),
    }
    return map_code({"Version": '"2012-10-17"', "Statement": f"[{map_code(statement)}]"})
