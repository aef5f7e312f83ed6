"""Jen formats: one TOML description of an input that generates, checks and shrinks it."""
