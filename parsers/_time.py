"""Times as agents store them."""

from ..core.formats.times import Stamp, borrowed, iso, local, parse, utc

__all__ = ["Stamp", "borrowed", "iso", "local", "parse", "utc"]
