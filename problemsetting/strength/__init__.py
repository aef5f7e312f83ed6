"""Measure what the tests catch."""
