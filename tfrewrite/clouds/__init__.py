"""Clusters on other clouds than AWS: a table for each, and what creates the cluster that a data source reads."""
