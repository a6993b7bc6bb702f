locals {
  clusters = {
    blue  = "demo"
    green = "demo"
  }
}

provider "aws" {
  region                  = "eu-west-1"
  skip_metadata_api_check = true
}

data "aws_eks_cluster_auth" "this" {
  for_each = local.clusters
  name     = each.value
}

provider "kubernetes" {
  alias                  = "fleet"
  for_each               = local.clusters
  host                   = var.host
  cluster_ca_certificate = base64decode(var.ca)
  token                  = data.aws_eks_cluster_auth.this[each.key].token
}

resource "kubernetes_config_map" "a" {
  for_each = toset(keys(local.clusters))
  provider = kubernetes.fleet[each.key]
  metadata {
    name = "${var.run}-${each.key}"
  }
}
