provider "aws" {
  region = "eu-west-1"
}

resource "aws_eks_cluster" "this" {
  name     = "demo"
  role_arn = "arn:aws:iam::111122223333:role/eks"

  vpc_config {
    subnet_ids = ["subnet-1", "subnet-2"]
  }
}

resource "terraform_data" "nodes" {
  input = aws_eks_cluster.this.name
}

data "aws_eks_cluster" "this" {
  name       = "demo"
  depends_on = [terraform_data.nodes]
}

provider "kubernetes" {
  host                   = data.aws_eks_cluster.this.endpoint
  cluster_ca_certificate = base64decode(data.aws_eks_cluster.this.certificate_authority[0].data)

  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", "demo", "--output", "json"]
  }
}

resource "kubernetes_config_map_v1" "a" {
  metadata {
    name = "${var.run}-config-a"
  }
}
