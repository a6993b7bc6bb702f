variable "run" {
  description = "A prefix for object names: all runs share one cluster."
}

variable "host" {
  description = "The cluster's URL."
}

variable "ca" {
  description = "The cluster's CA certificate, in base64."
}

variable "chart" {
  description = "The path of a chart that holds one ConfigMap."
}
