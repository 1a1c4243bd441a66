"""Preserving evidence, and checking what was preserved."""
