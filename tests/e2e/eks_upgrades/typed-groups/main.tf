# Groups from a typed variable, through a loop in a local. One runs Amazon Linux 2, which only the state shows.
variable "pools" {
  type = map(object({
    size      = number
    release   = optional(string, "1.31")
    image     = optional(string)
    dedicated = optional(bool, false)
  }))
  default = {
    web   = { size = 2 }
    batch = { size = 1, release = "1.29", dedicated = true }
  }
}

locals {
  groups = {
    for name, pool in var.pools : name => {
      desired_size    = pool.size
      cluster_version = pool.release
      ami_type        = pool.image
      taints = !pool.dedicated ? [] : [{
        key    = "pool"
        value  = name
        effect = "NO_SCHEDULE"
      }]
    }
  }
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "20.37.2"

  cluster_name            = "heron"
  cluster_version         = "1.31"
  vpc_id                  = aws_vpc.main.id
  subnet_ids              = aws_subnet.private[*].id
  dataplane_wait_duration = "0s"

  eks_managed_node_groups = local.groups
}
