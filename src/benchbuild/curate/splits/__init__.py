"""Putting items in train, validation and test."""
