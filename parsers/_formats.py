"""Formats that few agents use: the "flatted" form of JSON, LevelDB (an Electron app's browser storage), LMDB, and YAML
that is no mapping of settings.
"""

from ..core.formats import leveldb, lmdb, yaml
from ..core.formats.flatted import Flatted

__all__ = ["Flatted", "leveldb", "lmdb", "yaml"]
