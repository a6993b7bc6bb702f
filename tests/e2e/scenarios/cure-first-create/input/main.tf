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
  name = module.eks.cluster_name
}

data "aws_eks_cluster_auth" "this" {
  name = module.eks.cluster_name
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
