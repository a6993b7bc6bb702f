terraform {
  required_providers {
    helm = {
      source  = "hashicorp/helm"
      version = "~> 2.17"
    }
  }
}

resource "helm_release" "quay" {
  name    = "${var.run}-${terraform.workspace}"
  chart   = "./chart"
  version = "0.1.0"

  set {
    name  = "zone"
    value = "north"
  }
}
