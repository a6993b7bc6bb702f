variable "mode" {
  default = "CONFIG_MAP"
}

resource "aws_eks_cluster" "this" {
  name     = "demo"
  role_arn = "arn:aws:iam::111122223333:role/eks"
  vpc_config {
    subnet_ids = ["subnet-1", "subnet-2"]
  }
  access_config {
    authentication_mode = var.mode
  }
}

variable "other" {
  default = "a"
}

resource "terraform_data" "nodes" {
  input = var.other
}

# Nobody can log in until this has finished.
resource "terraform_data" "access_entry" {
  depends_on = [aws_eks_cluster.this]
  provisioner "local-exec" {
    command = "sleep 15 && touch access-granted"
  }
  provisioner "local-exec" {
    when    = destroy
    command = "rm access-granted"
  }
}

output "cluster_name" {
  value = aws_eks_cluster.this.name
}

output "cluster_endpoint" {
  value = aws_eks_cluster.this.endpoint
}

output "cluster_certificate_authority_data" {
  value = aws_eks_cluster.this.certificate_authority[0].data
}
