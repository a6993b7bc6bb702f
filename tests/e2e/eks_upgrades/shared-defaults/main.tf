# Defaults in a local, lists where 21 wants maps, and a submodule that is called directly.
locals {
  node_defaults = {
    instance_type = "m6i.large"
    block_device_mappings = [
      { device_name = "/dev/xvdb", ebs = { volume_size = 80 } },
      { device_name = "/dev/xvda", ebs = { volume_size = 20 } },
    ]
  }
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.11"

  cluster_name            = "dunlin"
  cluster_version         = "1.31"
  vpc_id                  = aws_vpc.main.id
  subnet_ids              = aws_subnet.private[*].id
  dataplane_wait_duration = "0s"

  self_managed_node_group_defaults = local.node_defaults

  self_managed_node_groups = {
    spot = {
      desired_size               = 0 # moto never fills a mixed group.
      delete_timeout             = "20m"
      use_mixed_instances_policy = true
      mixed_instances_policy = {
        instances_distribution = { on_demand_percentage_above_base_capacity = 20 }
        override = [
          { instance_type = "m5.large" }, # The cheapest.
          { instance_type = "m6i.large" },
        ]
      }
    }
  }
}

module "storage_nodes" {
  source  = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
  version = "~> 20.11"

  name                 = "storage"
  cluster_name         = module.eks.cluster_name
  cluster_version      = module.eks.cluster_version
  cluster_service_cidr = module.eks.cluster_service_cidr
  subnet_ids           = aws_subnet.private[*].id
  ami_type             = "BOTTLEROCKET_ARM_64"
  taints               = [{ key = "disk", effect = "NO_SCHEDULE" }]
}
