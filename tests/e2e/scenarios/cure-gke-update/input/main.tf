provider "google" {
  project         = "harbour"
  universe_domain = "lab.test"
}

variable "team" {
  default = "harbour"
}

resource "google_container_cluster" "this" {
  name               = "demo"
  location           = "europe-north1"
  initial_node_count = 1
  resource_labels    = { team = var.team }
}

data "google_container_cluster" "this" {
  name     = google_container_cluster.this.name
  location = google_container_cluster.this.location
}

data "google_client_config" "this" {}

provider "kubernetes" {
  host                   = "https://${data.google_container_cluster.this.endpoint}"
  cluster_ca_certificate = base64decode(data.google_container_cluster.this.master_auth[0].cluster_ca_certificate)
  token                  = data.google_client_config.this.access_token
}

resource "kubernetes_config_map_v1" "a" {
  metadata {
    name = "${var.run}-config-a"
  }
}
