provider "aws" {
  region  = var.region
  profile = "platform"
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.31"

  cluster_name    = "quay"
  cluster_version = "1.31"
  vpc_id          = var.vpc_id
  subnet_ids      = var.subnet_ids

  enable_cluster_creator_admin_permissions = true
}

data "aws_eks_cluster" "quay" {
  name = module.eks.cluster_name
}

data "aws_eks_cluster_auth" "quay" {
  name = module.eks.cluster_name
}

provider "kubernetes" {
  host                   = data.aws_eks_cluster.quay.endpoint
  cluster_ca_certificate = base64decode(data.aws_eks_cluster.quay.certificate_authority[0].data)
  token                  = data.aws_eks_cluster_auth.quay.token
}

provider "helm" {
  kubernetes {
    host                   = module.eks.cluster_endpoint
    cluster_ca_certificate = base64decode(module.eks.cluster_certificate_authority_data)

    exec {
      api_version = "client.authentication.k8s.io/v1alpha1"
      command     = "aws"
      # Signs in as the aws provider does.
      args = ["eks", "get-token", "--cluster-name", module.eks.cluster_name, "--profile", "platform"]
    }
  }
}
