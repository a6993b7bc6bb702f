"""The resource types that kubernetes 3 deprecates, and their successors."""

_SAME_STATE = """
    api_service cluster_role cluster_role_binding config_map default_service_account deployment endpoints
    ingress_class job limit_range namespace network_policy persistent_volume persistent_volume_claim pod
    priority_class replication_controller resource_quota role role_binding secret service service_account
    stateful_set storage_class mutating_webhook_configuration validating_webhook_configuration
"""
_SAME_DATA_SOURCES = "config_map namespace persistent_volume_claim pod secret service service_account storage_class"

RESOURCE_SUCCESSORS = {
    **{f"kubernetes_{name}": f"kubernetes_{name}_v1" for name in _SAME_STATE.split()},
    "kubernetes_daemonset": "kubernetes_daemon_set_v1",
}
"""Both names have one schema and call one API, so a state needs nothing but the new name."""

DATA_SUCCESSORS = {f"kubernetes_{name}": f"kubernetes_{name}_v1" for name in _SAME_DATA_SOURCES.split()}

SUCCESSORS = {"resource": RESOURCE_SUCCESSORS, "data": DATA_SUCCESSORS}

_OTHER_API = "the old type calls a v1beta1 API"

DIFFERING_SUCCESSORS = {
    "kubernetes_certificate_signing_request": (
        "kubernetes_certificate_signing_request_v1",
        "it requires `signer_name`",
    ),
    "kubernetes_cron_job": ("kubernetes_cron_job_v1", _OTHER_API),
    "kubernetes_csi_driver": ("kubernetes_csi_driver_v1", _OTHER_API),
    "kubernetes_horizontal_pod_autoscaler": ("kubernetes_horizontal_pod_autoscaler_v2", "it calls another API version"),
    "kubernetes_ingress": ("kubernetes_ingress_v1", "it has `default_backend`, `service` and `path_type`"),
    "kubernetes_pod_disruption_budget": ("kubernetes_pod_disruption_budget_v1", _OTHER_API),
}
"""Each with its successor, and how that differs. Only `kubernetes_ingress` is a data source too."""

REMOVED_TYPES = ("kubernetes_pod_security_policy", "kubernetes_pod_security_policy_v1beta1")
"""kubernetes 3 does not have these."""
