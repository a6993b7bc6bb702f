"""As much of the GKE API as google_container_cluster and its data source call. Every cluster is the lab's one."""

import json
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from .server import Request, Response

_DONE = Response({"name": "operation-1", "status": "DONE"})


class Gke:
    def __init__(self, url: str, ca: str) -> None:
        self._address = {"endpoint": urlsplit(url).netloc, "masterAuth": {"clusterCaCertificate": ca}}
        self._cluster: dict[str, Any] | None = None

    def __call__(self, request: Request) -> Response:
        body = json.loads(request.body or "{}")
        match request.method, urlsplit(request.target).path.strip("/").split("/")[4:]:
            case "POST", [location, "clusters"]:
                made = {"location": location, "status": "RUNNING", "currentMasterVersion": "1.34.1"}
                network = {"networkConfig": {"network": body["cluster"]["network"]}}
                self._cluster = {"legacyAbac": {}, **body["cluster"], **made, **network, **self._address}
                return _DONE
            case "GET", [_, "operations", _]:
                return _DONE
            case "GET", [_, "clusters", _] if self._cluster:
                return Response(self._cluster)
            case "POST", [_, "clusters", action] if self._cluster and action.endswith(":setResourceLabels"):
                self._cluster["resourceLabels"] = body["resourceLabels"]
                return _DONE
        return Response({"error": {"code": 404, "message": "Not found"}}, HTTPStatus.NOT_FOUND)
