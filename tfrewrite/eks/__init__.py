"""Connections to a cluster, identities, cluster owners and waits; upstream facts as tables."""
