"""Streaming readers of lines and of JSON Lines. Each moves its source's position as it goes."""

from ..core.contract.lines import json_lines

__all__ = ["json_lines"]
