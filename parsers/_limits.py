"""The stated limits that keep hostile or broken evidence from exhausting the analyst's machine."""

from ..core.limits import MIB

__all__ = ["MIB"]
