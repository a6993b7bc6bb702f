provider "google" {
  project         = "harbour"
  universe_domain = "lab.test"
}

data "google_client_config" "this" {}

provider "kubernetes" {
  host                   = var.host
  cluster_ca_certificate = base64decode(var.ca)
  token                  = data.google_client_config.this.access_token
}

resource "kubernetes_config_map" "a" {
  metadata {
    name = "${var.run}-config-a"
  }
}
