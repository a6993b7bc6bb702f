"""As much of Azure as azurerm_kubernetes_cluster and its data source call. Every cluster is the lab's one."""

import base64
import json
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from .cluster import Cluster
from .server import Request, Response

DUMMY_ID = "11111111-2222-3333-4444-555555555555"  # of the tenant, the subscription and the client
_NETWORK = {"networkPlugin": "azure", "loadBalancerSku": "standard", "outboundType": "loadBalancer"}


class Aks:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._created: dict[str, Any] | None = None

    def __call__(self, request: Request) -> Response:
        path = urlsplit(request.target).path
        if path == "/metadata/endpoints":
            return Response(_environment(f"https://{request.headers['Host']}"))
        if path.endswith("/token"):
            claims = _encode(json.dumps(dict.fromkeys(("oid", "tid", "appid"), DUMMY_ID))).rstrip("=")
            return Response({"access_token": f"e30.{claims}.unsigned", "token_type": "Bearer", "expires_in": 3600})
        match request.method, path.partition("/managedClusters/")[2].split("/"):
            case "PUT", [name] if name:
                self._created = {**json.loads(request.body), "id": path, "name": name}
                self._created["properties"] |= {"provisioningState": "Succeeded", "networkProfile": _NETWORK}
                return Response(self._created)
            case "GET", [name] if name and self._created:
                return Response(self._created)
            case "POST", [_, "listClusterUserCredential"] if self._created:
                return Response({"kubeconfigs": [{"name": "clusterUser", "value": _encode(self._kubeconfig())}]})
        return Response({"error": {"code": "ResourceNotFound", "message": "Not found"}}, HTTPStatus.NOT_FOUND)

    def _kubeconfig(self) -> str:
        cluster = self._cluster
        user = {"client-certificate-data": cluster.ca, "client-key-data": _encode(cluster.private_key)}
        return json.dumps(
            {
                "clusters": [
                    {"name": "lab", "cluster": {"server": cluster.url, "certificate-authority-data": cluster.ca}}
                ],
                "users": [{"name": "lab", "user": user}],
            }
        )


def _environment(url: str) -> dict[str, Any]:
    """Sends the provider here for everything."""
    return {
        "name": "Lab",
        "resourceManager": url,
        "microsoftGraphResourceId": url,
        "authentication": {"loginEndpoint": url, "audiences": [url], "tenant": "common", "identityProvider": "AAD"},
        "suffixes": {"storage": "storage.lab.test", "keyVaultDns": "vault.lab.test"},
    }


def _encode(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
