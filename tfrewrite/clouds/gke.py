"""Google Kubernetes Engine."""

from tfrewrite.clouds.cluster_type import ClusterType

GKE = ClusterType(
    "google_container_cluster",
    scope=("location", "project"),
    connection=("endpoint", "master_auth", "private_cluster_config", "control_plane_endpoints_config"),
    module_words=("gke", "kubernetes-engine"),
)
