"""The text of a kubeconfig with one context."""

import json


def kubeconfig(server: str, ca: str, token: str = "") -> str:
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
            "clusters": [{"name": "lab", "cluster": {"server": server, "certificate-authority-data": ca}}],
            "users": [{"name": "lab", "user": {"token": token}}],
        }
    )
