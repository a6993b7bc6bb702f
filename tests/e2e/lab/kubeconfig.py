"""The text of a kubeconfig with one context."""

import json


def kubeconfig(server: str, ca: str, token: str = "", cluster_name: str = "") -> str:
    """Given a cluster's name, it signs in with the AWS CLI, as after `aws eks update-kubeconfig`."""
    command = {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "aws"}
    args = ["eks", "get-token", "--cluster-name", cluster_name, "--output", "json"]
    user = {"exec": {**command, "args": args}} if cluster_name else {"token": token}
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
            "clusters": [{"name": "lab", "cluster": {"server": server, "certificate-authority-data": ca}}],
            "users": [{"name": "lab", "user": user}],
        }
    )
