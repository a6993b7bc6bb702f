terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}

provider "kubernetes" {
  host                   = var.host
  cluster_ca_certificate = base64decode(var.ca)
  exec {
    api_version = "client.authentication.k8s.io/v1alpha1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", "demo", "--output", "json"]
  }
}

resource "kubernetes_config_map" "a" {
  metadata {
    name = "${var.run}-config-a"
  }
}

provider "helm" {
  kubernetes = {
    host                   = var.host
    cluster_ca_certificate = base64decode(var.ca)
    exec = {
      api_version = "client.authentication.k8s.io/v1alpha1"
      command     = "aws"
      args        = ["eks", "get-token", "--cluster-name", "demo", "--output", "json"]
    }
  }
}

resource "helm_release" "a" {
  name  = "${var.run}-release-a"
  chart = var.chart
  wait  = false
}

provider "kubectl" {
  host                   = var.host
  cluster_ca_certificate = base64decode(var.ca)
  load_config_file       = false
  exec {
    api_version = "client.authentication.k8s.io/v1alpha1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", "demo", "--output", "json"]
  }
}

resource "kubectl_manifest" "a" {
  yaml_body = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "${var.run}-manifest-a", namespace = "default" } })
}
