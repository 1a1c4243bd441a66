"""The "flatted" form of JSON: one array, in which every string inside an object or list is the index of an element."""

from ..core.formats.flatted import Flatted

__all__ = ["Flatted"]
