"""Helm releases in states and plans."""
