terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}

provider "kubectl" {
  host                   = var.host
  cluster_ca_certificate = base64decode(var.ca)
  load_config_file       = false
  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = ["eks", "get-token", "--cluster-name", "demo", "--region", "eu-west-1", "--output", "json"]
  }
}

resource "kubectl_manifest" "reader" {
  yaml_body = <<-YAML
    apiVersion: rbac.authorization.k8s.io/v1beta1
    kind: ClusterRole
    metadata:
      name: ${var.run}-reader
    rules:
      - apiGroups: [""]
        resources: [configmaps]
        verbs: [get]
  YAML
}
