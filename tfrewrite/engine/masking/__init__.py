"""Replaces secrets with `*`. Every line keeps its length, so columns stay right."""
