resource "kubernetes_namespace" "harbour" {
  metadata {
    name = "harbour"
  }
}

resource "helm_release" "tides" {
  name       = "tides"
  namespace  = kubernetes_namespace.harbour.metadata[0].name
  repository = "https://charts.example.com"
  chart      = "tides"
  version    = "1.4.2"

  set {
    name  = "replicas"
    value = 2
  }
}
