"""The move to version 3 of the kubernetes provider, and to its versioned types."""
