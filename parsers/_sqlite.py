"""The one way that parsers read SQLite. They write no SQL, so damaged and deleted rows are handled here for all."""

from ..core.sqlite.database import Database

__all__ = ["Database"]
