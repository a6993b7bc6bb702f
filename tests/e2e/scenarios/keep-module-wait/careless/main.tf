# Careless: direct references do not wait for the module's access entry.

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

provider "kubernetes" {
  host                   = module.eks.cluster_endpoint
  cluster_ca_certificate = base64decode(module.eks.cluster_certificate_authority_data)
  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", module.eks.cluster_name, "--region", "eu-west-1", "--output", "json"]
  }
}

resource "kubernetes_config_map" "a" {
  metadata {
    name = "${var.run}-config-a"
  }
}
