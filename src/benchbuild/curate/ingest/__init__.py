"""Turning imported rows and builders' candidates into events."""
