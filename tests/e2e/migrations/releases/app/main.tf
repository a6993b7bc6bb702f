variable "name" {}
variable "first" {}

# While the other release has an update, this one's name is unknown, and so the plan replaces it.
resource "helm_release" "this" {
  count = 1
  name  = "${var.name}-${var.first}"
  chart = "./chart"

  set {
    name  = "first"
    value = var.first
  }
}
