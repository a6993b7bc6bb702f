terraform {
  required_providers {
    helm = {
      source  = "hashicorp/helm"
      version = "~> 2.17"
    }
  }
}

variable "password" {
  default   = "planted-secret"
  sensitive = true
}

resource "helm_release" "full" {
  name          = "${var.run}-full"
  chart         = "./chart"
  recreate_pods = true
  values        = ["replicas: 1", "token: ${var.password}"]

  set {
    name  = "zone"
    value = "north"
  }
  set {
    name  = "auth.user"
    value = var.password
  }
  set_list {
    name  = "hosts"
    value = ["b", "", "a"]
  }
  set_sensitive {
    name  = "auth.password"
    value = "planted-secret-too"
  }
}

module "app" {
  source   = "./app"
  for_each = toset(["red"])
  name     = "${var.run}-${each.key}"
  first    = helm_release.full.metadata[0].revision
}

resource "terraform_data" "note" {
  input            = "first"
  triggers_replace = helm_release.full.metadata[0].revision
}
