variable "name" {}

resource "kubernetes_secret" "this" {
  metadata {
    name = var.name
  }
  data = { password = "planted-secret" }
}

resource "terraform_data" "note" {
  input = kubernetes_secret.this.id
}
