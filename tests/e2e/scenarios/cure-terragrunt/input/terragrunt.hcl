locals {
  region  = "eu-west-1"
  profile = "deploy"
  prefix  = "de"
}

generate "providers" {
  path      = "providers.tf"
  if_exists = "overwrite_terragrunt"
  contents  = <<-EOT
    provider "aws" {
      region                  = "${local.region}"
      profile                 = "${local.profile}"
      skip_metadata_api_check = true
    }

    data "aws_eks_cluster_auth" "this" {
      name = "${local.prefix}$${var.cluster_suffix}"
    }

    provider "kubernetes" {
      host                   = "$${var.host}"
      cluster_ca_certificate = base64decode(var.ca)
      token                  = data.aws_eks_cluster_auth.this.token
    }
  EOT
}
