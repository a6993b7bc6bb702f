terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}

provider "aws" {
  region                  = "eu-west-1"
  skip_metadata_api_check = true
}

variable "mode" {
  default = "CONFIG_MAP"
}

variable "other" {
  default = "a"
}

module "eks" {
  source = "./eks"
  mode   = var.mode
  other  = var.other
}

data "aws_eks_cluster" "this" {
  name       = "demo"
  depends_on = [module.eks]
}

provider "kubernetes" {
  host                   = data.aws_eks_cluster.this.endpoint
  cluster_ca_certificate = base64decode(data.aws_eks_cluster.this.certificate_authority[0].data)
  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", "demo"]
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
      args        = ["eks", "get-token", "--cluster-name", "demo"]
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
    args        = ["eks", "get-token", "--cluster-name", "demo"]
  }
}

resource "kubectl_manifest" "a" {
  yaml_body = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "${var.run}-manifest-a", namespace = "default" } })
}
