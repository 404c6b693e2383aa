"""Metrics, significance tests, and the scoring and storing of a run."""
