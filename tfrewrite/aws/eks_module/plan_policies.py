"""Whether an IAM policy in a plan still allows what it did, and no more than version 21 is known to add."""

import json
from typing import Any

from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.state.attributes import Difference

Grant = tuple[str, str, str]
"""An action, a resource, and the rest of their statement."""


def harmless_policy_change(address: Address, difference: Difference) -> str:
    """Why it is harmless. Empty if it is not, or if this is no policy."""
    if difference.path not in (("policy",), ("assume_role_policy",)):
        return ""
    try:
        before, after = _grants(difference.before), _grants(difference.after)
    except (TypeError, ValueError, KeyError, AttributeError):
        return ""
    if address.type == "aws_sqs_queue_policy":
        before, after = (
            {(*it[:2], it[2].replace('"Bool"', '"StringEquals"')) for it in each} for each in (before, after)
        )
    if before == after:
        return "The policy allows what it did."
    is_known = all(
        action in table.NEW_ACTIONS or any(it in resource for it in table.NEW_RESOURCES)
        for action, resource, _ in after - before
    )
    if before < after and is_known and not is_too_long(address, difference.after):
        return "The policy loses nothing, and gains only what later releases of the module add."
    return ""


def is_too_long(address: Address, policy: object) -> bool:
    """IAM does not count white space."""
    size = len("".join(policy.split())) if isinstance(policy, str) else 0
    return address.type == "aws_iam_policy" and size > table.POLICY_SIZE_LIMIT


def _grants(policy: Any) -> set[Grant]:
    found = set[Grant]()
    for statement in _listed(json.loads(policy)["Statement"]):
        rest = {key: it for key, it in statement.items() if key not in ("Sid", "Action", "Resource")}
        text = json.dumps(_normal(rest), sort_keys=True)
        actions, resources = (_listed(statement.get(key, "")) for key in ("Action", "Resource"))
        found |= {(action, resource, text) for action in actions for resource in resources}
    return found


def _normal(value: Any) -> Any:
    """IAM takes a list of one for its element, and ignores the order."""
    if isinstance(value, dict):
        return {key: _normal(it) for key, it in value.items()}
    return sorted(map(str, _listed(value)))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
