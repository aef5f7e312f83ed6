"""Jen formats: one TOML description of an input that generates, validates and shrinks it."""
