resource "kubernetes_config_map" "old" {
  count = 2
  metadata {
    name = "${var.run}-${count.index}"
  }
}

module "before" {
  source = "./team"
  name   = "${var.run}-team"
}

resource "helm_release" "quay" {
  name       = var.run
  chart      = "./chart"
  depends_on = [module.before]
}
