"""Wrappers for a stored time that does not mean what it seems to. Any other goes to a Session as it is."""

from ..core.formats.times import Stamp, borrowed, iso, local, parse, utc

__all__ = ["Stamp", "borrowed", "iso", "local", "parse", "utc"]
