"""Discovers modules, runs the rules to a fixed point, verifies the result and writes it."""
