"""The patterns by which parsers name their files."""

from ..core.contract.patterns import matches

__all__ = ["matches"]
