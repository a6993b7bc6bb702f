terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}

provider "aws" {
  region                  = "eu-west-1"
  skip_metadata_api_check = true
}

data "aws_eks_cluster" "this" {
  name = "demo"
}

data "aws_eks_cluster_auth" "this" {
  name = "demo"
}

provider "kubernetes" {
  host                   = data.aws_eks_cluster.this.endpoint
  cluster_ca_certificate = base64decode(data.aws_eks_cluster.this.certificate_authority[0].data)
  token                  = data.aws_eks_cluster_auth.this.token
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
    token                  = data.aws_eks_cluster_auth.this.token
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
  token                  = data.aws_eks_cluster_auth.this.token
  load_config_file       = false
}

resource "kubectl_manifest" "a" {
  yaml_body = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "${var.run}-manifest-a", namespace = "default" } })
}

# Stands for anything that takes more than 15 minutes.
resource "terraform_data" "slow" {
  depends_on = [kubernetes_config_map.a, helm_release.a, kubectl_manifest.a]
  provisioner "local-exec" {
    command = "touch tokens-expired && sleep 11"
  }
}

resource "kubernetes_config_map" "b" {
  metadata {
    name = "${var.run}-config-b"
  }
  depends_on = [terraform_data.slow]
}

resource "helm_release" "b" {
  name       = "${var.run}-release-b"
  chart      = var.chart
  wait       = false
  depends_on = [terraform_data.slow]
}

resource "kubectl_manifest" "b" {
  yaml_body  = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "${var.run}-manifest-b", namespace = "default" } })
  depends_on = [terraform_data.slow]
}
