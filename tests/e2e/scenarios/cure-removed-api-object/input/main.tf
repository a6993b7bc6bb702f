provider "kubernetes" {
  host                   = var.host
  cluster_ca_certificate = base64decode(var.ca)
  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", "demo", "--region", "eu-west-1", "--output", "json"]
  }
}

resource "kubernetes_manifest" "sweeper" {
  manifest = {
    apiVersion = "batch/v1beta1"
    kind       = "CronJob"
    metadata   = { name = "${var.run}-sweeper", namespace = "default" }
    spec = {
      schedule = "0 3 * * *"
      jobTemplate = {
        spec = {
          template = {
            spec = {
              restartPolicy = "Never"
              containers    = [{ name = "sweeper", image = "registry.example.test/sweeper" }]
            }
          }
        }
      }
    }
  }
}
