resource "kubernetes_config_map" "tides" {
  count = 1
  metadata {
    name = var.run
  }
}

moved {
  from = kubernetes_config_map.tides
  to   = kubernetes_config_map.tides[0]
}

resource "terraform_data" "restart" {
  lifecycle {
    replace_triggered_by = [kubernetes_config_map.tides[0].id]
  }
}
