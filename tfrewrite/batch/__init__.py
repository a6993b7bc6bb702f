"""Many repositories: lists, clones, branches and pull requests."""
