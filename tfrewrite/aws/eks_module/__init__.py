"""The community EKS module's major upgrade. `version_21` and `provider_6` are the tables; the rest applies them."""
