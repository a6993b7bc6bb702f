variable "vpc_id" {}
variable "subnet_ids" {}
variable "addons" {}
variable "groups" {}

variable "create" {
  default = true
}

variable "encryption" {
  default = {}
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"
  count   = var.create ? 1 : 0

  cluster_name              = "plover"
  cluster_version           = "1.31"
  cluster_encryption_config = var.encryption
  vpc_id                    = var.vpc_id
  subnet_ids                = var.subnet_ids
  dataplane_wait_duration   = "0s"

  cluster_addons = var.addons

  eks_managed_node_group_defaults = {
    # Small and quick to start.
    ami_type = "BOTTLEROCKET_x86_64"
  }
  eks_managed_node_groups = var.groups
}
