"""Azure Kubernetes Service."""

from tfrewrite.clouds.cluster_type import ClusterType

AKS = ClusterType(
    "azurerm_kubernetes_cluster",
    scope=("resource_group_name",),
    connection=("kube_config", "kube_admin_config", "kube_config_raw", "kube_admin_config_raw", "fqdn", "private_fqdn"),
    module_words=("aks", "managedcluster"),
)
