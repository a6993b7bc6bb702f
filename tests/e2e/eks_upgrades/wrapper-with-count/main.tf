# The call has `count`, and sits in a wrapper that takes its groups and addons as they come.
module "cluster" {
  source = "./cluster"

  vpc_id     = aws_vpc.main.id
  subnet_ids = aws_subnet.private[*].id
  addons     = { coredns = {}, kube-proxy = { addon_version = "v1.0.0-eksbuild.1" } }

  groups = {
    system = {
      cluster_version = "1.30"
      taints          = [{ key = "system", effect = "NO_SCHEDULE" }]
    }
    apps = { enable_monitoring = false }
  }
}

resource "aws_eip" "egress" {
  vpc = true
}
