# Careless: the profile goes into args with no guard.

terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}

variable "profile" {
  type    = string
  default = null
}

provider "aws" {
  region                  = "eu-west-1"
  skip_metadata_api_check = true
  profile                 = var.profile
}

data "aws_eks_cluster" "this" {
  name = "demo"
}

provider "kubernetes" {
  host                   = data.aws_eks_cluster.this.endpoint
  cluster_ca_certificate = base64decode(data.aws_eks_cluster.this.certificate_authority[0].data)
  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", "demo", "--region", "eu-west-1", "--profile", var.profile, "--output", "json"]
  }
}

resource "kubernetes_config_map" "a" {
  metadata {
    name = "${var.run}-config-a"
  }
}

provider "helm" {
  kubernetes = {
    host                   = data.aws_eks_cluster.this.endpoint
    cluster_ca_certificate = base64decode(data.aws_eks_cluster.this.certificate_authority[0].data)
    exec = {
      api_version = "client.authentication.k8s.io/v1beta1"
      command     = "aws"
      args        = ["eks", "get-token", "--cluster-name", "demo", "--region", "eu-west-1", "--profile", var.profile, "--output", "json"]
    }
  }
}

resource "helm_release" "a" {
  name  = "${var.run}-release-a"
  chart = var.chart
  wait  = false
}

provider "kubectl" {
  host                   = data.aws_eks_cluster.this.endpoint
  cluster_ca_certificate = base64decode(data.aws_eks_cluster.this.certificate_authority[0].data)
  load_config_file       = false
  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", "demo", "--region", "eu-west-1", "--profile", var.profile, "--output", "json"]
  }
}

resource "kubectl_manifest" "a" {
  yaml_body = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "${var.run}-manifest-a", namespace = "default" } })
}
