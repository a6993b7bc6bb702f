# Version 21 fills in the hop limit that this leaves out.
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.37"

  cluster_name            = "stint"
  cluster_version         = "1.31"
  vpc_id                  = aws_vpc.main.id
  subnet_ids              = aws_subnet.private[*].id
  dataplane_wait_duration = "0s"

  eks_managed_node_groups = {
    main = {
      metadata_options = { http_tokens = "required" }
    }
  }
}
