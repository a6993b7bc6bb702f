"""Modules, references, providers and versions. Knows nothing of EKS."""
