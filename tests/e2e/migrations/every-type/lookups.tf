data "kubernetes_config_map" "this" {
  metadata {
    name      = kubernetes_config_map.this.metadata[0].name
    namespace = local.namespace
  }
}

data "kubernetes_namespace" "this" {
  metadata {
    name = kubernetes_namespace.this.metadata[0].name
  }
}

data "kubernetes_persistent_volume_claim" "this" {
  metadata {
    name      = kubernetes_persistent_volume_claim.this.metadata[0].name
    namespace = local.namespace
  }
}

data "kubernetes_pod" "this" {
  metadata {
    name      = kubernetes_pod.this.metadata[0].name
    namespace = local.namespace
  }
}

data "kubernetes_secret" "this" {
  metadata {
    name      = kubernetes_secret.this.metadata[0].name
    namespace = local.namespace
  }
}

data "kubernetes_service" "this" {
  metadata {
    name      = kubernetes_service.this.metadata[0].name
    namespace = local.namespace
  }
}

data "kubernetes_service_account" "this" {
  metadata {
    name      = kubernetes_service_account.this.metadata[0].name
    namespace = local.namespace
  }
}

data "kubernetes_storage_class" "this" {
  metadata {
    name = kubernetes_storage_class.this.metadata[0].name
  }
}

output "uids" {
  value = [
    data.kubernetes_config_map.this.metadata[0].uid,
    data.kubernetes_namespace.this.metadata[0].uid,
    data.kubernetes_persistent_volume_claim.this.metadata[0].uid,
    data.kubernetes_pod.this.metadata[0].uid,
    data.kubernetes_secret.this.metadata[0].uid,
    data.kubernetes_service.this.metadata[0].uid,
    data.kubernetes_service_account.this.metadata[0].uid,
    data.kubernetes_storage_class.this.metadata[0].uid,
  ]
}
