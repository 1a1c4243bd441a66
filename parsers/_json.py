"""Strict JSON that decodes the same way on every Python, and refuses what would cost too much or be invalid output."""

from ..core.formats.strict_json import maybe_json

__all__ = ["maybe_json"]
