# The lab has no controllers, so nothing here waits for one, but for the volume.

locals {
  labels    = { app = "quay" }
  namespace = kubernetes_namespace.this.id
}

resource "kubernetes_namespace" "this" {
  metadata {
    name = var.run
  }
}

resource "kubernetes_api_service" "this" {
  metadata {
    name = "v1.${var.run}.example.com"
  }
  spec {
    group                  = "${var.run}.example.com"
    version                = "v1"
    group_priority_minimum = 1
    version_priority       = 1
  }
}

resource "kubernetes_cluster_role" "this" {
  metadata {
    name = var.run
  }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get"]
  }
}

resource "kubernetes_cluster_role_binding" "this" {
  metadata {
    name = var.run
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = kubernetes_cluster_role.this.metadata[0].name
  }
  subject {
    kind      = "ServiceAccount"
    name      = kubernetes_service_account.this.metadata[0].name
    namespace = local.namespace
  }
}

resource "kubernetes_ingress_class" "this" {
  metadata {
    name = var.run
  }
  spec {
    controller = "example.com/edge"
  }
}

resource "kubernetes_persistent_volume" "this" {
  metadata {
    name = var.run
  }
  spec {
    capacity     = { storage = "1Gi" }
    access_modes = ["ReadWriteOnce"]
    persistent_volume_source {
      host_path {
        path = "/srv/quay"
      }
    }
  }
}

resource "kubernetes_priority_class" "this" {
  metadata {
    name = var.run
  }
  value = 10
}

resource "kubernetes_storage_class" "this" {
  metadata {
    name = var.run
  }
  storage_provisioner = "example.com/disk"
}

resource "kubernetes_mutating_webhook_configuration" "this" {
  metadata {
    name = var.run
  }
  webhook {
    name                      = "${var.run}.example.com"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    client_config {
      service {
        name      = "hook"
        namespace = local.namespace
      }
    }
    rule {
      api_groups   = ["nothing.example.com"]
      api_versions = ["v1"]
      operations   = ["CREATE"]
      resources    = ["nothings"]
    }
  }
}

resource "kubernetes_validating_webhook_configuration" "this" {
  metadata {
    name = var.run
  }
  webhook {
    name                      = "${var.run}.example.com"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    client_config {
      service {
        name      = "hook"
        namespace = local.namespace
      }
    }
    rule {
      api_groups   = ["nothing.example.com"]
      api_versions = ["v1"]
      operations   = ["CREATE"]
      resources    = ["nothings"]
    }
  }
}

resource "kubernetes_config_map" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  data = { tide = "high" }
}

resource "kubernetes_secret" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  immutable   = true
  binary_data = { key = base64encode("planted-secret") }
}

resource "kubernetes_service_account" "this" {
  metadata {
    name      = "default"
    namespace = local.namespace
  }
}

resource "kubernetes_default_service_account" "this" {
  metadata {
    namespace = local.namespace
  }
  depends_on = [kubernetes_service_account.this]
}

resource "kubernetes_role" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get"]
  }
}

resource "kubernetes_role_binding" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = kubernetes_role.this.metadata[0].name
  }
  subject {
    kind      = "ServiceAccount"
    name      = kubernetes_service_account.this.metadata[0].name
    namespace = local.namespace
  }
}

resource "kubernetes_deployment" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  wait_for_rollout = false
  spec {
    selector {
      match_labels = local.labels
    }
    template {
      metadata {
        labels = local.labels
      }
      spec {
        container {
          name  = "app"
          image = "registry.invalid/app:1"
        }
      }
    }
  }
}

resource "kubernetes_daemonset" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  wait_for_rollout = false
  spec {
    selector {
      match_labels = local.labels
    }
    template {
      metadata {
        labels = local.labels
      }
      spec {
        container {
          name  = "app"
          image = "registry.invalid/app:1"
        }
      }
    }
  }
}

resource "kubernetes_stateful_set" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  wait_for_rollout = false
  spec {
    service_name = var.run
    selector {
      match_labels = local.labels
    }
    template {
      metadata {
        labels = local.labels
      }
      spec {
        container {
          name  = "app"
          image = "registry.invalid/app:1"
        }
      }
    }
  }
}

resource "kubernetes_replication_controller" "this" {
  metadata {
    labels    = local.labels
    name      = var.run
    namespace = local.namespace
  }
  spec {
    replicas = 0
    selector = local.labels
    template {
      metadata {
        labels = local.labels
      }
      spec {
        container {
          name  = "app"
          image = "registry.invalid/app:1"
        }
      }
    }
  }
}

resource "kubernetes_job" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  wait_for_completion = false
  spec {
    template {
      metadata {
        labels = local.labels
      }
      spec {
        restart_policy = "Never"
        container {
          name  = "app"
          image = "registry.invalid/app:1"
        }
      }
    }
  }
}

resource "kubernetes_pod" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  target_state = ["Pending"]
  depends_on   = [kubernetes_default_service_account.this, kubernetes_limit_range.this]
  spec {
    automount_service_account_token = false
    container {
      name  = "app"
      image = "registry.invalid/app:1"
    }
  }
}

resource "kubernetes_service" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  spec {
    port {
      port = 80
    }
  }
}

resource "kubernetes_endpoints" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  subset {
    address {
      ip = "192.0.2.1"
    }
    port {
      port = 80
    }
  }
}

resource "kubernetes_limit_range" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  spec {
    limit {
      type = "PersistentVolumeClaim"
      max  = { storage = "2Gi" }
    }
  }
}

resource "kubernetes_resource_quota" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  spec {
    scopes = ["Terminating"]
  }
}

resource "kubernetes_network_policy" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  spec {
    policy_types = ["Ingress"]
    pod_selector {}
  }
}

resource "kubernetes_persistent_volume_claim" "this" {
  metadata {
    name      = var.run
    namespace = local.namespace
  }
  wait_until_bound = false
  spec {
    access_modes = ["ReadWriteOnce"]
    resources {
      requests = { storage = "1Gi" }
    }
  }
}
