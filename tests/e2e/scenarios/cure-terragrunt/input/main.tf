variable "cluster_suffix" {
  default = "mo"
}

resource "kubernetes_config_map" "a" {
  metadata {
    name = "${var.run}-config-a"
  }
}
