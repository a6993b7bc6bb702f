provider "aws" {
  region                  = "eu-west-1"
  skip_metadata_api_check = true
  profile                 = "deploy"
  assume_role {
    role_arn = "arn:aws:iam::111122223333:role/admin"
  }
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
    args        = ["eks", "get-token", "--cluster-name", "demo", "--region", "eu-west-1", "--output", "json"]
  }
}

resource "kubernetes_config_map" "a" {
  metadata {
    name = "${var.run}-config-a"
  }
}
