"""Makes a repository of working Terraform from a seed. See tests/e2e/README.md."""
