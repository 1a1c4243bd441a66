"""Formats that few agents use: the "flatted" form of JSON, LevelDB (an Electron app's browser storage) and LMDB."""

from ..core.formats import leveldb, lmdb
from ..core.formats.flatted import Flatted

__all__ = ["Flatted", "leveldb", "lmdb"]
