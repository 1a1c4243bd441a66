"""The writes in one file of a LevelDB store, which is what Electron apps keep their browser storage in."""

from ..core.formats.leveldb import log_entries, table_entries

__all__ = ["log_entries", "table_entries"]
