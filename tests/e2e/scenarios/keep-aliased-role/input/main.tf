provider "aws" {
  region                  = "eu-west-1"
  skip_metadata_api_check = true
}

provider "aws" {
  region                  = "eu-west-1"
  skip_metadata_api_check = true
  alias                   = "admin"
  profile                 = "deploy"
  assume_role {
    role_arn = "arn:aws:iam::111122223333:role/admin"
  }
}

data "aws_eks_cluster" "this" {
  name = "demo"
}

data "aws_eks_cluster_auth" "this" {
  provider = aws.admin
  name     = "demo"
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
