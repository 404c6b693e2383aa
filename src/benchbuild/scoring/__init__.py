"""Metrics, their intervals and tests, and the record of a run."""
