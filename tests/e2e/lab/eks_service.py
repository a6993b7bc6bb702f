"""As much of EKS and of SSM's public AMI parameters as the community EKS module calls. moto has no addons."""

import json
import uuid
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from .server import Request, Response

Item = dict[str, Any]

# By the segment of the path: the key in the reply, and the field that names it.
_KINDS = {
    "clusters": ("cluster", "name"),
    "node-groups": ("nodegroup", "nodegroupName"),
    "addons": ("addon", "addonName"),
    "access-entries": ("accessEntry", "principalArn"),
    "fargate-profiles": ("fargateProfile", "fargateProfileName"),
    "pod-identity-associations": ("association", "associationId"),
}
_NOT_FOUND = Response({}, HTTPStatus.NOT_FOUND, {"x-amzn-ErrorType": "ResourceNotFoundException"})
_UPDATED = {"update": {"id": "update-1", "status": "Successful"}}
_ADDON_VERSIONS = [
    {"addonVersion": "v2.0.0-eksbuild.1", "compatibilities": [{"defaultVersion": False}]},
    {"addonVersion": "v1.0.0-eksbuild.1", "compatibilities": [{"defaultVersion": True}]},
]


def ami_parameters(request: Request) -> Response:
    name = json.loads(request.body)["Name"]
    value = "ami-0123456789abcdef0" if name.endswith("image_id") else "1.31.0-newest"
    return Response({"Parameter": {"Name": name, "Type": "String", "Value": value, "Version": 1}})


class EksService:
    def __init__(self, network_of: Callable[[str, str], Item]) -> None:
        """`network_of` gives the VPC and a new security group for a cluster's name and one of its subnets."""
        self._network_of = network_of
        self._items: dict[tuple[str, ...], Item] = {}
        self.writes: list[str] = []
        """Each request that changed something other than tags."""

    def __call__(self, request: Request) -> Response:
        url, body = urlsplit(request.target), json.loads(request.body or "{}")
        path, query = tuple(map(unquote, url.path.strip("/").split("/"))), parse_qs(url.query)
        if request.method != "GET" and path[0] != "tags":
            self.writes.append(f"{request.method} {url.path}")
        match request.method, path:
            case _, ("addons", "supported-versions"):
                return Response({"addons": [{"addonName": query["addonName"][0], "addonVersions": _ADDON_VERSIONS}]})
            case _, ("tags", arn):
                item = next(it for it in self._items.values() if arn in it.values())
                tags = item.get("tags", {}) | body.get("tags", {})
                item["tags"] = {key: value for key, value in tags.items() if key not in query.get("tagKeys", ())}
                return Response({"tags": item["tags"]})
            case _, (*_, "update" | "update-config" | "update-version") | (*_, "updates", _):
                return Response(_UPDATED)
            case method, (*_, "access-policies"):
                policies = self._items.setdefault(path, {"associatedAccessPolicies": []})
                policies["associatedAccessPolicies"] += [body | {"associatedAt": 1, "modifiedAt": 1}] * (
                    method == "POST"
                )
                return Response(policies)
            case "POST", (*_, segment) if segment in _KINDS:
                return Response({_KINDS[segment][0]: self._create(path, body)})
            case "GET", (*_, segment, _) if path in self._items:
                return Response({_KINDS[segment][0]: self._items[path]})
        return _NOT_FOUND

    def _create(self, path: tuple[str, ...], given: Item) -> Item:
        kind, field = _KINDS[path[-1]]
        name = given.get(field, f"a-{uuid.uuid4().hex[:8]}")
        arn = {"arn" if kind == "cluster" else f"{kind}Arn": f"arn:aws:eks:eu-west-1:123456789012:{kind}/{name}"}
        item = given | arn | {field: name, "status": "ACTIVE", "createdAt": 1, "modifiedAt": 1}
        item = self._as_cluster(item) if kind == "cluster" else _filled_in(kind, item) | item | {"clusterName": path[1]}
        self._items[*path, name] = item
        return item

    def _as_cluster(self, item: Item) -> Item:
        name, vpc = item["name"], item["resourcesVpcConfig"]
        network = {"ipFamily": "ipv4", "serviceIpv4Cidr": "172.20.0.0/16"}
        return {
            "upgradePolicy": {"supportType": "EXTENDED"},
            **item,
            "endpoint": "https://127.0.0.1:6443",
            "platformVersion": "eks.1",
            "certificateAuthority": {"data": "Y2E="},
            "identity": {"oidc": {"issuer": f"https://127.0.0.1/id/{name}"}},
            "accessConfig": {"authenticationMode": item["accessConfig"]["authenticationMode"]},
            "kubernetesNetworkConfig": network | item.get("kubernetesNetworkConfig", {}),
            "resourcesVpcConfig": vpc | self._network_of(name, vpc["subnetIds"][0]),
        }


def _filled_in(kind: str, item: Item) -> Item:
    """What EKS chooses where the request does not."""
    if kind == "nodegroup":
        return {
            "amiType": "AL2_x86_64" if item.get("version", "1.31") < "1.30" else "AL2023_x86_64_STANDARD",
            "capacityType": "ON_DEMAND",
            "releaseVersion": "1.31.0-at-creation",
            "resources": {"autoScalingGroups": [{"name": "nodes"}]},
        }
    return {"accessEntry": {"username": "mock"}, "association": {"disableSessionTags": False}}.get(kind, {})
