"""HCL text to tree and back, and edits. Knows nothing of Terraform."""
