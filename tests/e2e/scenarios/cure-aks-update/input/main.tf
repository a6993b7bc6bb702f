provider "azurerm" {
  features {}
}

variable "team" {
  default = "harbour"
}

resource "azurerm_kubernetes_cluster" "this" {
  name                = "demo"
  resource_group_name = "harbour"
  location            = "northeurope"
  dns_prefix          = "demo"
  tags                = { team = var.team }

  default_node_pool {
    name       = "system"
    node_count = 1
    vm_size    = "Standard_D2s_v5"
  }

  identity {
    type = "SystemAssigned"
  }
}

data "azurerm_kubernetes_cluster" "this" {
  name                = "demo"
  resource_group_name = "harbour"
  depends_on          = [azurerm_kubernetes_cluster.this]
}

provider "kubernetes" {
  host                   = data.azurerm_kubernetes_cluster.this.kube_config[0].host
  client_certificate     = base64decode(data.azurerm_kubernetes_cluster.this.kube_config[0].client_certificate)
  client_key             = base64decode(data.azurerm_kubernetes_cluster.this.kube_config[0].client_key)
  cluster_ca_certificate = base64decode(data.azurerm_kubernetes_cluster.this.kube_config[0].cluster_ca_certificate)
}

resource "kubernetes_config_map_v1" "a" {
  metadata {
    name = "${var.run}-config-a"
  }
}
